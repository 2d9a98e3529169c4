/** Runs a shell or Python script: a confined process, with a socket to the broker. */
import { RoteError } from "../../base/errors.ts";
import { Home, pathOf } from "../../base/home.ts";
import { installed } from "../../base/installation.ts";
import { isJsonText, parseJson } from "../../base/json.ts";
import { LineSplitter } from "../../daemon/lines.ts";
import type { Play } from "../../plays/format/play.ts";
import { performProcess } from "../../actions/process/action.ts";
import { ProcessSandbox } from "../../actions/process/process_sandbox.ts";
import type { SandboxListener } from "../../sandbox/deno_sandbox.ts";
import { findProgram } from "../../sandbox/tools.ts";
import { enterWorkspace, initWorkspace } from "../../workspace/locate.ts";
import type { Broker } from "./broker.ts";
import { listenForFrames } from "./broker_socket.ts";
import { innerRote } from "./inner_rote.ts";
import { pythonUsesOnlyRote, shellUsesOnlyRote } from "./script_reach.ts";
import type { PlayScope } from "../play_scope.ts";

const REHEARSAL = "in a rehearsal, a script can only read files and make calls through rote";

/** What one language needs in the sandbox. */
interface Kit {
  interpreter: string[];
  env: Record<string, string>;
  read: string[];
}

/** Why a script failed, if it did, and what mends that. */
export type ScriptEnd = { problem?: string; hint?: string };

export async function runScript(
  frame: PlayScope,
  broker: Broker,
  options: { seconds: number; onLog(text: string): void; listener: SandboxListener },
): Promise<ScriptEnd> {
  const { seconds, onLog, listener } = options;
  const { play, inputs, run: { past }, setting: { gateway, signal, rehearse } } = frame;
  const path = frame.pathOf("@script");
  if (past.saved.has(path)) {
    frame.setting.warn(`${play.name} has run to its end already, and does not run again`);
    if (frame.prefix === "") Object.assign(broker.output, past.output);
    return {};
  }
  // A socket's path must be short, which one in the home need not be.
  const folder = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "rote-flow-" }));
  using cleanUp = new DisposableStack();
  cleanUp.defer(() => Deno.removeSync(folder, { recursive: true }));
  const kit = play.body === "python" ? pythonKit() : shellKit(frame, folder);
  const sandbox = narrowed(await frame.sandbox(), rehearse)
    .providing({ read: kit.read, write: [folder] });
  const socket = listenForFrames(`${folder}/broker`, listener);
  // Whole lines only, since a secret that is cut in two would not be redacted.
  const stderr = new LineSplitter();
  const log = (line: string) => onLog(`${gateway.vault.redactor.text(line)}\n`);
  const done = await performProcess({
    argv: [...kit.interpreter, play.entry, ...inputs.positionals],
    env: { ...kit.env, ROTE_BROKER: `${folder}/broker` },
    timeoutMs: seconds * 1000,
  }, {
    sandbox,
    gateway,
    signal: AbortSignal.any([socket.refused, signal ?? []].flat()),
    journal: frame.stepContext(path).journal,
    write: !rehearse && await actsByItself(frame, await frame.sandbox()),
    // A resume runs the whole script again, so even a clean failure may have left writes behind.
    judge: (executed) => ({ ...executed, wasCutShort: executed.problem !== undefined }),
    onOutput: (stream, bytes) => stream === "stderr" && stderr.push(bytes).forEach(log),
  }).finally(() => socket.close());
  if (stderr.rest !== "") log(stderr.rest);
  const { text, encoding } = done.body.stdout;
  if (encoding === "binary" && done.problem === undefined) {
    const hint = "have it convert what it prints, as iconv -f WINDOWS-1252 -t UTF-8 does";
    return { problem: "it printed bytes that are not UTF-8 text", hint };
  }
  broker.onText(text);
  if (!("result" in broker.output) && done.problem === undefined && text !== "") {
    broker.output.result = isJsonText(text) ? parseJson(text) : text;
  }
  const longer = "timeout_ms in its frontmatter, or body_timeout in config.jsonc, gives it longer";
  return { problem: done.problem, hint: done.body.status.timed_out ? longer : done.hint };
}

/** Runs a script again for `mark_check.ts`, with no network or writes. It needs bubblewrap. */
export async function rerunPython(
  frame: PlayScope,
  listener: SandboxListener,
  { now, seconds }: { now: number; seconds: number },
): Promise<string | undefined> {
  const { play, inputs, setting: { gateway, unconfined, signal } } = frame;
  const { findBubblewrap } = await import("../../sandbox/bubblewrap.ts");
  if (unconfined || "lacking" in await findBubblewrap()) return undefined;
  const folder = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "rote-flow-" }));
  using cleanUp = new DisposableStack();
  cleanUp.defer(() => Deno.removeSync(folder, { recursive: true }));
  const { interpreter, env, read } = pythonKit();
  // Even the run's scratch folder is read-only, since the first process may still be using it.
  const { plan } = narrowed(await frame.sandbox(), true);
  const provisions = { ...plan.provisions, write: [], tmp: undefined };
  const sandbox = new ProcessSandbox(gateway.home, { ...plan, provisions }, () => {})
    .providing({ read, write: [folder] });
  const socket = listenForFrames(`${folder}/broker`, listener);
  const done = await sandbox.run({
    argv: [...interpreter, "-m", "rote._steady_world", `${now}`, play.entry, ...inputs.positionals],
    env: { ...env, PYTHONHASHSEED: "0", ROTE_BROKER: `${folder}/broker` },
  }, { seconds, signal: AbortSignal.any([socket.refused, signal ?? []].flat()) })
    .catch((error) => socket.refused.aborted ? undefined : Promise.reject(error))
    .finally(() => socket.close());
  if (!done || socket.refused.aborted) return "it asked for more";
  listener.onText(new TextDecoder().decode(done.stdout));
  return done.exit === 0 ? undefined : `it exited with ${done.exit}`;
}

/** Whether the script may write in ways that the record of the run does not show. */
async function actsByItself({ play, setting }: PlayScope, { plan: { grant } }: ProcessSandbox) {
  if (setting.unconfined || grant.write.length > 0) return true;
  const usesOnlyRote = play.body === "python" ? pythonUsesOnlyRote : shellUsesOnlyRote;
  return grant.net && !await usesOnlyRote(Deno.readTextFileSync(play.entry));
}

function narrowed(sandbox: ProcessSandbox, rehearse: boolean | undefined): ProcessSandbox {
  if (!rehearse) return sandbox;
  return sandbox.with({ write: [], net: false }, { write: REHEARSAL, net: REHEARSAL });
}

function pythonKit(): Kit {
  const sdk = Deno.realPathSync(installed("sdk/python"));
  const env = { PYTHONPATH: sdk, PYTHONUTF8: "1", PYTHONDONTWRITEBYTECODE: "1" };
  return { interpreter: ["python3"], env, read: [sdk] };
}

/** The shell that a script names, with its options. */
export function shellOf(play: Play): string[] {
  const source = Deno.readTextFileSync(play.entry);
  if (/^[^\n]*\r/.test(source) || source.startsWith("\uFEFF")) {
    const message = `a shell cannot read ${play.entry}: it has CRLF line ends or a BOM`;
    const hint = "save it with LF line ends and no byte order mark";
    throw new RoteError("invalid_play", message, { hint });
  }
  const shebang = (/^#!(.*)/.exec(source)?.[1] ?? "").trim().split(/\s+/);
  const at = shebang.findIndex((word) => /(^|\/)(ba|da|k|z)?sh$/.test(word));
  return at < 0
    ? [findProgram("bash", "/") ? "bash" : "sh"]
    : [shebang[at]!.split("/").at(-1)!, ...shebang.slice(at + 1)];
}

/** The script gets a rote of its own, with an empty home, whose calls go to the broker. */
function shellKit({ play, setting, run }: PlayScope, folder: string): Kit {
  const interpreter = shellOf(play);
  // Hints are for someone who is recording, and name responses that only the script has.
  const shared = { ROTE_NO_HINTS: "1", ROTE_KEEP_GOING: run.keepGoing ? "1" : "" };
  if (setting.unconfined) {
    const PATH = `${pathOf(installed("bin"))}:${Deno.env.get("PATH") ?? ""}`;
    return { interpreter, env: { ...shared, PATH }, read: [] };
  }
  const home = new Home(`${folder}/home`);
  enterWorkspace(initWorkspace(home, "flow").workspace);
  home.close();
  const { env, read } = innerRote(home);
  return { interpreter, env: { ...shared, ...env, ROTE_BROKERED: "script" }, read };
}
