import assert from "node:assert/strict";
import { join } from "node:path";
import { checklistOf, readSkills } from "../../../runtime/agents/assemblies/format/documents.ts";
import { FAULT_CODES } from "../../../runtime/agents/assemblies/format/faults.ts";
import {
  bindSlots,
  intelligenceFaults,
  reachable,
  workdirFaults,
} from "../../../runtime/agents/assemblies/format/resolve.ts";
import { listAssemblies, openTarget } from "../../../runtime/agents/assemblies/format/target.ts";
import { Home } from "../../../runtime/base/home.ts";
import { execute, ROOT, scratch, writeFiles } from "../../support/cli.ts";

const doc = (keys = "", body = "") => `---\n${keys}\n---\n${body}\n`;
const STAGE = doc("", "Do it.");
const FLOW = doc("description: A flow.");
const SKILL = doc("description: A skill.");
const SCRIPT = "#!/bin/sh\nexit 0\n";
const LOOP = doc("repeat: 2");
const CHOOSE = doc("", "- `a`: one\n- `b`: another");
const FANOUT = doc("items: rows\nsubflow: helper\nwidth: 2\nmax-items: 4");
const HELPER = { "subflows/helper/FLOW.md": FLOW, "subflows/helper/1-help.md": STAGE };
const ROWS = { "~/0-rows/STAGE.md": STAGE, "~/0-rows/schema.json": "{}" };
const home = new Home(scratch());

/** A sound assembly with changes. `~` is its flow, null removes, and a last / makes a folder. */
function build(changes = {}, root = scratch()) {
  const files = { "ASSEMBLY.md": doc(), "~/FLOW.md": FLOW, "~/9-end.md": STAGE, ...changes };
  for (const [short, content] of Object.entries(files)) {
    if (content === null) continue;
    const name = short.replace("~", "flows/main");
    if (name.endsWith("/")) Deno.mkdirSync(join(root, name), { recursive: true });
    else if (content.linkTo) Deno.symlinkSync(content.linkTo, join(root, name));
    else writeFiles(root, { [name]: content });
    if (name.endsWith(".sh")) Deno.chmodSync(join(root, name), 0o755);
  }
  return root;
}

const open = (changes) => openTarget(home, `${build(changes)}/main`);
const inStage = (files) => ({
  "~/1-s/STAGE.md": STAGE,
  ...Object.fromEntries(Object.entries(files).map(([name, text]) => [`~/1-s/${name}`, text])),
});
const brief = (faults) =>
  faults.map(({ code, path }) => `${code} ${path.replace(/^flows\/main/, "~")}`).sort();
const names = (named) => named.map(({ name }) => name);

async function faultsOf(work) {
  try {
    await work();
  } catch (error) {
    assert.equal(error.code, "invalid_assembly", error.stack);
    return error.details.faults;
  }
  return [];
}

const bomb = [...Array(9).keys()]
  .map((n) => `k${n + 1}: &k${n + 1} [${Array(9).fill(`*k${n}`).join(",")}]`).join("\n");
const utf16 = (text) =>
  new Uint8Array([0xff, 0xfe, ...[...text].flatMap((c) => [c.charCodeAt(0), 0])]);
const stage = (text) => ({ "~/9-end.md": text });
const manifest = (keys) => ({ "ASSEMBLY.md": doc(keys) });
const PAIR = { "~/1-c/a.md": STAGE, "~/1-c/b.md": STAGE };
const PARALLEL = { "~/1-c/PARALLEL.md": doc(), ...PAIR };
const BAD_FRONT = "frontmatter-invalid ~/9-end.md";

// deno-fmt-ignore
const REFUSALS = [
  ["no ASSEMBLY.md", { "ASSEMBLY.md": null }, "assembly-incomplete ASSEMBLY.md"],
  ["no flow", { "~/FLOW.md": null, "~/9-end.md": null }, "assembly-incomplete flows"],
  ["assembly.md", { "ASSEMBLY.md": null, "assembly.md": doc() }, "sentinel-unknown assembly.md", /letter case; rename it to ASSEMBLY.md/],
  ["a stray root file", { "notes.txt": "" }, "entry-unknown notes.txt", /strict: false/],
  ["a stray root folder", { "data/x": "" }, "entry-unknown data", /under folders/],
  ["Skills/, even when not strict", { ...manifest("strict: false"), "Skills/a/SKILL.md": SKILL }, "entry-unknown Skills", /rename it to skills/],
  ["a grammar name under folders", manifest("folders: [skills]"), "value-invalid ASSEMBLY.md"],
  ["a write with no tool", manifest("write_permissions: [{adapter: a}]"), "value-invalid ASSEMBLY.md", /tool is required/],
  ["a slot that is no identifier", manifest("slots: {my-notes: x}"), "value-invalid ASSEMBLY.md"],
  ...["input: x", "rote_x: x", "script: x", "a: x, A: y"].map((slots) =>
    [`the slots ${slots}`, manifest(`slots: {${slots}}`), "slot-reserved ASSEMBLY.md"]),
  ["a flow with no sentinel", { "~/FLOW.md": null }, "sentinel-missing ~"],
  ["a flow with no stage", stage(null), "folder-empty ~"],
  ["a flow with no description", { "~/FLOW.md": doc() }, "key-missing ~/FLOW.md"],
  ["FLOW.md beside DESCEND.md", { "~/DESCEND.md": FLOW }, "sentinel-duplicate ~"],
  ["a descent too deep", { "~/FLOW.md": null, "~/DESCEND.md": doc("description: x\nmax-depth: 12") }, "value-invalid ~/DESCEND.md"],
  ["a sentinel in the wrong place", { "~/STAGE.md": STAGE }, "sentinel-unknown ~/STAGE.md"],
  ["another name in capitals", { "~/NOTES.md": "" }, "sentinel-unknown ~/NOTES.md"],
  ["Stage.md", { "~/1-s/Stage.md": STAGE }, "sentinel-unknown ~/1-s/Stage.md", /letter case; rename it to STAGE.md/],
  ["a numbered folder with no sentinel", { "~/1-s/1-a.md": STAGE }, "sentinel-missing ~/1-s"],
  ["a stage with no number", { "~/read.md": STAGE }, "number-missing ~/read.md"],
  ...["1_a.md", "1-.md", "1234567890-a.md"].map((name) =>
    [name, { [`~/${name}`]: STAGE }, `number-invalid ~/${name}`]),
  ["a number used twice", { "~/09-a.md": STAGE }, "number-duplicate ~/9-end.md"],
  ["1-a.MD", { "~/1-a.MD": STAGE }, "entry-unknown ~/1-a.MD", /rename it to 1-a.md/],
  ["readme.md", { "~/readme.md": "" }, "entry-unknown ~/readme.md", /rename it to README.md/],
  ["a link", { "~/1-a.md": { linkTo: "9-end.md" } }, "symlink ~/1-a.md"],
  ["a linked sentinel", { "~/1-s/": "", "~/1-s/STAGE.md": { linkTo: "../9-end.md" } }, "symlink ~/1-s/STAGE.md"],
  ["a stage with no frontmatter", stage("Do it."), BAD_FRONT, /even if that is empty/],
  ["open frontmatter", stage("---\nDo it."), BAD_FRONT, /not closed/],
  ["a byte order mark", stage(`\uFEFF${STAGE}`), BAD_FRONT, /byte order mark.*save it/],
  ["a blank first line", stage(`\n${STAGE}`), BAD_FRONT, /blank lines.*remove them/],
  ["UTF-16", stage(utf16(STAGE)), BAD_FRONT, /UTF-16.*save it as UTF-8/],
  ["Latin-1", stage(new Uint8Array([...new TextEncoder().encode(STAGE), 0xe9])), BAD_FRONT, /save it as UTF-8/],
  ["a key given twice", stage(doc("retries: 1\nretries: 2", "x")), BAD_FRONT, /line 3/],
  ["frontmatter that is a list", stage(doc("- a", "x")), BAD_FRONT],
  ["an alias bomb", stage(doc(`k0: &k0 [a]\n${bomb}`, "x")), BAD_FRONT, /alias/],
  ["an alias of itself", stage(doc("retries: &a [*a]", "x")), BAD_FRONT, /alias/],
  ["a mistyped key", stage(doc("Retries: 1", "x")), "key-unknown ~/9-end.md", /did you mean retries/],
  ["a retired key", stage(doc("model: big", "x")), "key-unknown ~/9-end.md", /set intelligence/],
  ...["timeout: 0", "timeout: 2147484", "timeout: 99999999999999999999", "retries: '1'", "local-context: all", "workdir: /a", "workdir: ./", "workdir: a/../b"]
    .map((keys) => [keys, stage(doc(keys, "x")), "value-invalid ~/9-end.md"]),
  ["a body that is all comment", stage(doc("", "<!-- a --> <!-- open\nDo it.")), "body-missing ~/9-end.md"],
  ["a stage folder with no body", { "~/1-s/STAGE.md": doc() }, "body-missing ~/1-s"],
  ["two schemas", inStage({ "schema.json": "{}", "schema.md": doc() }), "schema-duplicate ~/1-s"],
  ["a broken schema", inStage({ "schema.json": '{"type": "text"}' }), "schema-invalid ~/1-s/schema.json"],
  ["a gate beside gate/", inStage({ "gate.sh": SCRIPT, "gate/a.sh": SCRIPT }), "gate-conflict ~/1-s"],
  ["an empty gate/", inStage({ "gate/README.md": "" }), "folder-empty ~/1-s/gate"],
  ["a hook in gate/", inStage({ "gate/before.sh": SCRIPT }), "entry-unknown ~/1-s/gate/before.sh"],
  ["Gate.sh", inStage({ "Gate.sh": SCRIPT }), "entry-unknown ~/1-s/Gate.sh", /rename it to gate.sh/],
  ["a gate with no execute bit", inStage({ gate: SCRIPT }), "not-runnable ~/1-s/gate", /chmod \+x/],
  ["a gate with no #!", inStage({ "gate.sh": "exit 0" }), "not-runnable ~/1-s/gate.sh", /#!\/bin\/sh/],
  ["a gate with CRLF", inStage({ "gate.sh": "#!/bin/sh\r\n" }), "not-runnable ~/1-s/gate.sh", /CRLF.*LF line ends/],
  ["a gate with a byte order mark", inStage({ "gate.sh": `\uFEFF${SCRIPT}` }), "not-runnable ~/1-s/gate.sh", /byte order mark/],
  ["a gate in UTF-16", inStage({ "gate.sh": utf16(SCRIPT) }), "not-runnable ~/1-s/gate.sh", /UTF-16/],
  ["a hook given twice", inStage({ "before.a.sh": SCRIPT, "before.sh": SCRIPT }), "hook-duplicate ~/1-s/before.sh"],
  ["an empty skills/", { "skills/": "" }, "folder-empty skills"],
  ["skill.md", { "skills/a/skill.md": SKILL }, "skill-invalid skills/a", /letter case/],
  ["a skill with no description", { "skills/a/SKILL.md": doc("name: a") }, "key-missing skills/a/SKILL.md"],
  ["a loop as the last entry", { "~/10-l/LOOP.md": LOOP, "~/10-l/1-a.md": STAGE }, "tail-container ~/10-l"],
  ["a loop with no repeat", { "~/1-l/LOOP.md": doc(), "~/1-l/1-a.md": STAGE }, "key-missing ~/1-l/LOOP.md"],
  ["a loop far within a loop", { "~/1-l/LOOP.md": LOOP, "~/1-l/2-z.md": STAGE, "~/1-l/1-p/PARALLEL.md": doc(), "~/1-l/1-p/b/LOOP.md": LOOP, "~/1-l/1-p/b/1-a.md": STAGE }, "loop-nested ~/1-l/1-p/b"],
  ["a loop that ends in the name of its input", { "~/1-a.md": STAGE, "~/2-l/LOOP.md": LOOP, "~/2-l/1-a.md": STAGE }, "input-collision ~/2-l"],
  ["a PARALLEL with a body", { ...PARALLEL, "~/1-c/PARALLEL.md": STAGE }, "body-unexpected ~/1-c/PARALLEL.md"],
  ["a PARALLEL with no branch", { "~/1-c/PARALLEL.md": doc() }, "folder-empty ~/1-c"],
  ["a gate on a container", { ...PARALLEL, "~/1-c/gate.sh": SCRIPT }, "container-check ~/1-c/gate.sh"],
  ["subflows in a container", { ...PARALLEL, "~/1-c/subflows/": "" }, "entry-unknown ~/1-c/subflows"],
  ["Skills/ in a container", { ...PARALLEL, "~/1-c/Skills/a/SKILL.md": SKILL }, "entry-unknown ~/1-c/Skills", /letter case/],
  ["a numbered branch", { ...PARALLEL, "~/1-c/1-c.md": STAGE }, "branch-numbered ~/1-c/1-c.md"],
  ["two branches of one name", { ...PARALLEL, "~/1-c/a/STAGE.md": STAGE }, "input-collision ~/1-c/a.md"],
  ["a PARALLEL as a branch", { ...PARALLEL, "~/1-c/c/PARALLEL.md": doc(), "~/1-c/c/a.md": STAGE }, "sentinel-unknown ~/1-c/c/PARALLEL.md"],
  ["a choice of one", { "~/1-c/CHOOSE.md": doc("", "- `a`"), "~/1-c/a.md": STAGE }, "chooser-invalid ~/1-c"],
  ["a choice with no body", { "~/1-c/CHOOSE.md": doc(), ...PAIR }, "body-missing ~/1-c/CHOOSE.md"],
  ["an unlisted alternative", { "~/1-c/CHOOSE.md": CHOOSE, ...PAIR, "~/1-c/c.md": STAGE }, "alternative-mismatch ~/1-c/c.md"],
  ["an absent alternative", { "~/1-c/CHOOSE.md": `${CHOOSE}- \`c\``, ...PAIR }, "alternative-mismatch ~/1-c/CHOOSE.md"],
  ["a FANOUT with no JSON before it", { ...HELPER, "~/1-f/FANOUT.md": FANOUT }, "value-invalid ~/1-f/FANOUT.md"],
  ["a FANOUT to nowhere", { ...ROWS, "~/1-f/FANOUT.md": FANOUT }, "flow-unknown ~/1-f/FANOUT.md"],
  ["a FANOUT wider than its items", { ...HELPER, ...ROWS, "~/1-f/FANOUT.md": FANOUT.replace("2", "5") }, "value-invalid ~/1-f/FANOUT.md"],
  ["a FANOUT in a loop", { ...HELPER, "~/1-l/LOOP.md": LOOP, "~/1-l/1-f/FANOUT.md": FANOUT, "~/1-l/2-a.md": STAGE }, "sentinel-unknown ~/1-l/1-f/FANOUT.md"],
  ["a subflow named as a flow", { "subflows/main/FLOW.md": FLOW, "subflows/main/1-a.md": STAGE }, "input-collision subflows/main"],
  ["a vast stage", stage(STAGE + "x".repeat(300_000)), "limit-exceeded ~/9-end.md"],
  ["endless quotation", stage(doc("", ">".repeat(50_000))), "limit-exceeded ~/9-end.md"],
  ["folders too deep", { [`skills/${"a/".repeat(40)}`]: "" }, `limit-exceeded skills${"/a".repeat(32)}`],
];

for (const [what, changes, expected, words = /./] of REFUSALS) {
  Deno.test(`an assembly with ${what} is refused for that alone`, async () => {
    const faults = await faultsOf(() => open(changes));
    assert.deepEqual(brief(faults), [expected]);
    assert.match(faults[0].message, words);
  });
}

Deno.test("every fault code is documented", () => {
  const page = Deno.readTextFileSync(join(ROOT, "docs/assembly-format.md"));
  assert.deepEqual(FAULT_CODES.filter((code) => !page.includes(`\`${code}\``)), []);
});

Deno.test("faults in every corner are told at once, whichever flow is named", async () => {
  const faults = await faultsOf(() =>
    open({
      ...manifest("colour: red\ntimeout: never"),
      "flows/other/flow.md": FLOW,
      "flows/other/first.md": doc(),
      ...inStage({ "subflows/inner/FLOW.md": FLOW }),
    })
  );
  assert.deepEqual(brief(faults), [
    "body-missing flows/other/first.md",
    "folder-empty ~/1-s/subflows/inner",
    "key-unknown ASSEMBLY.md",
    "number-missing flows/other/first.md",
    "sentinel-unknown flows/other/flow.md",
    "value-invalid ASSEMBLY.md",
  ]);
});

Deno.test("too many files or bytes are refused, and a pipe is never opened", async () => {
  const root = build({ "skills/a/SKILL.md": SKILL, "skills/a/big": "" });
  const codes = async () => (await faultsOf(() => openTarget(home, root))).map(({ code }) => code);
  await execute("mkfifo", [`${root}/skills/a/pipe`]);
  assert.deepEqual(await codes(), ["entry-unknown"]);
  Deno.truncateSync(`${root}/skills/a/big`, 2 ** 32);
  assert.deepEqual(await codes(), ["limit-exceeded"]);
  Deno.truncateSync(`${root}/skills/a/big`);
  for (let n = 0; n < 5000; n++) Deno.linkSync(`${root}/skills/a/big`, `${root}/skills/a/${n}`);
  assert.deepEqual(await codes(), ["limit-exceeded"]);
});

Deno.test("a stage is read whole, with CRLF as with LF", async () => {
  const text = doc(
    "workdir: src\nplay: tally",
    "Do <!-- not -->it.\n\n## Checklist\n\n- one\n- two",
  );
  for (const saved of [text, text.replaceAll("\n", "\r\n")]) {
    const files = { "schema.md": doc(), "gate/b.sh": SCRIPT, "gate/a.sh": SCRIPT };
    const { flow } = await open(inStage({ ...files, "STAGE.md": saved, "before.sh": "\x7fELF\0" }));
    const [{ body, checklist, schema, gates, hooks, workdir, play }] = flow.entries;
    assert.equal(body, "Do it.\n\n## Checklist\n\n- one\n- two");
    assert.deepEqual([checklist, schema.kind, workdir, play], [
      ["one", "two"],
      "md",
      "src",
      "tally",
    ]);
    assert.deepEqual(gates, ["flows/main/1-s/gate/a.sh", "flows/main/1-s/gate/b.sh"]);
    assert.deepEqual(hooks, { before: "flows/main/1-s/before.sh" });
  }
});

Deno.test("entries go by their numbers, and branches by the bytes of their names", async () => {
  const { flow } = await open({
    "~/10-last.md": STAGE,
    ...PARALLEL,
    "~/1-c/a-b/1-x.md": STAGE,
    "~/1-c/Zed.md": STAGE,
    "~/1-c/success.md": STAGE,
  });
  assert.deepEqual(reachable(flow).map(({ identity }) => identity), [
    ...["Zed", "a", "a-b/1-x", "b", "success"].map((name) => `1-c/${name}`),
    "9-end",
    "10-last",
  ]);
  assert.equal(flow.entries[0].width, 5);
});

Deno.test("the narrowest skill and subflow win, and a chooser lacks its own skills", async () => {
  const { flow } = await open({
    ...HELPER,
    "skills/style/SKILL.md": SKILL,
    "~/1-c/CHOOSE.md": CHOOSE,
    "~/1-c/skills/style/SKILL.md": SKILL,
    "~/1-c/a.md": STAGE,
    "~/1-c/b/STAGE.md": STAGE,
    "~/1-c/b/subflows/helper/FLOW.md": FLOW,
    "~/1-c/b/subflows/helper/1-a.md": STAGE,
  });
  const [chooser] = flow.entries;
  const reach = ({ skills, subflows }) => [...skills, ...subflows].map(({ path }) => path);
  assert.deepEqual([chooser, ...chooser.alternatives].map(reach), [
    ["skills/style", "subflows/helper"],
    ["flows/main/1-c/skills/style", "subflows/helper"],
    ["flows/main/1-c/skills/style", "flows/main/1-c/b/subflows/helper"],
  ]);
  assert.deepEqual(chooser.alternatives[0].layers.map(({ from }) => from), [
    "stage",
    "container",
    "flow",
    "assembly",
  ]);
});

Deno.test("root subflows can call each other but not themselves", async () => {
  const root = build({ ...HELPER, "subflows/b/FLOW.md": FLOW, "subflows/b/1-a.md": STAGE });
  const { flow } = await openTarget(home, root);
  const offered = reachable(flow).map(({ name, subflows }) => `${name}: ${names(subflows)}`);
  assert.deepEqual(offered, ["assembly: b,helper,main", "a: helper", "help: b", "end: b,helper"]);
});

Deno.test("ASSEMBLY.md declares what a stage may use", async () => {
  const { assembly } = await open(manifest(
    "adapters: [shop]\nplays: [tally]\nwrite_permissions: [{adapter: shop, tool: add}]\npermissions: {net: true}",
  ));
  const writes = [{ adapter: "shop", operation: "add" }];
  assert.deepEqual(assembly.declared, { adapters: ["shop"], writes, plays: ["tally"] });
  assert.deepEqual([assembly.permissions, assembly.tmpMaxBytes], [{ net: true }, 2 ** 30]);
});

Deno.test("the digest follows bytes and execute bits, and nothing that is left unread", async () => {
  const base = { ...manifest("folders: [data]\nstrict: false"), "README.md": "a" };
  const digest = async (root) => (await openTarget(home, root)).assembly.digest;
  const root = build({ ...base, "data/x": "", "other": "", ".git/x": "", "~/.DS_Store": "" });
  const first = await digest(root);
  assert.equal(await digest(build(base)), first);
  assert.notEqual(await digest(build({ ...base, "README.md": "b" })), first);
  Deno.chmodSync(`${root}/README.md`, 0o755);
  assert.notEqual(await digest(root), first);
});

Deno.test("a name is looked up in the home, then among the bundled assemblies", async () => {
  const own = new Home(scratch());
  const opened = async (target) => {
    const { assembly, flow } = await openTarget(own, target);
    return `${assembly.name} ${flow.name}`;
  };
  assert.equal(await opened("review/change"), "review change");
  build({}, own.path("assemblies/team/tally"));
  Deno.symlinkSync(build(), own.path("assemblies/review"));
  assert.equal(await opened("team/tally/main/"), "team/tally main");
  assert.equal(await opened("team/tally"), "team/tally assembly");
  assert.equal(await opened("review/main"), "review main");
  assert.deepEqual(names(listAssemblies(own)), ["review", "team/tally"]);
  for (
    const [target, code, words] of [
      ["review/change", "flow-unknown", /it has main/],
      ["reveiw/main", "assembly-unknown", /did you mean review/],
      ["review/flows/main", "assembly-unknown", /as in review\/main/],
      ["team/../review", "assembly-unknown", /no such/],
      ["", "assembly-unknown", /no such/],
    ]
  ) {
    const [fault] = await faultsOf(() => openTarget(own, target));
    assert.equal(fault.code, code);
    assert.match(fault.message, words);
  }
});

Deno.test("a target that reads both as an assembly and as a flow is refused", async () => {
  const root = build();
  build({}, `${root}/main`);
  const [{ message }] = await faultsOf(() => openTarget(home, `${root}/main`));
  assert.match(message, /both an assembly and a flow/);
});

Deno.test("an override reaches the flow's own stages, and no subflow or descent", async () => {
  const config = { options: {}, intelligences: { fast: { command: ["x"] } }, providers: {} };
  const overrides = [{ from: "command", options: { intelligence: "fast" } }];
  const unresolved = async (changes, given = overrides) =>
    brief(intelligenceFaults((await open(changes)).flow, { config, overrides: given }));
  const atEnd = ["intelligence-unresolved ~/9-end.md"];
  assert.deepEqual(await unresolved({}), []);
  assert.deepEqual(await unresolved({}, []), atEnd);
  assert.deepEqual(await unresolved(manifest("intelligence: constructor"), []), atEnd);
  assert.deepEqual(await unresolved(HELPER), ["intelligence-unresolved subflows/helper/1-help.md"]);
  const descent = { "~/FLOW.md": null, "~/DESCEND.md": doc("description: x\nmax-depth: 2") };
  assert.deepEqual(await unresolved(descent), atEnd);
});

Deno.test("a slot must be given, exist, and be no variable of the caller's", async () => {
  const { assembly } = await open(manifest("slots: {slot_notes: The notes}"));
  const folder = scratch();
  const codes = async (given) =>
    (await faultsOf(() => bindSlots(assembly, given))).map(({ code }) => code);
  assert.deepEqual(bindSlots(assembly, { slot_notes: `${folder}/.` }), { SLOT_NOTES: folder });
  assert.deepEqual(await codes({}), ["slot-missing"]);
  assert.deepEqual(await codes({ slot_notes: `${folder}/no` }), ["path-missing"]);
  assert.deepEqual(await codes({ slot_notes: folder, other: folder }), ["key-unknown"]);
  Deno.env.set("SLOT_NOTES", "");
  assert.deepEqual(await codes({ slot_notes: folder }), ["slot-reserved"]);
  Deno.env.delete("SLOT_NOTES");
});

Deno.test("a workdir must be a folder that lies under the root", async () => {
  const { flow } = await open(stage(doc("workdir: src", "x")));
  const linked = scratch();
  Deno.symlinkSync(scratch(), `${linked}/src`);
  assert.deepEqual(workdirFaults(flow, scratch({ "src/a": "" })), []);
  assert.deepEqual(brief(workdirFaults(flow, scratch({ src: "" }))), ["path-missing ~/9-end.md"]);
  assert.deepEqual(brief(workdirFaults(flow, linked)), ["value-invalid ~/9-end.md"]);
  assert.deepEqual(brief(workdirFaults(flow, `${linked}/no`)), [`path-missing ${linked}/no`]);
});

Deno.test("a checklist is the top-level items up to the next heading, and never code", () => {
  const body = [
    "- before\n\n```\n# Checklist\n- fenced\n```\n",
    "### Checklist\n\nProse.\n\n- one\n  - nested\n- [ ] two\n\n1. three\n\n```\n# no heading\n```\n",
    "*\u00a0four\n\n#### Notes\n\n- after",
  ].join("\n");
  assert.deepEqual(checklistOf(body), ["one\n- nested", "two", "three", "four"]);
  for (const title of ["checklist:", "**CHECKLIST**", "Check list"]) {
    assert.deepEqual(checklistOf(`## ${title}\n- one`), ["one"]);
  }
});

Deno.test("a project's skills are read leniently", () => {
  const folder = scratch({
    "a/SKILL.md": "\uFEFF---\r\nname: x\r\ndescription: Does a.\r\n---\r\n",
    "b/SKILL.md": "no frontmatter",
    "c/other.md": "",
    ".d/SKILL.md": SKILL,
    "e.md": SKILL,
  });
  assert.deepEqual(readSkills(folder), [{
    name: "a",
    description: "Does a.",
    path: `${folder}/a`,
  }]);
  assert.deepEqual(readSkills(`${folder}/none`), []);
});
