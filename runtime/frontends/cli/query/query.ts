import * as api from "../../../api/query.ts";
import { RoteError } from "../../../base/errors.ts";
import { parseJson } from "../../../base/json.ts";
import { previewShape, queryToTry } from "../../../query/preview.ts";
import type { Workspace } from "../../../workspace/workspace.ts";
import { failureNote, remediesFor } from "../call/advice.ts";
import { type Advice, command, responseNumber } from "../command.ts";
import { SAVE, showValues, VALUE_FLAGS } from "./values.ts";

export default command({
  takes: "@N [QUERY]",
  tooMany: "the query is one word: put it in single quotes",
  summary: "Run jq on a response; the word query can be left out",
  flags: {
    ...VALUE_FLAGS,
    save: SAVE,
    mcp: {
      short: "m",
      help:
        "Read the content of an MCP tool result; the query content prints it, or a page, as text",
    },
    "filter-ts": { value: "FUNCTION", help: "Keep the items for which this TypeScript is true" },
    "map-ts": { value: "FUNCTION", help: "Then apply this to each item" },
    "transform-ts": { value: "CODE", help: "Then run this function body, which gets response" },
  },
  examples: ["rote @3 'map(.title)'", "rote @3 '.[0].number' -s newest"],
  async run([address, typed = "."], flags, { workspaceFor, ask, advises }) {
    const workspace = await workspaceFor(api.query);
    const { id, query } = workspace && address!.startsWith("@proc.")
      ? (await import("../../../workspace/process_address.ts"))
        .processQuery(workspace, address!, typed)
      : { id: responseNumber(address!), query: typed };
    const { save, mcp, "filter-ts": filterTs, "map-ts": mapTs, "transform-ts": transformTs } =
      flags;
    const input = { id, query, save, mcp, filterTs, mapTs, transformTs };
    const { outputs, problem } = await ask(api.query, input).catch((error) => {
      throw workspace && error instanceof RoteError ? withHint(error, workspace, id) : error;
    });
    const isAllNull = outputs.length > 0 && outputs.every((output) => output === "null");
    // The content is there to be read, or piped to lines-grep, so its lines stay lines.
    const raw = flags.raw || (mcp && query.trim() === "content");
    return {
      data: () => ({ id, values: outputs.map(parseJson), problem }),
      text: showValues(outputs, { ...flags, raw }),
      ...!workspace
        ? { note: problem && `@${id} failed with ${problem}` }
        : problem !== undefined
        ? failureAdvice(workspace, id)
        : advises && isAllNull && shapeAdvice(workspace, id),
    };
  },
});

/** A query mostly fails because its response is a failure, or has another shape than was thought. */
function withHint(error: RoteError, workspace: Workspace, id: number): RoteError {
  const { note, hints = [] } = failureAdvice(workspace, id);
  if (!note && (error.hint || error.code !== "query_failed")) return error;
  const hint = note ? [note, ...hints].slice(0, 3).join("\n") : shapeAdvice(workspace, id).note;
  return new RoteError(error.code, error.message, { hint });
}

function failureAdvice(workspace: Workspace, id: number): Advice {
  const response = workspace.response(id);
  if (response.status !== "failed") return {};
  return { note: failureNote(response, workspace.payload(response)), hints: remediesFor(response) };
}

/** For a query that found only nulls, which more often means a wrong path than an empty field. */
function shapeAdvice(workspace: Workspace, id: number): Advice {
  const value = JSON.parse(workspace.payload(workspace.response(id)));
  if (value === null) return {};
  const hints = [`rote @${id} '${queryToTry(value)}'`];
  return { note: `@${id} is ${previewShape(value)}`, hints };
}
