import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { Cli, scratch, writePlay } from "../../support/cli.ts";
import { ModelServer } from "../../support/agents/model_server.ts";
import { testNeeding } from "../../support/needs.ts";
import { sh } from "../../support/plays.ts";
import { script, Staging } from "../../support/agents/stages.ts";

function ratingPlay(more = {}) {
  const rate = {
    type: "agent",
    depends_on: ["list"],
    for_each: '.stdout.text | split(" ")',
    prompt: "Rate $item for $who.",
    inputs: { item: "$item", facts: { by: "$who" } },
    schema: { type: "object", required: ["stars"] },
    gates: ["@resource{gate.sh}"],
    ...more,
  };
  const play = writePlay(
    {
      parameters: [{ name: "who", default: "Ada" }],
      steps: { list: sh("printf 'tea cake'"), rate },
    },
    'out.result(await ctx.query("rate", "map([.output.stars, .attempts])"));',
    { "resources/gate.sh": script('! grep -q 0 "$1" || { echo NOT-ZERO; exit 1; }') },
  );
  Deno.chmodSync(join(dirname(play), "resources/gate.sh"), 0o755);
  return play;
}

const RATER = `case "$prompt" in
  *"Rate tea for Ada"*NOT-ZERO*) echo '{"stars": 2}' ;;
  *"Rate tea for Ada"*) echo '{"stars": 0}' ;;
  *) grep -q Ada "$INPUT/facts.json" && echo "{\\"stars\\": $(wc -c < "$INPUT/item.txt")}" ;;
esac > "$OUTPUT"`;

Deno.test("an agent step is checked, sent back and read like any other step", async () => {
  const rote = new Staging().command(RATER);
  assert.deepEqual(await rote.result(ratingPlay()), [[2, 2], [4, 1]]);
  assert.match(await rote.ok("run", "session", "latest", "rate/0"), /NOT-ZERO/);
  assert.match(
    await rote.fails(1, "run", ratingPlay({ retries: 0 })),
    /its agent ended as exhausted/,
  );
  rote.command(`echo '{"stars": 5}' > "$OUTPUT"`);
  assert.deepEqual(JSON.parse(await rote.ok("run", "resume")), [[5, 1], [4, 1]]);
});

Deno.test("a Play whose agent cannot run stops before its first step", async () => {
  const rote = new Staging().command("true");
  assert.match(
    await rote.fails(2, "run", ratingPlay({ intelligence: "defalt" })),
    /did you mean default/,
  );
  assert.match(
    await rote.fails(2, "run", ratingPlay({ schema: { type: "objet" } })),
    /steps.rate.schema/,
  );
  assert.match(
    await rote.fails(2, "run", ratingPlay({ gates: ["/bin/true"] })),
    /steps.rate.gates/,
  );
  assert.deepEqual((await rote.data("run", "list")).runs, []);
});

Deno.test("a Play's agents keep to its token budget", async () => {
  await using server = new ModelServer(() => ({
    calls: [{ name: "bash", input: { command: "true" } }],
  }));
  const rote = await new Staging().serve(server);
  const play = writePlay({ steps: { think: { type: "agent", prompt: "Think." } } });
  assert.match(await rote.fails(1, "run", play, "--token-budget", 40), /used 45 tokens/);
  assert.equal(server.requests.length, 3);
});

Deno.test("an agent that may change files is a write, which a rehearsal withholds", async () => {
  const folder = scratch();
  const rote = new Staging().command('touch made; echo ok > "$OUTPUT"');
  const play = writePlay({
    permissions: { write: [folder] },
    steps: { edit: { type: "agent", prompt: "Edit.", cwd: folder } },
  });
  assert.match(await rote.ok("run", play, "--rehearse"), /edit: agent default/);
  assert.deepEqual([...Deno.readDirSync(folder)], []);
  await rote.ok("run", play, "--yes");
  assert.ok(Deno.statSync(join(folder, "made")).isFile);
});

testNeeding(
  ["bwrap"],
  "a Play from elsewhere shows its prompts before it may use a model",
  async () => {
    const { path } = await new Cli().data("play", "pack", ratingPlay(), "--out", scratch());
    const rote = new Staging().command(RATER);
    assert.match(await rote.fails(5, "run", path), /agent default, with a shell, for: Rate \$item/);
    assert.deepEqual(await rote.result(path, "--yes"), [[2, 2], [4, 1]]);
  },
);
