/** Finds the Play behind a digest. It must be approved on this worker, or signed with a trusted key. */
import { RoteError } from "../../../../runtime/base/errors.ts";
import type { Home } from "../../../../runtime/base/home.ts";
import { oneLine } from "../../../../runtime/base/text.ts";
import { admitted, requireApproval } from "../../../../runtime/engine/consent/approval.ts";
import { digestToApprove, playTree } from "../../../../runtime/engine/play_tree.ts";
import {
  checkProvided,
  type PreparedPlay,
  preparePlay,
} from "../../../../runtime/engine/prepare.ts";
import type { RunChoices, StepKinds } from "../../../../runtime/engine/step_kind.ts";
import type { Gateway } from "../../../../runtime/actions/call/gateway.ts";
import { loadPlay } from "../../../../runtime/plays/library/load.ts";
import { PlayStore, type Served } from "../../../../runtime/plays/library/store.ts";
import { keepPackage } from "../../../../runtime/registry/client/cache.ts";
import { readArchive } from "../../../../runtime/registry/package/archive.ts";
import { FORMAT, type WorkflowInput } from "../messages.ts";
import type { SharedFolder } from "../shared_folder.ts";

/** What a worker's operator has chosen. A client has no say in any of it. */
export interface WorkerConfig {
  home: Home;
  kinds: StepKinds;
  shared: SharedFolder;
  /** The queue that only this worker takes from. */
  site: string;
  trustedKeys: string[];
  choices: Pick<RunChoices, "allowed" | "unconfined">;
}

export async function prepareApproved(
  input: WorkflowInput,
  config: WorkerConfig,
  given: RunChoices & { gateway: Gateway },
): Promise<PreparedPlay> {
  if (input.format !== FORMAT) {
    throw new RoteError("newer_format", "the run was started by a newer rote than the worker's", {
      hint: "upgrade rote on the workers",
    });
  }
  const served = new PlayStore(config.home).served(input.digest);
  const { entry, ...names } = served ?? await trustedPackage(input, config);
  const play = await loadPlay(config.home, entry);
  const asked = { ...given, ...config.choices, ...names, play };
  if (await digestToApprove(await playTree(asked)) !== input.digest) {
    throw refusal(input, "its copy has changed since it was approved");
  }
  const { setting, approve } = await admitted(asked, served ? undefined : () => "once");
  const prepared = await preparePlay(setting, config.kinds);
  await requireApproval(prepared, approve);
  await checkProvided(prepared);
  return prepared;
}

async function trustedPackage(
  input: WorkflowInput,
  { home, shared, trustedKeys }: WorkerConfig,
): Promise<Served> {
  if (!input.archive) throw refusal(input, "its operator has not approved it");
  const found = await readArchive(Uint8Array.fromBase64(shared.unwrap(input.archive)), input.name);
  const { key, entry } = found.manifest;
  if (entry === null || !trustedKeys.includes(key!)) {
    throw refusal(
      input,
      `it is not approved, and is signed by ${key}, which --trust does not name`,
    );
  }
  return { entry: `${keepPackage(home, found)}/${entry}` };
}

function refusal({ name, digest }: WorkflowInput, reason: string): RoteError {
  return new RoteError("approval_required", `a worker refuses ${oneLine(name)}: ${reason}`, {
    hint: `on each worker, with the same files: rote play approve ${oneLine(name)}`,
    details: { digest },
  });
}
