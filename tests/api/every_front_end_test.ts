import assert from "node:assert/strict";
import { join } from "node:path";
import { Rote } from "../../mod.ts";
import { inputSchemaOf, OPERATIONS } from "../../runtime/api/table.ts";
import { bash, stage, Staging, write } from "../support/agents/stages.ts";
import { Cli, scratch } from "../support/cli.ts";
import { connect } from "../support/mcp/client.ts";
import { Shop } from "../support/servers.ts";

const SHELL = [
  "rote set customer=bo",
  `rote shop_call listOrders '{"customer": "$customer"}'`,
  `rote shop_call getOrder '{"id": "$id"}' --for-each '@1 .items[]'`,
  `rote shop_call getOrder '{"id": "a1"}' --if '@1 .items == []'`,
].map((line) => `${line} >/dev/null`).join("\n");
const QUERY = "map(.label)";

/** Each does the job of SHELL in its own words, and gives what QUERY finds in the loop's answers. */
const FRONT_ENDS = {
  async "the command line"(rote) {
    await rote.ok("set", "customer=bo");
    await rote.call("listOrders", { customer: "$customer" });
    await rote.call("getOrder", { id: "$id" }, "--for-each", "@1 .items[]");
    await rote.call("getOrder", { id: "a1" }, "--if", "@1 .items == []");
    return rote.query("@2", QUERY);
  },
  async "the library"({ home }) {
    using rote = new Rote({ home });
    const work = rote.workspace("w");
    await work.set({ customer: "bo" });
    await work.call("shop", "listOrders", { customer: "$customer" });
    await work.call("shop", "getOrder", { id: "$id" }, { forEach: "@1 .items[]" });
    await work.call("shop", "getOrder", { id: "a1" }, { if: "@1 .items == []" });
    return (await work.query(2, QUERY))[0];
  },
  async MCP(rote) {
    await using mcp = await connect(rote);
    const call = (operation, given, rule) =>
      mcp.ok("call_operation", {
        workspace: "w",
        adapter: "shop",
        operation,
        arguments: given,
        ...rule,
      });
    await mcp.ok("open_workspace", { workspace: "w", variables: { customer: "bo" } });
    await call("listOrders", { customer: "$customer" });
    await call("getOrder", { id: "$id" }, { for_each: "@1 .items[]" });
    await call("getOrder", { id: "a1" }, { if: "@1 .items == []" });
    return (await mcp.ok("query_response", { workspace: "w", response: "@2", query: QUERY }))
      .values[0];
  },
  "a shell script Play"(rote) {
    return rote.result(
      join(scratch({ "a.sh": `#!/bin/sh -e\n${SHELL}\nrote @2 '${QUERY}'` }), "a.sh"),
    );
  },
  async "a stage"(rote) {
    rote.install({ "1-x.md": stage() }, { adapters: ["shop"] });
    // The command that uses rote takes @1 itself.
    const lines = `${SHELL}\nrote @2 '${QUERY}' > "$OUTPUT"`.replace(
      /@(\d)/g,
      (_, n) => `@${+n + 1}`,
    );
    return JSON.parse(await rote.output({ "1-x": [bash(lines)] }));
  },
};

for (const [name, job] of Object.entries(FRONT_ENDS)) {
  Deno.test(`variables, a loop and a condition mean the same through ${name}`, async () => {
    await using shop = new Shop();
    const rote = await new Staging().connect(shop);
    assert.deepEqual(await job(rote), ["label of b1", "label of b2", "label of b3"]);
    const paths = shop.requests.map(({ path }) => path).filter((path) => path.includes("/orders"));
    assert.equal(paths.length, 4, `${paths}`);
  });
}

Deno.test("a rule can be given afterwards through the library, MCP and a stage", async () => {
  await using shop = new Shop();
  const rote = await new Staging().connect(shop);
  await rote.call("listOrders", { customer: "ada" });
  for (const id of ["a2", "a1"]) await rote.call("getOrder", { id });
  using library = new Rote({ home: rote.home });
  const work = library.workspace("w");
  const [loop] = await work.rule({ targets: [2, 3], forEach: "@1 .items[]" });
  assert.deepEqual(loop.targets, [3, 2]);
  await using mcp = await connect(rote);
  const given = { workspace: "w", responses: ["@2..@3"], for_each: "@1{.items | reverse}" };
  const { rules, replaced } = await mcp.ok("state_rule", given);
  assert.deepEqual([rules, replaced], [await work.rule(), [loop.id]]);
  rote.install({ "1-x.md": stage() }, { adapters: ["shop"] });
  const lines = `rote shop_call getOrder '{"id": "a1"}'; rote rule @2 --const id > "$OUTPUT"`;
  assert.match(await rote.output({ "1-x": [bash(lines)] }), /^rule 1: @2 --const id$/m);
});

Deno.test("each operation has a name of its own, and lets its callers give only inputs that it has", () => {
  assert.equal(new Set(OPERATIONS.map(({ name }) => name)).size, OPERATIONS.length);
  for (const operation of OPERATIONS) {
    const { shape } = inputSchemaOf(operation);
    for (const key of Object.values(operation.callers).filter((keys) => keys !== "all").flat()) {
      assert.ok(key in shape, `${operation.name} has no input ${key}`);
    }
  }
});

Deno.test("no model can confirm a write, leave the sandbox, or reach a credential", () => {
  const forbidden = [
    "confirm",
    "yes",
    "approvedDigest",
    "noSandbox",
    "secret",
    "secrets",
    "allowWrite",
  ];
  for (const frontEnd of ["mcp", "stage"]) {
    for (const operation of OPERATIONS.filter(({ callers }) => callers[frontEnd])) {
      const allowed = operation.callers[frontEnd];
      const keys = allowed === "all" ? Object.keys(inputSchemaOf(operation).shape) : allowed;
      assert.deepEqual(keys.filter((key) => forbidden.includes(key)), [], operation.name);
      assert.doesNotMatch(operation.name, /Token|Adapter/);
    }
  }
});

Deno.test("the run checks what a stage asks for, even if its rote does not", async () => {
  await using shop = new Shop();
  const rote = await new Staging().install({ "1-x.md": stage() }, { adapters: ["shop"] }).connect(
    shop,
  );
  const call = { adapter: "shop", operation: "listNotes" };
  const cases = [
    ["setToken", { name: "shop", secret: "another-secret" }, /cannot ask for that/],
    ["call", { ...call, confirm: "x" }, /no flag --confirm/],
    ["call", { ...call, maxPages: "many" }, /maxPages must be an integer/],
    ["process", { argv: ["env"], secret: { T: "shop" } }, /no flag --secret/],
  ];
  const client =
    `const connection = await Deno.connect({ transport: "unix", path: Deno.env.get("ROTE_BROKER") });
    await connection.write(new TextEncoder().encode(Deno.args[0] + "\\n"));
    for await (const bytes of connection.readable) Deno.exit(Deno.stdout.writeSync(bytes) * 0);`;
  const turns = cases.map(([name, input]) => {
    const frame = JSON.stringify({ type: "operation", id: 1, name, input });
    return bash(`${Deno.execPath()} run -A --no-config /tmp/client.js '${frame}'`);
  });
  await rote.start({ "1-x": [write(client, "/tmp/client.js"), ...turns, write("x")] });
  const replies = (await rote.said("tool", "x")).slice(1);
  cases.forEach(([, , pattern], at) => assert.match(replies[at], pattern));
});

Deno.test("a shell script Play follows a list and refuses unknown names as the command line does", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  const script = (line) => join(scratch({ "a.sh": `#!/bin/sh -e\n${line}\n` }), "a.sh");
  const list =
    `rote shop_call listOrders '{"customer": "bo"}' --items .items >/dev/null; rote @1 length`;
  await rote.ok("adapter", "set", "shop", "paging", { listOrders: { size: 100 } });
  assert.equal(await rote.result(script(list)), 3);
  assert.equal(
    await rote.result(script("rote shop_batch_call '[]' >/dev/null; rote @1 .total")),
    0,
  );
  assert.equal(await rote.result(script("rote shop_call listNotes --dry-run || echo $?")), 2);
  const unknown = `rote shop_call listOrders '{"customer": "$nobody"}' --strict`;
  assert.match(await rote.fails(1, "run", script(unknown)), /no variable nobody/);
  assert.match(
    await rote.fails(1, "run", script("rote shop_probe orders")),
    /cannot ask for probe/,
  );
});
