/** The tools with which a model reads, writes and runs things. All of them work within the sandbox. */
import * as z from "zod";
import { RoteError } from "../../base/errors.ts";
import { count, text } from "../../base/schema.ts";
import { sealPrinted } from "../../actions/process/sealed_output.ts";
import { headAndTail } from "../endings.ts";
import type { StageContext } from "./brief.ts";
import { exactText } from "./directories.ts";
import { refuseRedactions } from "./file_marks.ts";
import { type StageTool, tool } from "./tool.ts";
import type { StageTrace } from "./trace.ts";

const RESULT_BYTES = 40_000;
const COMMAND_SECONDS = 600;
const PATH = text.describe("From the working directory. It may start with a slot, such as $INPUT");

export function workTools({ directories, host }: StageContext, trace: StageTrace): StageTool[] {
  const { vault } = host.gateway;
  /** What the model wrote, with the values for the marks that it was shown. */
  const unsealed = (text: string, path: string) => {
    if (directories.expand(path) === directories.slots.OUTPUT) return vault.sealer.restore(text);
    refuseRedactions(text, vault);
    return vault.sealer.restore(text, { label: `the file ${path}` });
  };
  const readText = async (path: string) => {
    const found = exactText(await directories.sandbox.readFile(directories.expand(path)));
    if (found === undefined) throw new RoteError("usage", `${path} is not UTF-8 text`);
    return found;
  };
  const writeText = async (path: string, content: string) => {
    await directories.sandbox.shell('mkdir -p -- "$(dirname -- "$1")" && cat >"$1"', {
      args: [directories.expand(path)],
      stdin: new TextEncoder().encode(content),
      action: `write ${path}`,
    });
    trace.noteEdit(directories.expand(path));
    return `wrote ${path}`;
  };
  return [
    tool({
      name: "read",
      description: "Read a text file, or `limit` lines of it from line `offset`.",
      takes: { path: PATH, offset: count.optional(), limit: count.optional() },
      run: async ({ path, offset = 1, limit = Infinity }) =>
        linesOf(await sealPrinted(await readText(path), vault), offset, limit),
    }),
    tool({
      name: "write",
      description: "Create or replace a file, and the folders that lead to it.",
      takes: { path: PATH, content: z.string() },
      run: async ({ path, content }) => writeText(path, await unsealed(content, path)),
    }),
    tool({
      name: "edit",
      description: "Replace a text that stands exactly once in a file.",
      takes: { path: PATH, old: text, new: z.string() },
      async run({ path, ...given }) {
        const old = await unsealed(given.old, path);
        const replacement = await unsealed(given.new, path);
        const whole = await readText(path);
        // Models write LF, whatever the file has.
        const spelled = (part: string) =>
          whole.includes("\r\n") && !whole.includes(old) ? part.replace(/\r?\n/g, "\r\n") : part;
        const parts = whole.split(spelled(old));
        if (parts.length === 2) return await writeText(path, parts.join(spelled(replacement)));
        const message = `${path} has that text ${parts.length - 1} times, and must have it once`;
        throw new RoteError("usage", message);
      },
    }),
    tool({
      name: "bash",
      description:
        `Run a command in a new shell, for up to \`timeout\` seconds (${COMMAND_SECONDS}). What it leaves running is ended.`,
      takes: { command: text, timeout: count.optional() },
      async run({ command, timeout = COMMAND_SECONDS }) {
        refuseRedactions(command, vault);
        const { body, problem, hint } = await trace.shell(command, timeout * 1000);
        const printed = [body.stdout.text, body.stderr.text].filter(Boolean).join("\n");
        const said = headAndTail(printed, RESULT_BYTES);
        if (problem === undefined) return said || "(no output)";
        throw new RoteError("step_failed", `${said.trimEnd()}\n[${problem}]`.trimStart(), { hint });
      },
    }),
    tool({
      name: "clean-temp",
      description: "Delete all that is in $TMP.",
      takes: {},
      async run() {
        const request = { args: [], action: "empty $TMP" };
        await directories.sandbox.shell('find "$TMP" -mindepth 1 -delete', request);
        return "$TMP is empty";
      },
    }),
  ];
}

function linesOf(whole: string, offset: number, limit: number): string {
  const lines = whole.split(/(?<=\n)/);
  let room = RESULT_BYTES;
  const shown = lines.slice(offset - 1, offset - 1 + limit).filter((line, at) =>
    (room -= line.length) >= 0 || at === 0
  );
  const next = offset + shown.length;
  const rest = next <= lines.length ? `\n[lines ${next} to ${lines.length} follow]` : "";
  return headAndTail(shown.join(""), 4 * RESULT_BYTES) + rest || "(nothing)";
}
