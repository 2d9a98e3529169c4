import assert from "node:assert/strict";
import { join } from "node:path";
import { scratch } from "../../support/cli.ts";
import { testNeeding } from "../../support/needs.ts";
import { uniqueSleep } from "../../support/plays.ts";
import { doc, flow, script, stage, Staging } from "../../support/agents/stages.ts";

Deno.test("an agent program marks, chooses, answers and delegates through rote stage", async () => {
  const rote = new Staging().install({
    "1-l/LOOP.md": doc({ repeat: 3 }, "ANOTHER?"),
    "1-l/1-x/STAGE.md": stage({}, "WORK\n\n# Checklist\n\n- One"),
    "1-l/1-x/gate": script('grep -q mended "$1" || { echo MEND-IT; exit 1; }'),
    "2-c/CHOOSE.md": doc({}, "PICK\n\n- `left`\n- `right`"),
    "2-c/left.md": stage(),
    "2-c/right.md": stage({}, "ASK"),
    "3-end.md": stage({}, "END"),
    "subflows/sage/FLOW.md": flow(),
    "subflows/sage/1-s.md": stage({}, "SAGE"),
  }).command(`case "$prompt" in
    *ANOTHER*) if [ -e "$INPUT/x.txt" ]; then rote stage stop enough; else rote stage continue more; fi ;;
    *WORK*MEND-IT*) echo mended > "$OUTPUT" ;;
    *WORK*) rote stage mark 1 done looked; echo broken > "$OUTPUT"; touch "$TMPDIR/litter" ;;
    *PICK*) ! rote stage select middle why && rote stage select right "it is" ;;
    *ASK*) rote stage subflow sage --file "$INPUT/l.txt" && cp "$SUBFLOWS/1/output.txt" "$OUTPUT" ;;
    *SAGE*) echo "wise and $(cat "$INPUT"/*)" > "$OUTPUT" ;;
    *END*) cat "$INPUT/right.txt" > "$OUTPUT" ;;
  esac`);
  assert.equal(await rote.output(), "wise and mended\n");
  assert.deepEqual((await rote.events("stage_end")).map(({ attempts }) => attempts), [
    2,
    2,
    1,
    1,
    1,
  ]);
});

Deno.test("a program that fails, hangs, refuses or is missing ends its stage with the cause", async () => {
  const rote = new Staging().install({ "1-x.md": stage({ timeout: 3 }) });
  const ending = async (code, exit) =>
    (await rote.command(code).start(null, { exit })).error.message;
  assert.match(await ending("echo not logged in >&2; exit 1", 2), /fault: .*not logged in/);
  const sleep = uniqueSleep();
  assert.match(await ending(`sleep ${sleep.seconds}`, 1), /timeout/);
  assert.match(
    await ending(`rote stage refuse not today; sleep ${sleep.seconds}`, 1),
    /refused: not today/,
  );
  assert.equal(sleep.count(), 0);
  rote.models({ intelligences: { default: { command: ["no-such-agent"] } } });
  assert.match(
    (await rote.start(null, { exit: 2 })).error.message,
    /runs no-such-agent, which is no program/,
  );
  assert.match(await rote.fails(2, "stage", "stop", "x"), /only for an agent/);
});

testNeeding(["bwrap"], "a row's permissions open its login to it, and not to a gate", async () => {
  const user = scratch({ ".config/gh/login": "signed in" });
  const rote = new Staging({ HOME: user, AGENT_MODE: "quiet" })
    .install({
      "1-x/STAGE.md": stage({ retries: 0 }),
      "1-x/gate": script("! cat ~/.config/gh/login"),
    });
  const code =
    'echo "$AGENT_MODE $(cat ~/.config/gh/login)" > "$OUTPUT"; touch ~/.config/gh/state; true';
  assert.equal(await rote.command(code).output(), " \n");
  rote.command(code, { permissions: { write: ["~/.config/gh"], env: ["AGENT_MODE"] } });
  assert.equal(await rote.output(), "quiet signed in\n");
  assert.ok(Deno.statSync(join(user, ".config/gh/state")).isFile);
});
