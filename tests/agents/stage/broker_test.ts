import assert from "node:assert/strict";
import { join } from "node:path";
import { filesHolding, playSource, scratch, writeFiles } from "../../support/cli.ts";
import { call, sh, TEXTS } from "../../support/plays.ts";
import { Shop } from "../../support/servers.ts";
import { bash, script, stage, Staging, STOP, write } from "../../support/agents/stages.ts";

const MAY_NOTE = { adapters: ["shop"], write_permissions: [{ adapter: "shop", tool: "addNote" }] };

async function workspaceOf(rote) {
  return (await rote.events("stage_end")).at(-1).workspace;
}

Deno.test("rote within a stage reaches only what the assembly declares", async () => {
  await using shop = new Shop();
  const rote = await new Staging().install({ "1-x.md": stage() }, {
    adapters: ["shop"],
    plays: ["label", "toucher", "asker"],
  }).connect(shop);
  await rote.ok("adapter", "new", "other", shop.specUrl);
  writeFiles(join(rote.home, "flows"), {
    "label/main.ts": playSource({
      name: "label",
      parameters: [{ name: "id" }],
      steps: { one: call("getOrder", { id: "$id" }) },
    }, 'out.result(await ctx.query("one", ".label"));'),
    "asker/main.ts": playSource({
      name: "asker",
      steps: { word: { type: "ask", question: "Which?" } },
    }),
    "toucher/main.ts": playSource({
      name: "toucher",
      parameters: [{ name: "to" }],
      permissions: { write: ["$to"] },
      steps: { one: sh('touch "$1/f"', {}, "$to") },
    }, TEXTS("one")),
  });
  await rote.fails(7, "play", "run", "asker");
  const cases = {
    "shop_probe orders": /^@\d+ .*\nlistOrders/,
    [`shop_call listOrders '{"customer": "$request"}'`]: /a1/,
    "play run label id=a2": /^label of a2/,
    "proc run --read-only -- printf %s '$request'": /ada/,
    "ls": /\$request = "ada"/,
    [`shop_call addNote '{"text": "x"}'`]: /not among this stage's write_permissions[^]*status 6/,
    "other_call listNotes": /adapter other is not declared[^]*status 6/,
    "play run asker --resume latest --answer word=x": /only a paused run that its own run began/,
    "play run asker": /Which\?[^]*--answer word=VALUE[^]*status 7/,
    "play run asker 2>&1 | sed -n 's/^hint: //; s/VALUE/mine/p' | sh": /"word":"mine"/,
    "play run hello": /Play hello is not declared/,
    "play run toucher to=.": /only the user can: rote play approve toucher[^]*status 5/,
    "play run toucher to=. --yes": /no flag --yes/,
    [`play run toucher to=${scratch()}`]: /in the stage's own folders/,
    "token get shop --reveal": /there is no rote token within a stage[^]*status 6/,
    "proc run --secret T=shop -- env": /no flag --secret/,
  };
  await rote.start({
    "1-x": [...Object.keys(cases).map((line) => bash(`rote ${line}`)), write("x")],
  }, { request: "ada" });
  const results = await rote.said("tool", "x");
  Object.values(cases).forEach((pattern, at) => assert.match(results[at], pattern));
  assert.deepEqual(shop.notes, []);
  assert.deepEqual(filesHolding(rote.home, shop.token), []);
});

Deno.test("a declared write needs the user's approval, and a resume does not repeat it unasked", async () => {
  await using shop = new Shop();
  const rote = await new Staging().install({ "1-x.md": stage() }, MAY_NOTE).connect(
    shop,
    "confirm",
  );
  const note = bash(`rote shop_call addNote '{"text": "hi"}'`);
  const sessions = { "1-x": [note, { fault: { reason: "then this" } }] };
  assert.match((await rote.start(sessions, { exit: 5 })).error.message, /write with shop addNote/);
  await rote.start(sessions, { exit: 2, flags: ["--yes"] });
  assert.deepEqual((await rote.data("run", "show")).writes.map(({ outcome }) => outcome), ["done"]);
  rote.transcript({ "1-x": [note, write("x")] });
  assert.match(await rote.fails(6, "run", "resume"), /1-x: shop addNote/);
  assert.deepEqual(shop.notes, ["hi"]);
  assert.equal(await rote.ok("run", "resume", "--force-resume"), "x");
});

Deno.test("a mechanical stage becomes a Play, which then spares the model", async (test) => {
  await using shop = new Shop();
  const files = {
    "1-x/schema.json": '{"type": "array"}',
    "1-x/gate": script('! grep -q "^\\[\\]" "$1"'),
  };
  const rote = await new Staging().install({ ...files, "1-x/STAGE.md": stage() }, {
    adapters: ["shop"],
  }).connect(shop);
  const request = (customer) => ({ request: JSON.stringify({ customer, unused: 5 }) });
  const byModel = { "1-x": [write('["by the model"]')] };

  await test.step("its calls are compiled, with its input as the parameter", async () => {
    const turns = [
      bash("rote shop_probe orders"),
      bash(`rote shop_call listOrders '{"customer": "ada"}'`),
      bash(`rote shop_call getOrder '{"id": "$id"}' --for-each '@4 .items[]'`),
      bash(`rote @6 'map(.label)' > "$OUTPUT"`),
    ];
    assert.deepEqual(await rote.output({ "1-x": turns }, request("ada")), [
      "label of a1",
      "label of a2",
    ]);
    assert.ok(
      (await rote.run(["run", "show"])).stderr.includes(
        `rote play compile ${await workspaceOf(rote)} --name x`,
      ),
    );
    const { parameters } = await rote.data(
      "play",
      "compile",
      await workspaceOf(rote),
      "--name",
      "labels",
    );
    assert.deepEqual(parameters.map(({ name, default: usual }) => [name, usual]), [[
      "customer",
      null,
    ]]);
    rote.install({ "1-x/STAGE.md": stage({ play: "labels" }) });
  });

  await test.step("the Play is tried first, with other input", async () => {
    assert.deepEqual(await rote.output({}, request("bo")), [
      "label of b1",
      "label of b2",
      "label of b3",
    ]);
    assert.deepEqual(await rote.events("turn"), []);
    assert.equal((await rote.events("stage_end"))[0].play, "labels");
  });

  const fallbacks = {
    "its result fails a gate": ["cy", /did not accept/],
    "it fails": ["nobody", /404/],
    "its input is missing": [undefined, /customer/],
    "its API has drifted": [
      "bo",
      /listOrders/,
      () => shop.spec.paths["/orders"].get.parameters[1].required = true,
    ],
  };
  for (const [cause, [customer, reason, prepare]] of Object.entries(fallbacks)) {
    await test.step(`the model takes over if ${cause}`, async () => {
      prepare?.();
      assert.deepEqual(await rote.output(byModel, request(customer)), ["by the model"]);
      assert.match((await rote.events("play"))[0].reason, reason);
    });
  }
});

Deno.test("a stage of shell commands becomes a Play too, once the user approves it", async () => {
  const rote = new Staging().install({ "1-x.md": stage() });
  writeFiles(rote.cwd, { "a.txt": "one\ntwo\none\n" });
  const turns = [
    bash('grep -c -f "$INPUT/request.txt" a.txt > "$TMP/n"'),
    bash('echo "$(cat "$TMP/n") times" > "$OUTPUT"; rm "$TMP/n"'),
  ];
  assert.equal(await rote.output({ "1-x": turns }, { request: "one" }), "2 times\n");
  await rote.ok("play", "compile", await workspaceOf(rote), "--name", "count");
  rote.install({ "1-x.md": stage({ play: "count" }) });
  const words = [
    "run",
    "start",
    "a/main",
    "two",
    "--in",
    scratch({ "a.txt": "two\n".repeat(5) }),
    ...rote.transcript({ "1-x": [write("by the model")] }),
  ];
  const { stdout, stderr } = await rote.run(words);
  assert.equal(stdout, "by the model");
  assert.match(stderr, /rote play approve count/);
  await rote.ok("play", "approve", "count");
  const again = await rote.run(words);
  assert.equal(again.stdout, "5 times\n", again.stderr);
});

Deno.test("a stage that took judgment, or was not accepted, does not compile", async () => {
  await using shop = new Shop();
  const rote = await new Staging().install({ "1-x.md": stage({ retries: 0 }) }, {
    adapters: ["shop"],
  }).connect(shop);
  const look = bash(`rote shop_call getOrder '{"id": "a1"}'; rote @1 .label -r`);
  const cases = [
    [[write("It seems fine.")], /it wrote the output/],
    [[bash('echo "It seems fine." > "$OUTPUT"')], /it wrote the output/],
    [[bash('rote @1 .label -r | tr a-z A-Z > "$OUTPUT"')], /it wrote the output/],
    [[write("x", "code.c"), write("label of a1")], /it wrote code.c/],
    [[STOP], /no accepted output/],
  ];
  for (const [turns, pattern] of cases) {
    await rote.start({ "1-x": [look, ...turns] }, { exit: null });
    assert.match(
      await rote.fails(2, "play", "compile", await workspaceOf(rote), "--name", "no"),
      pattern,
    );
  }
});
