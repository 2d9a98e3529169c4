/** What the note tools give. These names are the same over MCP and in the library. */
import type { NoteType } from "./store.ts";
import type { TaskStatus } from "./task.ts";

export interface NoteHeading {
  noteId: string;
  title: string;
  type: NoteType;
}

export interface NotePreview extends NoteHeading {
  contentPreview: string;
  updatedAt: string;
}

export interface Note extends NoteHeading {
  content: string;
  /** All but `type` and `sessionId` are for the note of a task. */
  metadata: {
    type: NoteType;
    sessionId?: string;
    linkedTaskId?: string;
    parentNoteId?: string;
    taskStatus?: TaskStatus;
    assignedAgentIds?: string[];
  };
  updatedAt: string;
}

export interface TaskLink {
  taskId: string;
  noteId: string;
  title: string;
}

export interface Appended {
  noteId: string;
  contentLength: number;
  updatedAt: string;
}

/** The last three are there when the spec was given blocks. */
export interface Replaced extends Appended {
  title: string;
  tasksCreated?: number;
  /** One for each block, whether its task is new or not. */
  tasks?: TaskLink[];
  hint?: string;
}

export type Converted =
  | { blocksConverted: number; skippedDuplicates: number; invalidBlocks: number; tasks: TaskLink[] }
  | { message: string; blocksFound: 0 };

export interface Delegated extends TaskLink {
  agentId: string;
  specialist: string;
  status: TaskStatus;
}

/** A task's note, and what its block asks for. */
export interface AssignedTask extends TaskLink {
  content: string;
  linkedTaskId: string;
  taskStatus: TaskStatus;
  objective: string;
  scope?: string;
  acceptanceCriteria: string[];
  verificationCommands: string[];
  status: TaskStatus;
}
