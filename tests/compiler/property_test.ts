/**
 * COMPILER_SEED and COMPILER_TASKS choose the tasks. COMPILER_ONLY=N does task N alone, and prints
 * its traces and its Play.
 */
import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { table } from "../../runtime/base/format.ts";
import { Home } from "../../runtime/base/home.ts";
import { Workspace } from "../../runtime/workspace/workspace.ts";
import { Cli } from "../support/cli.ts";
import { IS_THOROUGH } from "../support/depth.ts";
import { specSession } from "../support/library.ts";
import { pastedWords } from "../support/pasting.ts";
import { Tracker, TRACKER_SPEC } from "../support/services/tracker.ts";
import { KINDS } from "../support/services/tracker_tasks.ts";
import { DirectWorker, SloppyWorker } from "../support/services/tracker_workers.ts";

const NAMES = Object.keys(KINDS);
const TASKS = Number(Deno.env.get("COMPILER_TASKS") ?? (IS_THOROUGH ? 100 : NAMES.length));
const SEED = Number(Deno.env.get("COMPILER_SEED") ?? 1);
const ONLY = Deno.env.get("COMPILER_ONLY");
const REPLAYS = 2;
const OUTCOMES = ["right", "stopped", "refused", "wrong"];
/** A compiler that always stopped would never be wrong. */
const LEAST_RIGHT = 1 / 3;

/** Each call of the function gives a whole number below its argument. */
function drawing(seed) {
  const [numbers] = fc.sample(fc.infiniteStream(fc.noBias(fc.nat())), { seed, numRuns: 1 });
  return (bound) => numbers.next().value % bound;
}

/** One task: its demonstrations, its Play and its replays, each on other data and another day. */
class Trial {
  constructor(number, session) {
    const draw = drawing(SEED * 100_000 + number);
    const kind = NAMES[number % NAMES.length];
    const task = KINDS[kind]((...options) => options[draw(options.length)]);
    const [counted, demonstrations] = [draw(2) === 0, [1, 1, 2, 3][draw(4)]];
    Object.assign(this, { session, draw, kind, task, counted, demonstrations });
    this.name = `task-${number}`;
    this.label = `seed ${SEED}, task ${number}, ${kind} ${
      JSON.stringify({ ...task.shape, counted, demonstrations })
    }`;
  }

  /** Serves new data that suits the task, and gives its inputs and a copy of the data. */
  #nextWorld({ fewest, most }, mustShow) {
    const { draw, task, counted } = this;
    while (true) {
      const [seed, now] = [draw(1e9), Date.UTC(2025, 0, 1 + draw(700), 12)];
      const twin = () => new Tracker(drawing(seed), { counted, fewest, most, now });
      const copy = twin();
      const inputs = task.inputs(copy, draw);
      if (!inputs || (mustShow && !task.shows(inputs, copy))) continue;
      this.session.tracker = twin();
      Deno.env.set("ROTE_NOW", new Date(now).toISOString());
      return { inputs, copy };
    }
  }

  async #demonstrate(name, isFirst) {
    const { session: { rote, home }, draw, task } = this;
    const sizes = { fewest: isFirst ? 1 : 0, most: task.most ?? 5 };
    const { inputs, copy } = this.#nextWorld(sizes, isFirst);
    // `--param` takes a value wherever it stands, which no author would ask for a small number.
    const mustBeSet = (key) => this.demonstrations > 1 || typeof inputs[key] === "number";
    const variables = Object.keys(inputs).filter((key) => mustBeSet(key) || draw(2) === 0);
    const entries = Object.groupBy(Object.entries(inputs), ([key]) => variables.includes(key));
    const [work, cli] = [rote.workspace(name), new Cli({ ROTE_HOME: home, ROTE_WORKSPACE: name })];
    await work.set(Object.fromEntries(entries.true ?? []));
    const worker = new SloppyWorker({ work, cli, draw, variables });
    await task.perform(inputs, worker, copy);
    if (draw(4) > 0) work.skip(...worker.deadEnds);
    if (ONLY) printTrace(home, name);
    return { work, param: Object.fromEntries(entries.false ?? []) };
  }

  async compile() {
    const names = Array.from({ length: this.demonstrations }, (_, at) => `${this.name}-${at}`);
    const { work, param } = await this.#demonstrate(names[0], true);
    for (const name of names.slice(1)) await this.#demonstrate(name, false);
    this.recompile = () =>
      work.compile({ name: this.name, param, moreWorkspaces: names.slice(1), force: true });
    const { path, questions } = await this.recompile();
    this.questions = questions;
    if (ONLY) console.log(Deno.readTextFileSync(path));
  }

  /** Pastes one of the commands that the report suggests, which must be taken and must compile. */
  async answerOne() {
    const commands = this.questions.flatMap(({ commands }) => commands);
    if (commands.length === 0) return;
    const command = commands[this.draw(commands.length)];
    try {
      await new Cli({ ROTE_HOME: this.session.home }).ok(...pastedWords(command));
      const { questions } = await this.recompile();
      assert.ok(!questions.some(({ commands }) => commands.includes(command)), "it is asked again");
    } catch (error) {
      return `unanswered: ${this.label}: ${command}: ${error.message}`;
    }
  }

  /** Gives the outcome, and what there is to say about it. */
  async replay() {
    const { inputs, copy } = this.#nextWorld({ fewest: 0, most: 8 }, false);
    const wanted = await this.task.perform(inputs, new DirectWorker(copy), copy);
    const { result, error } = await this.session.rote.run(this.name, inputs, {
      approve: () => true,
    })
      .catch((error) => ({ error }));
    const { writes } = this.session.tracker;
    const [extra, missing] = [without(writes, copy.writes), without(copy.writes, writes)];
    const hasStopped = ["not_demonstrated", "answer_needed"].includes(error?.code);
    if (hasStopped && extra.length === 0) return ["stopped", error.message];
    const isSame = wanted === undefined || isDeepStrictEqual(result, wanted);
    if (!error && isSame && extra.length + missing.length === 0) return ["right"];
    const got = error ? `${error.code}: ${error.message}` : result;
    return [
      "wrong",
      JSON.stringify({ inputs, extra, missing, ...(error || !isSame) && { got, wanted } }),
    ];
  }
}

function without(texts, others) {
  const left = [...texts];
  for (const other of others) if (left.includes(other)) left.splice(left.indexOf(other), 1);
  return left;
}

function printTrace(home, name) {
  using workspace = new Workspace(new Home(home), name);
  const { responses, bindings, queries } = workspace.trace();
  console.log(`${name} at ${Deno.env.get("ROTE_NOW")}`);
  for (const { name, value } of bindings) console.log(`$${name} = ${value}`);
  for (const one of responses.filter(({ kind, skipped }) => kind !== "probe" && !skipped)) {
    const calls = (one.calls ?? [one]).map((call) =>
      call.operation + JSON.stringify(call.template)
    );
    console.log(`@${one.id} ${calls.join(" ")} gave ${workspace.payload(one)}`);
  }
  for (const { response, query } of queries) console.log(`query @${response} ${query}`);
}

function sharesOf(outcomes) {
  const share = (name) => outcomes.filter(({ outcome }) => outcome === name).length;
  return OUTCOMES.map((name) => `${Math.round(100 * share(name) / outcomes.length)}%`);
}

Deno.test("a Play of sloppy recordings is right on other data, or stops before it goes wrong", async () => {
  const answer = (request) => session.tracker.serve(request);
  await using session = await specSession(TRACKER_SPEC, { answer });
  using _clock = { [Symbol.dispose]: () => Deno.env.delete("ROTE_NOW") };
  const [outcomes, unanswered] = [[], []];
  for (const number of ONLY ? [Number(ONLY)] : Array(TASKS).keys()) {
    const trial = new Trial(number, session);
    const refusal = await trial.compile().catch((error) => {
      if (error.code !== "cannot_compile") throw new Error(trial.label, { cause: error });
      return ["refused", error.message];
    });
    for (let replays = 0; replays < REPLAYS; replays++) {
      const [outcome, detail] = refusal ?? await trial.replay();
      outcomes.push({ kind: trial.kind, outcome, line: `${outcome}: ${trial.label}: ${detail}` });
    }
    if (!refusal) unanswered.push(...[await trial.answerOne() ?? []].flat());
  }
  const groups = [...Map.groupBy(outcomes, ({ kind }) => kind), ["all", outcomes]];
  const rows = groups.map(([kind, own]) => [kind, String(own.length), ...sharesOf(own)]);
  console.log(table([["kind", "replays", ...OUTCOMES], ...rows]));
  const { right = [], stopped = [], refused = [], wrong = [] } = Object.groupBy(
    outcomes,
    ({ outcome }) => outcome,
  );
  const noted = [...wrong, ...refused, ...ONLY ? stopped : []].map(({ line }) => line);
  for (const line of new Set(noted)) console.log(line);
  assert.equal(wrong.length, 0);
  assert.deepEqual(unanswered, []);
  assert.ok(ONLY || right.length >= outcomes.length * LEAST_RIGHT);
});
