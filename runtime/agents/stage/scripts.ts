/** Runs the gates and hooks of a stage. */
import { sha256 } from "../../base/hash.ts";
import { joinBytes } from "../../base/streams.ts";
import { shownText } from "../../base/utf8.ts";
import { sealPrinted } from "../../actions/process/sealed_output.ts";
import { ACCEPTED, type OutputCheck, reasonIn } from "../checks/check.ts";
import { ending, headAndTail } from "../endings.ts";
import type { Brief, Script, StageHost } from "./brief.ts";
import type { StageDirectories } from "./directories.ts";

const OUTPUT_MIB = 16;
const FEEDBACK_BYTES = 10_000;
/** EX_TEMPFAIL of sysexits.h. */
const BLOCKED = 75;
const CANNOT_RUN = [126, 127];

export class Scripts {
  readonly #brief: Brief;
  readonly #directories: StageDirectories;
  readonly #host: StageHost;

  constructor(brief: Brief, directories: StageDirectories, host: StageHost) {
    this.#brief = brief;
    this.#directories = directories;
    this.#host = host;
  }

  gates(): OutputCheck[] {
    return this.#brief.gates.map((gate) => ({
      kind: "gate",
      file: gate.name,
      judge: async () => {
        const { exit, text } = await this.#run(gate, { args: [this.#directories.slots.OUTPUT!] });
        if (exit === 0) return ACCEPTED;
        const said = headAndTail(text.trim(), FEEDBACK_BYTES);
        if (exit === BLOCKED && said !== "") return { verdict: "block", text: said };
        return {
          verdict: "reject",
          text: `A check did not accept the output${said ? `:\n${said}` : ", and gave no reason."}`,
        };
      },
    }));
  }

  async hook(name: keyof Brief["hooks"], env?: Record<string, string>): Promise<void> {
    const script = this.#brief.hooks[name];
    if (!script) return;
    const { exit, text } = await this.#run(script, { args: [], env });
    this.#host.note({
      type: "hook",
      hook: name,
      file: script.name,
      exit,
      text: headAndTail(text, FEEDBACK_BYTES),
    });
    if (exit !== 0) {
      throw ending("rejected", `${script.name} exited with ${exit}\n${reasonIn(text)}`.trim());
    }
  }

  async #run(
    { name, path, sha256: expected }: Script,
    { args, env }: { args: string[]; env?: Record<string, string> },
  ) {
    const { signal, gateway } = this.#host;
    const seconds = this.#brief.options.timeout.value;
    if (await sha256(Deno.readFileSync(path)) !== expected) {
      throw ending("fault", `${name} has changed since the run began`);
    }
    const [chunks, overflow] = [[] as Uint8Array[], new AbortController()];
    let size = 0;
    const { exit, stopped, remedy } = await this.#directories.scriptSandbox.run({
      argv: [path, ...args],
      env,
    }, {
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
    throw ending(
      "fault",
      `${name} could not run, or a program in it (exit ${exit})\n${reasonIn(text)}`,
      { hint: remedy },
    );
  }
}
