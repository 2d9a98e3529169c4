/** The note tools, which MCP, the library and the command line all call. */
import { RoteError } from "../../base/errors.ts";
import type { Home } from "../../base/home.ts";
import { Vault } from "../../vault/vault.ts";
import { type Conversion, convertBlocks, removeDroppedTasks } from "./convert.ts";
import type { NoteInput } from "./inputs.ts";
import { changeStatus, correctBoxes, requireNote, saveWritten } from "./records.ts";
import type * as Shape from "./shapes.ts";
import { locateTask, type NoteRecord, NoteStore, notesWorkspace, SPEC } from "./store.ts";
import { checkContent, checkLabel, checkType, joinParagraphs, optionalLabel } from "./text.ts";
import { headingOf, taskLinkOf, wholeNote } from "./views.ts";

const PREVIEW_LENGTH = 200;
const DELEGATION_HINT = "To hand out a task, give its taskId to delegate_task_to_agent.";
const NOTHING_TO_CONVERT = "The note has no @@@task block with a title, and is unchanged.";

/** The notes and tasks that agents share. Each call is stored whole, or not at all. */
export class Notes {
  readonly #home: Home;
  readonly #workspace: string;
  readonly #warn: (message: string) => void;

  /** `workspace` is for the calls that name none. */
  constructor(home: Home, options: { workspace?: string; warn(message: string): void }) {
    this.#home = home;
    this.#workspace = notesWorkspace(home, options.workspace);
    this.#warn = options.warn;
  }

  /** Makes a note. Blocks in it stay text. */
  async createNote(given: NoteInput<"createNote">): Promise<Shape.NoteHeading> {
    const id = optionalLabel("noteId", given.noteId) ?? crypto.randomUUID();
    const note = {
      id,
      title: checkLabel("title", given.title),
      type: id === SPEC ? "spec" : checkType(given.type) ?? "general",
      content: checkContent(given.content ?? ""),
      sessionId: optionalLabel("sessionId", given.sessionId) ?? null,
    };
    await this.#refuseSecrets(id, note.title, note.content, note.sessionId, given.workspaceId);
    return this.#write(given, (store) => {
      if (!store.note(id)) return headingOf(saveWritten(store, note));
      throw new RoteError("already_exists", `cannot create the note ${id}: its id is taken`, {
        hint: "choose another id, or replace its content with rote note set",
      });
    });
  }

  /** Gives a whole note. The spec is always there. */
  async readNote(given: NoteInput<"readNote">): Promise<Shape.Note> {
    const id = checkLabel("noteId", given.noteId);
    return await this.#write(given, (store) => wholeNote(store, requireNote(store, id)));
  }

  /** Gives the start of each note: the spec, then the others from the oldest. */
  async listNotes(given: NoteInput<"listNotes"> = {}): Promise<Shape.NotePreview[]> {
    const type = checkType(given.type);
    const notes = await this.#write(given, (store) => {
      requireNote(store, SPEC);
      return store.previews(PREVIEW_LENGTH);
    });
    return notes.filter((note) => type === undefined || note.type === type).map((note) => (
      { ...headingOf(note), contentPreview: note.content, updatedAt: note.updatedAt }
    ));
  }

  /** Replaces a note's content. In the spec, blocks become tasks. */
  async setNoteContent(given: NoteInput<"setNoteContent">): Promise<Shape.Replaced> {
    const id = checkLabel("noteId", given.noteId);
    const content = checkContent(given.content);
    const title = optionalLabel("title", given.title);
    const session = optionalLabel("sessionId", given.sessionId);
    await this.#refuseSecrets(content, title, session, given.workspaceId);
    return this.#write(given, (store) => {
      const before = requireNote(store, id);
      const note = { ...before, content, sessionId: session ?? before.sessionId };
      if (id === SPEC) return this.#replaceSpec(store, note);
      return replaced(saveWritten(store, { ...note, title: title ?? note.title }), content);
    });
  }

  /** Turns the blocks of any note into tasks. */
  async convertTaskBlocks(given: NoteInput<"convertTaskBlocks">): Promise<Shape.Converted> {
    const id = checkLabel("noteId", given.noteId);
    return await this.#write(given, (store) => {
      const note = requireNote(store, id);
      const { content, tasks, untitled } = this.#convert(store, note);
      if (tasks.length === 0) return { message: NOTHING_TO_CONVERT, blocksFound: 0 };
      saveWritten(store, { ...note, content });
      correctBoxes(store);
      const created = tasks.filter(({ isNew }) => isNew).length;
      return {
        blocksConverted: created,
        skippedDuplicates: tasks.length - created,
        invalidBlocks: untitled,
        tasks: tasks.map(taskLinkOf),
      };
    });
  }

  /** Adds to a note after a blank line. Blocks in the addition stay text. */
  async appendToNote(given: NoteInput<"appendToNote">): Promise<Shape.Appended> {
    const noteId = checkLabel("noteId", given.noteId);
    const addition = checkContent(given.content);
    await this.#refuseSecrets(addition, given.workspaceId);
    return this.#write(given, (store) => {
      const note = requireNote(store, noteId);
      const content = joinParagraphs(note.content, addition);
      const { updatedAt } = saveWritten(store, { ...note, content });
      return { noteId, contentLength: content.length, updatedAt };
    });
  }

  /** Assigns a task to a new `agentId`. Starting that agent is left to the caller. */
  async delegateTaskToAgent(given: NoteInput<"delegateTaskToAgent">): Promise<Shape.Delegated> {
    const assignment = {
      agentId: crypto.randomUUID(),
      taskId: checkLabel("taskId", given.taskId),
      callerAgentId: checkLabel("callerAgentId", given.callerAgentId),
      specialist: checkLabel("specialist", given.specialist),
      waitMode: optionalLabel("waitMode", given.waitMode) ?? null,
    };
    await this.#refuseSecrets(...Object.values(assignment));
    const { agentId, taskId, specialist } = assignment;
    const workspaceId = given.workspaceId ?? locateTask(this.#home, { taskId })?.workspace;
    return this.#write({ workspaceId }, (store) => {
      const task = store.tasks().find(({ id }) => id === taskId);
      if (!task) throw unknownTask(taskId, store);
      store.assign(assignment);
      changeStatus(store, task, "IN_PROGRESS");
      correctBoxes(store);
      return { agentId, ...taskLinkOf(task), specialist, status: "IN_PROGRESS" };
    });
  }

  /** Gives what was assigned to an agent. */
  async getMyTask(given: NoteInput<"getMyTask">): Promise<Shape.AssignedTask[]> {
    const agentId = checkLabel("agentId", given.agentId);
    const { wholeTask } = await import("./spec.ts");
    const place = locateTask(this.#home, { agentId });
    return await this.#write({ workspaceId: given.workspaceId ?? place?.workspace }, (store) => {
      const task = place && store.taskOfNote(place.noteId);
      if (task) return [wholeTask(store, task)];
      const reason = `agent ${agentId} has no task in workspace ${store.workspace}`;
      throw new RoteError("not_found", reason, {
        hint: "use the agentId that rote task delegate gave",
      });
    });
  }

  #replaceSpec(store: NoteStore, note: NoteRecord): Shape.Replaced {
    const { content, tasks } = this.#convert(store, note);
    removeDroppedTasks(store, content);
    const result = replaced(saveWritten(store, { ...note, content }), note.content);
    correctBoxes(store);
    if (tasks.length === 0) return result;
    const tasksCreated = tasks.filter(({ isNew }) => isNew).length;
    return { ...result, tasksCreated, tasks: tasks.map(taskLinkOf), hint: DELEGATION_HINT };
  }

  #convert(store: NoteStore, note: NoteRecord): Conversion {
    const conversion = convertBlocks(store, note);
    for (const fault of conversion.faults) this.#warn(fault);
    return conversion;
  }

  #write<T>({ workspaceId }: { workspaceId?: string }, work: (store: NoteStore) => T): T {
    const asked = optionalLabel("workspaceId", workspaceId) ?? this.#workspace;
    const store = new NoteStore(this.#home, notesWorkspace(this.#home, asked));
    return store.write(() => work(store));
  }

  #refuseSecrets(...texts: (string | null | undefined)[]): Promise<void> {
    return new Vault(this.#home).refuseSecret(texts.join("\n"), "a note");
  }
}

function replaced({ id, title, updatedAt }: NoteRecord, written: string): Shape.Replaced {
  return { noteId: id, title, contentLength: written.length, updatedAt };
}

export function unknownTask(id: string, { workspace }: NoteStore): RoteError {
  const message = `there is no task with the id ${id} in workspace ${workspace}`;
  return new RoteError("not_found", message, {
    hint: "give a task's UUID and not its title; each is beside its link in the spec",
  });
}
