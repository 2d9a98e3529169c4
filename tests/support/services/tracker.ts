/** A stateful API of projects, tasks, users and comments, whose data is drawn at random. */
import { jsonBody, openapi, operation, parameter } from "../servers.ts";

const WORDS = "amber birch cedar delta ember fjord grove heron inlet juniper kelp lotus".split(" ");
const PAGE_SIZE = 3;
const DAY = 86_400_000;

const ANY_ID = { type: ["string", "integer"] };
const id = (name) => parameter(name, "path", ANY_ID);
const text = (name) => jsonBody({ type: "object", properties: { [name]: { type: "string" } } });

export const TRACKER_SPEC = openapi({
  "/status": { get: operation("getStatus") },
  "/projects": {
    get: operation("listProjects", [
      parameter("team", "query"),
      parameter("page", "query", { type: "integer" }),
    ]),
  },
  "/projects/{project_id}": { get: operation("getProject", [id("project_id")]) },
  "/projects/{project_id}/tasks": {
    get: operation("listTasks", [id("project_id"), parameter("cursor", "query")]),
    post: operation("createTask", [id("project_id")], text("title")),
  },
  "/tasks/{task_id}": { get: operation("getTask", [id("task_id")]) },
  "/tasks/{task_id}/comments": {
    get: operation("listComments", [id("task_id")]),
    post: operation("addComment", [id("task_id")], text("text")),
  },
  "/users/{user_id}": { get: operation("getUser", [id("user_id")]) },
}, { openapi: "3.1.0" });

export function dayOf(time) {
  return new Date(time).toISOString().slice(0, 10);
}

export class Tracker {
  /** Each write that it was asked for, as text. */
  writes = [];

  /**
   * `counted` numbers each kind of thing from 1, so that ids collide with each other and with
   * counts. Each list has from `fewest` to `most` elements. A task is due some days before or
   * after `now`, and no two of a project have the same points.
   */
  constructor(draw, { counted, fewest, most, now }) {
    this.now = now;
    const salt = draw(1e6);
    this.data = { counted, salt, last: {}, users: [], projects: [], tasks: [], comments: [] };
    const { users, projects, tasks, comments } = this.data;
    const names = (least) => {
      const start = draw(WORDS.length);
      const length = least + draw(most - least + 1);
      return Array.from({ length }, (_, at) => WORDS[(start + at) % WORDS.length]);
    };
    for (const name of names(2)) users.push({ id: this.#newId("user"), login: `${name}${salt}` });
    this.team = `team-${WORDS[draw(WORDS.length)]}`;
    for (const name of names(Math.max(1, fewest))) {
      const project = { id: this.#newId("project"), name, stars: draw(10) };
      const points = [1, 2, 3, 5, 8, 13, 20, 40];
      projects.push(project);
      for (const word of names(fewest)) {
        tasks.push({
          id: this.#newId("task"),
          project_id: project.id,
          title: `Mend the ${word}`,
          state: ["open", "done"][draw(2)],
          priority: ["low", "normal", "high"][draw(3)],
          points: points.splice(draw(points.length), 1)[0],
          due: dayOf(now + (draw(2) * 2 - 1) * (1 + draw(20)) * DAY),
          user_id: users[draw(users.length)].id,
        });
        if (draw(2) === 0) comments.push({ task_id: tasks.at(-1).id, text: "Looked into it" });
      }
    }
  }

  /** Gives the answer to an operation, or nothing if what it names does not exist. */
  answer(name, { project_id, task_id, user_id, team, page = 1, cursor, title, text }) {
    const { users, projects, tasks, comments } = this.data;
    const find = (list, wanted) => list.find(({ id }) => String(id) === String(wanted));
    const [project, task] = [find(projects, project_id), find(tasks, task_id)];
    const operations = {
      getStatus: () => ({ healthy: true, projects: projects.length, queued: 2 }),
      listProjects: () =>
        team === this.team && {
          total: projects.length,
          projects: projects.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE),
        },
      getProject: () => project && { ...project, about: `All about ${project.name}` },
      listTasks: () => {
        const own = tasks.filter((one) => one.project_id === project?.id);
        const start = Number(cursor?.slice("from-".length) ?? 0);
        const end = start + PAGE_SIZE;
        return project && {
          items: own.slice(start, end).map(({ project_id: _project, user_id: _user, ...shown }) =>
            shown
          ),
          next_cursor: end < own.length ? `from-${end}` : null,
        };
      },
      createTask: () => {
        this.writes.push(`project ${project.id}: ${title}`);
        const usual = { state: "open", priority: "normal", points: 0, due: dayOf(this.now + DAY) };
        const made = { project_id: project.id, title, ...usual, user_id: users[0].id };
        tasks.push({ id: this.#newId("task"), ...made });
        return tasks.at(-1);
      },
      getTask: () => task,
      listComments: () => task && comments.filter((one) => one.task_id === task.id),
      addComment: () => {
        this.writes.push(`task ${task?.id}: ${text}`);
        return task && comments[comments.push({ task_id: task.id, text }) - 1];
      },
      getUser: () => find(users, user_id),
    };
    return operations[name]() || undefined;
  }

  serve({ method, path, query, body }) {
    for (const [pathname, methods] of Object.entries(TRACKER_SPEC.paths)) {
      const match = new URLPattern({ pathname: pathname.replace(/\{(\w+)\}/g, ":$1") })
        .exec({ pathname: path });
      if (!match) continue;
      const given = { ...match.pathname.groups, ...query, ...body && JSON.parse(body) };
      const answer = this.answer(methods[method.toLowerCase()].operationId, given);
      return answer ?? Response.json({ message: "not found" }, { status: 404 });
    }
  }

  #newId(kind) {
    const { counted, salt, last } = this.data;
    last[kind] = (last[kind] ?? 0) + 1;
    return counted ? last[kind] : `${kind}_${(salt * 7919 + last[kind] * 104729).toString(36)}x9`;
  }
}
