import assert from "node:assert/strict";
import { codeOnly } from "../../runtime/lifecycle/lint/code_text.ts";
import { Cli, writeFiles } from "../support/cli.ts";
import { call, exec } from "../support/plays.ts";
import { ALL_MODES, connected, edit, install } from "./setup.ts";

async function codesOf(rote, name, exit, verb = "lint") {
  const { data } = await rote.reply(["play", verb, name], { exit });
  return data.violations.map(({ code }) => code).sort();
}

Deno.test("the bundled Plays have nothing for lint to say", async () => {
  for (const name of ["hello", "git-digest", "find-markers"]) {
    assert.deepEqual(await codesOf(new Cli(), name, 0), []);
  }
});

Deno.test("lint names each broken rule by its code, unless the author gives a reason", async () => {
  const rote = new Cli();
  const steps = { a: exec(["sh", "-c", "echo a\necho b", "/home/ada/notes"]) };
  const body = 'const n = "a"; stepName(n); stepName("b"); await fetch(n); out.result(1);';
  install(rote, "bad", { steps, parameters: [{ name: "idle" }] }, body);
  assert.deepEqual(await codesOf(rote, "bad", 1), [
    "FLOW_DEPENDENCY_MANIFEST_MISSING",
    "FLOW_OUTPUT_INCOMPLETE",
    "PARAMETER_UNUSED",
    "PRESENTATION_DYNAMIC_STEP_REF",
    "PRESENTATION_FORBIDDEN_API",
    "PRESENTATION_UNKNOWN_STEP",
    "PROCESS_HOST_SPECIFIC_PATH",
    "STEP_INLINE_CODE_PAYLOAD",
  ]);
  const allow = [{ rule: "STEP_INLINE_CODE_PAYLOAD", reason: "short" }, {
    rule: "PROCESS_HOST_SPECIFIC_PATH",
  }];
  install(rote, "excused", { steps, audit: { allow } });
  assert.deepEqual(await codesOf(rote, "excused", 1), [
    "FLOW_DEPENDENCY_MANIFEST_MISSING",
    "PROCESS_HOST_SPECIFIC_PATH",
  ]);
  install(rote, "mute", {}, "console.log(1);");
  assert.deepEqual(await codesOf(rote, "mute", 1), ["FLOW_OUTPUT_MISSING"]);
});

Deno.test("comments, strings, patterns and the text of templates are not code", () => {
  const source =
    'a("fetch(") // fetch(\nb(/"fetch(/, `fetch( ${c({ d: `fetch(` })} fetch(`) / e(1) / 2';
  const code = codeOnly(source);
  assert.equal(code.length, source.length);
  assert.deepEqual(code.match(/\w+\(/g), ["a(", "b(", "c(", "e("]);
});

Deno.test("validate finds bad syntax, unknown operations and undeclared writes, and calls nothing", async () => {
  const { shop, rote } = await connected();
  await using _shop = shop;
  const steps = {
    a: call("addNote", { text: "x" }),
    b: call("listOrder"),
    c: { type: "play", play: "gone" },
  };
  install(rote, "bad", { steps }, "const a = ;", { "stray.py": "" });
  assert.deepEqual(await codesOf(rote, "bad", 2, "validate"), [
    "BODY_SYNTAX",
    "CALLED_PLAY_INVALID",
    "OPERATION_UNKNOWN",
    "PACKAGE_STRAY_ENTRY",
    "WRITE_UNDECLARED",
  ]);
  install(rote, "good", { steps: { a: call("listNotes") } });
  assert.equal(await rote.ok("flow", "validate", "good"), "good is valid");
  assert.deepEqual(shop.calls, []);
});

Deno.test("the body runs in each mode against declared fixtures, and leaves no run behind", async () => {
  const rote = new Cli();
  const body = `const { stdout } = ctx.requireCompleted("a").body;
const [item] = ctx.requireCompleted("b").body;
if (stdout.text !== "one\\n" || item.id !== 7) throw new Error("wrong fixtures");
${ALL_MODES}`;
  const path = install(
    rote,
    "fixed",
    {
      parameters: [{ name: "who", required: true }],
      steps: {
        a: exec(["false", "$who"]),
        b: call("getOrder", {}, { depends_on: ["a"], for_each: ".x[]" }),
      },
      presentation_fixtures: { a: "resources/a.yaml", b: "resources/b.yaml" },
    },
    body,
    {
      "resources/a.yaml":
        "schema_version: 1\nkind: process.exec\nstatus: {exit: {kind: code, code: 0}, timeout_ms: 30000}\nstdout: resources/a.txt\n",
      "resources/a.txt": "one\n",
      "resources/b.yaml": "body: resources/b.json\n",
      "resources/b.json": '{"id": 7}',
    },
  );
  assert.deepEqual(await codesOf(rote, "fixed", 0), [
    "ADAPTER_NOT_INSTALLED",
    "FLOW_DEPENDENCY_MANIFEST_MISSING",
  ]);
  edit(path, "if (stdout", 'if (Deno.env.get("ROTE_PRESENTATION_MODE") === "summary" || stdout');
  const { data } = await rote.reply(["play", "lint", "fixed"], { exit: 1 });
  assert.deepEqual([data.static_checks_passed, data.runtime_checks_passed], [true, false]);
  assert.match(data.violations.at(-1).message, /^in summary mode.*wrong fixtures/);
  edit(path, "resources/a.yaml", "../../config.jsonc");
  assert.ok((await codesOf(rote, "fixed", 1)).includes("PRESENTATION_FIXTURE_MISSING"));
  assert.deepEqual((await rote.data("run", "list")).runs, []);
});

Deno.test("without declared fixtures the body runs against the recording", async () => {
  const rote = new Cli();
  const steps = {
    list: call("listOrders", { customer: "$who" }),
    each: call("getOrder", { id: "$id" }, { depends_on: ["list"], for_each: ".items[]" }),
  };
  const body =
    `if (String(await ctx.query("each", "map(.n)")) !== "1,2") throw new Error("mixed up");\n${ALL_MODES}`;
  const path = install(rote, "kept", { parameters: [{ name: "who" }], steps }, body);
  const exchange = (operation, given, payload) => (
    {
      request: { adapter: "shop", operation, arguments: given },
      write: false,
      payload: JSON.stringify(payload),
    }
  );
  const exchanges = [
    exchange("listOrders", { customer: "ada" }, { items: [{ id: "a" }, { id: "b" }] }),
    exchange("getOrder", { id: "b" }, { n: 2 }),
    exchange("getOrder", { id: "a" }, { n: 1 }),
  ];
  const fixture = JSON.stringify({
    format: 1,
    parameters: { who: "ada" },
    exchanges,
    result: null,
  });
  writeFiles(`${rote.home}/flows/kept`, { ".rote/fixture.json": fixture });
  assert.deepEqual(await codesOf(rote, "kept", 0), ["ADAPTER_NOT_INSTALLED"]);
  edit(path, "1,2", "3");
  assert.ok((await codesOf(rote, "kept", 1)).includes("PRESENTATION_FAILED"));
});
