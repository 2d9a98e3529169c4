import { secretCheck } from "../../../api/wiring.ts";
import { RoteError } from "../../../base/errors.ts";
import type { Home } from "../../../base/home.ts";
import { parseJson } from "../../../base/json.ts";
import { queryToTry, shapeOf } from "../../../query/preview.ts";
import type { Transform } from "../../../query/transform.ts";
import { currentWorkspace } from "../../../workspace/locate.ts";
import { type QueryRequest, queryResponse } from "../../../workspace/querying.ts";
import type { Response } from "../../../workspace/trace.ts";
import { failureNote, remediesFor } from "../call/advice.ts";
import { type Advice, command, responseNumber } from "../command.ts";
import { log } from "../terminal.ts";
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
    "transform-ts": { value: "CODE", help: "Then run this body of a function of response" },
  },
  examples: ["rote @3 'map(.title)'", "rote @3 '.[0].number' -s newest"],
  async run([address, typed = "."], flags, { home, workspace: asked, advises }) {
    const workspace = await currentWorkspace(home, asked);
    const { id, query } = address!.startsWith("@proc.")
      ? (await import("../../../workspace/process_address.ts")).processQuery(
        workspace,
        address!,
        typed,
      )
      : { id: responseNumber(address!), query: typed };
    const response = workspace.response(id);
    const failure = response.status === "failed" &&
      failureNote(response, workspace.payload(response));
    // The content is there to be read, or piped to lines-grep, so its lines stay lines.
    const wantsContent = flags.mcp && query.trim() === "content";
    const request = {
      id,
      query: wantsContent && isPage(response) ? ".text" : query,
      save: flags.save,
      unwrap: flags.mcp,
    };
    const code = {
      filter: flags["filter-ts"],
      map: flags["map-ts"],
      body: flags["transform-ts"],
    };
    const outputs = await queryResponse(workspace, {
      ...request,
      transform: transformOf(code, home),
    }, secretCheck(home))
      .catch((error) => {
        if (!(error instanceof RoteError)) throw error;
        if (!failure && (error.hint || error.code !== "query_failed")) throw error;
        throw new RoteError(error.code, error.message, {
          hint: failure
            ? [failure, ...remediesFor(response)].slice(0, 3).join("\n")
            : shapeAdvice(id, workspace.payload(response)).note,
        });
      });
    return {
      data: () => ({
        id,
        values: outputs.map(parseJson),
        problem: failure ? response.problem : undefined,
      }),
      text: showValues(outputs, { ...flags, raw: flags.raw || wantsContent }),
      ...failure
        ? { note: failure, hints: remediesFor(response) }
        : advises && outputs.length > 0 && outputs.every((output) => output === "null") &&
          shapeAdvice(id, workspace.payload(response)),
    };
  },
});

function isPage(response: Response): boolean {
  return response.kind === "browser" && response.op !== "extract" &&
    response.status === "completed";
}

/** For a query that found only nulls, which more often means a wrong path than an empty field. */
function shapeAdvice(id: number, payload: string): Advice {
  const value = JSON.parse(payload);
  if (value === null) return {};
  return { note: `@${id} is ${shapeOf(value)}`, hints: [`rote @${id} '${queryToTry(value)}'`] };
}

function transformOf(code: Transform, home: Home): QueryRequest["transform"] {
  if (Object.values(code).every((text) => text === undefined)) return undefined;
  return {
    code,
    run: async (input) =>
      (await import("../../../engine/transform.ts")).runTransform(
        home,
        { input, transform: code },
        log,
      ),
  };
}
