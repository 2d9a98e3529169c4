import type { Protocol } from "./protocol.ts";

const overHttp: Protocol["request"] = async (...given) =>
  (await import("./http/request.ts")).buildRequest(...given);

/** Each part loads when it is first used: a call never pays for a spec parser. */
export const PROTOCOLS: Record<ProtocolName, Protocol> = {
  openapi: {
    runsLocally: false,
    describe: async (...given) => (await import("./openapi/describe.ts")).describe(...given),
    request: overHttp,
  },
  discovery: {
    runsLocally: false,
    describe: async (spec) => (await import("./discovery/describe.ts")).describe(spec),
    request: async (...given) => (await import("./discovery/request.ts")).buildRequest(...given),
  },
  graphql: {
    runsLocally: false,
    describe: async (spec) => (await import("./graphql/describe.ts")).describe(spec),
    request: async (...given) => (await import("./graphql/request.ts")).buildRequest(...given),
    introspect: async (...given) => (await import("./graphql/introspect.ts")).introspect(...given),
  },
  mcp: {
    runsLocally: "may",
    describe: async (spec) => (await import("./mcp/describe.ts")).describe(spec),
    request: async (...given) => (await import("./mcp/request.ts")).buildRequest(...given),
    introspect: async (...given) => (await import("./mcp/request.ts")).introspect(...given),
    hangUp: async (connection) => (await import("./mcp/request.ts")).hangUp(connection),
  },
  command: {
    runsLocally: true,
    describe: async (spec) => (await import("./command/describe.ts")).describe(spec),
    request: async (...given) => (await import("./command/request.ts")).buildRequest(...given),
  },
};

export type ProtocolName = "openapi" | "discovery" | "graphql" | "mcp" | "command";
