/** Finds this machine's adapter for an API that a Play knows under another name. */
import {
  type Adapter,
  findAdapter,
  listAdapters,
  openAdapter,
  storeOf,
} from "../adapters/adapter.ts";
import { RoteError } from "../base/errors.ts";
import { own } from "../base/json.ts";
import { listOf } from "../base/text.ts";
import { adapterOf, endpointOf, type Play } from "../plays/play.ts";
import type { RunSetting } from "./step_kind.ts";

/** The one that the runner chose, else the one of that name, else the only one with its operations. */
export async function localAdapter(name: string, setting: RunSetting): Promise<Adapter> {
  const { gateway: { home }, adapters = {}, play, warn } = setting;
  const chosen = Object.entries(adapters).find(([theirs]) => isSame(adapterOf(theirs), name))?.[1];
  if (chosen !== undefined || findAdapter(home, name)) return openAdapter(home, chosen ?? name);
  const operations = operationsOf(play, name);
  const fitting: Adapter[] = [];
  for (const adapter of operations.size > 0 ? listAdapters(home) : []) {
    if (await hasAll(adapter, operations)) fitting.push(adapter);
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

function isSame(a: string, b: string): boolean {
  return storeOf(a) === storeOf(b);
}

/** Each operation that the Play is known to call there, with its pin if it has one. */
function operationsOf(
  { steps, writes, pins }: Play,
  name: string,
): Map<string, string | undefined> {
  const uses = [...steps.filter((step) => step.kind === "adapter"), ...writes]
    .filter(({ adapter }) => isSame(adapter, name));
  return new Map<string, string | undefined>([
    ...uses.map(({ operation }) => [operation, undefined] as const),
    ...Object.entries(own(pins, endpointOf(name)) ?? {}),
  ]);
}

async function hasAll(adapter: Adapter, operations: Map<string, string | undefined>) {
  for (const [operation, pin] of operations) {
    if (!adapter.operation(operation)) return false;
    if (pin && (await adapter.prepared(operation))?.operation.fingerprint !== pin) return false;
  }
  return true;
}
