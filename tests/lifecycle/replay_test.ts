import assert from "node:assert/strict";
import { join } from "node:path";
import { Home } from "../../runtime/base/home.ts";
import { lifecycleStore } from "../../runtime/lifecycle/store.ts";
import { readFrontmatter } from "../../runtime/plays/format/frontmatter.ts";
import { scriptOf } from "../../runtime/plays/format/script_export.ts";
import { script, Staging } from "../support/agents/stages.ts";
import { browserTest } from "../support/browser.ts";
import { filesHolding, writeFiles } from "../support/cli.ts";
import { testNeeding } from "../support/needs.ts";
import { call, exec, MAY_NOTE, when, writeScript } from "../support/plays.ts";
import { parameter } from "../support/servers.ts";
import { staff } from "../support/services/sites.ts";
import { connected, edit, install } from "./setup.ts";

const resultOf = (step, query) =>
  `const result = await ctx.query("${step}", ${JSON.stringify(query)});\nout.result(result);`;

const frontOf = (rote, name) =>
  readFrontmatter(Deno.readTextFileSync(join(rote.home, "flows", name, "main.ts")), "main.ts");

testNeeding(
  ["bwrap"],
  "loops, conditions, types, scripts and odd text mean the same in a replay, and compiled again",
  async () => {
    const { shop, rote } = await connected();
    await using _shop = shop;
    writeFiles(rote.cwd, { "data/x.txt": "inside" });
    const front = {
      parameters: [
        { name: "id", default: "ada" },
        { name: "most", type: "integer", default: 1 },
        { name: "words", type: "list", default: ["p", "q"] },
        { name: "folder", type: "path", default: "data" },
        { name: "loud", type: "boolean", default: false },
      ],
      steps: {
        stamp: call("getOrder", { id: "@jq{$most + 1}" }),
        list: call("listOrders", { customer: "$id" }, { until: ".items | length > 0" }),
        each: call("getOrder", { id: '@jq{$id}s-@jq{$item.id}-@jq{"$most @1{.}"}' }, {
          depends_on: ["list"],
          for_each: ".items[:$most]",
        }),
        said: exec(["sh", "@resource{say.sh}", "$item"], {
          for_each: "$words",
          cwd: "$folder",
          read_only: true,
        }),
        loud: call("getOrder", { id: "loud" }, when({ param: "loud" }, "eq", true)),
        after: call("getOrder", { id: "after" }, { depends_on: ["loud"] }),
        many: call(
          "getOrder",
          { id: "many" },
          when({ step: "list", path: ".items | length" }, "gt", "2"),
        ),
      },
    };
    const resources = { "say.sh": 'set -eu\nprintf \'%s %s\' "$1" "$(cat x.txt)"\n' };
    const query = "[map(.id), @said{map(.stdout.text)}, @stamp{.id}]";
    const path = install(rote, "rich", front, resultOf("each", query), {
      "resources/say.sh": resources["say.sh"],
    });
    const script = writeScript(
      "rich.sh",
      scriptOf({ "main.ts": Deno.readTextFileSync(path), "resources/say.sh": resources["say.sh"] }),
    );
    const observe = async (work) => {
      shop.requests.length = 0;
      return { result: await work(), calls: shop.calls.map(({ path }) => path).sort() };
    };
    assert.equal(await rote.ok("decompile", script), await rote.ok("decompile", "rich"));
    for (const words of [[], ["bo", "most=2", "words=r", "loud=true"]]) {
      const expected = await observe(() => rote.result("rich", ...words));
      assert.deepEqual(
        await observe(async () => (await rote.data("replay", ...words)).result),
        expected,
      );
      assert.deepEqual(await observe(() => rote.result(script, ...words)), expected);
      await rote.ok("play", "compile", "--name", "again", "--force");
      assert.deepEqual(await observe(() => rote.result("again")), expected);
    }
    const other = ["ada", "most=3", "words=s,t", "loud=false"];
    assert.deepEqual(
      await observe(() => rote.result("again", ...other)),
      await observe(() => rote.result("rich", ...other)),
    );
  },
);

Deno.test("decompile lists each step, and makes a comment of what cannot be typed", async () => {
  const { shop, rote } = await connected();
  await using _shop = shop;
  const steps = {
    each: call("getOrder", { id: "$id" }, { depends_on: ["list"], for_each: ".items" }),
    list: call("listOrders", { customer: "$who" }, { all_pages: true }),
    odd: exec(["echo", "@each{length}"], when({ param: "who" }, "ne", "bo")),
  };
  install(rote, "p", { parameters: [{ name: "who" }], steps });
  assert.deepEqual((await rote.data("decompile", "p")).commands, [
    'rote set who="${1}"',
    `rote shop_call listOrders '{"customer":"$who"}' --all-pages  # @1 list`,
    `rote shop_call getOrder '{"id":"$id"}' --for-each '@1 .items'  # @2 each`,
    `# rote proc run --if '$who != "bo"' -- echo '@2{length}'  # @3 odd`,
    "# its body then makes the result",
  ]);
  assert.deepEqual(shop.calls, []);
});

Deno.test("a replay that writes waits for approval, and a token approves only that one", async () => {
  const { shop, rote } = await connected();
  await using _shop = shop;
  const steps = {
    a: call("addNote", { text: "$text" }),
    b: call("listNotes", {}, { depends_on: ["a"] }),
  };
  install(rote, "note", { ...MAY_NOTE, parameters: [{ name: "text" }], steps }, resultOf("b", "."));
  await rote.ok("flow", "fork", "note", "--params", "text=a, b");
  const { error } = await rote.reply(["replay"], { exit: 5 });
  assert.match(error.hint, /rote replay --confirm \w+ -w note-fork/);
  assert.deepEqual(shop.notes, []);
  assert.deepEqual((await rote.data("replay", "--confirm", error.confirm_token)).result, ["a, b"]);
  assert.match(await rote.fails(2, "replay", "--resume"), /would repeat what @1 wrote/);
  await rote.fails(5, "replay");
  const again = await rote.reply(["replay", "--confirm", error.confirm_token], { exit: 5 });
  await rote.call("listNotes");
  assert.match(
    await rote.fails(2, "replay", "--confirm", again.error.confirm_token),
    /gained a response/,
  );
  install(rote, "sly", { steps: { a: call("addNote", { text: "x" }) } });
  await rote.fails(6, "play", "fork", "sly", "--replay", "--yes");
  assert.deepEqual(shop.notes, ["a, b"]);
});

Deno.test("drift stops a replay before its first step", async () => {
  const { shop, rote } = await connected();
  await using _shop = shop;
  install(rote, "p", { steps: { a: call("getOrder", { id: "k" }) } }, resultOf("a", ".label"));
  await rote.ok("run", "p");
  shop.spec.paths["/orders/{id}"].get.parameters.push(parameter("region", "query"));
  const { data } = await rote.reply(["play", "fork", "p", "--replay"], { exit: 3 });
  assert.deepEqual([data.responses, shop.calls.length], [0, 1]);
  const { result } = await rote.data("replay", "--resume", "--allow-drift=compatible");
  assert.equal(result, "label of k");
});

Deno.test("a replay that failed goes on under the same numbers, and does not compile before", async () => {
  const { shop, rote } = await connected();
  await using _shop = shop;
  const steps = {
    note: call("addNote", { text: "once" }),
    list: call("listOrders", { customer: "dee" }, { depends_on: ["note"] }),
    first: call("getOrder", { id: "@list{.items[0].id}" }),
  };
  const path = install(rote, "p", { ...MAY_NOTE, steps }, resultOf("first", ".label"));
  await rote.fails(1, "play", "fork", "p", "--replay", "--yes");
  assert.match(await rote.ok("ls"), /@2.*404[^]*@3.*it needs list/);
  assert.match(await rote.fails(2, "@3", "length"), /@3 has no answer/);
  assert.match(await rote.fails(2, "play", "compile"), /list of p did not complete[^]*--resume/);
  const source = Deno.readTextFileSync(path);
  edit(path, /"?note"?:/, "memo:");
  edit(path, /\["?note"?\]/, "[memo]");
  assert.match(await rote.fails(2, "replay", "--force-resume", "--yes"), /other steps/);
  Deno.writeTextFileSync(path, source);
  shop.orders.dee = ["d1"];
  const { result, responses } = await rote.data("replay", "--resume");
  assert.deepEqual([result, responses, shop.notes], ["label of d1", 3, ["once"]]);
  await rote.ok("skip", "@2");
  assert.match(await rote.fails(2, "play", "compile"), /@2, which is skipped/);
  await rote.ok("skip", "--undo", "@2");
  await rote.ok("play", "compile", "--param", "customer=dee");
  assert.equal(await rote.result("p-fork", "bo", "--yes"), "label of b1");
});

Deno.test("work that is added to a fork waits for its writes, and its steps stay as written", async () => {
  const { shop, rote } = await connected();
  await using _shop = shop;
  install(rote, "label", {
    parameters: [{ name: "id" }],
    steps: { get: call("getOrder", { id: "$id" }) },
  }, resultOf("get", ".label"));
  const steps = {
    login: { type: "adapter.auth.ensure", endpoint: "adapter/shop" },
    list: call("listOrders", { customer: "$who", state: "$state" }, { retry: 2, timeout_ms: 9000 }),
    labels: { type: "play", play: "label", for_each: "@list{.items}", params: { id: "$id" } },
    one: call("addNote", { text: "@labels{.[0]}" }),
    two: call("addNote", { text: "two", extra: 1.5 }),
  };
  const parameters = [{ name: "who", required: true }, { name: "state" }];
  const path = install(rote, "p", { ...MAY_NOTE, parameters, steps });
  edit(path, "1.5", "1.50");
  await rote.ok("play", "fork", "p", "--params", "who=ada", "--replay", "--yes");
  assert.deepEqual(await rote.query("@3", "."), ["label of a1", "label of a2"]);
  await rote.ok(await rote.call("listNotes"), "sort");
  assert.match(await rote.ok("play", "compile", "--name", "more"), /in place of the body of p/);
  const { list_notes: added, ...copied } = frontOf(rote, "more").steps;
  assert.deepEqual(copied, frontOf(rote, "p").steps);
  assert.equal(String(copied.two.params.extra), "1.50");
  assert.deepEqual(added.depends_on, ["one", "two"]);
  shop.notes.length = 0;
  assert.deepEqual(await rote.result("more", "bo", "open", "--yes"), ["label of b1", "two"]);
  await rote.ok("play", "test", "more");
});

testNeeding(
  ["bwrap"],
  "an agent's step is replayed, and compiled again with its gate",
  async () => {
    const rote = new Staging().command(
      `echo "{\\"said\\": \\"$(cat "$INPUT/who.txt")\\"}" > "$OUTPUT"`,
    );
    const ask = {
      type: "agent",
      prompt: "Greet.",
      inputs: { who: "$who" },
      schema: { type: "object" },
      gates: ["@resource{gate.sh}"],
    };
    const front = { parameters: [{ name: "who", default: "Ada" }], steps: { ask } };
    install(rote, "p", front, resultOf("ask", ".output.said"), {
      "resources/gate.sh": script("true"),
    });
    Deno.chmodSync(join(rote.home, "flows/p/resources/gate.sh"), 0o755);
    assert.equal(
      (await rote.data("play", "fork", "p", "--params", "who=Bo", "--replay")).result,
      "Bo",
    );
    assert.match(await rote.ok("play", "compile"), /result +that of the body of p/);
    assert.equal(await rote.result("p-fork", "Cy"), "Cy");
  },
);

browserTest(
  "the pages of a fork can be read again, and it compiles with its clicks",
  async (rote) => {
    await using site = staff();
    await rote.ok("set", "who=Grace");
    await rote.browse(site.url);
    await rote.browse("click", (await rote.refs("button", "Promote"))[1]);
    await rote.extract("text");
    await rote.ok("play", "compile", "--name", "promote", "--params", "who");
    const forked = await rote.data(
      "play",
      "fork",
      "promote",
      "--params",
      "who=Ada",
      "--replay",
      "--yes",
    );
    assert.equal(forked.result, "Promoted Ada");
    const { id } = await rote.data("browser-extract", "@1", "button");
    await rote.ok(`@${id}`, "[length, @3{.}]");
    await rote.ok("play", "compile");
    assert.deepEqual(await rote.result("promote-fork", "Grace", "--yes"), [
      2 * site.people.length,
      "Promoted Grace",
    ]);
    assert.deepEqual(site.got("/promote").map(({ fields }) => fields.who), [
      "Grace",
      "Ada",
      "Grace",
    ]);
  },
);

Deno.test("a secret value is sealed in a fork, and is no default of what is compiled from it", async () => {
  const { shop, rote } = await connected();
  await using _shop = shop;
  const password = "hunter2-is-long-9f3a";
  const parameters = [{ name: "password", required: true, secret: true }];
  const steps = { a: call("addNote", { text: "x", extra: { password: "$password" } }) };
  install(rote, "p", { ...MAY_NOTE, parameters, steps }, resultOf("a", ".count"));
  await rote.ok("play", "fork", "p", "--params", `password=${password}`);
  await rote.ok("replay", "--yes");
  assert.ok(shop.calls[0].body.includes(password));
  await rote.ok("play", "compile");
  assert.match(await rote.fails(2, "run", "p-fork"), /password is required/);
  assert.deepEqual(filesHolding(rote.home, password), []);
});

testNeeding(["bwrap"], "a script runs as it is, and compiles to a Play that calls it", async () => {
  const { shop, rote } = await connected();
  await using _shop = shop;
  assert.match(await rote.fails(2, "replay"), /rote decompile/);
  const path = writeScript(
    "count.sh",
    `#!/bin/sh
# @rote-frontmatter
# ---
# name: count
# parameters: [{name: customer, default: ada}]
# metadata: {requires_endpoints: [adapter/shop]}
# ---
set -eu
rote set "customer=$1" >/dev/null
if true; then rote shop_call listOrders '{"customer":"$customer"}' >/dev/null; fi
rote @1 '.items | length' | cat
`,
  );
  assert.match(
    await rote.ok("decompile", path),
    /^rote play run .*[^]*# +rote @1 '.items \| length'$/,
  );
  assert.equal((await rote.data("replay")).result, 2);
  const second = await rote.data("replay", "bo");
  assert.deepEqual([second.result, second.workspace], [3, "count-replay"]);
  assert.equal(await rote.query("@1", ".items[0].id"), "b1");
  await rote.ok(await rote.call("getOrder", { id: "n@2{.}" }), ".label");
  await rote.ok("export", "longer.sh", "--params", "customer");
  assert.equal(await rote.result("longer.sh", "ada"), "label of n2");
});

Deno.test("the commands that 0.3.0 kept for a replay still name their Play and its values", async () => {
  const { shop, rote } = await connected();
  await using _shop = shop;
  const steps = { a: call("getOrder", { id: "$id" }) };
  install(rote, "old", { parameters: [{ name: "id" }], steps }, resultOf("a", ".label"));
  const home = new Home(rote.home);
  const parameters = [{
    name: "id",
    type: "string",
    required: false,
    description: "",
    default: "k",
  }];
  const commands = [{ words: [["set"], ["id=", { position: 1 }]] }];
  const log = JSON.stringify({ name: "old", resources: {}, parameters, commands });
  lifecycleStore(home).run("INSERT INTO latest_log VALUES (1, ?)", log);
  home.close();
  assert.equal((await rote.data("replay")).result, "label of k");
});
