import assert from "node:assert/strict";
import { McpWeb } from "../support/mcp/servers.ts";
import { testNeeding } from "../support/needs.ts";
import { Authority, PROVIDER } from "../support/services/oauth_server.ts";
import { User } from "../support/services/oauth_user.ts";

testNeeding(
  [PROVIDER],
  "an MCP server behind a login is added, called and replayed across renewals",
  async () => {
    await using authority = await Authority.start();
    await using mcp = new McpWeb();
    const rejected = new Set();
    const checkToken = authority.api.answer;
    authority.api.answer = async (request) => {
      const verdict = await checkToken(request);
      if (request.path !== "/mcp" || verdict instanceof Response) return verdict;
      return rejected.has(verdict.echo[0])
        ? new Response(null, { status: 401 })
        : mcp.answer(request);
    };
    const rejectAll = () => authority.issued.forEach((token) => rejected.add(token));
    const user = new User();
    await using _daemon = { [Symbol.asyncDispose]: () => user.ok("daemon", "stop") };

    const add = ["adapter", "new-from-mcp", "shop", authority.resource];
    assert.match(await user.fails(4, ...add), /rote adapter reauth shop --url/);
    await user.signIn(["--url", authority.resource]);
    await user.ok(...add);
    await user.ok("init", "w");
    const [{ name }] = (await user.data("shop_probe")).matches;

    rejectAll();
    await user.ok("adapter", "set", "shop", "read_only", name);
    await user.call(name);
    assert.equal(authority.refreshes, 1);

    await user.ok("play", "compile");
    rejectAll();
    await user.ok("run", "w");
    assert.equal(authority.refreshes, 2);
  },
);
