import type { Capture } from "../../../../sdk/ts/process.ts";
import { Gateway } from "../../../actions/call/gateway.ts";
import * as background from "../../../actions/process/background.ts";
import { UNLIMITED_MILLISECONDS } from "../../../actions/process/job.ts";
import { prepareProcess, runInWorkspace } from "../../../actions/process/recording.ts";
import { reasonOf, RoteError } from "../../../base/errors.ts";
import { readLimited } from "../../../base/streams.ts";
import { OUTPUT_LIMIT_MIB } from "../../../sandbox/run_process.ts";
import { currentWorkspace } from "../../../workspace/locate.ts";
import type { ProcessTemplate } from "../../../workspace/trace.ts";
import { ALLOW_FLAGS, allowedBy, pairsOf } from "../shared/allow_flags.ts";
import { command, type FlagValues } from "../command.ts";
import { wholeNumber } from "../input.ts";
import { interruptibleRecording } from "../interrupt.ts";
import { leaseOutcome, processOutcome, ruledOutcome } from "./outcome.ts";
import { RULE_FLAGS, rulesOf } from "../shared/rule_flags.ts";

export const FOREGROUND_MILLISECONDS = 600_000;
const VARIABLE = /^[A-Za-z_]\w*$/;

const FLAGS = {
  "read-only": { help: "It changes nothing, and the sandbox lets it write nowhere" },
  "no-net": { help: "Give it no network" },
  secret: { value: "ENV=NAME", repeats: true, help: "Give it a secret of the vault as a variable" },
  env: { value: "ENV=VALUE", repeats: true, help: "Set a variable" },
  stdin: { value: "TEXT", help: "Its standard input, such as '@2{.stdout.text}'" },
  "stdin-file": { value: "FILE", help: "The same from a file, or from mine for -" },
  "stdout-file": { value: "FILE", help: "Copy its standard output to a file" },
  "stderr-file": { value: "FILE", help: "The same for its standard error" },
  "capture-file": { value: "LABEL:PATH", repeats: true, help: "Note what becomes of a file" },
  "ok-exit": { value: "N,…", list: true, help: "The exit statuses that are no failure (0)" },
  "plain-output": { help: "It prints no credential, so do not look for one to seal" },
  "timeout-ms": { value: "N", help: "End it after this long (600000; none in the background)" },
  background: { help: "Leave it running, under a name such as proc-1" },
  "ready-log": { value: "TEXT", help: "In the background: return once it has printed this" },
  "ready-timeout-ms": { value: "N", help: "End it if it has not by then (30000)" },
  literal: { help: "Pass $name and @N{…} on as typed" },
  ...RULE_FLAGS,
  ...ALLOW_FLAGS,
} as const;

export type ProcessFlags = FlagValues<typeof FLAGS>;

export default command({
  takes: "[--] PROGRAM...",
  summary: "Run a program in this folder, in the sandbox, and keep its result as @N",
  flags: FLAGS,
  examples: [
    "rote proc run --read-only -- git log -5 --format=%s",
    "rote proc run --secret GH_TOKEN=github -- gh issue list --json number",
    "rote proc run --background --ready-log Serving -- python3 -u -m http.server",
  ],
  async run(argv, flags, { home, workspace: asked, warn }) {
    const template = templateOf(argv, flags);
    const workspace = await currentWorkspace(home, asked);
    const place = { workspace, gateway: await Gateway.open(home) };
    const choices = {
      readOnly: flags["read-only"],
      allowed: { ...allowedBy(flags), net: !flags["no-net"] },
      unconfined: flags["no-sandbox"],
      literal: flags.literal,
      timeoutMs: flags.background ? UNLIMITED_MILLISECONDS : FOREGROUND_MILLISECONDS,
      warn,
    };
    const rules = rulesOf(flags);
    if (rules) {
      const { runUnderRules } = await import("../../../engine/rules/process.ts");
      return interruptibleRecording(
        workspace,
        async (options) =>
          ruledOutcome(
            await runUnderRules(place, template, { ...choices, ...options, rules }),
            rules,
          ),
      );
    }
    const prepared = await prepareProcess(place, template, choices);
    if (flags["stdin-file"] === "-") {
      const bytes = await readLimited(Deno.stdin.readable, OUTPUT_LIMIT_MIB).catch((error) => {
        throw new RoteError("usage", `cannot read standard input: ${reasonOf(error)}`);
      });
      prepared.invocation.stdin = { text: "", base64: bytes.toBase64() };
    }
    if (!flags.background) {
      return interruptibleRecording(workspace, async ({ signal, onStored }) => {
        const done = await runInWorkspace(place, prepared, { signal, warn });
        onStored(done.id);
        return processOutcome(done);
      });
    }
    const { lease, warnings, hint } = await background.startInBackground(home, {
      ...prepared,
      workspace: workspace.name,
      lentSecrets: [...home.lentSecrets],
      readyLog: flags["ready-log"],
      readyTimeoutMs: wholeNumber("ready-timeout-ms", flags["ready-timeout-ms"]),
    });
    new Set(warnings).forEach((warning) => warn(warning));
    return leaseOutcome(background.stateOf(workspace, lease), hint);
  },
});

export function templateOf(argv: string[], flags: ProcessFlags): ProcessTemplate {
  const { stdin: from, "stdin-file": file, "stdout-file": stdout, "stderr-file": stderr } = flags;
  const conflict = from !== undefined && file !== undefined
    ? "--stdin and --stdin-file exclude each other"
    : flags["read-only"] && flags["allow-write"].length > 0
    ? "--read-only and --allow-write exclude each other"
    : !flags.background && (flags["ready-log"] ?? flags["ready-timeout-ms"]) !== undefined
    ? "--ready-log and --ready-timeout-ms need --background"
    : rulesOf(flags) && (flags.background || file === "-")
    ? "--background and --stdin-file - do not go with --for-each, --if or --until"
    : undefined;
  if (conflict) throw new RoteError("usage", conflict);
  const capture: Capture = {
    ...stdout !== undefined && { stdout: { file: stdout } },
    ...stderr !== undefined && { stderr: { file: stderr } },
    files: flags["capture-file"].map((text) => {
      const [, label, path] = /^(?:([\w.-]+):)?(.+)$/s.exec(text)!;
      return { label: label ?? path!, path: path! };
    }),
  };
  const okExit = flags["ok-exit"].map((status) => wholeNumber("ok-exit", status, [0, 255])!);
  return {
    argv,
    env: pairsOf(flags.env, "--env ENV=VALUE", VARIABLE),
    secrets: pairsOf(flags.secret, "--secret ENV=NAME", VARIABLE),
    stdin: file !== undefined ? { file } : from !== undefined ? { from } : undefined,
    capture,
    okExit: okExit.length > 0 ? okExit : [0],
    ...flags["plain-output"] && { plainOutput: true },
    timeoutMs: wholeNumber("timeout-ms", flags["timeout-ms"]),
  };
}
