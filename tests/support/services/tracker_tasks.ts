/** Tasks over the tracker, and two workers: one does a task directly, one records it sloppily. */

/** Draws a task: which project, which of its tasks, and what is then read or written. */
export function drawTask(draw) {
  const choose = (...options) => options[draw(options.length)];
  return {
    project: choose("named", "named", "first"),
    tasks: choose("all", "all", "named", "first", "new", "titles", "none"),
    action: choose("read", "read", "owner", "comment", "reread"),
  };
}

/** The values that a task needs, or nothing if this data has no task for it to choose. */
export function drawInputs(task, { team, data }, draw) {
  const project = data.projects[task.project === "named" ? draw(data.projects.length) : 0];
  const own = data.tasks.filter(({ project_id }) => project_id === project.id);
  if (["named", "first"].includes(task.tasks) && own.length === 0) return undefined;
  const writes = !["titles", "none"].includes(task.tasks) && /comment|reread/.test(task.action);
  return {
    team,
    ...task.project === "named" && { project: project.name },
    ...task.tasks === "named" && { title: own[draw(own.length)].title },
    ...task.tasks === "new" && { title: `Fresh work ${draw(100) + 100}` },
    ...writes && { note: `"Seen" on $day ${draw(100) + 100}` },
  };
}

/** A value travels with where it was seen, as `{ value, at, path }`. */
export async function perform(task, inputs, worker) {
  const input = (name) => ({ value: inputs[name], name });
  const chosen = (list, how, key, name) =>
    how === "first" ? list[0] : list.find(({ value }) => value[key] === inputs[name]);
  const projects = await pagesOf(worker, "listProjects", { team: input("team") }, {
    key: "projects",
    next: ({ value }, { seen, pages }) => seen < value.total && { page: { value: pages + 1 } },
    enough: task.project === "first",
  });
  const project_id = field(chosen(projects, task.project, "name", "project"), "id");
  if (task.tasks === "none") {
    return worker.finish([await worker.call("getProject", { project_id })], "about");
  }
  const tasks = task.tasks === "new"
    ? [await worker.call("createTask", { project_id, title: input("title") })]
    : await pagesOf(worker, "listTasks", { project_id }, {
      key: "items",
      next: (page) => page.value.next_cursor && { cursor: field(page, "next_cursor") },
      enough: task.tasks === "first",
    });
  if (task.tasks === "titles") return worker.finishList(tasks, "title");
  const isEach = task.tasks === "all";
  const few = isEach || task.tasks === "new"
    ? tasks
    : [chosen(tasks, task.tasks, "title", "title")];
  const ids = few.map((one) => ({ task_id: field(one, "id") }));
  const finish = (answers, key) => worker.finish(answers, key, isEach);
  if (/read$|owner/.test(task.action) && task.action !== "reread") {
    const details = await worker.each("getTask", ids);
    if (task.action === "read") return finish(details, "points");
    const owners = details.map((one) => ({ user_id: field(one, "user_id") }));
    return finish(await worker.each("getUser", owners), "login");
  }
  const text = input("note");
  const added = await worker.each("addComment", ids.map((one) => ({ ...one, text })));
  if (task.action === "comment") return finish(added, "text");
  return finish(await worker.each("listComments", ids), "length");
}

function field({ value, at, path }, key) {
  return {
    value: value[key],
    at,
    path: `${path}${typeof key === "number" ? `[${key}]` : `.${key}`}`,
  };
}

async function pagesOf(worker, name, args, { key, next, enough }) {
  const items = [];
  for (let place = {}, pages = 1; place; pages++) {
    const page = await worker.call(name, { ...args, ...place });
    items.push(...page.value[key].map((_, at) => field(field(page, key), at)));
    place = !enough && next(page, { seen: items.length, pages });
  }
  return items;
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
  /** The inputs that it gave as variables. The others it typed out. */
  variables = new Set();

  constructor({ work, cli, draw }) {
    Object.assign(this, { work, cli, draw });
  }

  async call(name, args) {
    const { work, draw } = this;
    await this.#stray();
    const typed = await this.#typed(args);
    const { id, payload } = await work.call("api", name, typed);
    if (/^(get|list)/.test(name) && draw(10) === 0) await work.call("api", name, typed);
    if (draw(4) === 0) await work.query(id, "keys");
    return { value: payload, at: id, path: "" };
  }

  async each(name, all) {
    const answers = [];
    if (all.length === 1 || this.draw(4) > 0) {
      for (const args of all) answers.push(await this.call(name, args));
      return answers;
    }
    const calls = [];
    for (const args of all) calls.push({ tool_name: name, arguments: await this.#typed(args) });
    const { id } = await this.cli.data("api_batch_call", calls);
    const [results] = await this.work.query(id, ".results");
    return results.map(({ result }, at) => (
      { value: result, at: id, path: `.results[${at}].result` }
    ));
  }

  async finish(answers, key, isList) {
    const [{ at, path }, query] = [answers[0], key === "length" ? key : `.${key}`];
    if (!isList) await this.work.query(at, query);
    else if (path !== "") await this.work.query(at, `[.results[].result | ${query}]`);
    else await this.cli.ok("aggregate", ...answers.map(({ at }) => `@${at}`), query);
  }

  async finishList(items, key) {
    const pages = [...new Set(items.map(({ at }) => at))];
    if (pages.length === 1) await this.work.query(pages[0], `.items | map(.${key})`);
    else await this.cli.ok("aggregate", ...pages.map((at) => `@${at}`), `.items[].${key}`);
  }

  async #stray() {
    const { work, draw } = this;
    const whim = draw(12);
    if (whim === 0) await work.probe("api", "list tasks");
    if (whim === 1) await work.call("api", "getTask", { task_id: "missing" }).catch(() => {});
    if (whim === 2) this.deadEnds.push((await work.call("api", "getStatus", {})).id);
  }

  async #typed(args) {
    const typed = {};
    for (const [key, { value, name, at, path }] of Object.entries(args)) {
      const manner = this.draw(5);
      typed[key] = value;
      if (name === "team" && manner < 2) {
        await this.work.set({ team: value });
        this.variables.add(name);
      }
      if (this.variables.has(name)) typed[key] = `$${name}`;
      else if (at !== undefined && manner === 0) typed[key] = `@${at}{${path}}`;
    }
    return typed;
  }
}
