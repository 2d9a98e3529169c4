/** Lists the operations that a Play calls. */
import type { OperationUse } from "../engine/adapter_access.ts";
import type { PastRun } from "../engine/runs/history.ts";
import { readsOwnWords } from "../plays/format/parameters.ts";
import { adapterOf, type Play } from "../plays/format/play.ts";

/** What a flow reads shows only in its pins and its runs. */
export function operationsOf(play: Play, runs: PastRun[]): OperationUse[] {
  const uses: OperationUse[] = readsOwnWords(play)
    ? [...play.writes, ...pinnedBy(play), ...runs.flatMap((run) => calledIn(run, play))]
    : play.steps.filter((step) => step.kind === "adapter");
  const entries = uses
    .map(({ adapter, operation }) => [`${adapter} ${operation}`, { adapter, operation }] as const);
  return [...new Map(entries).values()];
}

function pinnedBy({ pins }: Play): OperationUse[] {
  return Object.entries(pins).flatMap(([endpoint, operations]) =>
    Object.keys(operations).map((operation) => ({ adapter: adapterOf(endpoint), operation }))
  );
}

/** A run notes this machine's name for an adapter, and a pin needs the Play's. */
function calledIn(run: PastRun, { endpoints = [] }: Play): OperationUse[] {
  const { adapters: chosen = {} } = run.given;
  return run.responses().flatMap(({ adapter: local, operation, problem }) => {
    const adapter = endpoints.find((name) => (chosen[name] ?? name) === local);
    return adapter && operation && !problem ? [{ adapter, operation }] : [];
  });
}
