/** Checks a Play, and those that it calls, against this machine before any step runs. */
import { RoteError, unlessMissing } from "../base/errors.ts";
import { isPlainName } from "../base/home.ts";
import { own, stringifyJson } from "../base/json.ts";
import { loadPlay } from "../plays/library/load.ts";
import { checkNames, isScriptPlay } from "../plays/format/parameters.ts";
import { type Play, type PlayStep, type Step, storedFilesOf } from "../plays/format/play.ts";
import type { AdapterAccess } from "./adapter_access.ts";
import type { Needs, ReadySteps, RunSetting, StepKind, StepKinds, WorkKind } from "./step_kind.ts";

const DEEPEST_CALL = 16;

/** A Play with those that it calls, by the names of the steps that call them. */
export interface PlayOutline {
  setting: RunSetting;
  called: Map<string, PlayOutline>;
}

export interface PreparedPlay extends PlayOutline {
  kinds: Map<WorkKind, ReadySteps>;
  called: Map<string, PreparedPlay>;
  /** For a body that makes its own calls. */
  access?: AdapterAccess;
  /** Its own, and those of the Plays that it calls. */
  needs: Needs[];
}

export async function preparePlay(
  setting: RunSetting,
  stepKinds: StepKinds,
  callers: Play[] = [],
): Promise<PreparedPlay> {
  const { play } = setting;
  const prepared: PreparedPlay = { setting, kinds: new Map(), called: new Map(), needs: [] };
  for (const [kind, steps] of Map.groupBy(play.steps, (step) => step.kind)) {
    if (kind === "play") continue;
    const ready = await (await stepKinds[kind]() as StepKind)(steps, setting);
    prepared.kinds.set(kind, ready);
    prepared.needs.push(ready);
  }
  if (isScriptPlay(play)) {
    const { checkScript } = await import("./bodies/script_services.ts");
    const { access, needs } = await checkScript(setting);
    prepared.access = access;
    prepared.needs.push(needs);
  }
  prepared.needs.push(machineNeeds(setting));
  for (const step of play.steps.filter((step) => step.kind === "play")) {
    const trail = [...callers, play];
    const called = await loadCalled(step, setting, trail);
    const inner = await preparePlay({ ...setting, play: called }, stepKinds, trail);
    prepared.called.set(step.name, inner);
    prepared.needs.push(...inner.needs.map((needs) => through(step, called, needs)));
  }
  return prepared;
}

/** For a run on other machines, which makes no check against this one. */
export async function outlinePlay(setting: RunSetting, callers: Play[] = []): Promise<PlayOutline> {
  const trail = [...callers, setting.play];
  const called = new Map<string, PlayOutline>();
  for (const step of setting.play.steps.filter((step) => step.kind === "play")) {
    const play = await loadCalled(step, setting, trail);
    called.set(step.name, await outlinePlay({ ...setting, play }, trail));
  }
  return { setting, called };
}

/** Finds the step at a node's path, and the Play that has it, which may be a called one. */
export function stepAt<Part extends PlayOutline>(
  top: Part,
  path: string,
): { part: Part; prefix: string; step: Step; isItem: boolean } {
  const names = path.split("/").slice(1);
  let [part, prefix] = [top, ""];
  while (true) {
    const step = part.setting.play.steps.find(({ name }) => name === names[0])!;
    const own = names.splice(0, step?.forEach ? 2 : 1);
    const called = part.called.get(own[0]!);
    if (names.length === 0 || !called) return { part, prefix, step, isItem: own.length > 1 };
    [part, prefix] = [called as Part, `${prefix}/${own.join("/")}`];
  }
}

/** The Play behind each call, followed by those that it calls. */
export function calledPlays({ called }: PlayOutline): Play[] {
  return [...called.values()].flatMap((one) => [one.setting.play, ...calledPlays(one)]);
}

export function calledDigests(outline: PlayOutline): string[] {
  return calledPlays(outline).map(({ digest }) => digest);
}

/** Comes after approval, and throws if a credential, a program or a file is missing. */
export async function checkProvided({ needs }: PreparedPlay): Promise<void> {
  for (const one of needs) await one.obtainCredentials?.();
  for (const one of needs) await one.checkCredentials();
}

export async function loadCalled(
  step: PlayStep,
  { gateway: { home }, warn }: Pick<RunSetting, "gateway" | "warn">,
  trail: Play[],
): Promise<Play> {
  const caller = trail.at(-1)!;
  const invalid = (reason: string, hint?: string) =>
    new RoteError("invalid_play", `steps.${step.name} of ${caller.name}: ${reason}`, { hint });
  try {
    const play = await loadPlay(home, targetOf(step, caller)).catch((error) => {
      // Plays that are committed side by side find each other where none is installed.
      const sibling = `${storedFilesOf(caller).folder}/../${step.play}/main.ts`;
      const isBeside = error.code === "not_found" && !caller.package && isPlainName(step.play) &&
        unlessMissing(() => Deno.statSync(sibling));
      return isBeside ? loadPlay(home, sibling) : Promise.reject(error);
    });
    if (trail.some(({ entry }) => entry === play.entry) || trail.length >= DEEPEST_CALL) {
      const names = [...trail, play].map(({ name }) => name).join(" calls ");
      throw new RoteError("invalid_play", `the Plays form a cycle, or go too deep: ${names}`);
    }
    checkNames(play, Object.keys(step.arguments));
    for (const warning of play.warnings) warn(`${play.name}: ${warning}`);
    return play;
  } catch (error) {
    throw error instanceof RoteError ? invalid(error.message, error.hint) : error;
  }
}

/** A package brings all that it calls, and can name nothing of this machine's. */
function targetOf(step: PlayStep, caller: Play): string {
  const [{ package: around, entry }, { folder }] = [caller, storedFilesOf(caller)];
  if (!around) return /^\.\.?\//.test(step.play) ? `${folder}/${step.play}` : step.play;
  const calls = own(around.manifest.calls, entry.slice(around.root.length + 1)) ?? {};
  const path = own(calls, step.name);
  if (path === undefined) throw new RoteError("invalid_play", `its package lacks ${step.play}`);
  return `${around.root}/${path}`;
}

function machineNeeds({ play, gateway: { home } }: RunSetting): Needs {
  const written = play.permissions?.write ?? [];
  const where = (path: string) => /^[/~$]/.test(path) ? "" : ", in any folder that it is run from";
  return {
    effects: written.map((path) => `let its processes write to ${path}${where(path)}`),
    bindings: [],
    async checkCredentials() {
      if (!play.manifest) return;
      const { requireDependencies } = await import("../actions/process/dependencies.ts");
      await requireDependencies(home, play.manifest, { folder: play.folder, subject: play.name });
    },
  };
}

/** The caller chooses the values, so they are part of what is approved. */
function through(step: PlayStep, { name, digest }: Play, needs: Needs): Needs {
  const given = Object.keys(step.arguments).length > 0 ? ` ${stringifyJson(step.arguments)}` : "";
  const label = (line: string) => `${line}, through ${name}${given}`;
  const bindings = [...needs.bindings, `${name} ${digest}`];
  const effects = needs.effects.map(label);
  return { ...needs, effects, exposures: needs.exposures?.map(label), bindings };
}
