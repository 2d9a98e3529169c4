/** Lists the operations that a Play calls. */
import type { OperationUse } from "./adapter_access.ts";
import type { PastRun } from "./runs/history.ts";
import { isScriptPlay } from "../plays/format/parameters.ts";
import { adapterOf, type Play } from "../plays/format/play.ts";

/** The calls of a script Play are known only from what it declares, and from those that were `seen`. */
export function calledOperations(play: Play, seen: OperationUse[]): OperationUse[] {
  const uses: OperationUse[] = isScriptPlay(play)
    ? [...play.writes, ...pinnedBy(play), ...seen]
    : play.steps.filter((step) => step.kind === "adapter");
  const entries = uses
    .map(({ adapter, operation }) => [`${adapter} ${operation}`, { adapter, operation }] as const);
  return [...new Map(entries).values()];
}

export function pinnedBy({ pins }: Play): (OperationUse & { fingerprint: string })[] {
  return Object.entries(pins).flatMap(([endpoint, operations]) =>
    Object.entries(operations)
      .map(([operation, fingerprint]) => ({ adapter: adapterOf(endpoint), operation, fingerprint }))
  );
}

/** A run notes this machine's name for an adapter. This gives the Play's, which a pin needs. */
export function operationsInRuns(runs: PastRun[], { endpoints = [] }: Play): OperationUse[] {
  return runs.flatMap((run) => {
    const { adapters: chosen = {} } = run.given;
    return run.responses().flatMap(({ adapter: local, operation, problem }) => {
      const adapter = endpoints.find((name) => (chosen[name] ?? name) === local);
      return adapter && operation && !problem ? [{ adapter, operation }] : [];
    });
  });
}
