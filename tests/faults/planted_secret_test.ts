import assert from "node:assert/strict";
import { gunzipSync } from "node:zlib";
import { filesUnder, scratch, writePlay } from "../support/cli.ts";
import { SERVICES } from "../support/services/items_services.ts";
import { McpCli, McpWeb } from "../support/mcp/servers.ts";
import { testNeeding } from "../support/needs.ts";
import { call, sh } from "../support/plays.ts";
import { jsonText, Shop } from "../support/servers.ts";

/** Its middle is the same however a server escapes it. */
const CORE = crypto.randomUUID().replaceAll("-", "");
const SECRET = `k/${CORE}+=`;
const FORMS = [CORE, btoa(SECRET), btoa(`Bearer ${SECRET}`)];

const typed = (body, type) => new Response(body, { headers: { "content-type": type } });
const ECHOES = {
  json: (sent) => ({ [sent]: [sent, encodeURIComponent(sent), btoa(sent)] }),
  error: (sent) => jsonText(JSON.stringify({ message: `${"x".repeat(270)}${sent}` }), 400),
  page: (sent) => typed(`<p>${sent.replace("/", "&#47;")}`, "text/html"),
  broken: (sent) => jsonText(`{"token": ${sent}`),
  deep: (sent) => jsonText(`${"[".repeat(300)}"${sent}"${"]".repeat(300)}`),
  redirect: (sent) => Response.redirect(`ftp://127.0.0.1/${encodeURIComponent(sent)}`),
};

function commandLines() {
  return [...Deno.readDirSync("/proc")].filter(({ name }) => /^\d+$/.test(name)).map(({ name }) => {
    try {
      return Deno.readTextFileSync(`/proc/${name}/cmdline`);
    } catch {
      return "";
    }
  });
}

testNeeding(
  ["/proc", "bwrap"],
  "an echoed secret is in no output, file, argv or package",
  async () => {
    await using shop = new Shop();
    await using graph = SERVICES.GraphQL().web;
    await using mcp = new McpWeb();
    const temporary = scratch();
    await using rote = new McpCli({ TMPDIR: temporary, ROTE_DEBUG: "1" });
    const seen = [];
    const run = rote.run.bind(rote);
    rote.run = async (words, options) => {
      const done = await run(words, options);
      seen.push(done.stdout, done.stderr);
      return done;
    };
    shop.token = SECRET;
    for (const [name, echo] of Object.entries(ECHOES)) {
      shop.special[name] = ({ headers }) => {
        seen.push(...commandLines());
        return echo(headers.get("authorization"));
      };
    }
    await rote.connect(shop);

    await rote.ok(await rote.call("special", { name: "json" }), "length");
    await rote.ok("play", "compile", "--name", "echo", "--const", "all", "--share-fixture");
    const { path } = await rote.data("play", "pack", "echo");
    seen.push(gunzipSync(Deno.readFileSync(path)).toString());

    const steps = {};
    for (const name of Object.keys(ECHOES)) {
      await rote.run(["shop_call", "special", { name }], { exit: null });
      steps[name] = call("special", { name });
    }
    steps.told = sh('echo "$T"; echo "$T" >&2; sleep 0.3; exit 1', {
      secrets: { T: "shop" },
    });
    await rote.run(["run", writePlay({ steps }), "--yes"], { exit: 1 });
    await rote.data("run", "show");

    for (const name of ["graph", "tools"]) {
      await rote.run(["token", "set", name], {
        stdin: SECRET,
      });
    }
    await rote.ok("adapter", "new", "graph", graph.url, "--graphql", "--auth", "bearer");
    await rote.ok("adapter", "new-from-mcp", "tools", mcp.address, "--auth", "bearer");
    for (const server of [graph, mcp]) {
      server.answer = ({ headers }) => {
        seen.push(...commandLines());
        return jsonText(
          JSON.stringify({ errors: [{ message: headers.get("authorization") }] }),
          400,
        );
      };
    }
    assert.match(await rote.fails(1, "graph_call", "getItem", { id: "a" }), /Bearer \[redacted/);
    assert.match(await rote.fails(1, "tools_call", "echo"), /Bearer \[redacted/);
    for (const name of ["graph", "tools"]) await rote.fails(2, "adapter", "refresh", name);

    const files = [rote.home, rote.cwd, temporary].flatMap(filesUnder);
    seen.push(
      ...files.map((file) => file + new TextDecoder("latin1").decode(Deno.readFileSync(file))),
    );
    // A beginning counts, since text may be cut before it is redacted.
    const leaks = seen.filter((text) => FORMS.some((form) => text.includes(form.slice(0, 14))));
    assert.deepEqual(leaks.map((text) => text.slice(0, 500)), []);
  },
);
