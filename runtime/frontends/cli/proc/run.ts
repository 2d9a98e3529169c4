import { runProcess } from "../../../api/process.ts";
import { reasonOf } from "../../../base/errors.ts";
import { io } from "../../../base/io.ts";
import { readLimited } from "../../../base/streams.ts";
import { OUTPUT_LIMIT_MIB } from "../../../sandbox/run_process.ts";
import { frontEndHere } from "../ask.ts";
import { command, usageError } from "../command.ts";
import { inputOf } from "../flag_input.ts";
import { askInterruptibly } from "../interrupt.ts";
import { wholeNumber } from "../parse.ts";
import { ALLOW_FLAGS, allowInputOf, pairsOf } from "../shared/allow_flags.ts";
import { RULE_FLAGS, ruleInputOf } from "../shared/rule_flags.ts";
import { leaseOutcome, processOutcome, ruledOutcome } from "./outcome.ts";

const VARIABLE = /^[A-Za-z_]\w*$/;

const FLAGS = {
  "read-only": { help: "It changes nothing, and the sandbox lets it write nowhere" },
  "no-net": { help: "Give it no network" },
  secret: { value: "ENV=NAME", repeats: true, help: "Give it a secret of the vault as a variable" },
  env: { value: "ENV=VALUE", repeats: true, help: "Set a variable" },
  stdin: { value: "TEXT", help: "Its standard input, such as '@2{.stdout.text}'" },
  "stdin-file": { value: "FILE", help: "Its standard input from a file; - passes on rote's own" },
  "stdout-file": { value: "FILE", help: "Copy its standard output to a file" },
  "stderr-file": { value: "FILE", help: "Copy its standard error to a file" },
  "capture-file": { value: "LABEL:PATH", repeats: true, help: "Record how a file changes" },
  "ok-exit": { value: "N,…", list: true, help: "The exit statuses that count as success (0)" },
  "plain-output": { help: "It prints no credential, so do not look for one to seal" },
  "timeout-ms": { value: "N", help: "Timeout (600000; none in the background)" },
  background: { help: "Leave it running, under a name such as proc-1" },
  "ready-log": { value: "TEXT", help: "In the background: return once it has printed this" },
  "ready-timeout-ms": { value: "N", help: "Timeout for --ready-log (30000)" },
  literal: { help: "Pass $name and @N{…} on as typed" },
  ...RULE_FLAGS,
  ...ALLOW_FLAGS,
} as const;

export default command({
  takes: "[--] PROGRAM...",
  summary: "Run a program in this folder, in the sandbox, and keep its result as @N",
  flags: FLAGS,
  examples: [
    "rote proc run --read-only -- git log -5 --format=%s",
    "rote proc run --secret GH_TOKEN=github -- gh issue list --json number",
    "rote proc run --background --ready-log Serving -- python3 -u -m http.server",
  ],
  async run(argv, flags, context) {
    const { env, secret, okExit, ...given } = inputOf(FLAGS, flags);
    const input = {
      ...given,
      ...ruleInputOf(flags),
      ...allowInputOf(flags),
      argv,
      // Within a stage it is the run that starts the process, from another folder.
      cwd: frontEndHere() === "stage" ? Deno.cwd() : undefined,
      env: env && pairsOf(env, "--env ENV=VALUE", VARIABLE),
      secret: secret && pairsOf(secret, "--secret ENV=NAME", VARIABLE),
      okExit: okExit?.map((status) => wholeNumber("ok-exit", status, [0, 255])),
    };
    // It is read first, so that Ctrl-C ends the wait for it at once.
    const stdin = input.stdinFile === "-" ? await readStdin() : undefined;
    const done = input.background
      ? await context.ask(runProcess, input, { stdin })
      : await askInterruptibly(runProcess, input, context, { stdin });
    if ("ruled" in done) return ruledOutcome(done.ruled, input);
    return "ended" in done ? processOutcome(done.ended) : leaseOutcome(done.started, done.hint);
  },
});

function readStdin(): Promise<Uint8Array> {
  return readLimited(io.stdin.readable, OUTPUT_LIMIT_MIB).catch((error) => {
    throw usageError(`cannot read standard input: ${reasonOf(error)}`);
  });
}
