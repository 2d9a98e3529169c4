/** The tool that calls an operation, and the question that it asks before a write. */
import type * as z from "zod";
import { isFirstOfMore } from "../../actions/call/paging/first_page.ts";
import type { ShownWrite } from "../../actions/call/workspace_call.ts";
import { call, type CallTargetInput } from "../../api/call.ts";
import { requestsOf } from "../../api/calls.ts";
import { type InputOf, invoke, spell } from "../../api/operation.ts";
import { hasRules } from "../../api/rules.ts";
import { inputSchemaOf } from "../../api/table.ts";
import { RoteError } from "../../base/errors.ts";
import { asText } from "../../base/json.ts";
import { plural } from "../../base/text.ts";
import { playsCalling } from "../../lifecycle/search/coverage.ts";
import type { Question } from "./consent.ts";
import { mayUpload } from "./local_files.ts";
import { wholeOrOutline } from "./results.ts";
import { inWorkspace, MAY_WRITE, STRING, tool } from "./tool.ts";

/** A response of up to this many bytes is shown whole, since its outline would be no shorter. */
const SHOWN_WHOLE = 600;
/** How the preview of a long or binary body ends. */
const NOT_WHOLE = /(…|^\(\d+ bytes\))$/;

/** The inputs that the operation allows over MCP, under the names that they have here. */
const INPUTS = (call.callers.mcp as readonly string[]).map((key) =>
  [key, spell(key, "mcp")] as const
);
const { shape } = inputSchemaOf(call) as unknown as z.ZodObject;

export const callOperation = tool({
  name: "call_operation",
  description: "Call an operation and record the response as @N. A write asks the user first.",
  annotations: MAY_WRITE,
  takes: {
    workspace: STRING,
    ...Object.fromEntries(INPUTS.map(([key, name]) => [name, shape[key]])),
  },
  async run(given: Record<string, unknown> & { workspace: string }, context) {
    const entries = INPUTS.map(([key, name]) => [key, given[name]]);
    const input: InputOf<typeof call> = Object.fromEntries(entries);
    const askUser = (writes: ShownWrite[], hash: string) =>
      context.ask(questionOf({ ...input, workspace: given.workspace }, writes, hash));
    const session = {
      ...await inWorkspace(given.workspace, context),
      readFile: refuseFile,
      writeGuard: { askUser },
    };
    const { home, workspace, warn } = session;
    // If `if` is false or `for_each` has no item, `readFile` is never asked. The call is recorded
    // all the same, so a Play compiled from it would upload the file.
    if (hasRules(input) && mayUpload(input.arguments ?? {})) {
      if ((await requestsOf({ ...input, calls: [input] }, session)).length === 0) refuseFile();
    }
    const { id, operation, payload, error, times } = await invoke(call, input, session);
    const record = workspace.response(id);
    if (record.kind === "call" && isFirstOfMore(record, payload)) {
      warn(`@${id} is only the first page of this list; all_pages fetches the whole`);
    }
    const plays = error ? [] : await playsCalling(home, { ...input, operation });
    const covered = plays.length > 0 && { covered_by_plays: plays };
    const shown = wholeOrOutline(payload, SHOWN_WHOLE);
    return { response: `@${id}`, times, ...covered, ...shown, error };
  },
});

function refuseFile(): never {
  throw new RoteError("invalid_arguments", "this server reads no local files", {
    hint: 'give the content as {"text": …} or {"base64": …}',
  });
}

function questionOf(
  { workspace, adapter, operation }: CallTargetInput & { workspace: string },
  writes: ShownWrite[],
  hash: string,
): Question {
  const what = `${adapter} ${operation}`;
  return {
    lines: [`Send ${plural(writes.length, "write")} with ${what}?`, ...writes.flatMap(linesOf)],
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
