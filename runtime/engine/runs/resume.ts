/** Works out what an earlier run has finished, and refuses to guess about what it may have. */
import { RoteError } from "../../base/errors.ts";
import { canonicalJson, type Json, type JsonObject, stringifyJson } from "../../base/json.ts";
import { clip } from "../../base/text.ts";
import { isScriptPlay } from "../../plays/format/parameters.ts";
import { REDACTION_MARK } from "../../query/sealed_marks.ts";
import { forgetUnusedReads } from "../answers/stale_answers.ts";
import {
  type Expansion,
  type NodeFailure,
  type NodeSuccess,
  noPast,
  type ResumeState,
} from "../play_scope.ts";
import { resolveInputs } from "../inputs.ts";
import { forgetBrowserWork } from "./browser_restart.ts";
import { calledDigests, type PlayOutline } from "../prepare.ts";
import { describeWrite, findRun, type PastRun } from "./history.ts";
import { RunRecord } from "./record.ts";
import type { ResponseNote, RunArguments } from "./store.ts";
import type { RunSetting } from "../step_kind.ts";

export interface ResumeRequest {
  /** An id, or `latest`. */
  run: string;
  /** Repeats the writes whose outcome is unknown, and accepts a Play that has changed. */
  force?: boolean;
  /** The steps whose write the user has found to have happened. */
  assumeDone?: string[];
}

/** Values that are left out are taken from the run. Changed ones are refused, since its finished steps had the old. */
export function findResumable(
  setting: RunSetting,
  { run, values: given, words = [], isOnTemporal = false }: {
    run: string;
    values: JsonObject;
    words?: string[];
    isOnTemporal?: boolean;
  },
) {
  const { gateway: { home, vault: { redactor } }, play } = setting;
  const earlier = findRun(home, run, play);
  const { id, entry, rehearsal } = earlier.row;
  const refusal = (reason: string) => new RoteError("usage", `cannot resume ${id}: ${reason}`);
  if (entry !== play.entry) throw refusal(`it is a run of ${entry}`);
  if (rehearsal) throw refusal("it was a rehearsal");
  const { parameters: recorded, given: before } = earlier;
  if (isOnTemporal !== Boolean(before.temporal)) {
    if (isOnTemporal) throw refusal("it ran on this machine");
    throw refusal(`it ran on Temporal; rote run resume ${id} goes on there`);
  }
  const kept = Object.entries(recorded)
    .filter(([name]) =>
      !Object.hasOwn(given, name) && play.parameters.some((one) => one.name === name)
    );
  const isGivenAnew = words.length > 0;
  if (stringifyJson([kept, isGivenAnew || before.words]).includes(REDACTION_MARK)) {
    throw refusal("one of its values is a secret and was not stored, so give them all again");
  }
  const spoken = isGivenAnew ? words : before.words ?? [];
  const inputs = resolveInputs(setting, {
    given,
    kept: Object.fromEntries(kept),
    words: spoken,
    now: earlier.clock,
  });
  const differs = (value: Json | undefined, was: Json | undefined) =>
    canonicalJson(redactor.value(value ?? null)) !== canonicalJson(was);
  const other = Object.keys(given).find((name) => differs(inputs.parameters[name], recorded[name]));
  if (other !== undefined) {
    const value = redactor.value(inputs.parameters[other]!);
    throw otherValues(id, `${other}=`, [recorded[other], value]);
  }
  if (isScriptPlay(play) && isGivenAnew && differs(inputs.positionals, before.positionals)) {
    throw otherValues(id, "the words ", [before.positionals, redactor.value(inputs.positionals)]);
  }
  if (!isGivenAnew) inputs.positionals = before.positionals ?? [];
  const tokenBudget = setting.tokenBudget ?? before.tokenBudget;
  const resumed: RunSetting = { ...setting, tokenBudget };
  for (const key of ["adapters", "secrets", "profiles"] as const) {
    const changed = Object.entries(before[key] ?? {})
      .find(([name, local]) => (setting[key]?.[name] ?? local) !== local);
    if (changed) throw refusal(`it ran with ${changed.join("=")}`);
    resumed[key] = { ...before[key], ...setting[key] };
  }
  return { earlier, inputs, words: spoken, setting: resumed };
}

function otherValues(id: string, label: string, values: (Json | undefined)[]): RoteError {
  const [was, is] = values.map((value) => label + clip(stringifyJson(value ?? null), 200));
  return new RoteError("usage", `cannot resume ${id}: it ran with ${was}, and not ${is}`, {
    hint: "leave the values out, and it goes on with its own\n" +
      `a run without --resume does every write again; rote run show ${id} lists those that are done`,
  });
}

/** Takes the run over, or throws and leaves it as it is. */
export function takeOver(
  outline: PlayOutline,
  earlier: PastRun,
  { force = false, assumeDone = [], answers }: ResumeRequest & Pick<RunArguments, "answers">,
): { record: RunRecord; past: ResumeState } {
  const { gateway: { home }, play, adapters, secrets, profiles, tokenBudget } = outline.setting;
  const called = calledDigests(outline);
  using untilSafe = new DisposableStack();
  const record = untilSafe.use(RunRecord.reopen(home, earlier.row));
  const { past, unknown } = pastOf(earlier, force);
  const isForgotten = forgetBrowserWork(outline, { earlier, past });
  for (const path of unknown.keys()) if (isForgotten(path)) unknown.delete(path);
  if (earlier.ending().error?.code === "drift") forgetUnusedReads(outline, past);
  const assumed = assumeDone.map((name) => `/${name}`);
  const stray = assumed.find((path) => !isOneWrite(unknown.get(path)));
  if (stray) {
    const message = `${stray.slice(1)} is no write with an unknown outcome in ${record.id}`;
    throw new RoteError("usage", message);
  }
  for (const path of assumed) unknown.delete(path);
  const hasChanged =
    String([earlier.row.digest, earlier.given.called]) !== String([play.digest, called]);
  if (!hasChanged) refuseStopped(earlier);
  if (!force && unknown.size > 0) throw unknownOutcomes(record.id, unknown, hasChanged);
  if (!force && hasChanged) {
    const subject = called.length > 0 ? `${play.name}, or a Play that it calls,` : play.name;
    throw new RoteError("usage", `cannot resume ${record.id}: ${subject} has changed since`, {
      hint: "--force-resume keeps the results of its finished steps all the same",
    });
  }
  for (const node of assumed) {
    const response = record.addResponse({ kind: "assumed", node, write: true }, "null");
    past.saved.set(node, { response, write: true });
  }
  record.restart(play, {
    ...earlier.given,
    adapters,
    secrets,
    profiles,
    called,
    tokenBudget,
    answers,
  });
  untilSafe.move();
  return { record, past };
}

/** The writes that a stop has held back would start at once, before its step had broken again. */
function refuseStopped(earlier: PastRun): void {
  const stop = Object.values(earlier.state().nodes)
    .map(({ status, handle }) => status === "failed" ? handle as NodeFailure : undefined)
    .find((failure) => failure?.code === "not_demonstrated");
  if (!stop) return;
  const { id } = earlier.row;
  const { response_id: _response, ...details } = stop.details ?? {};
  throw new RoteError(stop.code, `cannot resume ${id}: ${stop.message}`, {
    hint: `${stop.hint ? `${stop.hint}, and add --force-resume\n` : ""}` +
      `a run without --resume reads afresh, and does every write again; rote run show ${id} lists those that are done`,
    details: { ...details, run_id: id },
  });
}

function pastOf(earlier: PastRun, forced: boolean) {
  const past: ResumeState = { ...noPast(), forced, output: earlier.ending().output };
  for (const event of earlier.events()) {
    if (event.type === "completed") {
      past.completed.set(event.node.path, event.handle as NodeSuccess);
    }
    if (event.type === "expanded") past.expanded.set(event.node.path, event.handle as Expansion);
  }
  const unknown = new Map<string, ResponseNote>();
  for (const { id, ...note } of earlier.responses()) {
    const { node, kind, problem, write = false } = note;
    if (kind === "list" || kind === "parameters") continue;
    past.saved.delete(node);
    past.failed.delete(node);
    unknown.delete(node);
    // The answer can be on record although the process did not live to journal the step's end.
    if (problem === undefined) past.saved.set(node, { response: id, write });
    else if (note.outcomeUnknown) unknown.set(node, note);
    else past.failed.set(node, id);
  }
  return { past, unknown };
}

/** A note for a whole script or run covers many writes, so `--assume-done` cannot settle it. */
function isOneWrite(note: ResponseNote | undefined): boolean {
  return note !== undefined && note.kind !== "result" && !note.node.endsWith("@script");
}

function unknownOutcomes(id: string, unknown: Map<string, ResponseNote>, hasChanged: boolean) {
  const writes = [...unknown.values()].map(describeWrite);
  const lines = writes.map(({ step, request }) =>
    step.endsWith("@script")
      ? `  ${step}: what ${clip(request, 200)} did by itself, which it would do again`
      : `  ${step}: ${clip(request, 200)}`
  );
  const anyway = hasChanged ? ", which is needed anyway since the Play has changed" : "";
  const hint = unknown.values().every(isOneWrite)
    ? `find out whether it happened; if so add --assume-done ${writes[0]!.step}, ` +
      `and if not --force-resume${anyway}`
    : "if all of that is safe to repeat, add --force-resume";
  const message = [`cannot resume ${id}: the outcome of a write is unknown`, ...lines].join("\n");
  return new RoteError("outcome_unknown", message, { hint, details: { run_id: id, writes } });
}
