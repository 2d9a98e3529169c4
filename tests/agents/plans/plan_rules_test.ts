import assert from "node:assert/strict";
import fc from "fast-check";
import { PlanCoordinator } from "../../../runtime/agents/plans/coordinator.ts";
import { executePlan } from "../../../runtime/agents/plans/controller.ts";
import { Unavailable } from "../../../runtime/agents/plans/agent_provider.ts";
import { PlanState } from "../../../runtime/agents/plans/state.ts";
import { integratedOf } from "../../../runtime/agents/plans/format/plan_file.ts";
import { holds } from "../../support/property.ts";

class Crash extends Error {}

const EXECUTION = { requested: "inherited", resolved: "dice", actual: "dice" };
const LIMITS = { attempts: 3, workers: 2, minutes: 30 };

/**
 * Files, a user who edits them, agents that answer by dice, and a process that may die at any
 * event. It keeps its own account of what has passed, and never asks the ledger.
 */
class World {
  files = new Map();
  events = [];
  /** For each task, what it was given, and what it delivered. */
  works = new Map();
  accepted = new Set();
  passed = new Set();
  working = new Set();
  faults = [];
  started = 0;

  constructor(shapes, dice, { edits, crashes }) {
    this.roll = (sides) => dice.next().value % sides;
    [this.edits, this.crashes] = [edits, crashes];
    this.tasks = shapes.map(({ needs, isShared, hasCommand }, at) => ({
      id: `T${at}`,
      title: "a task",
      description: "",
      criteria: ["version 0"],
      verification: "",
      commands: hasCommand ? [`test T${at}`] : [],
      dependsOn: at === 0 ? [] : [...new Set(needs.map((n) => `T${n % at}`))],
      touches: [`out/T${at}`, ...isShared ? ["shared"] : []],
      inputs: [`in/T${at}`],
    }));
  }

  require(isTrue, fault) {
    if (!isTrue) this.faults.push(fault);
  }

  /** Time passes, in which the user may change an input, a result or a contract. */
  async pause() {
    for (let turns = this.roll(30); turns > 0; turns--) await null;
    if (this.edits === 0 || this.roll(6) > 0) return;
    const [task, mark] = [this.tasks[this.roll(this.tasks.length)], `edit ${this.edits--}`];
    const what = ["in", "out", "contract"][this.roll(3)];
    if (what === "contract") task.criteria = [mark];
    else this.files.set(`${what}/${task.id}`, mark);
  }

  /** Throws unless the task's result in these files has passed as it is, on results that have. */
  requireProven(id, tree, plan) {
    const task = plan.tasks.find((one) => one.id === id);
    const result = tree.get(`out/${id}`);
    this.require(this.accepted.has(`${task.criteria} ${result}`), `${id} was not accepted`);
    this.require(this.passed.has(evidenceOf(task, tree)), `${id} has stale evidence`);
    for (const other of task.dependsOn) {
      const given = this.works.get(result)?.get(`out/${other}`);
      this.require(given === tree.get(`out/${other}`), `${id} built on an old ${other}`);
      this.requireProven(other, tree, plan);
    }
  }

  async work({ task, tree, plan }) {
    for (const id of task.dependsOn) this.requireProven(id, tree, plan);
    const shares = ({ touches }) => touches.includes("shared");
    this.require(!(shares(task) && [...this.working].some(shares)), "overlapping tasks ran");
    this.require(this.working.add(task).size <= LIMITS.workers, "too many workers");
    const result = `work ${++this.started}`;
    this.works.set(result, tree);
    await this.pause();
    this.working.delete(task);
    const change = (path) => ({ path, before: tree.get(path) ?? null, after: result });
    const extra = this.roll(12) === 0 ? ["stray"] : shares(task) ? ["shared"] : [];
    return { changes: [`out/${task.id}`, ...extra].map(change), summary: "All done." };
  }

  async run(contract, tree) {
    await this.pause();
    const exit = Number(this.roll(8) === 0);
    if (exit === 0) this.passed.add(evidenceOf(contract, tree));
    return contract.commands.map((command) => ({ command, exit, output: "" }));
  }

  async verify({ contract, tree }) {
    await this.pause();
    const verdict = ["REJECT", "REJECT", "BLOCKED", "malformed"][this.roll(14)] ?? "ACCEPT";
    if (verdict === "malformed") throw new Unavailable("no verdict");
    if (verdict === "ACCEPT") {
      this.accepted.add(`${contract.criteria} ${tree.get(`out/${contract.id}`)}`);
      this.passed.add(evidenceOf(contract, tree));
    }
    return { criteria: [{ index: 1, criterion: "it", verdict, evidence: "dice" }] };
  }

  /** One process, from the stored events. Gives its board, or nothing if it died. */
  async process() {
    let isDead = false;
    const mayDie = () => {
      if (!isDead && this.crashes > 0 && this.roll(25) === 0) isDead = Boolean(this.crashes--);
      if (isDead) throw new Crash();
    };
    const coordinator = new PlanCoordinator({
      planState: new PlanState(structuredClone(this.events)),
      readPlan: () => ({ tasks: structuredClone(this.tasks), integrated: integratedOf("") }),
      journal: (event) => (mayDie(), this.events.push(structuredClone(event)), mayDie()),
      workingTree: {
        snapshot: () => Promise.resolve(new Map(this.files)),
        isProtected: () => false,
        ignoredFileConflicts: () => [],
        land: (changes) =>
          Promise.try(() =>
            changes.forEach(({ path, after }) => (mayDie(), this.files.set(path, after)))
          ),
      },
    });
    const runnerFor = () => ({
      id: "run",
      hasVerifier: true,
      work: (assignment) => this.work(assignment),
      run: (contract, tree) => this.run(contract, tree),
      verify: (exhibit) => this.verify(exhibit),
      journal() {},
      note() {},
      finish() {},
      [Symbol.dispose]() {},
    });
    const agents = { runnerFor, workerFor: () => EXECUTION };
    try {
      if (!coordinator.planState.limits) {
        coordinator.record({ type: "granted", limits: LIMITS, deadline: 1 });
      }
      await executePlan(coordinator, { agents, now: () => 0, stop: new AbortController() });
      return coordinator;
    } catch (error) {
      if (!(error instanceof Crash)) throw error;
    }
  }
}

function evidenceOf({ id, criteria }, tree) {
  return `${criteria} ${tree.get(`out/${id}`)} ${tree.get(`in/${id}`)}`;
}

Deno.test("whatever the plan, verdicts, edits and crashes, no task starts on unaccepted or stale evidence", async () => {
  const shape = fc.record({
    needs: fc.array(fc.nat(), { maxLength: 2 }),
    isShared: fc.boolean(),
    hasCommand: fc.boolean(),
  });
  const seen = { done: 0, voided: 0, abandoned: 0 };
  await holds(
    fc.asyncProperty(
      fc.array(shape, { minLength: 1, maxLength: 6 }),
      fc.infiniteStream(fc.noBias(fc.nat())),
      fc.record({ edits: fc.nat(4), crashes: fc.nat(4) }),
      async (shapes, dice, troubles) => {
        const world = new World(shapes, dice, troubles);
        let coordinator;
        while (!coordinator) coordinator = await world.process();
        const { planState, plan, tree } = coordinator;
        for (const id of planState.idsIn("accepted")) world.requireProven(id, tree, plan);
        assert.deepEqual(world.faults, []);
        assert.ok(!world.files.has("stray"));
        assert.deepEqual(planState.idsIn("running", "verifying"), []);
        for (const { id } of plan.tasks) {
          const { attempts, uncounted } = planState.of(id);
          const returns = world.events.filter((one) => one.type === "returned" && one.task === id);
          assert.equal(attempts, returns.length);
          assert.ok(attempts - uncounted <= LIMITS.attempts);
        }
        seen.done += Number(coordinator.integrated?.verdict === "ACCEPT");
        for (const { type } of world.events) if (type in seen) seen[type]++;
      },
    ),
    1500,
  );
  assert.ok(Object.values(seen).every((count) => count > 50), JSON.stringify(seen));
});
