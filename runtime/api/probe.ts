/** Finds operations by what they do. */
import * as search from "../actions/call/probe.ts";
import { operation } from "./operation.ts";

/** Within one adapter. In a workspace, the answer takes the next `@N`. */
export const probe = operation({
  name: "probe",
  callers: { cli: "all", library: "all", mcp: "all", stage: "all" },
  workspace: "optional",
  input: ({ z, text, count }) =>
    z.strictObject({ adapter: text, query: z.string(), limit: count.optional() }),
  run: ({ adapter, ...input }, { home, workspace, declaredAdapter }) =>
    search.probe(home, { ...input, adapter: declaredAdapter?.(adapter) ?? adapter, workspace }),
});

/** In all the installed adapters. */
export const explore = operation({
  name: "explore",
  callers: { cli: "all", mcp: "all" },
  workspace: "none",
  input: ({ z, text, count }) => z.strictObject({ query: text, limit: count.optional() }),
  run: (input, { home }) => search.explore(home, input),
});
