/** Turns the blocks of a note into tasks, and puts links in their place. */
import { RoteError } from "../../base/errors.ts";
import { type Block, blocksOf, lossesIn, type NoteSegment, splitBlocks } from "./blocks.ts";
import { linkedNotes, linkTo } from "./links.ts";
import { type NoteRecord, type NoteStore, SPEC, type TaskRecord } from "./store.ts";
import { checkLabel, checkLength, joinParagraphs, MAX_BLOCKS } from "./text.ts";

export const UNTITLED = "<!-- invalid-task-block-removed -->";

export interface Conversion {
  /** As it was given, if no block has a title. */
  content: string;
  /** One for each block that has a title. */
  tasks: (TaskRecord & { isNew: boolean })[];
  untitled: number;
  /** What the writer most likely meant as a task, and did not get. */
  faults: string[];
}

/** A block with the title of a task that came from this note updates that task. */
export function convertBlocks(store: NoteStore, note: NoteRecord): Conversion {
  const pieces = splitBlocks(note.content);
  const blocks = checkBlocks(blocksOf(pieces));
  const lost = lossesIn(pieces);
  if (blocks.length === 0) return { content: note.content, tasks: [], ...lost };
  const linked = new Set(
    pieces.flatMap((piece) => piece.kind === "text" ? linkedNotes(piece.text) : []),
  );
  // Where titles repeat, a block more likely stands for a task that no link stands for.
  const unclaimed = store.tasks().filter(({ parentId }) => parentId === note.id)
    .sort((a, b) => Number(linked.has(a.noteId)) - Number(linked.has(b.noteId)));
  const tasks = blocks.map((block) => {
    const index = unclaimed.findIndex(({ title }) => title === block.title);
    return index < 0
      ? { ...createTask(store, block, note), isNew: true }
      : { ...updateTask(store, unclaimed.splice(index, 1)[0]!, block), isNew: false };
  });
  const links = tasks.map((task) => linked.has(task.noteId) ? "" : linkTo(task));
  return { content: withLinks(pieces, links), tasks, ...lost };
}

/** A task that someone has taken up stays, as the record of that work. */
export function removeDroppedTasks(store: NoteStore, spec: string): void {
  const linked = new Set(linkedNotes(spec));
  for (const task of store.tasks()) {
    const isDropped = task.parentId === SPEC && !linked.has(task.noteId);
    if (isDropped && task.status === "PENDING") store.removeTask(task);
  }
}

function checkBlocks(blocks: Block[]): Block[] {
  const count = blocks.length;
  if (count > MAX_BLOCKS) {
    const message = `cannot convert ${count} task blocks at once: the limit is ${MAX_BLOCKS}`;
    throw new RoteError("invalid_arguments", message, {
      hint: "merge small tasks, or spread the work over several workspaces",
    });
  }
  return blocks.map(({ title, content }, index) => ({
    title: checkLabel(`title of task ${index + 1}`, title),
    content,
  }));
}

function createTask(store: NoteStore, block: Block, parent: NoteRecord): TaskRecord {
  const id = crypto.randomUUID();
  const noteId = `task-${id.slice(0, 8)}`;
  if (store.note(noteId)) return createTask(store, block, parent);
  const task: TaskRecord = { ...block, id, noteId, parentId: parent.id, status: "PENDING" };
  store.saveTask(task);
  store.saveNote({ ...block, id: noteId, type: "task", sessionId: parent.sessionId });
  return task;
}

/** Whatever agents have written in the task's note stays there, after the new block. */
function updateTask(store: NoteStore, task: TaskRecord, { content }: Block): TaskRecord {
  if (content === task.content) return task;
  const note = store.note(task.noteId)!;
  const beginsWithBlock = `${note.content}\n\n`.startsWith(`${task.content}\n\n`);
  const added = beginsWithBlock ? note.content.slice(task.content.length + 2) : note.content;
  const joined = joinParagraphs(content, added);
  checkLength(joined);
  store.saveNote({ ...note, content: joined });
  // The block has changed, so the task's acceptance no longer holds.
  const status = task.status === "COMPLETED" ? "PENDING" : task.status;
  store.saveTask({ ...task, content, status });
  return { ...task, content, status };
}

/**
 * Puts the links in place of the blocks. A link is a list item, so it begins a line even where its
 * block did not.
 */
function withLinks(pieces: NoteSegment[], links: string[]): string {
  const remaining = links.values();
  let atLineStart = true;
  return pieces.map((piece) => {
    if (piece.kind === "text") {
      const lineStart = piece.text.lastIndexOf("\n") + 1;
      atLineStart = (atLineStart || lineStart > 0) && /^[ \t]*$/.test(piece.text.slice(lineStart));
      return piece.text;
    }
    const line = piece.kind === "block" ? remaining.next().value! : UNTITLED;
    const placed = atLineStart ? line : `\n${line}`;
    atLineStart = line === "";
    return placed;
  }).join("");
}
