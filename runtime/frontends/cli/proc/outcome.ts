/** What the command line prints about a recorded process. */
import type { ProcessBody } from "../../../../sdk/ts/process.ts";
import type { LeaseState } from "../../../actions/process/background.ts";
import type { ExecutedProcess } from "../../../actions/process/execute.ts";
import { processError } from "../../../actions/process/recording.ts";
import type { RuleInput } from "../../../api/rules.ts";
import { byteSize, duration } from "../../../base/format.ts";
import { isJsonText } from "../../../base/json.ts";
import { clip, plural } from "../../../base/text.ts";
import type { RuledProcess } from "../../../engine/rules/process.ts";
import type { Outcome } from "../command.ts";
import { notDone } from "../shared/rule_flags.ts";

const SHOWN_CHARACTERS = 600;

export function processOutcome(
  { id, body, problem, hint, outcomeUnknown }:
    & Omit<ExecutedProcess, "wasCutShort">
    & { id: number; outcomeUnknown?: boolean },
): Outcome & { data: object } {
  const { status, stdout, stderr, files, invocation } = body;
  const isJson = /^\s*[[{]/.test(stdout.text) && isJsonText(stdout.text);
  const queries = [
    isJson ? `rote @${id} '.stdout.text | fromjson'` : `rote @${id} .stdout.text -r`,
    ...stderr.bytes > 0 ? [`rote @${id} .stderr.text -r`] : [],
  ];
  const data = {
    id,
    response_id: id,
    response_kind: body.kind,
    status: problem === undefined ? "completed" : "failed",
    exit: status.exit,
    stdout_bytes: stdout.bytes,
    stderr_bytes: stderr.bytes,
    files,
    queries,
  };
  const facts = [endOf(body), duration(status.duration_ms), `${byteSize(stdout.bytes)} of output`];
  const lines = [
    `@${id} ${invocation.argv[0]}: ${facts.slice(0, status.spawned ? 3 : 1).join(", ")}`,
    ...files.map(({ path, change }) => `  ${path} ${change}`),
    excerptOf(body),
  ];
  const error = processError({ body, problem, hint });
  const hints = queries.slice(stdout.text.length > SHOWN_CHARACTERS ? 0 : 1, error ? 1 : 2);
  const note = outcomeUnknown
    ? `@${id} may have written before it failed: look, then rote skip @${id}; ` +
      "record a command that changes nothing with --read-only"
    : undefined;
  return { data, text: lines.filter(Boolean).join("\n"), note, hints, error };
}

export function ruledOutcome(
  { id, payload, times, first, error }: RuledProcess,
  rules: RuleInput,
): Outcome {
  const data = { id, status: error ? "failed" : "completed", times };
  if (!first) return { data, error, text: error ? `@${id} failed` : notDone(id, rules, payload) };
  const only = processOutcome({ ...first, id });
  if (!rules.forEach) return { ...only, error, data: { ...only.data, ...data } };
  const text = `@${id} ${first.body.invocation.argv[0]} ran ${plural(times, "time")}`;
  return { data, text, error, hints: [`rote @${id} 'map(.stdout.text)'`] };
}

export function leaseEntry({ lease, id, state, record: { argv }, body: { status } }: LeaseState) {
  return { lease, id, state, running: state === "running", exit: status.exit, argv };
}

export function leaseOutcome(found: LeaseState, hint?: string): Outcome {
  const { lease, id, state, record, body } = found;
  const lost = state === "lost" ? "no end, since its supervisor was killed" : undefined;
  const problem = state === "running" ? undefined : lost ?? record.problem;
  const ended = processOutcome({ id, body, problem, hint });
  const status = state === "running" ? { status: "running" } : {};
  const data = { ...ended.data, ...leaseEntry(found), ...status };
  if (state === "exited") return { ...ended, data, text: `${lease} ${ended.text}` };
  const text = [`${lease} @${id} ${record.argv[0]}: ${state}`, excerptOf(body)].filter(Boolean)
    .join("\n");
  const hints = state === "running" ? [`rote proc stop ${lease}`] : [];
  return { data, text, hints, error: ended.error };
}

function endOf({ status: { exit, spawned } }: ProcessBody): string {
  if (!spawned || !exit) return "did not start";
  return exit.kind === "signal" ? `signal ${exit.signal}` : `exit ${exit.code}`;
}

/** The start of a whole output, or the end of one that is still growing. */
function excerptOf({ stdout, stderr, status }: ProcessBody): string {
  if (stdout.encoding === "binary") return "";
  const shown = status.exit === null
    ? (stdout.text + stderr.text).slice(-SHOWN_CHARACTERS)
    : clip(stdout.text, SHOWN_CHARACTERS);
  return shown.replace(/[^\P{Cc}\n\t]/gu, "").trimEnd();
}
