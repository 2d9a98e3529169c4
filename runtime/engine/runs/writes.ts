/** What a run wrote, for programs and in words. */
import type { WritesReport } from "../../../sdk/ts/messages.ts";
import { type Json, type JsonObject, mapScalars, stringifyJson } from "../../base/json.ts";
import { clip, commandLine, oneLine, plural } from "../../base/text.ts";
import type { Step } from "../../plays/format/play.ts";
import { ANY_MARK } from "../../query/sealed_marks.ts";
import type { NodeSuccess, PlayScope } from "../play_scope.ts";
import { stepReport } from "./step_reports.ts";
import type { ResponseNote } from "./store.ts";

/** How many writes of one step are listed, and how much of each. */
const [MOST_LISTED, LONGEST_TEXT, LONGEST_LINE] = [10, 80, 300];

/** A write that succeeded. A process counts as one unless it is marked read-only. */
export type MadeWrite = {
  /** With the position of a loop's item, as in `close/2`. */
  step: string;
  /** Such as `gitea issueCreateIssue`, or `process`. */
  operation: string;
  /** For a process, its `argv`. Credentials are masked. */
  arguments: JsonObject;
};

export function writesAmong(notes: ResponseNote[]): MadeWrite[] {
  const masked = (value: Json) =>
    typeof value === "string" ? value.replace(ANY_MARK, "********") : value;
  return notes.filter(({ write, problem, kind }) => write && !problem && kind !== "assumed")
    .map(({ node, kind, adapter = kind, operation, argv, arguments: given = {} }) => ({
      step: node.slice(1),
      operation: operation ? `${adapter} ${operation}` : adapter,
      arguments: mapScalars(argv ? { argv } : given, masked) as JsonObject,
    }));
}

/** The same with its long texts cut. */
export function clipped(write: MadeWrite): MadeWrite {
  const short = (value: Json) => typeof value === "string" ? clip(value, LONGEST_TEXT) : value;
  return { ...write, arguments: mapScalars(write.arguments, short) as JsonObject };
}

/** The arguments with which a step called an operation that writes, or a list of them for a loop. */
export function sentByStep(frame: PlayScope, name: string): Json {
  const calls = writesAmong(frame.run.record.writes().filter(({ kind }) => kind === "call"));
  const byStep = new Map(calls.map((one) => [one.step, one.arguments]));
  const sentAt = (item?: number) => byStep.get(frame.pathOf(name, item).slice(1)) ?? null;
  const node = frame.node(name);
  const handle = node?.status === "completed" && node.handle as NodeSuccess;
  return handle && "items" in handle ? handle.items.map((_, item) => sentAt(item)) : sentAt();
}

/** Says what each step that can write did, or why it did nothing. Null if the Play has no such step. */
export function writesText(frame: PlayScope): WritesReport | null {
  const steps = frame.play.steps.filter((step) => mayWrite(step, frame));
  if (steps.length === 0) return null;
  const prefix = frame.prefix.length;
  const own = frame.run.record.writes().filter(({ node }) => node.startsWith(`${frame.prefix}/`));
  const made = writesAmong(own);
  const byStep = Map.groupBy(made, ({ step }) => step.slice(prefix).split("/")[0]!);
  const lines = frame.play.steps.flatMap((step) => {
    const writes = byStep.get(step.name);
    if (!writes) return steps.includes(step) ? `${step.name}: ${whyNone(step, frame)}` : [];
    const more = writes.length - MOST_LISTED;
    const rest = more > 0 ? `${step.name}: and ${more} more` : [];
    return [writes.slice(0, MOST_LISTED).map(lineOf), rest].flat();
  });
  // No record has a write of `--assume-done`, and a worker's lacks those within a called Play.
  const isUnsure = steps.some(({ name }) => !byStep.has(name) && didWork(frame, name));
  const none = isUnsure ? "no write on record" : "nothing was written";
  const processes = made.filter(({ operation }) => operation === "process").length;
  const summary = [
    made.length > processes && `made ${plural(made.length - processes, "write")}`,
    processes > 0 && `ran ${plural(processes, "command")} that may have written`,
  ].filter(Boolean).join(", and ") || none;
  const loops = steps.filter(({ forEach }) => forEach).map(({ name }) => name);
  return { human: [summary, ...lines].join("\n  "), summary, loops };
}

/** Processes are left out: most of them only read, and what they print is the answer. */
function mayWrite(step: Step, { prepared }: PlayScope): boolean {
  if (step.kind === "adapter") return prepared.kinds.get(step.kind)!.writeOf(step) !== undefined;
  return step.kind === "play" &&
    prepared.called.get(step.name)!.needs.some(({ effects }) => effects.length > 0);
}

function didWork(frame: PlayScope, name: string): boolean {
  const { status, handle } = frame.node(name);
  const success = handle as NodeSuccess;
  return status === "completed" && !("items" in success && success.items.length === 0);
}

function whyNone(step: Step, frame: PlayScope): string {
  const { status, message } = stepReport(frame.node(step.name), frame.run.state);
  if (message !== undefined) return `${status}, because ${clip(oneLine(message), LONGEST_LINE)}`;
  if (!didWork(frame, step.name)) return "its list was empty";
  return step.kind === "play" ? `ran the Play ${step.play}` : "completed with no write on record";
}

function lineOf(write: MadeWrite): string {
  const { step, operation, arguments: given } = clipped(write);
  const request = operation === "process"
    ? commandLine(given.argv as string[])
    : `${operation} ${stringifyJson(given)}`;
  return clip(oneLine(`${step}: ${request}`), LONGEST_LINE);
}
