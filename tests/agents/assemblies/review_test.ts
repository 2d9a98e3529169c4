import assert from "node:assert/strict";
import { Cli, filesHolding, writeFiles } from "../../support/cli.ts";
import { example } from "../../support/manual.ts";
import { ModelServer, PROTOCOLS } from "../../support/agents/model_server.ts";
import { Staging } from "../../support/agents/stages.ts";

const use = (name, input) => ({ calls: [{ name, input }] });
const write = (content) => use("write", { path: "$OUTPUT", content });
const mark = (item) => use("mark", { item, state: "done", evidence: "seen" });
const STOP = { text: "done" };

/** The turns of each stage of the bundled review, found by words of its task. */
function reviewer(route) {
  const sessions = new Map();
  const turns = {
    "neutral account": () => [write("an account"), mark(1), STOP, mark(2), STOP],
    "rate the harm": () => [
      use("subflow", { calls: [{ flow: "oracle", input: "Is the lock safe?" }] }),
      write('{"severity": "huge"}'),
      STOP,
      write('{"severity": "high", "reasons": []}'),
      STOP,
      use("bash", {
        command:
          `printf '{"severity": "high", "reasons": ["%s"]}' "$(cat "$SUBFLOWS/1/output.txt")" > "$OUTPUT"`,
      }),
      STOP,
    ],
    "stuck on the point": () => [write("it can be taken twice"), STOP],
    "estimate the work": () => [write("a day"), STOP],
    "Weigh the risk": () => [use("bash", { command: 'ls "$INPUT" > "$OUTPUT"' }), STOP],
    "weak spots": (n) => [
      use("bash", {
        command: `{ cat "$INPUT/draft.txt"; echo "Change: round ${n}"; } > "$OUTPUT"`,
      }),
      STOP,
      use("continue", { decision: n === 1 ? "continue" : "stop", reason: "so it seems" }),
      STOP,
    ],
    "Pick the route": () => [use("select", { name: route, reason: "it fits" }), STOP],
    "note to the maintainer": () => [use("bash", { command: 'cat "$INPUT"/* > "$OUTPUT"' }), STOP],
    "List the edits": () => [use("bash", { command: 'cat "$INPUT"/* > "$OUTPUT"' }), STOP],
    "Close the review":
      () => [use("bash", { command: 'cd "$INPUT"; { ls; cat *; } > "$OUTPUT"' }), STOP],
  };
  return ({ messages }) => {
    const key = Object.keys(turns).find((words) => messages[0].text.includes(words));
    if (messages.length === 1) sessions.set(key, (sessions.get(key) ?? 0) + 1);
    return turns[key](
      sessions.get(key),
    )[messages.filter(({ role }) => role === "assistant").length];
  };
}

const reportOf = (route) => `${route}.txt\ncost.txt\ncritique.txt\nrisk.json\nChange: round 2\n`;

for (const [at, protocol] of PROTOCOLS.entries()) {
  const route = at % 2 === 0 ? "escalate" : "patch";
  Deno.test(`the bundled review ends in ${route}, over ${protocol}`, async () => {
    await using server = new ModelServer(reviewer(route));
    const rote = await new Staging().serve(server, protocol, ["oracle-hard"]);
    const { stdout, stderr } = await rote.run([
      "run",
      "start",
      "review/change",
      "the lock looks wrong",
    ]);
    assert.equal(stdout, reportOf(route));
    assert.doesNotMatch(stderr, /error/);
    assert.deepEqual(server.refusals, []);

    const rejections = (await rote.events("check")).filter(({ verdict }) => verdict === "reject");
    assert.deepEqual(rejections.map(({ stage, check }) => `${stage} ${check}`), [
      "01-read checklist",
      "02-assess/risk schema",
      "02-assess/risk gate",
    ]);
    assert.deepEqual(
      JSON.parse(await rote.ok("run", "output", "latest", "02-assess/risk")).reasons,
      ["it can be taken twice"],
    );
    assert.equal(server.requests.filter(({ model }) => model === "oracle-hard").length, 2);
    assert.equal((await rote.data("run", "show")).tokens, server.requests.length * 15);

    const session = (repeat) =>
      rote.ok("run", "session", "latest", "03-recommend/02-critique", "--repeat", repeat);
    assert.match(await session(1), /Change: round 1[^]*"decision":"continue"/);
    assert.match(await session(2), /Change: round 2[^]*"decision":"stop"/);
    const [{ child }] = await rote.events("subflow_call");
    assert.match(await rote.ok("run", "session", child, "01-answer"), /taken twice/);

    const told = server.requests.map(({ system, messages }) => system + messages[0].text).join();
    assert.match(told, /\$SKILLS\/house-style\/SKILL.md: How review findings/);
    assert.doesNotMatch(told, /gate\.sh|oracle-hard|rote\/runs|\b3600\b/);
    assert.deepEqual(filesHolding(rote.home, server.key), []);
  });
}

Deno.test("a provider that fails in mid-run is a fault, and a resume repeats no accepted stage", async () => {
  const answer = reviewer("patch");
  let [isDown, isLimited] = [true, true];
  await using server = new ModelServer((request) => {
    const refusal = (status, message) =>
      Response.json({ error: { message } }, { status, headers: { "retry-after": "0" } });
    if (isLimited) return (isLimited = false, refusal(429, "slow down"));
    const isSecondDraft = /Weigh the risk[^]*critique\.txt/.test(request.messages[0].text);
    return isDown && isSecondDraft ? refusal(503, "out of order") : answer(request);
  });
  const rote = await new Staging().serve(server, "anthropic", ["oracle-hard"]);
  const { stdout, stderr } = await rote.run(["run", "start", "review/change", "look"], { exit: 2 });
  assert.equal(stdout, "");
  assert.match(stderr, /03-recommend\/01-draft \(repeat 2\) ended as fault: .*out of order/);
  assert.equal((await rote.events("provider_retry"))[0].stage, "01-read");

  const before = server.requests.length;
  isDown = false;
  assert.match(
    await rote.ok("run", "resume"),
    /^patch.txt\n.*rote-resume-prior-failure.json\nChange: round 2$/s,
  );
  const tasks = server.requests.slice(before).filter(({ messages }) => messages.length === 1);
  assert.equal(tasks.length, 5);
  assert.equal((await rote.data("run", "list")).runs.length, 1);
});

Deno.test("a run stops at its token budget, its subflows' use included, and can be given more", async () => {
  await using server = new ModelServer(reviewer("patch"));
  const rote = await new Staging().serve(server, "openai-chat", ["oracle-hard"]);
  const { data, error } = await rote.start(null, {
    target: "review/change",
    flags: ["--token-budget", 150],
    exit: 1,
  });
  assert.match(error.message, /its budget is 150/);
  assert.ok(
    data.tokens >= 150 && data.tokens === server.requests.length * 15 && data.tokens <= 180,
  );
  await rote.fails(1, "run", "resume");
  assert.equal(server.requests.length * 15, data.tokens);
  assert.match(await rote.ok("run", "resume", "--token-budget", 5000), /Change: round 2/);
});

Deno.test("a missing row or key stops a run before it has a record", async () => {
  await using server = new ModelServer();
  const rote = await new Staging().serve(server, "google");
  const { error } = await rote.start(null, { target: "review/change", exit: 2 });
  assert.deepEqual(error.faults.map(({ code }) => code), ["intelligence-unresolved"]);
  await rote.serve(server, "google", ["oracle-hard"]);
  await rote.ok("token", "remove", "mock");
  await rote.start(null, { target: "review/change", exit: 4 });
  assert.deepEqual([(await rote.data("run", "list")).runs, server.requests], [[], []]);
});

Deno.test("the manual's models fit the bundled review, and its transcript runs it", async () => {
  const rote = new Cli();
  writeFiles(rote.cwd, { "review.yaml": example("docs/assemblies.md", "yaml", "01-read") });
  assert.equal(
    await rote.ok("run", "start", "review/change", "--script", "review.yaml", "a flag is renamed"),
    "Merge it with an alias.",
  );
  writeFiles(rote.home, { "config.yaml": example("docs/models.md", "yaml", "ollama") });
  assert.match(await rote.ok("assembly", "check", "review/change"), /oracle-hard/);
});
