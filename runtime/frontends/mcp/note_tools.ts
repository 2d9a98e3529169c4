/** The tools that `--notes` adds. Each is the method of `Notes` that has its name. */
import { NOTE_INPUTS, type NoteMethod } from "../../agents/notes/inputs.ts";
import { Notes } from "../../agents/notes/notes.ts";
import { spell } from "../../api/operation.ts";
import { ADDS_TO_HOME, type McpTool, READS_HOME, tool, type ToolAnnotations } from "./tool.ts";

const LISTINGS: Record<NoteMethod, [ToolAnnotations, string]> = {
  createNote: [
    ADDS_TO_HOME,
    "Make a note that other agents can read. Its type is general unless you say.",
  ],
  readNote: [READS_HOME, "Read a whole note. The note spec holds the goal and links to its tasks."],
  listNotes: [READS_HOME, "List the notes, or those of one type, each with its beginning."],
  setNoteContent: [
    { destructiveHint: true, idempotentHint: true, openWorldHint: false },
    "Replace a note's content. In spec, each block becomes a task: a line @@@task, " +
    "then # Title, then ## Objective and any of ## Scope, ## Inputs, ## Definition of Done, " +
    "## Verification, ## Depends on and ## Touches, then a line @@@. A known title updates its " +
    "task. A pending task with neither a block nor its link is deleted.",
  ],
  convertTaskBlocks: [
    { ...ADDS_TO_HOME, idempotentHint: true },
    "Make tasks of the @@@task blocks in any note, and leave links in their place.",
  ],
  delegateTaskToAgent: [
    ADDS_TO_HOME,
    "Assign a task and mark it IN_PROGRESS. This starts no agent: start one " +
    "yourself, and tell it the agentId and noteId that you get.",
  ],
  appendToNote: [
    ADDS_TO_HOME,
    "Add text to the end of a note. Safe while other agents add theirs.",
  ],
  getMyTask: [READS_HOME, "Read the task that was assigned to you, with its criteria and checks."],
};

const NOT_ESSENTIAL: NoteMethod[] = ["appendToNote", "getMyTask"];

/** `workspace` is for the calls that name none. */
export function noteTools(mode: "essential" | "full", workspace: string): McpTool[] {
  return (Object.keys(LISTINGS) as NoteMethod[])
    .filter((method) => mode === "full" || !NOT_ESSENTIAL.includes(method))
    .map((method) =>
      tool({
        name: spell(method, "mcp"),
        annotations: LISTINGS[method][0],
        description: LISTINGS[method][1],
        takes: NOTE_INPUTS[method].shape,
        run: (given, { home, warn }) =>
          new Notes(home, { workspace, warn })[method](given as never),
      })
    );
}
