/**
 * The one list of what a Play would read, write and run. The consent screen, `play inspect` and a
 * registry's cards are all worded from it. It needs only the frontmatter.
 */
import { isWrite as isBrowserWrite } from "../../actions/browser/messages.ts";
import { isScriptPlay } from "../../plays/format/parameters.ts";
import { type PlayDefinition, startsProcesses, type Step } from "../../plays/format/play.ts";
import { type Grant, toGrant } from "../../sandbox/grant.ts";
import { describeStepInFull, operationLabel } from "./step_text.ts";

/** Of one Play, without those that it calls. */
export interface PlayEffects {
  commands: string[];
  /** A process that is marked read-only is among them. */
  reads: string[];
  /** Any other process is among these. */
  writes: string[];
  /** What its processes may reach, if it has any. */
  grant: Grant | null;
}

interface EffectOptions {
  /** Whether the Play came from elsewhere, or is about to go there. */
  isPackaged: boolean;
  /** For a caller who has the adapters, and so knows better than the Play's declaration. */
  isWrite?(step: Step): boolean;
}

/** A `call` is known to read or to write, an `action` may do either, and a `command` runs here. */
type EffectList = "call" | "action" | "command";

const LISTED_AS: Record<Step["kind"], EffectList[]> = {
  "adapter": ["call"],
  "process.exec": ["action", "command"],
  "browser": ["action"],
  "agent": ["command"],
  "adapter.auth.ensure": [],
  "ask": [],
  "play": [],
};

export function listEffects(
  play: PlayDefinition,
  { isPackaged, isWrite = (step) => mayWrite(step, play) }: EffectOptions,
): PlayEffects {
  const steps = (list: EffectList) =>
    Object.entries(LISTED_AS).filter(([, lists]) => lists.includes(list))
      .flatMap(([kind]) => play.steps.filter((step) => step.kind === kind));
  const [calls, others] = [steps("call"), steps("action")];
  const label = (step: Step) =>
    step.kind === "adapter" ? operationLabel(step) : describeStepInFull(step);
  const isScript = isScriptPlay(play);
  const script = `the ${play.body} script of ${play.name}, and any program that it starts`;
  const grant = processGrant(play, isPackaged);
  return {
    commands: [...steps("command").map(label), ...isScript ? [script] : []],
    reads: [
      ...[...calls, ...others].filter((step) => !isWrite(step)).map(label),
      ...isScript ? (play.endpoints ?? ["every adapter"]).map((name) => `any read of ${name}`) : [],
    ],
    writes: [
      ...calls.filter(isWrite).map(label),
      ...play.writes.map(operationLabel),
      ...others.filter(isWrite).map((step) => `perhaps: ${label(step)}`),
      ...isScript && isPackaged && grant?.net
        ? ["perhaps: whatever its programs do on the network"]
        : [],
      ...(grant?.write ?? []).map((path) => `files in ${path}`),
      ...play.describedWrites.map((sentence) => `its author says: ${sentence}`),
    ],
    grant,
  };
}

/** A call is taken for a write if the Play declares it, since a run lets no other write through. */
export function mayWrite(step: Step, { writes }: PlayDefinition): boolean {
  if (step.kind === "browser") return isBrowserWrite(step.op);
  if (step.kind === "process.exec") return !step.readOnly;
  if (step.kind === "adapter") return writes.map(operationLabel).includes(operationLabel(step));
  return LISTED_AS[step.kind].includes("action");
}

function processGrant(play: PlayDefinition, isPackaged: boolean): Grant | null {
  const hasProcesses = startsProcesses(play) || play.permissions ||
    (isScriptPlay(play) && (play.body !== "typescript" || isPackaged));
  const here = isPackaged ? [] : ["the current folder and its repository"];
  const usual = { read: ["the paths among its inputs", ...here], net: true };
  return hasProcesses ? toGrant(play.permissions ?? usual) : null;
}

export function distinct<Item>(items: Item[]): Item[] {
  return [...new Map(items.map((item) => [JSON.stringify(item), item])).values()];
}
