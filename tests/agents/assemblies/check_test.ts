import assert from "node:assert/strict";
import { join } from "node:path";
import { Cli, execute, ROOT, scratch, writeFiles } from "../../support/cli.ts";

const CONFIG = `retries: 4
intelligences:
  default: { provider: anthropic, model: big, reasoning: high }
  oracle-hard: { command: [agent, -p] }
`;
const STAGE = "---\n---\nDo it.\n";
const FLOW = "---\ndescription: Counts.\n---\n";

function withAssembly(files = {}) {
  const cli = new Cli();
  writeFiles(cli.home, { "config.yaml": CONFIG });
  writeFiles(join(cli.home, "assemblies/tally"), {
    "ASSEMBLY.md": "---\nslots: {notes: Earlier counts}\n---\n",
    "flows/main/FLOW.md": FLOW,
    "flows/main/9-end.md": STAGE,
    ...files,
  });
  return cli;
}

Deno.test("check shows the stages in order, with what each gets and gives", async () => {
  const { stages } = await withAssembly().data("assembly", "check", "review/change");
  const cells = ({ stage, type, input, output, repeat, width }) =>
    [stage, type, input, output, repeat, width].filter(Boolean).join(" ");
  assert.deepEqual(stages.map(cells), [
    "01-read STAGE request.txt read.txt",
    "02-assess PARALLEL 2",
    "02-assess/cost STAGE read.txt cost.txt",
    "02-assess/risk STAGE read.txt risk.json",
    "03-recommend LOOP 3",
    "03-recommend/01-draft STAGE cost.txt,risk.json,critique.txt draft.txt",
    "03-recommend/02-critique STAGE draft.txt critique.txt",
    "04-decide CHOOSE recommend.txt",
    "04-decide/escalate STAGE recommend.txt escalate.txt",
    "04-decide/patch STAGE recommend.txt patch.txt",
    "05-report STAGE escalate.txt,patch.txt report.txt",
  ]);
  const risk = ["STAGE.md", "schema.json", "gate.sh"];
  assert.deepEqual(stages[3].files, risk.map((name) => `flows/change/02-assess/risk/${name}`));
  assert.deepEqual(stages[3].skills, ["house-style"]);
});

Deno.test("check says where each option comes from, and a flag stops at a subflow", async () => {
  const cli = withAssembly();
  const { stages, subflows } = await cli.data("assembly", "check", "review/change", "--timeout", 9);
  assert.deepEqual(stages[0].options, {
    intelligence: { value: "default", from: "assembly" },
    provider: { value: "anthropic", from: "assembly" },
    model: { value: "big", from: "assembly" },
    reasoning: { value: "high", from: "assembly" },
    timeout: { value: 9, from: "command" },
    retries: { value: 1, from: "stage" },
    "local-context": { value: "ignore", from: "default" },
  });
  assert.deepEqual(subflows[0].stages[0].options, {
    intelligence: { value: "oracle-hard", from: "stage" },
    command: { value: ["agent", "-p"], from: "stage" },
    timeout: { value: 3600, from: "default" },
    retries: { value: 4, from: "home" },
    "local-context": { value: "ignore", from: "default" },
  });
  assert.match(await cli.fails(2, "assembly", "check", "tally", "--timeout", 0), /from 1 to/);
  assert.match(await cli.fails(2, "assembly", "check", "tally", "--local-context", "x"), /or use/);
});

Deno.test("with no flow named, check covers every flow and asks for no slot", async () => {
  const cli = withAssembly({
    "subflows/one/FLOW.md": FLOW,
    "subflows/one/1-a.md": STAGE,
    "flows/main/1-rows/STAGE.md": STAGE,
    "flows/main/1-rows/schema.json": "{}",
    "flows/main/2-each/FANOUT.md": "---\nitems: rows\nsubflow: one\nwidth: 2\nmax-items: 3\n---\n",
  });
  const { stages: [first, , fanout, end] } = await cli.data("assembly", "check", "tally");
  assert.deepEqual([first.type, first.output, first.scope], ["ASSEMBLY", "assembly.txt", [
    "main",
    "one",
  ]]);
  assert.deepEqual(fanout, {
    flow: "main",
    stage: "2-each",
    type: "FANOUT",
    items: "rows",
    subflow: "one",
    width: 2,
    max_items: 3,
    input: ["rows.json"],
    output: "<item>.txt",
  });
  assert.deepEqual(end.input, ["<item>.txt"]);
  const text = await cli.ok("assembly", "check", "tally");
  assert.match(text, /1-rows +STAGE +request.txt -> rows.json +default \(anthropic big high\)/);
  assert.match(text, /--notes PATH +Earlier counts/);
});

Deno.test("faults of structure come first, a line each, and then those of the home", async () => {
  const cli = withAssembly({
    "flows/main/1-a.md": "---\nintelligence: oracle\nworkdir: src\n---\nx",
    "flows/main/9-end.md": "---\ncolour: red\n---\n",
  });
  const codes = async (...flags) =>
    (await cli.reply(["assembly", "check", "tally/main", ...flags], { exit: 2 }))
      .error.faults.map(({ code }) => code);
  assert.deepEqual(await codes(), ["key-unknown", "body-missing"]);
  const said = await cli.fails(2, "assembly", "check", "tally/main");
  assert.match(said, /2 faults\n {2}flows\/main\/9-end.md: .*colour.*\[key-unknown\]\n/);
  assert.match(await cli.ok("assembly", "list"), /^tally +2 faults.*\nreview\/change +bundled/);
  writeFiles(cli.home, { "assemblies/tally/flows/main/9-end.md": STAGE });
  assert.deepEqual(await codes(), ["intelligence-unresolved", "path-missing"]);
  assert.deepEqual(await codes("--in", scratch({ "src/a": "" })), ["intelligence-unresolved"]);
});

Deno.test("the gates of the bundled review want a reason and a change", async () => {
  for (
    const [stage, output, code] of [
      ["02-assess/risk", '{"severity": "low",\n "reasons": [\n  "small"\n ]}', 0],
      ["02-assess/risk", '{"severity": "low",\r\n "reasons" : [\r\n ]}', 1],
      ["03-recommend/02-critique", "Fine.\nChange: name the lock", 0],
      ["03-recommend/02-critique", "No Change: needed", 1],
    ]
  ) {
    const gate = join(ROOT, "flows/review/flows/change", stage, "gate.sh");
    const done = await execute(gate, [join(scratch({ output }), "output")]);
    assert.deepEqual([done.code, done.stdout !== ""], [code, code === 1], output);
  }
});
