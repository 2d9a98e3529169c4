/** Finds this machine's adapter for an API that a Play knows under another name. */
import {
  type Adapter,
  findAdapter,
  isSameAdapter,
  listAdapters,
  openAdapter,
} from "../../adapters/adapter.ts";
import { RoteError } from "../../base/errors.ts";
import { own } from "../../base/json.ts";
import { listOf } from "../../base/text.ts";
import { explainDrift, type Pin } from "../../actions/call/drift.ts";
import { pinOf } from "../../plays/format/pins.ts";
import { adapterOf, endpointOf } from "../../plays/format/play.ts";
import { PlayStore } from "../../plays/library/store.ts";
import { allowsDrift } from "../drift_policy.ts";
import type { RunSetting } from "../step_kind.ts";

/** The adapter that --adapter chose, else the one of that name, else the only one with its operations. */
export async function localAdapter(name: string, setting: RunSetting): Promise<Adapter> {
  const { gateway: { home }, adapters = {}, warn } = setting;
  const chosen = Object.entries(adapters).find(([theirs]) => isSameAdapter(adapterOf(theirs), name))
    ?.[1];
  if (chosen === undefined && setting.play.package) return packagedAdapter(name, setting);
  if (chosen !== undefined || findAdapter(home, name)) return openAdapter(home, chosen ?? name);
  const operations = operationsOf(setting, name);
  const fitting: Adapter[] = [];
  for (const adapter of operations.size > 0 ? listAdapters(home) : []) {
    if (await hasAll(adapter, operations, setting)) fitting.push(adapter);
  }
  const [only, ...others] = fitting;
  if (!only) return openAdapter(home, name);
  const flag = `--adapter ${name}=${only.id}`;
  if (others.length === 0) {
    warn(`there is no adapter ${name}; using ${only.id}, which has its operations (${flag})`);
    return only;
  }
  const ids = listOf(fitting.map(({ id }) => id), "and");
  throw new RoteError("usage", `there is no adapter ${name}, and ${ids} all have its operations`, {
    hint: `choose one, as with ${flag}`,
  });
}

/** An adapter of that name may be another API altogether, since someone else chose the name. */
async function packagedAdapter(name: string, setting: RunSetting): Promise<Adapter> {
  const { bindingsOf } = await import("./bindings.ts");
  const bindings = await bindingsOf({ ...setting, baseUrls: undefined }, [setting.play]);
  const adapter = bindings.find((one) => isSameAdapter(one.name, name))?.adapter;
  if (adapter) return adapter;
  throw new RoteError("not_found", `no adapter here is the ${name} of ${setting.play.name}`, {
    hint: "a run, or rote play approve, creates it once the user agrees",
  });
}

/** Each operation that the Play is known to call there, with its pin if it has one. */
export function operationsOf(
  { play, gateway }: RunSetting,
  name: string,
): Map<string, Pin | undefined> {
  const store = new PlayStore(gateway.home);
  const named = [...play.steps.filter((step) => step.kind === "adapter"), ...play.writes]
    .filter(({ adapter }) => isSameAdapter(adapter, name))
    .map(({ operation }) => [operation, undefined] as const);
  const pinned = Object.keys(own(play.pins, endpointOf(name)) ?? {})
    .map((operation) => [operation, pinOf(play, { adapter: name, operation }, store)] as const);
  return new Map<string, Pin | undefined>([...named, ...pinned]);
}

export async function hasAll(
  adapter: Adapter,
  operations: Map<string, Pin | undefined>,
  setting: RunSetting,
): Promise<boolean> {
  for (const [operation, pin] of operations) {
    if (!adapter.operation(operation)) return false;
    const current = pin && await adapter.prepared(operation);
    if (!pin || current?.operation.fingerprint === pin.fingerprint) continue;
    const changes = await explainDrift({ adapter, operation }, pin, current?.contract);
    if (!allowsDrift(setting, changes)) return false;
  }
  return true;
}
