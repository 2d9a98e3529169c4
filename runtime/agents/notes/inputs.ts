/** What the note tools take. These names are the same over MCP and in the library. */
import * as z from "zod";
import { NOTE_TYPES } from "./store.ts";

const [string, optional] = [z.string(), z.string().optional()];
const type = z.enum(NOTE_TYPES).optional();
const inWorkspace = z.strictObject({
  workspaceId: optional.describe("Leave it out for the server's workspace"),
});
const noteAddress = inWorkspace.extend({ noteId: string.describe("A note's id, or spec") });
const addition = noteAddress.extend({ content: string });

export const NOTE_INPUTS = {
  createNote: inWorkspace.extend({
    title: string,
    content: optional,
    noteId: optional.describe("An id of your choice, in place of a new UUID"),
    /** By default `general`. */
    type,
    sessionId: optional,
  }),
  readNote: noteAddress,
  listNotes: inWorkspace.extend({ type }),
  /** The spec keeps its own title. */
  setNoteContent: addition.extend({ title: optional, sessionId: optional }),
  convertTaskBlocks: noteAddress,
  delegateTaskToAgent: inWorkspace.extend({
    taskId: string.describe("The task's UUID"),
    callerAgentId: string.describe("Your own id or name"),
    specialist: string.describe("The role of the agent, such as CRAFTER"),
    waitMode: optional.describe("How you mean to wait, such as after_all; it is only recorded"),
  }),
  appendToNote: addition,
  getMyTask: inWorkspace.extend({ agentId: string.describe("What delegate_task_to_agent gave") }),
};

export type NoteMethod = keyof typeof NOTE_INPUTS;
export type NoteInput<Method extends NoteMethod> = z.input<typeof NOTE_INPUTS[Method]>;
