import { RoteError } from "../base/errors.ts";
import type { ReplayedPlay } from "./copied_steps.ts";
import type { QueryRecord, Trace } from "../workspace/trace.ts";

/** A trace with what it recorded, as JSON texts. */
export interface Recording extends Trace {
  payloads: Map<number, string>;
  /** What each query showed, by its id: its one value, or a list of them. */
  outputs: Map<number, string>;
  /** The list of items of each `for_each` rule, by its id. */
  ruleItems: Map<number, string>;
  /** The runs that only tried out a Play made from this trace. */
  trials: Set<number>;
  /** Set if the workspace began as a replay. */
  replayed?: ReplayedPlay;
  decisions: TraceDecisions;
  /** How far the local time was ahead of UTC, in milliseconds, when it began. */
  utcOffset: number;
}

/** What the author said about one trace, in its own `@N`. */
export interface TraceDecisions {
  /** Words that name the literals which belong to the method. */
  constants: string[];
  /** Each `TARGET=REFERENCE`, which says where a value comes from. */
  bind: string[];
  /** Reads to keep although nothing uses them. */
  keep: number[];
  /** Takes the place of the trace's last query. */
  result?: QueryRecord;
}

/** What only the author can say of the Play. The same traces and decisions give the same bytes. */
export interface Decisions {
  name: string;
  description?: string;
  /** The variables that become parameters. */
  params: string[];
  /** Literals of the first trace that become parameters, by name. */
  param: Record<string, string>;
}

/** A response that is not in the Play, and why. */
export interface Omission {
  id: number;
  reason: "probe" | "failed" | "skipped" | "repeat" | "unused" | "trial" | "within a run";
}

export function compileError(reason: string, hint: string): RoteError {
  return new RoteError("cannot_compile", `cannot compile: ${reason}`, { hint });
}
