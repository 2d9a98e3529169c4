import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { Cli } from "../support/cli.ts";
import { IS_THOROUGH } from "../support/depth.ts";
import { specSession } from "../support/library.ts";
import { Tracker, TRACKER_SPEC } from "../support/services/tracker.ts";
import {
  DirectWorker,
  drawInputs,
  drawTask,
  perform,
  SloppyWorker,
} from "../support/services/tracker_tasks.ts";

const TASKS = Number(Deno.env.get("COMPILER_TASKS") ?? (IS_THOROUGH ? 100 : 12));
const SEED = Number(Deno.env.get("COMPILER_SEED") ?? 1);
const REPLAYS = 2;

/** Each call of the function gives a whole number below its argument. */
function drawing(seed) {
  const [numbers] = fc.sample(fc.infiniteStream(fc.noBias(fc.nat())), { seed, numRuns: 1 });
  return (bound) => numbers.next().value % bound;
}

/** The one refusal that an agent answers without thought is for the reads that led nowhere. */
async function compile(work, { name, inputs, worker }) {
  const literals = Object.entries(inputs).filter(([key]) => !worker.variables.has(key));
  const options = { name, params: [...worker.variables], param: Object.fromEntries(literals) };
  try {
    return await work.compile(options);
  } catch (error) {
    if (!/yet a write follows/.test(error.message)) throw error;
    await work.skip(...worker.deadEnds);
    return await work.compile(options);
  }
}

Deno.test("a sloppy recording compiles to a Play that does the task on other data", async () => {
  let tracker;
  await using session = await specSession(TRACKER_SPEC, { answer: (one) => tracker.serve(one) });
  const { rote, home } = session;
  const [wrong, refused] = [[], []];
  for (let number = 0; number < TASKS; number++) {
    const draw = drawing(SEED * 100_000 + number);
    const [task, counted, name] = [drawTask(draw), draw(2) === 0, `task-${number}`];
    const label = `${name} ${JSON.stringify({ ...task, counted })}`;
    // One call does not show that it was meant for each element, so a recorded list has two.
    tracker = new Tracker(draw, { counted, fewest: 2, most: 5 });
    const [work, inputs] = [rote.workspace(name), drawInputs(task, tracker, draw)];
    const cli = new Cli({ ROTE_HOME: home, ROTE_WORKSPACE: name });
    const worker = new SloppyWorker({ work, cli, draw });
    await perform(task, inputs, worker);
    try {
      await compile(work, { name, inputs, worker });
    } catch (error) {
      if (error.code !== "cannot_compile") throw error;
      refused.push(`${label}: ${error.message}`);
      continue;
    }
    for (let replays = 0; replays < REPLAYS;) {
      const seed = draw(1e9);
      const twin = () => new Tracker(drawing(seed), { counted, fewest: 0, most: 8 });
      const direct = twin();
      const others = drawInputs(task, direct, draw);
      if (!others) continue;
      replays++;
      tracker = twin();
      const wanted = await perform(task, others, new DirectWorker(direct));
      const got = await rote.run(name, others, { approve: () => true })
        .then(({ result }) => result, ({ message }) => message);
      if (!isDeepStrictEqual([got, tracker.data], [wanted, direct.data])) {
        wrong.push(`${label}: ${JSON.stringify({ got, wanted })}`);
      }
    }
  }
  console.log(`${TASKS - refused.length} of ${TASKS} compiled; ${wrong.length} wrong replays`);
  const report = [...wrong, ...refused].join("\n");
  if (report) console.log(report);
  assert.equal(wrong.length, 0);
  assert.ok(refused.length <= TASKS / 10);
});
