/** The tools that `--notes` adds. */
import { Notes } from "../../agents/notes/notes.ts";
import type * as Shape from "../../agents/notes/shapes.ts";
import { NOTE_TYPES } from "../../agents/notes/store.ts";
import {
  ADDS_TO_HOME,
  argument,
  type McpTool,
  READS_HOME,
  STRING,
  tool,
  type ToolContext,
} from "./tool.ts";

type Open = (context: ToolContext) => Notes;

const TYPE = { type: "string", enum: [...NOTE_TYPES] };
const workspaceId = argument("string", "Leave it out for the server's workspace");
const noteId = argument("string", "A note's id, or spec");

/** `workspace` is for the calls that name none. */
export function noteTools(mode: "essential" | "full", workspace: string): McpTool[] {
  const open: Open = ({ home, warn }) => new Notes(home, { workspace, warn });
  const essential = [create, read, list, replace, convert, delegate];
  const chosen = mode === "full" ? [...essential, append, myTask] : essential;
  return chosen.map((define) => define(open));
}

function create(open: Open): McpTool {
  return tool<Shape.NewNote>({
    name: "create_note",
    description: "Make a note that other agents can read. Its type is general unless you say.",
    annotations: ADDS_TO_HOME,
    takes: {
      title: STRING,
      content: STRING,
      noteId: argument("string", "An id of your choice, in place of a new UUID"),
      type: TYPE,
      workspaceId,
      sessionId: STRING,
    },
    required: ["title"],
    run: (given, context) => open(context).createNote(given),
  });
}

function read(open: Open): McpTool {
  return tool<Shape.NoteAddress>({
    name: "read_note",
    description: "Read a whole note. The note spec holds the goal and links to its tasks.",
    annotations: READS_HOME,
    takes: { noteId, workspaceId },
    required: ["noteId"],
    run: (given, context) => open(context).readNote(given),
  });
}

function list(open: Open): McpTool {
  return tool<Shape.NoteFilter>({
    name: "list_notes",
    description: "List the notes, or those of one type, each with its beginning.",
    annotations: READS_HOME,
    takes: { type: TYPE, workspaceId },
    run: (given, context) => open(context).listNotes(given),
  });
}

function replace(open: Open): McpTool {
  return tool<Shape.Replacement>({
    name: "set_note_content",
    description: "Replace a note's content. In spec, each block becomes a task: a line @@@task, " +
      "then # Title, then ## Objective and any of ## Scope, ## Inputs, ## Definition of Done, " +
      "## Verification, ## Depends on and ## Touches, then a line @@@. A known title updates its " +
      "task. A pending task with neither a block nor its link is deleted.",
    annotations: { destructiveHint: true, idempotentHint: true, openWorldHint: false },
    takes: { noteId, content: STRING, title: STRING, workspaceId, sessionId: STRING },
    required: ["noteId", "content"],
    run: (given, context) => open(context).setNoteContent(given),
  });
}

function convert(open: Open): McpTool {
  return tool<Shape.NoteAddress>({
    name: "convert_task_blocks",
    description: "Make tasks of the @@@task blocks in any note, and leave links in their place.",
    annotations: { ...ADDS_TO_HOME, idempotentHint: true },
    takes: { noteId, workspaceId },
    required: ["noteId"],
    run: (given, context) => open(context).convertTaskBlocks(given),
  });
}

function delegate(open: Open): McpTool {
  return tool<Shape.Handover>({
    name: "delegate_task_to_agent",
    description: "Assign a task and mark it IN_PROGRESS. This starts no agent: start one " +
      "yourself, and tell it the agentId and noteId that you get.",
    annotations: ADDS_TO_HOME,
    takes: {
      taskId: argument("string", "The task's UUID"),
      callerAgentId: argument("string", "Your own id or name"),
      specialist: argument("string", "The role of the agent, such as CRAFTER"),
      waitMode: argument("string", "How you mean to wait, such as after_all; it is only recorded"),
      workspaceId,
    },
    required: ["taskId", "callerAgentId", "specialist"],
    run: (given, context) => open(context).delegateTaskToAgent(given),
  });
}

function append(open: Open): McpTool {
  return tool<Shape.Addition>({
    name: "append_to_note",
    description: "Add text to the end of a note. Safe while other agents add theirs.",
    annotations: ADDS_TO_HOME,
    takes: { noteId, content: STRING, workspaceId },
    required: ["noteId", "content"],
    run: (given, context) => open(context).appendToNote(given),
  });
}

function myTask(open: Open): McpTool {
  return tool<Shape.AgentAddress>({
    name: "get_my_task",
    description: "Read the task that was assigned to you, with its criteria and checks.",
    annotations: READS_HOME,
    takes: { agentId: argument("string", "What delegate_task_to_agent gave"), workspaceId },
    required: ["agentId"],
    run: (given, context) => open(context).getMyTask(given),
  });
}
