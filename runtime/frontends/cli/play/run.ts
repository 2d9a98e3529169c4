import type { OutputMode } from "../../../../sdk/ts/messages.ts";
import { openPlay, STEP_KINDS } from "../../../api/wiring.ts";
import { reasonOf, RoteError } from "../../../base/errors.ts";
import type { Home } from "../../../base/home.ts";
import { listOf } from "../../../base/text.ts";
import { givenValues, isFlag } from "../../../engine/inputs.ts";
import { type Runner, runPlay, type RunRequest } from "../../../engine/run_play.ts";
import { resolveValues, runInWorkspace } from "../../../engine/workspace_run.ts";
import { originIn } from "../../../plays/format/browser_steps.ts";
import { readsOwnWords } from "../../../plays/format/parameters.ts";
import { isScriptExport, type Play } from "../../../plays/format/play.ts";
import { currentWorkspaceName, openWorkspace } from "../../../workspace/locate.ts";
import type { Workspace } from "../../../workspace/workspace.ts";
import { ALLOW_FLAGS, allowedBy } from "../shared/allow_flags.ts";
import { command, type Context, type FlagValues, GLOBAL_FLAGS } from "../command.ts";
import { wholeNumber } from "../input.ts";
import { interruptible } from "../interrupt.ts";
import { interruptedRun } from "../shared/open_writes.ts";
import { choicesOf, INSTANCE_FLAGS, NAME_FLAGS } from "../shared/play_flags.ts";
import { KEEP_GOING_FLAG } from "../shared/rule_flags.ts";
import { outcomeOfRun, showProgress, wantsProgress } from "../shared/run_outcome.ts";
import { QUEUE_FLAGS, temporalClient } from "../shared/temporal_flags.ts";
import { log, logFromFlow } from "../terminal.ts";

const MODES: OutputMode[] = ["human", "summary", "json"];
const REMOTE_FLAGS = ["temporal", "namespace", "queue", "shared", "detach"] as const;

const LABEL_FLAGS = {
  "inference-id": {
    value: "ID",
    help: "Note this on the run, and give each of its responses an @N too",
  },
  model: { value: "NAME", help: "Note on the run which model started it" },
  "model-type": { value: "TYPE", help: "The same for its type" },
  "model-version": { value: "VERSION", help: "The same for its version" },
} as const;

export const BUDGET_FLAG = {
  "token-budget": { value: "N", help: "Ask no model again once the run has used this many tokens" },
} as const;

const FLAGS = {
  output: { value: "MODE", help: "human (the default), summary, or json for the bare result" },
  yes: { short: "y", help: "Approve what it does, and the adapters that it would create" },
  approve: {
    value: "DIGEST",
    help: "Approve it only if it has this digest, as play inspect shows it",
  },
  "dry-run": { help: "Print the plan, and run nothing" },
  rehearse: { help: "Do the reads, and print the writes without sending them" },
  resume: { value: "RUN", help: "Go on with that run, or the latest, and repeat no finished step" },
  "force-resume": { help: "Repeat a write whose outcome is unknown, and accept a changed Play" },
  "assume-done": { value: "STEP", list: true, help: "On resume: this step's write did happen" },
  "max-concurrency": { value: "N", help: "The most steps and items at work at once" },
  ...KEEP_GOING_FLAG,
  "check-output": { help: "Fail unless the result fits the Play's output.schema" },
  literal: { help: "Take a value such as $name or @N{…} as typed" },
  ...BUDGET_FLAG,
  ...NAME_FLAGS,
  ...INSTANCE_FLAGS,
  ...ALLOW_FLAGS,

  "allow-net": { help: "Let processes use the network" },
  "allow-origin": { value: "ORIGIN,…", list: true, help: "Let the browser reach these too" },
  "allow-all": { short: "A", help: "All that the frontmatter declares, which a Play has anyway" },
  ...LABEL_FLAGS,
  ...QUEUE_FLAGS,
  detach: { help: "On Temporal: print the id of the run, and do not wait for it" },
} as const;

type RunFlags = FlagValues<typeof FLAGS>;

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
    "rote play run close-stale --temporal localhost:7233 --detach",
    "rote deno run --allow-all ~/.rote/flows/latest-comments/main.ts lab gamma",
  ],
  explain: async ([target], context) => (await import("./view.ts")).playHelp(context, target!),
  run([target, ...words], flags, context) {
    let started: string | undefined;
    const aftermath = () =>
      started === undefined
        ? undefined
        : interruptedRun(context.home, started, ["play", "run", target!, "--resume", started]);
    return interruptible(async (signal) => {
      const { home, json, warn } = context;
      const asked = modeOf(flags.output);
      if (isFlag(target!)) await refuseStrayFlags([target!]);
      // Opening a Play may pull it, so a missing package is reported first.
      if (flags.temporal !== undefined && !flags["dry-run"]) await temporalClient();
      const setting = await openPlay(home, target!, {
        ...choicesOf(flags),
        makesAdapters: flags.yes,
        rehearse: flags.rehearse,
        unconfined: flags["no-sandbox"],
        allowed: { ...allowedBy(flags), net: flags["allow-net"] },
        origins: flags["allow-origin"].map(allowedOrigin),
        tokenBudget: wholeNumber("token-budget", flags["token-budget"]),
        signIn: json || !Deno.stdin.isTerminal() ? undefined : (id) => signIn(home, id),
        signal,
        warn,
      });
      await using _gateway = setting.gateway;
      const mode = asked ?? (isScriptExport(setting.play) ? "json" : "human");
      await refuseStrayFlags(
        words.slice(0, words.length - context.afterDashes.length),
        setting.play,
      );
      if (flags["dry-run"]) return (await import("./view.ts")).plan(setting, words);
      const request: RunRequest = {
        ...requestOf(flags),
        words,
        mode: json ? "json" : mode,
        animate: Deno.stderr.isTerminal(),
        onLog: logFromFlow,
        onStart: ({ id }) => started = id,
        onEvent: wantsProgress() ? showProgress : undefined,
        approve: (effects) => flags.yes || (!json && ask(setting.play.name, effects)),
      };
      const remote = request.resume || flags.temporal === "" || REMOTE_FLAGS.some((name) =>
          flags[name]
        )
        ? await (await import("../shared/temporal_runs.ts")).remoteFor(
          setting,
          flags,
          request.resume?.run,
        )
        : undefined;
      const workspace = await workspaceOf(context);
      const given = workspace &&
        await resolveValues(workspace, givenValues(setting.play, words), flags);
      if (flags.detach) return remote!.detach({ ...request, values: given?.values });
      const runner: Runner = remote?.run ?? ((whole) => runPlay(setting, STEP_KINDS, whole));
      const keepsResponses = flags["inference-id"] !== undefined;
      const run = given
        ? await runInWorkspace(setting, runner, { ...request, workspace, given, keepsResponses })
        : await runner(request);
      return outcomeOfRun(run, { setting, target: target!, mode, json });
    }, aftermath);
  },
});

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

function allowedOrigin(text: string): string {
  try {
    return originIn(text, "--allow-origin");
  } catch (error) {
    throw new RoteError("usage", reasonOf(error));
  }
}

function modeOf(output: string | undefined): OutputMode | undefined {
  if (output === undefined) return undefined;
  const mode = MODES.find((one) => one === output.toLowerCase());
  if (mode) return mode;
  throw new RoteError("usage", `--output must be ${listOf(MODES, "or")}, got "${output}"`);
}

function requestOf(flags: RunFlags): Partial<RunRequest> {
  const { "force-resume": force, "assume-done": assumeDone } = flags;
  const run = flags.resume ?? (force || assumeDone.length > 0 ? "latest" : undefined);
  if (run !== undefined && flags.rehearse) {
    throw new RoteError("usage", "a rehearsal starts afresh, so it cannot resume a run");
  }
  const labels = Object.keys(LABEL_FLAGS)
    .map((name) => [name.replace("-", "_"), flags[name as keyof typeof LABEL_FLAGS]]);
  return {
    resume: run === undefined ? undefined : { run, force, assumeDone },
    maxConcurrency: wholeNumber("max-concurrency", flags["max-concurrency"]),
    keepGoing: flags["keep-going"] || undefined,
    checkOutput: flags["check-output"],
    labels: Object.fromEntries(labels.filter(([, value]) => value !== undefined)),
  };
}

/** A flow may have flags of its own, but a mistyped --rehearse must not end in a real write. */
async function refuseStrayFlags(words: string[], play?: Play): Promise<void> {
  for (const word of words.filter(isFlag)) {
    const { default: leven } = await import("leven");
    const typed = word.split("=")[0]!;
    const meant = Object.keys({ ...FLAGS, ...GLOBAL_FLAGS })
      .find((name) => leven(`--${name}`, typed.toLowerCase()) <= (name.length > 6 ? 2 : 1));
    const isFlow = play && await mayReadFlags(play);
    if (isFlow && meant === undefined) continue;
    const parameter = play?.parameters.find(({ name }) => `--${name}` === typed);
    throw new RoteError(
      "usage",
      `there is no flag ${typed} here${meant ? `; did you mean --${meant}?` : ""}`,
      {
        hint: isFlow
          ? "a flag after -- goes to the flow"
          : parameter
          ? `give a parameter as ${parameter.name}=VALUE`
          : "rote help play run lists the flags",
      },
    );
  }
}

/** A script that 0.3.0 exported reads its words by position, and would take a flag for a value. */
async function mayReadFlags(play: Play): Promise<boolean> {
  if (play.body !== "shell") return readsOwnWords(play);
  const { isExported } = await import("../../../plays/format/script_export.ts");
  return !isExported(Deno.readTextFileSync(play.entry));
}

export async function ask(name: string, effects: string[]): Promise<boolean> {
  const { askYesOrNo } = await import("../prompts.ts");
  const question = "Allow it, for this run and later ones with any input?";
  return askYesOrNo(`${[`${name} will`, ...effects].join("\n  ")}\n${question}`);
}

async function signIn(home: Home, id: string): Promise<void> {
  const [oauth, { openInBrowser: open }] = await Promise.all([
    import("../../../adapter_admin/sign_in.ts"),
    import("../prompts.ts"),
  ]);
  await oauth.signIn(home, { id }, { say: (line) => log(`${line}\n`), open });
}
