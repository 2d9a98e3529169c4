/** Runs jq on a response, and records the query. */
import type { Transform } from "../query/transform.ts";
import { type QueryRequest, queryResponse } from "../workspace/querying.ts";
import type { Response } from "../workspace/trace.ts";
import { type ApiSession, operation, type SchemaKit } from "./operation.ts";

export const query = operation({
  name: "query",
  callers: {
    cli: "all",
    library: "all",
    script: "all",
    stage: ["id", "query", "save", "mcp"],
    mcp: ["id", "query", "save"],
  },
  workspace: "required",
  input: ({ z }: SchemaKit) =>
    z.strictObject({
      id: z.int().min(0),
      query: z.string(),
      save: z.string().optional(),
      /** Reads the content of an MCP tool result. */
      mcp: z.boolean().optional(),
      filterTs: z.string().optional(),
      mapTs: z.string().optional(),
      transformTs: z.string().optional(),
    }),
  /** Each output is compact JSON text. `problem` says why the work behind the response failed. */
  async run({ id, query, save, mcp, filterTs: filter, mapTs: map, transformTs: body }, session) {
    const response = session.workspace.response(id);
    const outputs = await queryResponse(session.workspace, {
      id,
      query: mcp && query.trim() === "content" && isPage(response) ? ".text" : query,
      save,
      unwrap: mcp,
      transform: transformOf({ filter, map, body }, session),
    });
    return { outputs, problem: response.status === "failed" ? response.problem : undefined };
  },
});

function isPage(response: Response): boolean {
  return response.kind === "browser" && response.op !== "extract" &&
    response.status === "completed";
}

function transformOf(code: Transform, { home, log, warn }: ApiSession): QueryRequest["transform"] {
  if (Object.values(code).every((text) => text === undefined)) return undefined;
  return {
    code,
    async run(input) {
      const { runTransform } = await import("../engine/transform.ts");
      return runTransform(home, { input, transform: code }, log ?? warn);
    },
  };
}
