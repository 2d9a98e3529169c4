/** Finds the Play behind a digest on a worker. It must be approved here, or signed with a key that is trusted. */
import { RoteError } from "../base/errors.ts";
import type { Home } from "../base/home.ts";
import { oneLine } from "../base/text.ts";
import { admitted, requireApproval } from "../engine/consent/approval.ts";
import { digestToApprove, treeOf } from "../engine/play_tree.ts";
import { checkProvided, prepare, type PreparedPlay } from "../engine/prepare.ts";
import type { RunChoices, StepKinds } from "../engine/step_kind.ts";
import type { Gateway } from "../actions/call/gateway.ts";
import { loadPlay } from "../plays/library/load.ts";
import { PlayStore, type Served } from "../plays/library/store.ts";
import { keepPackage } from "../registry/client/cache.ts";
import { readArchive } from "../registry/package/archive.ts";
import { FORMAT, type Order } from "./messages.ts";
import type { SharedFolder } from "./shared_folder.ts";

/** What a worker's operator has chosen. A client has no say in any of it. */
export interface Station {
  home: Home;
  kinds: StepKinds;
  shared: SharedFolder;
  /** The queue that only this worker takes from. */
  site: string;
  trustedKeys: string[];
  choices: Pick<RunChoices, "allowed" | "unconfined">;
}

export async function admitOrder(
  order: Order,
  station: Station,
  given: RunChoices & { gateway: Gateway },
): Promise<PreparedPlay> {
  if (order.format !== FORMAT) {
    throw new RoteError("newer_format", "the run was started by a newer rote than the worker's", {
      hint: "upgrade rote on the workers",
    });
  }
  const served = new PlayStore(station.home).served(order.digest);
  const { entry, ...names } = served ?? await trustedPackage(order, station);
  const play = await loadPlay(station.home, entry);
  const asked = { ...given, ...station.choices, ...names, play };
  if (await digestToApprove(await treeOf(asked)) !== order.digest) {
    throw refusal(order, "its copy has changed since it was approved");
  }
  const { setting, approve } = await admitted(asked, served ? undefined : () => "once");
  const prepared = await prepare(setting, station.kinds);
  await requireApproval(prepared, approve);
  await checkProvided(prepared);
  return prepared;
}

async function trustedPackage(
  order: Order,
  { home, shared, trustedKeys }: Station,
): Promise<Served> {
  if (!order.archive) throw refusal(order, "its operator has not approved it");
  const found = await readArchive(Uint8Array.fromBase64(shared.unwrap(order.archive)), order.name);
  const { key, entry } = found.manifest;
  if (entry === null || !trustedKeys.includes(key!)) {
    throw refusal(
      order,
      `it is not approved, and is signed by ${key}, which --trust does not name`,
    );
  }
  return { entry: `${keepPackage(home, found)}/${entry}` };
}

function refusal({ name, digest }: Order, reason: string): RoteError {
  return new RoteError("approval_required", `a worker refuses ${oneLine(name)}: ${reason}`, {
    hint: `on each worker, with the same files: rote play approve ${oneLine(name)}`,
    details: { digest },
  });
}
