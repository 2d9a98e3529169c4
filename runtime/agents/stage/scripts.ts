/** Runs the gates and hooks of a stage. */
import { sha256 } from "../../base/hash.ts";
import { joinBytes } from "../../base/streams.ts";
import { shownText } from "../../base/utf8.ts";
import { sealPrinted } from "../../actions/process/sealed_output.ts";
import { ACCEPTED, type OutputCheck, reasonIn } from "../checks/check.ts";
import { ending, headAndTail } from "../endings.ts";
import type { Brief, Script, StageContext } from "./brief.ts";

const OUTPUT_MIB = 16;
const FEEDBACK_BYTES = 10_000;
/** EX_TEMPFAIL of sysexits.h. */
const BLOCKED = 75;
const CANNOT_RUN = [126, 127];

export function gateChecks(stage: StageContext): OutputCheck[] {
  return stage.brief.gates.map((gate) => ({
    kind: "gate",
    file: gate.name,
    async judge() {
      const { exit, text } = await run(stage, gate, { args: [stage.directories.slots.OUTPUT!] });
      if (exit === 0) return ACCEPTED;
      const said = headAndTail(text.trim(), FEEDBACK_BYTES);
      if (exit === BLOCKED && said !== "") return { verdict: "block", text: said };
      const reason = said ? `:\n${said}` : ", and gave no reason.";
      return { verdict: "reject", text: `A check did not accept the output${reason}` };
    },
  }));
}

export async function runHook(
  stage: StageContext,
  hook: keyof Brief["hooks"],
  env?: Record<string, string>,
): Promise<void> {
  const script = stage.brief.hooks[hook];
  if (!script) return;
  const { exit, text } = await run(stage, script, { args: [], env });
  const file = script.name;
  stage.host.note({ type: "hook", hook, file, exit, text: headAndTail(text, FEEDBACK_BYTES) });
  if (exit !== 0) throw ending("rejected", `${file} exited with ${exit}\n${reasonIn(text)}`.trim());
}

async function run(
  { brief, directories: { scriptSandbox }, host: { signal, gateway } }: StageContext,
  { name, path, sha256: expected }: Script,
  { args, env }: { args: string[]; env?: Record<string, string> },
) {
  const seconds = brief.options.timeout.value;
  if (await sha256(Deno.readFileSync(path)) !== expected) {
    throw ending("fault", `${name} has changed since the run began`);
  }
  const [chunks, overflow] = [[] as Uint8Array[], new AbortController()];
  let size = 0;
  const { exit, stopped, remedy } = await scriptSandbox.run({ argv: [path, ...args], env }, {
    seconds,
    signal: AbortSignal.any([signal, overflow.signal]),
    onOutput: (_stream, bytes) =>
      (size += bytes.length) > OUTPUT_MIB * 2 ** 20 ? overflow.abort() : chunks.push(bytes),
  });
  signal.throwIfAborted();
  if (overflow.signal.aborted) {
    throw ending("fault", `${name} printed more than ${OUTPUT_MIB} MiB`);
  }
  if (stopped) {
    throw ending("timeout", `${name} did not end within ${seconds} s`, { isFault: true });
  }
  // The agent is not told where the assembly is.
  const text = (await sealPrinted(shownText(joinBytes(chunks)), gateway.vault))
    .replaceAll(path, name);
  if (!CANNOT_RUN.includes(exit!)) return { exit, text };
  const reason = `${name} could not run, or a program in it (exit ${exit})\n${reasonIn(text)}`;
  throw ending("fault", reason, { hint: remedy });
}
