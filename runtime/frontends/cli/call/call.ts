import type { CallResult } from "../../../actions/call/gateway.ts";
import { call, type CallOptionInput, type CallTargetInput } from "../../../api/call.ts";
import { hasRules, type RuleInput } from "../../../api/rules.ts";
import { byteSize } from "../../../base/format.ts";
import { asText, isObject, JSON_STRING, type JsonObject } from "../../../base/json.ts";
import { byteLength } from "../../../base/text.ts";
import { previewShape, queryToTry } from "../../../query/preview.ts";
import { frontEndHere } from "../ask.ts";
import {
  type Advice,
  command,
  type Context,
  type FlagValues,
  IGNORED_SESSION,
  type Outcome,
  usageError,
} from "../command.ts";
import { inputOf } from "../flag_input.ts";
import { readJson, wrongInput } from "../input.ts";
import { askInterruptibly } from "../interrupt.ts";
import { wholeNumber } from "../parse.ts";
import { notDone, RULE_FLAGS, ruleInputOf } from "../shared/rule_flags.ts";
import { adviceAfter, coverageAdvice, statusAdvice } from "./advice.ts";

/** Up to this many bytes, the response costs about as little to read as a description of it. */
const SHOWN_WHOLE = 600;
const SPACE_OUTSIDE_STRINGS = new RegExp(`(${JSON_STRING.source})|\\s+`, "g");
const EXAMPLE = '{"owner": "lab"}';

/** The flags of every command that makes calls. */
export const CALL_FLAGS = {
  confirm: { value: "TOKEN", help: "Confirm a write, with the token that its refusal printed" },
  "dry-run": { help: "Print the request, with the secret masked, and send nothing" },
  "all-pages": { help: "Follow a list to its end, and keep all its items as one array" },
  items: { value: "QUERY", help: "For --all-pages: the list within a page, if it has several" },
  "max-pages": { value: "N", help: "For --all-pages: fail after this many pages (1000)" },
  literal: { help: "Send $name and @N{…} as typed" },
  strict: { short: "t", help: "Refuse a $name that is not a variable" },
  session: IGNORED_SESSION,
} as const;

export type CallFlags = FlagValues<typeof CALL_FLAGS>;

export default command({
  takes: "ID OPERATION [ARGUMENTS]",
  tooMany: `the arguments are one JSON object in single quotes, such as '${EXAMPLE}'`,
  summary: "Call an operation with a JSON object, @FILE or - and keep the response as @N",
  flags: {
    ...CALL_FLAGS,
    ...RULE_FLAGS,
    "ok-status": {
      value: "N,…",
      list: true,
      help: "Take these errors, such as 404, as answers; $http.status tells them apart",
    },
  },
  examples: [
    `rote gitea_call issueListIssues '{"owner": "$owner", "repo": "alpha"}' --all-pages`,
    `rote gitea_call issueGetIssue '{"owner": "lab", "repo": "alpha", "index": "@1{.[0].number}"}'`,
    "rote gitea_call issueCreateIssue @issue.json --dry-run",
    `rote gitea_call issueGetComments '{"owner": "lab", "repo": "alpha", "index": "$number"}' --for-each '@1 .[]'`,
  ],
  async run([adapter, operation, typed = "{}"], flags, context) {
    const given = await readJson(typed, EXAMPLE);
    if (!isObject(given)) throw wrongInput("they are JSON, but not an object", EXAMPLE);
    const target = { adapter: adapter!, operation: operation!, arguments: given };
    const okStatus = flags["ok-status"].map((status) => wholeNumber("ok-status", status));
    return callOne(target, flags, context, {
      ...ruleInputOf(flags),
      ...okStatus.length > 0 && { okStatus },
    });
  },
});

export function callOptionsOf(flags: CallFlags): CallOptionInput {
  const { dryRun: _dryRun, session: _session, ...options } = inputOf(CALL_FLAGS, flags);
  return options;
}

export async function callOne(
  target: CallTargetInput,
  flags: CallFlags,
  context: Context,
  { okStatus, ...rules }: RuleInput & { okStatus?: number[] } = {},
): Promise<Outcome> {
  const options = { ...callOptionsOf(flags), ...rules };
  if (flags["dry-run"]) return dryRun({ ...options, calls: [target] }, context);
  const mayOnlyRead = !hasRules(rules);
  const input = { ...target, ...options, ...okStatus && { okStatus } };
  const result = await askInterruptibly(call, input, context, { mayOnlyRead });
  const { id, operation, payload, error, times } = result;
  const outcome = callOutcome(target.adapter, result);
  const { home, advises, workspaceFor } = context;
  const workspace = advises ? await workspaceFor(call) : undefined;
  let advice: Advice | undefined;
  if (workspace && okStatus && !error) advice = statusAdvice(workspace.response(id));
  if (workspace && times === undefined) advice ??= await adviceAfter(workspace, result);
  else if (workspace && !error) advice ??= await coverageAdvice(home, { ...target, operation });
  return {
    data: () => ({ ...outcome.data(), times }),
    text: times === 0 ? notDone(id, rules, payload) : outcome.text,
    error,
    note: advice?.note,
    hints: [...advice?.hints ?? [], ...outcome.hints ?? []],
  };
}

export async function dryRun(
  input: CallOptionInput & RuleInput & { calls: CallTargetInput[] },
  context: Context,
): Promise<Outcome> {
  const here = frontEndHere();
  if (here !== "cli") throw usageError(`there is no flag --dry-run within a ${here}`);
  const previews = await context.ask((await import("../../../api/calls.ts")).preview, input);
  return { data: { requests: previews }, text: previews.map(previewText).join("\n\n") };
}

function previewText({ request, headers, body, ...rest }: JsonObject): string {
  const fields = Object.entries({ ...isObject(headers) ? headers : {}, ...rest })
    .filter(([, value]) => value !== null);
  const lines = [request, ...fields.map(([name, value]) => `${name}: ${asText(value)}`)];
  return [...lines, ...(body ?? null) === null ? [] : ["", asText(body)]].join("\n");
}

export function callOutcome(
  adapter: string,
  { id, operation, payload, error }: CallResult,
): Outcome & { data(): object } {
  const value = JSON.parse(payload);
  const bytes = byteLength(payload);
  const status = error ? "failed" : "completed";
  const data = () => ({ id, adapter, operation, status, bytes, shape: previewShape(value) });
  if (error) return { data, error, text: `@${id} ${operation} failed` };
  const head = `@${id} ${operation}, ${byteSize(bytes)}`;
  if (bytes <= SHOWN_WHOLE) {
    return { data, text: `${head}\n${payload.replace(SPACE_OUTSIDE_STRINGS, "$1")}` };
  }
  const hints = [`rote @${id} '${queryToTry(value)}'`];
  return { data, text: `${head}\n${previewShape(value)}`, hints };
}
