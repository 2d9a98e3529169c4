/** Works out what an earlier run has finished, and refuses to guess about what it may have. */
import { RoteError } from "../base/errors.ts";
import { canonicalJson, type JsonObject, stringifyJson } from "../base/json.ts";
import { clip } from "../base/text.ts";
import { bindParameters } from "../plays/parameters.ts";
import { REDACTION_MARK } from "../query/one_value.ts";
import { type Expansion, noPast, type Past, type Success } from "./frame.ts";
import { findRun, type PastRun, requestIn } from "./run_history.ts";
import { type ResponseNote, RunRecord } from "./run_record.ts";
import type { RunSetting } from "./step_kind.ts";

export interface ResumeRequest {
  /** An id, or `latest`. */
  run: string;
  /** Repeats the writes whose outcome is unknown, and accepts a Play that has changed. */
  force?: boolean;
  /** The steps whose write the user has found to have happened. */
  assumeDone?: string[];
}

export interface Resumable {
  earlier: PastRun;
  values: JsonObject;
  words: string[];
}

/** Values that are not given again are those of the earlier run. With others, there is nothing to resume. */
export function findResumable(
  { gateway: { home, vault }, play, warn }: RunSetting,
  { resume, values: given, words = [] }: {
    resume: ResumeRequest;
    values: JsonObject;
    words?: string[];
  },
): Resumable | undefined {
  const earlier = findRun(home, resume.run, play);
  const { id, entry, rehearsal, started_at } = earlier.row;
  const refusal = (reason: string) => new RoteError("usage", `cannot resume ${id}: ${reason}`);
  if (entry !== play.entry) throw refusal(`it is a run of ${entry}`);
  if (rehearsal) throw refusal("it was a rehearsal");
  const isDeclared = ([name]: [string, unknown]) =>
    play.parameters.some((one) => one.name === name);
  const recorded = Object.fromEntries(Object.entries(earlier.parameters).filter(isDeclared));
  const kept = Object.entries(recorded).filter(([name]) => !Object.hasOwn(given, name));
  const recordedWords = earlier.given.words ?? [];
  if (stringifyJson([kept, words.length > 0 || recordedWords]).includes(REDACTION_MARK)) {
    throw refusal("one of its values is a secret and was not stored, so give them all again");
  }
  const values = { ...Object.fromEntries(kept), ...given };
  const bound = bindParameters(play, values, { folder: Deno.cwd(), now: new Date(started_at) });
  const shown = vault.redactor.value(bound);
  const wordsDiffer = play.parameters.length === 0 && words.length > 0 &&
    canonicalJson(vault.redactor.value(words)) !== canonicalJson(recordedWords);
  const differs = (name: string) => canonicalJson(shown[name]) !== canonicalJson(recorded[name]);
  if (!wordsDiffer && !Object.keys(given).some(differs)) {
    return { earlier, values, words: words.length > 0 ? words : recordedWords };
  }
  warn(`${id} had other values, so this run starts afresh`);
}

/** Takes the run over, or throws and leaves it as it is. */
export function takeOver(
  { gateway: { home }, play }: RunSetting,
  earlier: PastRun,
  { force = false, assumeDone = [] }: ResumeRequest,
): { record: RunRecord; past: Past } {
  using untilSafe = new DisposableStack();
  const record = untilSafe.use(RunRecord.reopen(home, earlier.row));
  const { past, unknown } = pastOf(earlier, force);
  const assumed = assumeDone.map((name) => `/${name}`);
  const stray = assumed.find((path) => !unknown.has(path));
  if (stray) {
    throw new RoteError(
      "usage",
      `${stray.slice(1)} is no write with an unknown outcome in ${record.id}`,
    );
  }
  for (const path of assumed) unknown.delete(path);
  const hasChanged = earlier.row.digest !== play.digest;
  if (!force && unknown.size > 0) throw unknownOutcomes(record.id, unknown, hasChanged);
  if (!force && hasChanged) {
    throw new RoteError("usage", `cannot resume ${record.id}: ${play.name} has changed since`, {
      hint: "--force-resume keeps the results of its finished steps all the same",
    });
  }
  for (const node of assumed) {
    const response = record.addResponse({ kind: "assumed", node, write: true }, "null");
    past.saved.set(node, { response, write: true });
  }
  record.restart(play);
  untilSafe.move();
  return { record, past };
}

function pastOf(
  earlier: PastRun,
  forced: boolean,
): { past: Past; unknown: Map<string, ResponseNote> } {
  const past = { ...noPast(), forced };
  for (const event of earlier.events()) {
    if (event.type === "completed") past.completed.set(event.node.path, event.handle as Success);
    if (event.type === "expanded") past.expanded.set(event.node.path, event.handle as Expansion);
  }
  const unknown = new Map<string, ResponseNote>();
  for (const { id, ...note } of earlier.responses()) {
    const { node, kind, problem, write = false } = note;
    if (node === undefined) {
      throw new RoteError("usage", `cannot resume ${earlier.row.id}: an older rote recorded it`);
    }
    if (kind === "list" || kind === "parameters") continue;
    past.saved.delete(node);
    unknown.delete(node);
    // The answer can be on record although the process did not live to journal the step's end.
    if (problem === undefined) past.saved.set(node, { response: id, write });
    else if (note.outcomeUnknown) unknown.set(node, note);
  }
  return { past, unknown };
}

function unknownOutcomes(id: string, unknown: Map<string, ResponseNote>, hasChanged: boolean) {
  const writes = [...unknown].map(([path, note]) => ({
    step: path.slice(1),
    request: requestIn(note),
  }));
  const lines = writes.map(({ step, request }) => `  ${step}: ${clip(request, 200)}`);
  return new RoteError(
    "outcome_unknown",
    [`cannot resume ${id}: the outcome of a write is unknown`, ...lines].join("\n"),
    {
      hint: `find out whether it happened; if so add --assume-done ${
        writes[0]!.step
      }, and if not --force-resume${
        hasChanged ? ", which is needed anyway since the Play has changed" : ""
      }`,
      details: { run_id: id, writes },
    },
  );
}
