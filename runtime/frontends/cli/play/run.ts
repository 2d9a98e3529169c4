import type { OutputMode } from "../../../../sdk/ts/messages.ts";
import { run, type RunInput } from "../../../api/run.ts";
import { RoteError } from "../../../base/errors.ts";
import type { Home } from "../../../base/home.ts";
import { io } from "../../../base/io.ts";
import { listOf } from "../../../base/text.ts";
import { isFlag } from "../../../engine/inputs.ts";
import type { RunRequest } from "../../../engine/run_play.ts";
import { answerCommand } from "../../../engine/runs/halts.ts";
import { isScriptPlay } from "../../../plays/format/parameters.ts";
import { isScriptExport, type Play } from "../../../plays/format/play.ts";
import { currentWorkspaceName, openWorkspace } from "../../../workspace/locate.ts";
import type { Workspace } from "../../../workspace/workspace.ts";
import { STEP_KINDS } from "../../step_kinds.ts";
import { frontEndHere } from "../ask.ts";
import { command, type Context, type FlagValues, GLOBAL_FLAGS, usageError } from "../command.ts";
import { inputOf } from "../flag_input.ts";
import { interruptible } from "../interrupt.ts";
import { ALLOW_FLAGS, allowInputOf } from "../shared/allow_flags.ts";
import { ANSWER_FLAG, answersOf, promptUnless } from "../shared/answer_flags.ts";
import { interruptedRun, type StartedRun } from "../shared/open_writes.ts";
import { choicesOf, INSTANCE_FLAGS, NAME_FLAGS } from "../shared/play_flags.ts";
import { KEEP_GOING_FLAG } from "../shared/rule_flags.ts";
import { outcomeOfRun, showProgress, wantsProgress } from "../shared/run_outcome.ts";
import { QUEUE_FLAGS, temporalClient } from "../shared/temporal_flags.ts";
import { log, logFromScript } from "../terminal.ts";

const MODES: OutputMode[] = ["human", "summary", "json"];
const REMOTE_FLAGS = ["temporal", "namespace", "queue", "shared", "detach"] as const;

const LASTING_FLAGS = [
  "output",
  "offline",
  "allow-drift",
  "base-url",
  "check-output",
  "keep-going",
  "max-concurrency",
  "no-sandbox",
  "allow-read",
  "allow-write",
  "allow-env",
  "allow-net",
  "allow-origin",
] as const;

const LABEL_FLAGS = {
  "inference-id": {
    value: "ID",
    help: "Label the run with this, and give each of its responses an @N too",
  },
  model: { value: "NAME", help: "Label the run with the model that started it" },
  "model-type": { value: "TYPE", help: "Label the run with that model's type" },
  "model-version": { value: "VERSION", help: "Label the run with that model's version" },
} as const;

export const BUDGET_FLAG = {
  "token-budget": { value: "N", help: "Ask no model again once the run has used this many tokens" },
} as const;

/** Those that are inputs of the operation as they stand. */
const RUN_FLAGS = {
  yes: { short: "y", help: "Approve what it does, and the adapters that it would create" },
  rehearse: { help: "Do the reads, and print the writes without sending them" },
  resume: { value: "RUN", help: "Resume that run, or latest; finished steps are not repeated" },
  "force-resume": { help: "Retry a write whose outcome is unknown, and accept a changed Play" },
  "assume-done": { value: "STEP", list: true, help: "On resume: this step's write did happen" },
  "max-concurrency": { value: "N", help: "The most steps and items that run at once" },
  ...KEEP_GOING_FLAG,
  "check-output": { help: "Fail unless the result fits the Play's output.schema" },
  literal: { help: "Take a value such as $name or @N{…} as typed" },
  ...BUDGET_FLAG,
  "allow-net": { help: "Let processes use the network" },
  "allow-origin": { value: "ORIGIN,…", list: true, help: "Let the browser reach these too" },
} as const;

const FLAGS = {
  output: { value: "MODE", help: "human (the default), summary, or json for the bare result" },
  "dry-run": { help: "Print the plan, and run nothing" },
  approve: {
    value: "DIGEST",
    help: "Approve it only if it has this digest, as play inspect shows it",
  },
  ...RUN_FLAGS,
  ...ANSWER_FLAG,
  ...ALLOW_FLAGS,
  "allow-all": { short: "A", help: "Without effect: a Play gets what its frontmatter declares" },
  ...NAME_FLAGS,
  ...INSTANCE_FLAGS,
  ...LABEL_FLAGS,
  ...QUEUE_FLAGS,
  detach: { help: "On Temporal: print the id of the run, and do not wait for it" },
} as const;

export default command({
  takes: "PLAY [NAME=VALUE...]",
  summary: "Run a Play by name, path or URI; bare values fill its parameters in order",
  flags: FLAGS,
  passesFlagsOn: true,
  examples: [
    "rote play run latest-comments repo=beta --output=json",
    "rote play run latest-comments --help",
    "rote play run https://plays.example.com/acme/latest-comments@1.2.0 repo=beta",
    "rote play run git+https://git.example.com/acme/plays#v3:digest --base-url gitea=https://git.example.org",
    "rote play run close-stale --rehearse",
    "rote play run close-stale --resume latest",
    "rote play run release --resume latest --answer version=2.4.0",
    "rote play run close-stale --temporal localhost:7233 --detach",
    "rote deno run --allow-all ~/.rote/flows/latest-comments/main.ts lab gamma",
  ],
  explain: async ([target], context) => (await import("./view.ts")).playHelp(context, target!),
  async run([target, ...words], flags, context) {
    if (isFlag(target!)) await refuseStrayFlags([target!]);
    const own = words.slice(0, words.length - context.afterDashes.length);
    if (frontEndHere() === "stage") {
      await refuseStrayFlags(own);
      const { output: _output, answer: _answer, ...given } = inputOf(FLAGS, flags);
      const input = { ...given, answers: answersOf(flags.answer), play: target!, words };
      return (await import("./run_in_stage.ts")).runInStage(input, context);
    }
    const { home, json } = context;
    let started: StartedRun | undefined;
    return interruptible(async (signal) => {
      const asked = modeOf(flags.output);
      // Opening a Play may pull it, so a missing package is reported first.
      if (flags.temporal !== undefined && !flags["dry-run"]) await temporalClient();
      await using pending = await context.ask(run, { ...runInputOf(flags), play: target!, words }, {
        workspace: flags["dry-run"] ? undefined : await workspaceOf(context),
        signIn: json || !io.stdin.isTerminal() ? undefined : (id) => signIn(home, id),
        signal,
      });
      const { setting, request: { resume } } = pending;
      const mode = asked ?? (isScriptExport(setting.play) ? "json" : "human");
      await refuseStrayFlags(own, setting.play);
      if (flags["dry-run"]) return (await import("./view.ts")).plan(setting, words);
      const request: RunRequest = {
        mode: json ? "json" : mode,
        animate: io.stderr.isTerminal(),
        onLog: logFromScript,
        onStart: ({ id }) => started = { id, resume: ["play", "run", target!, "--resume", id] },
        onEvent: wantsProgress() ? showProgress : undefined,
        prompt: promptUnless(json),
        approve: (effects) => flags.yes || (!json && askForApproval(setting.play.name, effects)),
      };
      const remote = resume || flags.temporal === "" || REMOTE_FLAGS.some((name) => flags[name])
        ? await (await import("../shared/temporal_runs.ts")).remoteFor(setting, flags, resume?.run)
        : undefined;
      if (flags.detach) {
        return remote!.detach({ ...pending.request, ...request, values: await pending.values() });
      }
      const done = await pending.start(remote?.run ?? STEP_KINDS, request);
      if (done.error?.code === "answer_needed" && !setting.rehearse) {
        const resume = ["play", "run", target!, ...lastingFlags(flags), "--resume", done.id];
        done.error.hint = answerCommand(resume, done.error);
      }
      return outcomeOfRun(done, setting, { target: target!, mode, json });
    }, () => started && interruptedRun(home, started));
  },
});

function runInputOf(flags: FlagValues<typeof FLAGS>): Omit<RunInput, "play"> {
  const labels = Object.keys(LABEL_FLAGS)
    .map((name) => [name.replace("-", "_"), flags[name as keyof typeof LABEL_FLAGS]]);
  return {
    ...inputOf(RUN_FLAGS, flags),
    ...allowInputOf(flags),
    ...choicesOf(flags),
    answers: answersOf(flags.answer),
    labels: Object.fromEntries(labels.filter(([, value]) => value !== undefined)),
  };
}

/** The flags of this command that a resume needs again, since a run's record does not keep them. */
function lastingFlags(flags: FlagValues<typeof FLAGS>): string[] {
  return LASTING_FLAGS.flatMap((name) =>
    [flags[name] ?? []].flat().filter((value) => value !== false)
      .map((value) => value === true ? `--${name}` : `--${name}=${value}`)
  );
}

/** A Play needs no workspace, so one that cannot be opened stops no run. */
async function workspaceOf({ home, workspace, warn }: Context): Promise<Workspace | undefined> {
  const name = currentWorkspaceName(home, workspace);
  try {
    return name === undefined ? undefined : await openWorkspace(home, name);
  } catch (error) {
    if (!(error instanceof RoteError)) throw error;
    warn(`the result will take no @N: ${error.message}`);
  }
}

function modeOf(output: string | undefined): OutputMode | undefined {
  if (output === undefined) return undefined;
  const mode = MODES.find((one) => one === output.toLowerCase());
  if (mode) return mode;
  throw usageError(`--output must be ${listOf(MODES, "or")}, got "${output}"`);
}

/** A script Play may have flags of its own, but a mistyped --rehearse must not end in a real write. */
async function refuseStrayFlags(words: string[], play?: Play): Promise<void> {
  for (const word of words.filter(isFlag)) {
    const { default: leven } = await import("leven");
    const typed = word.split("=")[0]!;
    const meant = Object.keys({ ...FLAGS, ...GLOBAL_FLAGS })
      .find((name) => leven(`--${name}`, typed.toLowerCase()) <= (name.length > 6 ? 2 : 1));
    const isScript = play && await mayReadFlags(play);
    if (isScript && meant === undefined) continue;
    const parameter = play?.parameters.find(({ name }) => `--${name}` === typed);
    const message = `there is no flag ${typed} here${meant ? `; did you mean --${meant}?` : ""}`;
    if (isScript) throw usageError(message, "a flag after -- goes to the script Play");
    if (parameter) throw usageError(message, `give a parameter as ${parameter.name}=VALUE`);
    throw usageError(message, "rote help play run lists the flags");
  }
}

/** A script that 0.3.0 exported reads its words by position, and would take a flag for a value. */
async function mayReadFlags(play: Play): Promise<boolean> {
  if (play.body !== "shell") return isScriptPlay(play);
  const { isExported } = await import("../../../plays/format/script_export.ts");
  return !isExported(Deno.readTextFileSync(play.entry));
}

export async function askForApproval(name: string, effects: string[]): Promise<boolean> {
  const { askYesOrNo } = await import("../prompts.ts");
  const question = "Allow it, for this run and later ones with any input?";
  return askYesOrNo(`${[`${name} will`, ...effects].join("\n  ")}\n${question}`);
}

async function signIn(home: Home, id: string): Promise<void> {
  const oauth = await import("../../../adapter_admin/sign_in.ts");
  const { openInBrowser: open } = await import("../prompts.ts");
  await oauth.signIn(home, { id }, { say: (line) => log(`${line}\n`), open });
}
