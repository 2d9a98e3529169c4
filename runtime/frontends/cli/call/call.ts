import type { CallRequest } from "../../../actions/call/checked_call.ts";
import type { CallResult } from "../../../actions/call/gateway.ts";
import { callInWorkspace, previewInWorkspace } from "../../../actions/call/workspace_call.ts";
import { byteSize } from "../../../base/format.ts";
import { asText, isObject, JSON_STRING, type JsonObject } from "../../../base/json.ts";
import { byteLength } from "../../../base/text.ts";
import { queryToTry, shapeOf } from "../../../query/preview.ts";
import { currentWorkspace } from "../../../workspace/locate.ts";
import type { Rules } from "../../../workspace/rules.ts";
import { adviceAfter, coverageAdvice } from "./advice.ts";
import { type Advice, command, type Context, type FlagValues, type Outcome } from "../command.ts";
import { readJson, wholeNumber, wrongInput } from "../input.ts";
import { interruptibleOnceWriting, interruptibleRecording } from "../interrupt.ts";
import { notDone, RULE_FLAGS, rulesOf } from "../shared/rule_flags.ts";

/** Up to this many bytes, the response costs about as little to read as a description of it. */
const SHOWN_WHOLE = 600;
const SPACE_OUTSIDE_STRINGS = new RegExp(`(${JSON_STRING.source})|\\s+`, "g");
const EXAMPLE = '{"owner": "lab"}';

/** The flags of every command that makes calls. */
export const CALL_FLAGS = {
  confirm: { value: "TOKEN", help: "Send a write, with the token that it was refused with" },
  "dry-run": { help: "Print the request, with the secret masked, and send nothing" },
  "all-pages": { help: "Follow a list to its end, and keep all its items as one array" },
  items: { value: "QUERY", help: "For --all-pages: the list within a page, if it has several" },
  "max-pages": { value: "N", help: "For --all-pages: fail beyond this many (1000)" },
  literal: { help: "Send $name and @N{…} as typed" },
  strict: { short: "t", help: "Refuse a $name that is not a variable" },
  session: { short: "s", help: "Accepted and without effect" },
} as const;

export type CallFlags = FlagValues<typeof CALL_FLAGS>;

export default command({
  takes: "ID OPERATION [ARGUMENTS]",
  tooMany: `the arguments are one JSON object in single quotes, such as '${EXAMPLE}'`,
  summary: "Call an operation with a JSON object, @FILE or - and keep the response as @N",
  flags: { ...CALL_FLAGS, ...RULE_FLAGS },
  examples: [
    `rote gitea_call issueListIssues '{"owner": "$owner", "repo": "alpha"}' --all-pages`,
    `rote gitea_call issueGetIssue '{"owner": "lab", "repo": "alpha", "index": "@1{.[0].number}"}'`,
    "rote gitea_call issueCreateIssue @issue.json --dry-run",
    `rote gitea_call issueGetComments '{"owner": "lab", "repo": "alpha", "index": "$number"}' --for-each '@1 .[]'`,
  ],
  async run([adapter, operation, typed = "{}"], flags, context) {
    const given = await readJson(typed, EXAMPLE);
    if (!isObject(given)) throw wrongInput("they are JSON, but not an object", EXAMPLE);
    const request = requestOf(
      { adapter: adapter!, operation: operation!, arguments: given },
      flags,
    );
    const rules = rulesOf(flags);
    return rules
      ? ruledCall(request, { ...flags, rules }, context)
      : callOne(request, flags, context);
  },
});

export function requestOf(request: CallRequest, flags: CallFlags): CallRequest {
  const { items } = flags;
  const maxPages = wholeNumber("max-pages", flags["max-pages"]);
  const pages = flags["all-pages"] || items !== undefined || maxPages !== undefined;
  return { ...request, paging: pages ? { items, maxPages } : undefined };
}

export async function callOne(
  request: CallRequest,
  flags: CallFlags,
  context: Context,
): Promise<Outcome> {
  if (flags["dry-run"]) return dryRun([request], flags, context);
  const workspace = await currentWorkspace(context.home, context.workspace);
  const [result] = await interruptibleOnceWriting(
    workspace,
    (options) =>
      callInWorkspace(workspace, [request], { ...flags, ...options, warn: context.warn }),
  );
  const advice = context.advises && await adviceAfter(workspace, result!);
  return withAdvice(outcomeOf(request.adapter, result!), advice);
}

function withAdvice(outcome: Outcome, advice: Advice | undefined | false): Outcome {
  const { note, hints = [] } = advice || {};
  return { ...outcome, note, hints: [...hints, ...outcome.hints ?? []] };
}

async function ruledCall(
  request: CallRequest,
  flags: CallFlags & { rules: Rules },
  context: Context,
): Promise<Outcome> {
  const { callUnderRules, ruledRequests } = await import("../../../engine/rules/call.ts");
  const workspace = await currentWorkspace(context.home, context.workspace);
  if (flags["dry-run"]) {
    const { requests } = await ruledRequests(workspace, request, flags.rules);
    return dryRun(requests, { ...flags, literal: true }, context);
  }
  const result = await interruptibleRecording(
    workspace,
    (options) => callUnderRules(workspace, request, { ...flags, ...options, warn: context.warn }),
  );
  const outcome = outcomeOf(request.adapter, result);
  const text = result.times > 0 ? outcome.text : notDone(result.id, flags.rules, result.payload);
  const advice = context.advises && !result.error &&
    await coverageAdvice(context.home, { ...request, operation: result.operation });
  const data = () => ({ ...outcome.data(), times: result.times });
  return withAdvice({ ...outcome, text, data }, advice);
}

export async function dryRun(
  requests: CallRequest[],
  flags: CallFlags,
  context: Context,
): Promise<Outcome> {
  const workspace = await currentWorkspace(context.home, context.workspace);
  const previews = await previewInWorkspace(workspace, requests, { ...flags, warn: context.warn });
  return { data: { requests: previews }, text: previews.map(previewText).join("\n\n") };
}

function previewText({ request, headers, body, ...rest }: JsonObject): string {
  const fields = Object.entries({ ...isObject(headers) ? headers : {}, ...rest })
    .filter(([, value]) => value !== null);
  const lines = [request, ...fields.map(([name, value]) => `${name}: ${asText(value)}`)];
  return [...lines, ...(body ?? null) === null ? [] : ["", asText(body)]].join("\n");
}

export function outcomeOf(
  adapter: string,
  { id, operation, payload, error }: CallResult,
): Outcome & { data(): object } {
  const value = JSON.parse(payload);
  const bytes = byteLength(payload);
  const status = error ? "failed" : "completed";
  const data = () => ({ id, adapter, operation, status, bytes, shape: shapeOf(value) });
  if (error) return { data, error, text: `@${id} ${operation} failed` };
  const head = `@${id} ${operation}, ${byteSize(bytes)}`;
  if (bytes <= SHOWN_WHOLE) {
    return { data, text: `${head}\n${payload.replace(SPACE_OUTSIDE_STRINGS, "$1")}` };
  }
  return {
    data,
    text: `${head}\n${shapeOf(value)}`,
    hints: [`rote @${id} '${queryToTry(value)}'`],
  };
}
