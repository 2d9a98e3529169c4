/** The tool with which an agent hands a part of its work to other flows. */
import { extname } from "node:path";
import * as z from "zod";
import { RoteError } from "../../base/errors.ts";
import { plural } from "../../base/text.ts";
import { text } from "../../base/schema.ts";
import { headAndTail } from "../endings.ts";
import type { InputFile, StageContext } from "./brief.ts";
import type { Clock } from "./clock.ts";
import type { StageDirectories } from "./directories.ts";
import { type StageTool, tool } from "./tool.ts";

const MAX_CALLS = 32;
const REQUEST_MIB = 4;
const SHOWN_BYTES = 10_000;

const INPUT = z.strictObject({ input: z.string(), "input-file": text }).partial();

export function subflowTool(stage: StageContext, clock: Clock): StageTool {
  const { brief: { subflows }, directories, host, signal } = stage;
  let made = 0;

  async function run(flow: string, request: InputFile, call: number): Promise<string> {
    const folder = `${directories.slots.SUBFLOWS}/${call}`;
    Deno.mkdirSync(folder);
    Deno.writeFileSync(`${folder}/input${extname(request.name)}`, request.bytes);
    const ended = await subflows.find(({ name }) => name === flow)!.run(request, signal);
    host.note({ type: "subflow_call", call, flow, cause: ended.cause, child: ended.run });
    const head = `${call}. ${flow}: ${ended.cause}`;
    const shown = headAndTail(ended.text, SHOWN_BYTES);
    if (ended.extension === undefined) return `${head}\n${shown}`;
    const [name, bytes] = [`output.${ended.extension}`, new TextEncoder().encode(ended.text)];
    Deno.writeFileSync(`${folder}/${name}`, await host.gateway.vault.sealer.restoreBytes(bytes));
    const lines = ended.text.split(/\n(?!$)/).length;
    const size = `${plural(bytes.length, "byte")}, ${plural(lines, "line")}`;
    return `${head}, in $SUBFLOWS/${call}/${name} (${size})\n${shown}`;
  }

  const call = z.strictObject({ flow: z.enum(subflows.map(({ name }) => name)), ...INPUT.shape });
  return tool({
    name: "subflow",
    description:
      "Run flows at the same time, and wait for their outputs. Each knows only its `input`, or its `input-file`.",
    takes: { calls: z.array(call).min(1).max(MAX_CALLS) },
    async run({ calls }) {
      const requests = await Promise.all(calls.map((call) => requestOf(call, directories)));
      const reports = await clock.paused(() =>
        Promise.allSettled(calls.map(({ flow }, at) => run(flow, requests[at]!, ++made)))
      );
      return reports.map((one) => {
        if (one.status === "rejected") throw one.reason;
        return one.value.trimEnd();
      }).join("\n\n");
    },
  });
}

async function requestOf(
  { input, "input-file": file }: z.input<typeof INPUT>,
  directories: StageDirectories,
): Promise<InputFile> {
  if (!input === !file) {
    throw new RoteError("invalid_arguments", "each call needs either input or input-file");
  }
  const bytes = file
    ? await directories.sandbox.readFile(directories.expand(file))
    : new TextEncoder().encode(input);
  if (bytes.length <= REQUEST_MIB * 2 ** 20) {
    return { name: `request${extname(file ?? "") || ".txt"}`, bytes };
  }
  const message = `the input of a subflow is limited to ${REQUEST_MIB} MiB`;
  throw new RoteError("invalid_arguments", message);
}
