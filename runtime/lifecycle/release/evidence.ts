/** Judges whether the runs of a Play show that it works on more than what was recorded. */
import type { Home } from "../../base/home.ts";
import { asText, canonicalJson, type Json, type JsonObject, own } from "../../base/json.ts";
import { type PastRun, successfulRuns } from "../../engine/runs/history.ts";
import { readFixture } from "../../plays/format/fixture.ts";
import { readValue } from "../../plays/format/parameters.ts";
import type { Play, PlayParameter } from "../../plays/format/play.ts";
import { lifecycleStore } from "../store.ts";

const RUNS_NEEDED = 2;

export interface Evidence {
  /** The successful runs and rehearsals since the Play, or one that it calls, last changed. */
  runs: PastRun[];
  /** Those of them that count, and how many must. */
  counted: PastRun[];
  needed: number;
}

/** `called` has the Plays that it calls, directly or not, in the order that a run lists them. */
export function evidenceFor(home: Home, play: Play, called: Play[]): Evidence {
  const changedSince = changesAmong(home, called);
  const runs = runsOf(home, play).filter(({ given }) => !changedSince(given.called ?? []));
  // A secret parameter does not count as an input, since its user may have only one password.
  const inputs = play.parameters.filter(({ secret }) => !secret);
  if (inputs.length === 0) return { runs, counted: runs, needed: 0 };
  const recorded = readFixture(play)?.parameters ?? {};
  // One switch has only one other input, and a single choice has none.
  const others = inputs.reduce((count, one) => count * valuesOf(one), 1) - 1;
  const unseen = runs.filter((run) => others === 0 || !hasRecordedInputs(run, inputs, recorded));
  const keyOf = (run: PastRun) =>
    canonicalJson(inputs.map(({ name }) => own(run.parameters, name) ?? null));
  const distinct = new Map(unseen.map((run) => [keyOf(run), run]));
  const counted = others < RUNS_NEEDED ? unseen : [...distinct.values()];
  return { runs, counted, needed: RUNS_NEEDED };
}

/** The runs and rehearsals of these very files that succeeded, whatever they called. */
export function runsOf(home: Home, play: Play): PastRun[] {
  return successfulRuns(home, digestsOf(home, play));
}

/** Gives a function that finds the first of these Plays that no longer has the digest it had. */
export function changesAmong(home: Home, plays: Play[]): (digests: string[]) => Play | undefined {
  const present = plays.map((play) => digestsOf(home, play));
  return (digests) => plays.find((_, at) => !present[at]!.includes(digests[at]!));
}

/** Notes that rote changed only labels, such as the version, so that earlier runs still count. */
export function noteRelabelling(home: Home, before: Play, after: Play): void {
  const sql = "INSERT OR IGNORE INTO relabellings VALUES (?, ?)";
  lifecycleStore(home).run(sql, before.digest, after.digest);
}

/** Its own digest, and those that it had under other labels. */
export function digestsOf(home: Home, { digest }: Play): string[] {
  return lifecycleStore(home).all<{ digest: string }>(
    `WITH RECURSIVE same (digest) AS (
       SELECT ? UNION SELECT before FROM relabellings JOIN same ON after = digest)
     SELECT digest FROM same`,
    digest,
  ).map((row) => row.digest);
}

function valuesOf({ type, choices, required, default: usual }: PlayParameter): number {
  if (type === "list") return Infinity;
  const count = choices?.length ?? (type === "boolean" ? 2 : Infinity);
  return required || usual !== undefined ? count : count + 1;
}

function hasRecordedInputs(run: PastRun, parameters: PlayParameter[], recorded: JsonObject) {
  const origin = { folder: Deno.cwd(), now: run.clock };
  const textOf = (parameter: PlayParameter, value: Json | undefined) => {
    try {
      return value === undefined ? undefined : asText(readValue(parameter, value, origin));
    } catch {
      // The parameter was given another type or other choices after the recording.
      return asText(value);
    }
  };
  return parameters.every((parameter) =>
    textOf(parameter, own(run.parameters, parameter.name)) ===
      textOf(parameter, own(recorded, parameter.name) ?? parameter.default)
  );
}
