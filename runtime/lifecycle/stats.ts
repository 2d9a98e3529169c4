/** How each Play has fared, and what its runs have spared the models that started them. */
import type { Home } from "../base/home.ts";
import { compareText } from "../base/json.ts";
import { endedRuns, type RunFigures } from "../engine/runs/history.ts";
import { discoveryOf } from "./compile/discovery_cost.ts";

/** docs/tracking.md compares this with a real tokenizer. */
export const BYTES_PER_TOKEN = 4;

export type PlayStats = ReturnType<typeof statsOf>[number];

/** In the order of their names. Rehearsals do not count. */
export function statsOf(home: Home, only: { play?: string; model?: string } = {}) {
  const all = endedRuns(home, only.play)
    .filter(({ model }) => only.model === undefined || model === only.model);
  return grouped(all, ({ play }) => play).map(([play, runs]) => {
    const found = discoveryOf(home, play);
    const discovery = found && {
      workspace: found.workspace,
      model: found.model,
      commands: found.commands,
      estimated_tokens: tokensOf(found.sent + found.received),
      estimated_raw_response_tokens: tokensOf(found.raw),
    };
    const figures = (some: RunFigures[]) => figuresOf(some, discovery?.estimated_tokens);
    const models = grouped(runs, ({ model }) => model ?? "")
      .map(([model, some]) => ({ model: model || null, ...figures(some) }));
    return { play, ...figures(runs), discovery: discovery ?? null, models };
  });
}

function figuresOf(runs: RunFigures[], discovery: number | undefined) {
  const successes = runs.filter(({ status }) => status === "succeeded");
  const counted = successes.filter(({ bytes }) => bytes !== null);
  const times = runs.flatMap(({ milliseconds }) => milliseconds ?? []).sort((a, b) => a - b);
  const middle = (times.length - 1) / 2;
  const [stopped, paused] = ["stopped", "paused"]
    .map((halt) => runs.filter(({ status }) => status === halt).length) as [number, number];
  const judged = runs.length - stopped - paused;
  return {
    runs: runs.length,
    succeeded: successes.length,
    stopped,
    paused,
    /** A run that is stopped or paused has neither succeeded nor failed. */
    success_rate: judged === 0 ? null : successes.length / judged,
    median_ms: times.length === 0
      ? null
      : Math.round((times[Math.floor(middle)]! + times[Math.ceil(middle)]!) / 2),
    /** The mean of those that succeeded and were counted. */
    estimated_replay_tokens: counted.length === 0
      ? null
      : tokensOf(bytesOf(counted) / counted.length),
    /** The tokens of one discovery for each counted success, less those of all counted runs. */
    estimated_saved_tokens: discovery === undefined || runs.every(({ bytes }) => bytes === null)
      ? null
      : counted.length * discovery - tokensOf(bytesOf(runs)),
  };
}

/** `50%`, or `100% (2 stopped)`. It is rounded down, so that a failure never hides behind 100%. */
export function successText(
  { runs, succeeded, stopped, paused }: PlayStats["models"][number],
): string {
  const judged = runs - stopped - paused;
  const rate = judged === 0 ? "-" : `${Math.floor(100 * succeeded / judged)}%`;
  const apart = Object.entries({ stopped, paused }).filter(([, count]) => count > 0)
    .map(([status, count]) => `${count} ${status}`);
  return apart.length === 0 ? rate : `${rate} (${apart.join(", ")})`;
}

function grouped(runs: RunFigures[], keyOf: (run: RunFigures) => string): [string, RunFigures[]][] {
  return [...Map.groupBy(runs, keyOf)].sort(([a], [b]) => compareText(a, b));
}

function bytesOf(runs: RunFigures[]): number {
  return runs.reduce((sum, { bytes }) => sum + (bytes ?? 0), 0);
}

function tokensOf(bytes: number): number {
  return Math.ceil(bytes / BYTES_PER_TOKEN);
}
