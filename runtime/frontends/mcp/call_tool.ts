import { RoteError } from "../../base/errors.ts";
import { asText, type JsonObject } from "../../base/json.ts";
import { plural } from "../../base/text.ts";
import type { CallRequest } from "../../actions/call/checked_call.ts";
import { isFirstOfMore } from "../../actions/call/paging/first_page.ts";
import { callUnderRules, ruledRequests } from "../../engine/rules/call.ts";
import {
  callInWorkspace,
  type RecordingOptions,
  type ShownWrite,
} from "../../actions/call/workspace_call.ts";
import { playsCalling } from "../../lifecycle/search/coverage.ts";
import { openWorkspace } from "../../workspace/locate.ts";
import type { Rules } from "../../workspace/rules.ts";
import type { Question } from "./consent.ts";
import { mayUpload } from "./local_files.ts";
import { wholeOrOutline } from "./results.ts";
import { argument, COUNT, MAY_WRITE, STRING, tool } from "./tool.ts";
import { selectionOf } from "./workspace_tools.ts";

/** Up to this many bytes, the response costs about as little to read as a description of it. */
const SHOWN_WHOLE = 600;
/** How the preview of a long or binary body ends. */
const NOT_WHOLE = /(…|^\(\d+ bytes\))$/;

interface Given {
  workspace: string;
  adapter: string;
  operation: string;
  arguments?: JsonObject;
  all_pages?: boolean;
  items?: string;
  max_pages?: number;
  for_each?: string;
  if?: string;
  until?: string;
  literal?: boolean;
}

export const callOperation = tool<Given>({
  name: "call_operation",
  description: "Call an operation and record the response as @N. A write asks the user first.",
  annotations: MAY_WRITE,
  takes: {
    workspace: STRING,
    adapter: STRING,
    operation: STRING,
    arguments: argument("object", 'Flat. "$name" reads a variable, and "@2{.id}" a response'),
    all_pages: argument("boolean", "Follow a list to its end"),
    items: argument("string", "For all_pages: jq for the list, if a page has several"),
    max_pages: COUNT,
    for_each: argument("string", "@N{jq}: call for each value, with $item and its fields"),
    if: argument("string", "@N{jq}: call only if true"),
    until: argument("string", "jq: repeat a read until true of its response, for up to 60 s"),
    literal: argument("boolean", "Send $name and @N{…} as typed"),
  },
  required: ["workspace", "adapter", "operation"],
  async run(given, { home, ask, warn, signal }) {
    const workspace = await openWorkspace(home, given.workspace);
    const [request, rules] = [requestOf(given), rulesOf(given)];
    const options: RecordingOptions = {
      literal: given.literal,
      warn,
      signal,
      askUser: (writes, hash) => ask(questionOf(given, writes, hash)),
    };
    // A call that a rule holds back is never checked, and a Play made of it would read the file.
    if (rules && mayUpload(request.arguments)) {
      if ((await ruledRequests(workspace, request, rules)).requests.length === 0) refuseFile();
    }
    const result = rules
      ? await callUnderRules(workspace, request, { ...options, rules })
      : (await callInWorkspace(workspace, [request], options))[0]!;
    const { id, payload, error } = result;
    const times = "times" in result ? result.times : undefined;
    const record = workspace.response(id);
    if (record.kind === "call" && isFirstOfMore(record, payload)) {
      warn(`@${id} is only the first page of this list; all_pages fetches the whole`);
    }
    const plays = error
      ? []
      : await playsCalling(home, { ...request, operation: result.operation });
    const covered = plays.length > 0 && { covered_by_plays: plays };
    return {
      response: `@${id}`,
      times,
      ...covered,
      ...wholeOrOutline(payload, SHOWN_WHOLE),
      error,
    };
  },
});

function requestOf(given: Given): CallRequest {
  const { adapter, operation, all_pages, items, max_pages: maxPages } = given;
  const isPaged = all_pages || items !== undefined || maxPages !== undefined;
  const paging = isPaged ? { items, maxPages } : undefined;
  return { adapter, operation, arguments: given.arguments ?? {}, paging, readFile: refuseFile };
}

function rulesOf({ for_each: each, if: condition, until, literal }: Given): Rules | undefined {
  if ((each ?? condition ?? until) === undefined) return undefined;
  if (literal) throw new RoteError("usage", "literal does not go with for_each, if or until");
  return {
    forEach: selectionOf("for_each", each),
    condition: selectionOf("if", condition),
    until: until === undefined ? undefined : { query: until },
  };
}

function refuseFile(): never {
  throw new RoteError("invalid_arguments", "this server reads no local files", {
    hint: 'give the content as {"text": …} or {"base64": …}',
  });
}

function questionOf(
  { workspace, adapter, operation }: Given,
  writes: ShownWrite[],
  hash: string,
): Question {
  const what = `${adapter} ${operation}`;
  return {
    lines: [
      `Send ${plural(writes.length, "write")} with ${what}?`,
      ...writes.flatMap(linesOf),
    ],
    subject: [workspace, hash],
    refusal: {
      code: "confirmation_required",
      what: `${what} writes`,
      instead:
        `in a terminal, the user can make the call with rote ${adapter}_call -w ${workspace}, ` +
        `or allow all of this adapter's writes with rote adapter set ${adapter} write_guard audit`,
    },
  };
}

function linesOf({ preview, arguments: given }: ShownWrite): string[] {
  const { request, body = null, ...parts } = preview;
  const content = NOT_WHOLE.test(asText(body)) ? { arguments: given } : { body };
  const lines = Object.entries({ ...parts, ...content }).filter(([, value]) => value !== null)
    .map(([name, value]) => `  ${name}: ${asText(value)}`);
  return ["", request, ...lines];
}
