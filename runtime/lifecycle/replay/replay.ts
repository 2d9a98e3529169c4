/** Runs a Play as `play run` does, with a workspace as its journal. */
import { requireToken } from "../../actions/call/write_guard.ts";
import { RoteError } from "../../base/errors.ts";
import { sha256 } from "../../base/hash.ts";
import { canonicalJson, type JsonObject, mapValues, stringifyJson } from "../../base/json.ts";
import { listOf } from "../../base/text.ts";
import { tryLock } from "../../base/store/file_lock.ts";
import { currentTime } from "../../base/time/clock.ts";
import { givenValues, hasOwnWords, resolveInputs } from "../../engine/inputs.ts";
import { type Run, runPlay, type RunRequest } from "../../engine/run_play.ts";
import type { ResumeRequest } from "../../engine/runs/resume.ts";
import { sealValues } from "../../engine/secret_values.ts";
import type { RunSetting, StepKinds } from "../../engine/step_kind.ts";
import { runPlayInWorkspace } from "../../engine/workspace_run.ts";
import type { Play, Step } from "../../plays/format/play.ts";
import { sealVariables } from "../../vault/given_values.ts";
import { Vault } from "../../vault/vault.ts";
import type { CommandReads } from "../../workspace/trace.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { sourceOf } from "../labels.ts";
import { requireOwn } from "../release/versions.ts";
import { workspaceNote } from "../store.ts";
import { WorkspaceJournal } from "./journal.ts";
import { numberSteps } from "./numbered_steps.ts";
import { keepReplayedPlay, keepResult, readReplayedPlay } from "./replayed_play.ts";

/** What a replay runs with, and how far it has come. Credentials in it are sealed. */
interface ReplayState {
  entry: string;
  values: JsonObject;
  /** For a script that takes words which are no values of its parameters. */
  words: string[];
  /** The id of its run, once that has started. */
  run?: string;
  isDone?: true;
}

export interface ReplayRequest
  extends Pick<RunRequest, "approve" | "onLog" | "onStart" | "keepGoing" | "answers" | "prompt"> {
  workspace: Workspace;
  state: ReplayState;
  /** Approves this one replay, if it is the token that the replay was refused with. */
  confirm?: string;
  resume?: Omit<ResumeRequest, "run">;
}

const STATE = workspaceNote<ReplayState>("replay state");

/** Checks the values before a workspace is made. Those in `words` take the place of `chosen` ones. */
export async function planReplay(
  setting: RunSetting,
  { chosen, words: typed }: { chosen: JsonObject; words: string[] },
): Promise<ReplayState> {
  const { play, gateway: { home } } = setting;
  // Compiled again, its steps would reach this machine's adapters and secrets by the names that it chose.
  if (play.package) requireOwn(home, play);
  const given = await sealValues(setting, {
    values: { ...chosen, ...givenValues(play, typed) },
    words: hasOwnWords(play, typed) ? typed : [],
  });
  const { words = [] } = given;
  await new Vault(home).refuseSecret([sourceOf(play), ...words].join("\n"), "a replay");
  const values = await sealVariables(home, given.values, play.parameters);
  resolveInputs(setting, { given: values, words, now: currentTime() });
  return { entry: play.entry, values, words };
}

export function stoppedReplay(workspace: Workspace): ReplayState {
  const state = STATE.read(workspace);
  if (state && !state.isDone) return state;
  throw cannotReplayIn(workspace, "it has no replay that can be resumed");
}

function cannotReplayIn(workspace: Workspace, reason: string): RoteError {
  const writes = workspace.responses()
    .filter((one) => "write" in one && one.write && (!one.problem || one.outcomeUnknown));
  const repeats = writes.length > 0
    ? `, and would repeat what ${listOf(writes.map(({ id }) => `@${id}`), "and")} wrote`
    : "";
  return new RoteError("usage", `cannot go on in workspace ${workspace.name}: ${reason}`, {
    hint: `rote replay starts again, in a new workspace${repeats}`,
  });
}

/** Throws unless the numbers that the steps are about to take are free, or are theirs already. */
function requireNumbers(workspace: Workspace, play: Play, { run }: ReplayState): void {
  if (run === undefined && workspace.responses().length > 0) {
    throw cannotReplayIn(workspace, "it has gained a response before its replay began");
  }
  const names = (steps: { step: Step }[]) => String(steps.map(({ step }) => step.name));
  const earlier = readReplayedPlay(workspace)?.steps;
  if (earlier && names(earlier) !== names(numberSteps(play))) {
    throw cannotReplayIn(workspace, `${play.name} has other steps than when its replay began`);
  }
}

/** Throws if the Play may not start. Once a step has run, a failure is part of what it returns. */
export async function replay(
  setting: RunSetting,
  kinds: StepKinds,
  { workspace, state, confirm, resume, ...rest }: ReplayRequest,
): Promise<Run> {
  const { play, gateway: { config } } = setting;
  const { values, words } = state;
  let spendToken: (() => Promise<void>) | undefined;
  using lock = tryLock(workspace.home, `rote/locks/${workspace.name}.replay`);
  if (!lock) throw new RoteError("usage", `a replay is under way in workspace ${workspace.name}`);
  requireNumbers(workspace, play, state);
  STATE.write(workspace, state);
  const request: RunRequest = {
    ...rest,
    values,
    words,
    mode: "json",
    resume: state.run === undefined ? undefined : { ...resume, run: state.run },
    async approve(effects, grant) {
      const answer = await rest.approve?.(effects, grant);
      if (answer) return answer;
      spendToken = await requireToken(workspace, {
        subject: `${play.name} will ${effects.join("; ")},`,
        hash: await sha256(canonicalJson([play.digest, grant, values, words])),
        retry: (token) => `rote replay --confirm ${token} -w ${workspace.name}`,
      }, { token: confirm, seconds: config.confirm_ttl });
      return "once";
    },
    async beforeWork({ run: { record } }) {
      requireNumbers(workspace, play, state);
      await spendToken?.();
      state = { ...state, run: record.id };
      STATE.write(workspace, state);
    },
  };
  const replayer = play.steps.length > 0 ? replaySteps : replayScript;
  const run = await replayer(setting, kinds, { workspace, request });
  if (!run.error) STATE.write(workspace, { ...state, isDone: true });
  return run;
}

type Work = { workspace: Workspace; request: RunRequest };

async function replaySteps(setting: RunSetting, kinds: StepKinds, { workspace, request }: Work) {
  const { play, gateway: { vault: { redactor } } } = setting;
  let values: JsonObject;
  let journal: WorkspaceJournal | undefined;
  let stored = Promise.resolve();
  try {
    const run = await runPlay(setting, kinds, {
      ...request,
      onStart(run) {
        values = redactor.value(run.parameters);
        request.onStart?.(run);
      },
      async beforeWork(scope) {
        const begun = await WorkspaceJournal.open(workspace, scope, values);
        await request.beforeWork?.(scope);
        keepReplayedPlay(workspace, play, {
          steps: begun.steps.map(({ id, step }) => ({ id, step: begun.localStep(step) })),
          given: request.values!,
          values,
          clock: scope.run.record.clock.toISOString(),
        });
        begun.begin();
        journal = begun;
      },
      onEvent() {
        stored = stored.then(() => journal!.update());
        // A failure to store is thrown once the run has ended, so that it cuts no write short.
        stored.catch(() => {});
      },
    });
    if (run.output && !run.error) keepResult(workspace, run.payload());
    return run;
  } finally {
    await stored;
    await journal?.update({ isOver: true });
  }
}

/** Each call and process of a script takes an `@N`, and then its result, as a run of a Play. */
function replayScript(setting: RunSetting, kinds: StepKinds, { workspace, request }: Work) {
  const { play } = setting;
  // With its defaults among the variables, each of them can become a parameter.
  const defaults = (request.words?.length ? [] : play.parameters)
    .filter((one) => one.default !== undefined).map((one) => [one.name, one.default]);
  const values = { ...Object.fromEntries(defaults), ...request.values };
  const reads: CommandReads = { variables: {}, selections: [] };
  return runPlayInWorkspace(setting, (whole) => runPlay(setting, kinds, whole), {
    ...request,
    workspace,
    given: { template: mapValues(values, (_, name) => `$${name}`), values, reads },
    keepsResponses: true,
    async beforeWork(scope) {
      await request.beforeWork?.(scope);
      workspace.bind(mapValues(values, (value) => stringifyJson(value)));
      for (const name of Object.keys(values)) reads.variables[name] = workspace.binding(name)!.id;
    },
  });
}
