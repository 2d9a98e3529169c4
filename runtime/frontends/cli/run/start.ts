import { Gateway } from "../../../actions/call/gateway.ts";
import type { AssemblyRun, AssemblyRunHooks } from "../../../agents/assemblies/run/run_assembly.ts";
import { reasonOf } from "../../../base/errors.ts";
import { absolutePath } from "../../../base/home.ts";
import { isJsonText, parseJson } from "../../../base/json.ts";
import { onceEach } from "../../../base/once.ts";
import { plural } from "../../../base/text.ts";
import { reportSteps } from "../../../engine/runs/step_reports.ts";
import { STEP_KINDS } from "../../step_kinds.ts";
import { command, type Context, type FlagValues, type Outcome, usageError } from "../command.ts";
import { interruptible } from "../interrupt.ts";
import { askForApproval, BUDGET_FLAG } from "../play/run.ts";
import { ALLOW_FLAGS, allowedBy } from "../shared/allow_flags.ts";
import { interruptedRun, type StartedRun } from "../shared/open_writes.ts";
import { OPTION_FLAGS, stageOptions } from "../shared/option_flags.ts";
import { isWatched } from "../shared/run_outcome.ts";
import { log, print } from "../terminal.ts";

export const RUNNING_FLAGS = {
  yes: { short: "y", help: "Approve the writes that it declares" },
  ...BUDGET_FLAG,
  ...ALLOW_FLAGS,
  "allow-net": { help: "Let processes use the network" },
} as const;

export default command({
  takes: "TARGET [REQUEST...]",
  summary: "Run an assembly's flow on a request, @FILE or standard input; --SLOT PATH fills a slot",
  flags: {
    in: { value: "DIR", help: "The folder that its agents work in (this one)" },
    ...OPTION_FLAGS,
    script: { value: "FILE", help: "Use this transcript in place of every model" },
    ...RUNNING_FLAGS,
    "id-file": { value: "FILE", help: "Write the run's id to this file as it starts" },
    correlation: { value: "ID", help: "Label the run with this id" },
  },
  passesFlagsOn: true,
  examples: [
    'rote run start review/change --in ../worktree "the login change looks wrong"',
    "rote run start ./triage/main @request.md --script transcript.yaml",
  ],
  async run(words, flags, context) {
    const { openTarget } = await import("../../../agents/assemblies/format/target.ts");
    const { readRequest } = await import("../../../agents/assemblies/format/request.ts");
    const { startAssembly } = await import("../../../agents/assemblies/run/run_assembly.ts");
    const { realPathOf } = await import("../../../sandbox/paths.ts");
    const { slots, plain: [name, typed, extra] } = splitSlots(words, context.afterDashes.length);
    if (name === undefined) throw usageError("run start needs TARGET");
    if (extra !== undefined) throw usageError("the request is one word: put it in quotes");
    const target = await openTarget(context.home, name);
    const { extension, bytes, options } = await readRequest(typed);
    const { in: folder = ".", script, correlation, "id-file": idFile } = flags;
    const start = {
      folder: realPathOf(folder) ?? folder,
      overrides: [
        { from: "command", options: stageOptions(flags) } as const,
        { from: "task", options } as const,
      ],
      slots,
      script: script && absolutePath(script),
      request: { name: `request.${extension}`, bytes },
      labels: { ...correlation && { correlation } },
    };
    const writeId = (id: string) => idFile && writeFile(idFile, id);
    writeId("");
    const onStart = (id: string) => writeId(`${id}\n`);
    const work = (hooks: AssemblyRunHooks) => startAssembly(target, start, { ...hooks, onStart });
    return running(name, flags, context, work);
  },
});

export function running(
  name: string,
  flags: FlagValues<typeof RUNNING_FLAGS>,
  { home, json, warn: say }: Context,
  work: (choices: AssemblyRunHooks) => Promise<AssemblyRun>,
): Promise<Outcome> {
  let started: StartedRun | undefined;
  return interruptible(async (signal) => {
    const warn = onceEach((message) => say(gateway.vault.redactor.text(message)));
    await using gateway = await Gateway.open(home, { warn, signal });
    const run = await work({
      gateway,
      signal,
      warn,
      kinds: STEP_KINDS,
      allowed: { ...allowedBy(flags), net: flags["allow-net"] },
      unconfined: flags["no-sandbox"],
      tokenBudget: flags["token-budget"],
      approve: (effects) => flags.yes || (!json && askForApproval(name, effects)),
      onStart: (id) => started = { id, resume: ["run", "resume", id] },
      onProgress: isWatched() ? (line) => log(`  ${line}\n`) : undefined,
    });
    // The record has marks for what a stage copied from a file, and the output may become a file.
    const output = run.output &&
      { ...run.output, text: await gateway.vault.sealer.restore(run.output.text) };
    return outcomeOf({ ...run, output } as AssemblyRun, json);
  }, () => started && interruptedRun(home, started));
}

function outcomeOf({ id, state, tokens, output, error }: AssemblyRun, json: boolean): Outcome {
  const { text = null, extension } = output ?? {};
  const data = {
    run_id: id,
    status: error ? "failed" : "succeeded",
    steps: reportSteps(state),
    result: text !== null && extension === "json" && isJsonText(text) ? parseJson(text) : text,
    tokens,
  };
  if (error) return { data, error, hints: [`rote run show ${id}`, `rote run resume ${id}`] };
  // Exactly its bytes, so that it can be piped on.
  if (!json) print(output.text);
  return { data, note: isWatched() ? `${id} used ${plural(tokens, "token")}` : undefined };
}

/** The last `literal` words stood after `--`. */
function splitSlots(words: string[], literal: number) {
  const [slots, plain] = [new Map<string, string>(), [] as string[]];
  const own = words.slice(0, words.length - literal);
  for (let word; (word = own.shift()) !== undefined;) {
    const [, name, value] = /^--([\w-]+)(?:=(.*))?$/s.exec(word) ?? [];
    if (name === undefined) plain.push(word);
    else slots.set(name, value ?? own.shift() ?? "");
  }
  plain.push(...words.slice(words.length - literal));
  return { slots: Object.fromEntries(slots), plain };
}

function writeFile(path: string, text: string): void {
  try {
    Deno.writeTextFileSync(path, text);
  } catch (error) {
    throw usageError(`cannot write ${path}: ${reasonOf(error)}`);
  }
}
