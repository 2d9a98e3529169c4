/** Two ways to do a task over the tracker: directly, and recorded by a sloppy agent. */
import { Home } from "../../../runtime/base/home.ts";
import { Workspace } from "../../../runtime/workspace/workspace.ts";

/** A value travels with where it was seen, as `{ value, at, path }`, or with the `name` of its input. */
export function field({ value, at, path }, key) {
  return {
    value: value[key],
    at,
    path: `${path}${typeof key === "number" ? `[${key}]` : `.${key}`}`,
  };
}

function mapValues(object, change) {
  return Object.fromEntries(Object.entries(object).map(([key, one]) => [key, change(one)]));
}

export class DirectWorker {
  constructor(tracker) {
    this.tracker = tracker;
  }

  call(name, args) {
    return { value: this.tracker.answer(name, mapValues(args, ({ value }) => value)), path: "" };
  }

  each(name, all) {
    return all.map((args) => this.call(name, args));
  }

  finish(answers, key, isList) {
    return isList ? this.finishList(answers, key) : answers[0].value[key];
  }

  finishList(items, key) {
    return items.map(({ value }) => value[key]);
  }
}

/** Pastes most values, strays, repeats itself, and mistypes. */
export class SloppyWorker {
  /** The reads that were no part of the task. */
  deadEnds = [];
  #last;

  /** `variables` names the inputs that are set in the workspace. */
  constructor({ work, cli, draw, variables }) {
    Object.assign(this, { work, cli, draw, variables });
  }

  async call(name, args) {
    const { work, draw } = this;
    await this.#stray();
    const typed = this.#typed(args);
    const { id, payload } = await work.call("api", name, typed);
    if (/^(get|list)/.test(name) && draw(10) === 0) await work.call("api", name, typed);
    this.#last = id;
    return { value: payload, at: id, path: "" };
  }

  async each(name, all) {
    const answers = [];
    if (all.length < 2 || this.draw(4) > 0) {
      for (const args of all) answers.push(await this.call(name, args));
      return answers;
    }
    const calls = [];
    for (const args of all) calls.push({ tool_name: name, arguments: this.#typed(args) });
    const { id } = await this.cli.data("api_batch_call", calls);
    using workspace = new Workspace(new Home(this.cli.env.ROTE_HOME), this.work.name);
    const { results } = JSON.parse(workspace.payload(workspace.response(id)));
    return results.map(({ result }, at) => (
      { value: result, at: id, path: `.results[${at}].result` }
    ));
  }

  async finish(answers, key, isList) {
    if (answers.length === 0) return;
    const [{ at, path }, query] = [answers[0], key === "length" ? key : `.${key}`];
    if (!isList) await this.work.query(at, query);
    else if (path !== "") await this.work.query(at, `[.results[].result | ${query}]`);
    else await this.cli.ok("aggregate", ...answers.map(({ at }) => `@${at}`), query);
  }

  async finishList(items, key) {
    if (items.length === 0) return;
    const pages = [...new Set(items.map(({ at }) => at))];
    if (pages.length === 1) await this.work.query(pages[0], `.items | map(.${key})`);
    else await this.cli.ok("aggregate", ...pages.map((at) => `@${at}`), `.items[].${key}`);
  }

  async #stray() {
    const { work, draw } = this;
    // It looks before it goes on, and never at the end, where a query would be the result.
    if (this.#last && draw(4) === 0) await work.query(this.#last, "keys");
    const whim = draw(12);
    if (whim === 0) await work.probe("api", "list tasks");
    if (whim === 1) await work.call("api", "getTask", { task_id: "missing" }).catch(() => {});
    if (whim === 2) this.deadEnds.push((await work.call("api", "getStatus", {})).id);
  }

  #typed(args) {
    const typed = {};
    for (const [key, { value, name, at, path }] of Object.entries(args)) {
      const manner = this.draw(5);
      typed[key] = value;
      if (this.variables.includes(name) && manner < 3) typed[key] = `$${name}`;
      else if (at !== undefined && manner === 0) typed[key] = `@${at}{${path}}`;
    }
    return typed;
  }
}
