/**
 * The kinds of task over the tracker. Each draws a task, which has:
 *
 * - `inputs(tracker, draw)`: the values that it needs, or nothing if this data has no use for it;
 * - `perform(inputs, worker, tracker)`: does it, and gives its result if it has one;
 * - `shows(inputs, tracker)`: whether a recording on this data would show its rule at all.
 *
 * No compiler can find a filter that excluded nothing, or a branch whose deciding read also gave
 * values. So the first demonstration of a filter excludes something, and a deciding read gives none.
 */
import { dayOf } from "./tracker.ts";
import { field } from "./tracker_workers.ts";

export const KINDS = {
  chain,
  "filter by a parameter": () =>
    filtered(({ priority }, inputs) => priority === inputs.priority, { takesPriority: true }),
  "filter by a constant": () => filtered(({ state }) => state === "open"),
  "filter by the clock": () => filtered(({ due }, _inputs, { now }) => due < dayOf(now)),
  "first or last": (choose) => picked(choose("first", "last"), choose("read", "comment")),
  "least or greatest": (choose) => picked(choose("least", "greatest"), choose("read", "comment")),
  "branch on emptiness": onEmptiness,
  "branch on presence": onPresence,
  "branch on a threshold": (choose) => onThreshold(choose("constant", "parameter")),
  "nested loops": (choose) => nested(choose("every", "open")),
  "list of one": (choose) => ofOne(choose("every", "greatest")),
  "text with counts": (choose) => counting(choose("total", "part", "both")),
};

const input = (inputs, name) => ({ value: inputs[name], name });
const oneOf = (list, draw) => list[draw(list.length)];
const noteOf = (draw) => `"Seen" on $day ${draw(100) + 100}`;

function tasksIn({ data }, project) {
  return data.tasks.filter(({ project_id }) => project_id === project);
}

/** The inputs of a task that is given a project, and a note to leave on some of its tasks. */
function projectAndNote({ data }, draw) {
  return { project_id: oneOf(data.projects, draw).id, note: noteOf(draw) };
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

function listProjects(worker, inputs, enough) {
  return pagesOf(worker, "listProjects", { team: input(inputs, "team") }, {
    key: "projects",
    next: ({ value }, { seen, pages }) => seen < value.total && { page: { value: pages + 1 } },
    enough,
  });
}

function listTasks(worker, project_id, enough) {
  return pagesOf(worker, "listTasks", { project_id }, {
    key: "items",
    next: (page) => page.value.next_cursor && { cursor: field(page, "next_cursor") },
    enough,
  });
}

/** A typed `@1{.items[3].id}` would say that the fourth is meant, so a choice by eye is pasted. */
const pastedId = (task) => ({ value: task.value.id });

async function comment(worker, tasks, text) {
  await worker.each("addComment", tasks.map((one) => ({ task_id: pastedId(one), text })));
}

/** Which project, which of its tasks, and what is then read or written. */
function chain(choose) {
  const shape = {
    project: choose("named", "named", "first"),
    tasks: choose("all", "all", "named", "first", "new", "titles", "none"),
    action: choose("read", "read", "owner", "comment", "reread"),
  };
  const writes = !["titles", "none"].includes(shape.tasks) && /comment|reread/.test(shape.action);
  return {
    shape,
    inputs(tracker, draw) {
      const { projects } = tracker.data;
      const project = shape.project === "named" ? oneOf(projects, draw) : projects[0];
      const own = tasksIn(tracker, project.id);
      if (["named", "first"].includes(shape.tasks) && own.length === 0) return undefined;
      return {
        team: tracker.team,
        ...shape.project === "named" && { project: project.name },
        ...shape.tasks === "named" && { title: oneOf(own, draw).title },
        ...shape.tasks === "new" && { title: `Fresh work ${draw(100) + 100}` },
        ...writes && { note: noteOf(draw) },
      };
    },
    perform: (inputs, worker) => performChain(shape, inputs, worker),
    shows: (_inputs, tracker) =>
      tracker.data.projects.every(({ id }) => tasksIn(tracker, id).length > 0),
  };
}

async function performChain(shape, inputs, worker) {
  const chosen = (list, how, key, name) =>
    how === "first" ? list[0] : list.find(({ value }) => value[key] === inputs[name]);
  const projects = await listProjects(worker, inputs, shape.project === "first");
  const project_id = field(chosen(projects, shape.project, "name", "project"), "id");
  if (shape.tasks === "none") {
    return worker.finish([await worker.call("getProject", { project_id })], "about");
  }
  const tasks = shape.tasks === "new"
    ? [await worker.call("createTask", { project_id, title: input(inputs, "title") })]
    : await listTasks(worker, project_id, shape.tasks === "first");
  if (shape.tasks === "titles") return worker.finishList(tasks, "title");
  const isEach = shape.tasks === "all";
  const few = isEach || shape.tasks === "new"
    ? tasks
    : [chosen(tasks, shape.tasks, "title", "title")];
  const idOf = isEach && few.length === 1 ? pastedId : (one) => field(one, "id");
  const ids = few.map((one) => ({ task_id: idOf(one) }));
  const finish = (answers, key) => worker.finish(answers, key, isEach);
  if (["read", "owner"].includes(shape.action)) {
    const details = await worker.each("getTask", ids);
    if (shape.action === "read") return finish(details, "points");
    const owners = details.map((one) => ({ user_id: field(one, "user_id") }));
    return finish(await worker.each("getUser", owners), "login");
  }
  const text = input(inputs, "note");
  const added = await worker.each("addComment", ids.map((one) => ({ ...one, text })));
  if (shape.action === "comment") return finish(added, "text");
  return finish(await worker.each("listComments", ids), "length");
}

/** Leaves a note on each task that passes. */
function filtered(passes, { takesPriority } = {}) {
  return {
    inputs: (tracker, draw) => ({
      ...projectAndNote(tracker, draw),
      ...takesPriority && { priority: oneOf(["low", "normal", "high"], draw) },
    }),
    async perform(inputs, worker, tracker) {
      const tasks = await listTasks(worker, input(inputs, "project_id"));
      const some = tasks.filter(({ value }) => passes(value, inputs, tracker));
      await comment(worker, some, input(inputs, "note"));
    },
    shows: (inputs, tracker) =>
      new Set(tasksIn(tracker, inputs.project_id).map((one) => passes(one, inputs, tracker)))
        .size === 2,
  };
}

function pick(tasks, which) {
  const byPoints = tasks.toSorted((a, b) => a.value.points - b.value.points);
  const list = ["least", "greatest"].includes(which) ? byPoints : tasks;
  return list.at(["first", "least"].includes(which) ? 0 : -1);
}

function picked(which, action) {
  return {
    shape: { which, action },
    inputs(tracker, draw) {
      const { project_id, note } = projectAndNote(tracker, draw);
      if (tasksIn(tracker, project_id).length === 0) return undefined;
      return { project_id, ...action === "comment" && { note } };
    },
    async perform(inputs, worker) {
      const task = pick(await listTasks(worker, input(inputs, "project_id")), which);
      if (action === "comment") return comment(worker, [task], input(inputs, "note"));
      return worker.finish([await worker.call("getTask", { task_id: pastedId(task) })], "title");
    },
    shows: (inputs, tracker) => tasksIn(tracker, inputs.project_id).length > 1,
  };
}

/** On a list of one, "each of them" and "the greatest" look the same as "the first". */
function ofOne(which) {
  return {
    ...which === "greatest" ? picked(which, "comment") : filtered(() => true),
    shape: { which },
    shows: (inputs, tracker) => tasksIn(tracker, inputs.project_id).length === 1,
  };
}

/** Leaves a note on a task that has no comment yet. */
function onEmptiness() {
  return {
    inputs: ({ data: { tasks } }, draw) =>
      tasks.length > 0 && { task_id: oneOf(tasks, draw).id, note: noteOf(draw) },
    async perform(inputs, worker) {
      const [task_id, text] = [input(inputs, "task_id"), input(inputs, "note")];
      const { value } = await worker.call("listComments", { task_id });
      if (value.length === 0) await worker.call("addComment", { task_id, text });
    },
    shows: (inputs, { data }) => !data.comments.some(({ task_id }) => task_id === inputs.task_id),
  };
}

/** Creates a task unless one has its title. */
function onPresence() {
  return {
    inputs(tracker, draw) {
      const project_id = oneOf(tracker.data.projects, draw).id;
      const known = draw(2) === 0 && oneOf([...tasksIn(tracker, project_id), {}], draw).title;
      return { project_id, title: known || `Fresh work ${draw(100) + 100}` };
    },
    async perform(inputs, worker) {
      const [project_id, title] = [input(inputs, "project_id"), input(inputs, "title")];
      const tasks = await listTasks(worker, project_id);
      if (tasks.some(({ value }) => value.title === inputs.title)) return;
      await worker.call("createTask", { project_id, title });
    },
    shows(inputs, tracker) {
      const own = tasksIn(tracker, inputs.project_id);
      return own.length > 0 && own.every(({ title }) => title !== inputs.title);
    },
  };
}

/** Creates a task in a project that has enough stars. */
function onThreshold(bound) {
  const isEnough = ({ stars }, { least = 5 }) => stars >= least;
  return {
    shape: { bound },
    inputs: ({ data }, draw) => ({
      project_id: oneOf(data.projects, draw).id,
      title: `Fresh work ${draw(100) + 100}`,
      ...bound === "parameter" && { least: 2 + draw(6) },
    }),
    async perform(inputs, worker) {
      const [project_id, title] = [input(inputs, "project_id"), input(inputs, "title")];
      const { value } = await worker.call("getProject", { project_id });
      if (isEnough(value, inputs)) await worker.call("createTask", { project_id, title });
    },
    shows: (inputs, { data }) =>
      isEnough(data.projects.find(({ id }) => id === inputs.project_id), inputs),
  };
}

/** Tells the tasks of every project which project they are in. */
function nested(which) {
  const passes = ({ state }) => which === "every" || state === "open";
  return {
    shape: { which },
    most: 3,
    inputs: ({ team }) => ({ team }),
    async perform(inputs, worker) {
      for (const project of await listProjects(worker, inputs)) {
        const tasks = await listTasks(worker, field(project, "id"));
        const text = { value: `Part of ${project.value.name}` };
        await comment(worker, tasks.filter(({ value }) => passes(value)), text);
      }
    },
    shows: (_inputs, { data: { tasks } }) =>
      new Set(tasks.filter(passes).map(({ project_id }) => project_id)).size > 1 &&
      (which === "every" || !tasks.every(passes)),
  };
}

/** Creates a task whose title says how far the project is. */
function counting(figures) {
  const countsOf = (tasks) => [tasks.filter(({ state }) => state === "done").length, tasks.length];
  return {
    shape: { figures },
    inputs: ({ data }, draw) => ({ project_id: oneOf(data.projects, draw).id }),
    async perform(inputs, worker) {
      const project_id = input(inputs, "project_id");
      const [done, all] = countsOf((await listTasks(worker, project_id)).map(({ value }) => value));
      const texts = { total: `${all} tasks`, part: `${done} done`, both: `${done} of ${all} done` };
      await worker.call("createTask", {
        project_id,
        title: { value: `Status: ${texts[figures]}` },
      });
    },
    shows(inputs, tracker) {
      const [done, all] = countsOf(tasksIn(tracker, inputs.project_id));
      return done > 0 && done < all;
    },
  };
}
