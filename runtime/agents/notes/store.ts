/** The notes, tasks and assignments of one workspace, in a store that all workspaces share. */
import type { Database } from "../../base/store/database.ts";
import { checkName, type Home } from "../../base/home.ts";
import { currentWorkspaceName } from "../../workspace/locate.ts";
import type { TaskStatus } from "./task.ts";

export const SPEC = "spec";
export const NOTE_TYPES = ["spec", "task", "general"] as const;

/** What a note is for. */
export type NoteType = typeof NOTE_TYPES[number];

export interface NoteRecord {
  id: string;
  title: string;
  type: NoteType;
  content: string;
  sessionId: string | null;
  updatedAt: string;
}

export interface TaskRecord {
  id: string;
  noteId: string;
  /** The note in which its block stood. */
  parentId: string;
  title: string;
  content: string;
  status: TaskStatus;
}

interface AssignmentRecord {
  agentId: string;
  taskId: string;
  callerAgentId: string;
  specialist: string;
  waitMode: string | null;
}

const STORE = "rote/notes.db";
const MIGRATIONS = [{
  version: 1,
  sql: `
  CREATE TABLE notes (
    position INTEGER PRIMARY KEY,
    workspace TEXT NOT NULL,
    id TEXT NOT NULL,
    title TEXT NOT NULL,
    type TEXT NOT NULL,
    session_id TEXT,
    updated_at TEXT NOT NULL,
    content TEXT NOT NULL,
    UNIQUE (workspace, id)
  );
  CREATE TABLE tasks (
    position INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    workspace TEXT NOT NULL,
    note_id TEXT NOT NULL,
    parent_id TEXT NOT NULL,
    title TEXT NOT NULL,
    status TEXT NOT NULL,
    content TEXT NOT NULL,
    UNIQUE (workspace, note_id)
  );
  CREATE TABLE assignments (
    position INTEGER PRIMARY KEY,
    agent_id TEXT NOT NULL UNIQUE,
    task_id TEXT NOT NULL,
    caller_agent_id TEXT NOT NULL,
    specialist TEXT NOT NULL,
    wait_mode TEXT
  );
  CREATE INDEX assignments_by_task ON assignments (task_id);
`,
}];

const NOTE = "id, title, type, session_id AS sessionId, updated_at AS updatedAt";
const TASK = "id, note_id AS noteId, parent_id AS parentId, title, content, status";

/** The name that notes are kept under. No workspace of that name needs to exist. */
export function notesWorkspace(home: Home, asked?: string): string {
  return checkName("workspace", currentWorkspaceName(home, asked) ?? "default");
}

/** Where a task is. Its id, and that of an agent, are unique across workspaces. */
export function locateTask(
  home: Home,
  by: { taskId: string } | { agentId: string },
): { workspace: string; noteId: string } | undefined {
  const [id, value] = "taskId" in by
    ? ["?", by.taskId]
    : ["(SELECT task_id FROM assignments WHERE agent_id = ?)", by.agentId];
  return home.database(STORE, MIGRATIONS)
    .get(`SELECT workspace, note_id AS noteId FROM tasks WHERE id = ${id}`, value);
}

export class NoteStore {
  readonly #database: Database;

  constructor(home: Home, readonly workspace: string) {
    this.#database = home.database(STORE, MIGRATIONS);
  }

  read<T>(work: () => T): T {
    return this.#database.read(work);
  }

  write<T>(work: () => T): T {
    return this.#database.write(work);
  }

  note(id: string): NoteRecord | undefined {
    const sql = `SELECT ${NOTE}, content FROM notes WHERE workspace = ? AND id = ?`;
    return this.#database.getWhole("content", sql, this.workspace, id);
  }

  /** Every note with the start of its content: the spec, then the others from the oldest. */
  previews(length: number): NoteRecord[] {
    const sql = `SELECT ${NOTE}, substr(content, 1, ?) AS content FROM notes WHERE workspace = ?
       ORDER BY id != ?, position`;
    return this.#database.all(sql, length, this.workspace, SPEC);
  }

  notesHolding(text: string): NoteRecord[] {
    const sql = `SELECT ${NOTE}, content FROM notes WHERE workspace = ? AND instr(content, ?)`;
    return this.#database.all(sql, this.workspace, text);
  }

  saveNote(note: Omit<NoteRecord, "updatedAt">): NoteRecord {
    const updatedAt = new Date().toISOString();
    const { id, title, type, sessionId, content } = note;
    const sql = `INSERT INTO notes (workspace, id, title, type, session_id, updated_at, content)
      VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
      ON CONFLICT (workspace, id)
      DO UPDATE SET title = ?3, session_id = ?5, updated_at = ?6, content = ?7`;
    this.#database.run(sql, this.workspace, id, title, type, sessionId, updatedAt, content);
    return { ...note, updatedAt };
  }

  /** From the oldest. */
  tasks(): TaskRecord[] {
    const sql = `SELECT ${TASK} FROM tasks WHERE workspace = ? ORDER BY position`;
    return this.#database.all(sql, this.workspace);
  }

  taskOfNote(noteId: string): TaskRecord | undefined {
    const sql = `SELECT ${TASK} FROM tasks WHERE workspace = ? AND note_id = ?`;
    return this.#database.get(sql, this.workspace, noteId);
  }

  saveTask({ id, noteId, parentId, title, status, content }: TaskRecord): void {
    const sql = `INSERT INTO tasks (id, workspace, note_id, parent_id, title, status, content)
      VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
      ON CONFLICT (id) DO UPDATE SET status = ?6, content = ?7`;
    this.#database.run(sql, id, this.workspace, noteId, parentId, title, status, content);
  }

  /** Its note and its assignments go with it. */
  removeTask({ id, noteId }: TaskRecord): void {
    this.#database.run("DELETE FROM assignments WHERE task_id = ?", id);
    this.#database.run("DELETE FROM tasks WHERE id = ?", id);
    this.#database.run("DELETE FROM notes WHERE workspace = ? AND id = ?", this.workspace, noteId);
  }

  assign({ agentId, taskId, callerAgentId, specialist, waitMode }: AssignmentRecord): void {
    const sql = `INSERT INTO assignments (agent_id, task_id, caller_agent_id, specialist, wait_mode)
      VALUES (?, ?, ?, ?, ?)`;
    this.#database.run(sql, agentId, taskId, callerAgentId, specialist, waitMode);
  }

  /** From the oldest. */
  assignments(taskId: string): AssignmentRecord[] {
    return this.#database.all(
      `SELECT agent_id AS agentId, task_id AS taskId, caller_agent_id AS callerAgentId, specialist,
       wait_mode AS waitMode FROM assignments WHERE task_id = ? ORDER BY position`,
      taskId,
    );
  }
}
