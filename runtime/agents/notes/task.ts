/** A task, as a block of a note describes it. */

export type TaskStatus =
  | "PENDING"
  | "IN_PROGRESS"
  | "REVIEW_REQUIRED"
  | "COMPLETED"
  | "NEEDS_FIX"
  | "BLOCKED"
  | "CANCELLED";

/** The text under each heading, with all its lines. One that is absent or empty has no key. */
export interface Sections {
  objective?: string;
  scope?: string;
  inputs?: string;
  definitionOfDone?: string;
  verification?: string;
  outputRequired?: string;
  dependsOn?: string;
  touches?: string;
}

export interface NoteTask {
  /** A UUID. */
  id: string;
  noteId: string;
  title: string;
  /** Its block without the title. What is appended to its note later is no part of this. */
  content: string;
  sections: Sections;
  /** The items of Definition of Done, without their markers. */
  criteria: string[];
  /** The items of Depends on, each a title or an id as it was written. */
  dependsOn: string[];
  status: TaskStatus;
}
