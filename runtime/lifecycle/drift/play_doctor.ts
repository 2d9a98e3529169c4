/** Says of many Plays at once whether drift would stop them. One that is broken hides no other. */
import { RoteError } from "../../base/errors.ts";
import type { Home } from "../../base/home.ts";
import { compareText } from "../../base/json.ts";
import { listOf } from "../../base/text.ts";
import { worstFirst } from "../../contracts/levels.ts";
import { distinct } from "../../engine/consent/effects.ts";
import { allowsDrift, driftHint } from "../../engine/drift_policy.ts";
import { loadCalled } from "../../engine/prepare.ts";
import type { RunChoices, RunSetting } from "../../engine/step_kind.ts";
import type { DriftChange } from "../../actions/call/drift.ts";
import { Gateway } from "../../actions/call/gateway.ts";
import { loadPlay } from "../../plays/library/load.ts";
import { listPlays, locatePlay, type NamedPlay } from "../../plays/library/names.ts";
import type { Play } from "../../plays/format/play.ts";
import { argumentMismatches } from "./argument_mismatches.ts";
import { PinCheck } from "./pin_check.ts";

/** Worst first. `compatible` is drift that a run is allowed to go on past. */
const STATUSES = ["drifted", "broken", "unverified", "compatible", "ok"] as const;

/** What was found in a Play, and in those that it calls. */
interface Findings {
  status: typeof STATUSES[number];
  changes: DriftChange[];
  problems: string[];
  hints: string[];
  /** How many of its operations have no pin, so that no change to them can be seen. */
  unpinned: number;
}

export interface Diagnosis extends NamedPlay, Findings {}

const NO_FINDINGS: Findings = { status: "ok", changes: [], problems: [], hints: [], unpinned: 0 };

/** With no targets, every Play that can be run by name. */
export async function diagnosePlays(home: Home, targets: string[], choices: RunChoices) {
  const plays = await playsOf(home, targets);
  await using gateway = await Gateway.open(home, { warn: choices.warn });
  const check = new PinCheck(gateway);
  const diagnoses: Diagnosis[] = [];
  for (const { name, path } of plays) {
    const findings = await loadPlay(home, path)
      .then((play) => examine({ ...choices, gateway, play }, check, []))
      .catch(asFindings);
    diagnoses.push(gateway.vault.redactor.value({ name, path, ...findings }));
  }
  return diagnoses;
}

/** The error that the whole check ends with, if any Play would not run or could not be checked. */
export function verdictOn(plays: Diagnosis[]): RoteError | undefined {
  const having = (status: Findings["status"]) => plays.filter((play) => play.status === status);
  const [drifted, broken, unknown] = (["drifted", "broken", "unverified"] as const)
    .map((status) => listOf(having(status).map(({ name }) => name), "and"));
  if (drifted) {
    return new RoteError("drift", `drift stops ${drifted}`, {
      hint: "rote play bless PLAY --dry-run shows all the changes to one",
      details: { changes: worstFirst(having("drifted").flatMap(({ changes }) => changes)) },
    });
  }
  if (broken) return new RoteError("check_failed", `${broken} cannot run`);
  if (unknown) return new RoteError("check_failed", `cannot check ${unknown} for drift`);
}

async function playsOf(home: Home, targets: string[]): Promise<NamedPlay[]> {
  if (targets.length === 0) {
    return (await listPlays(home)).sort((a, b) => compareText(a.name, b.name));
  }
  const plays: NamedPlay[] = [];
  for (const name of targets) plays.push({ name, path: await locatePlay(home, name) });
  return plays;
}

async function examine(setting: RunSetting, check: PinCheck, callers: Play[]): Promise<Findings> {
  const all = [await ownFindings(setting, check).catch(asFindings)];
  const trail = [...callers, setting.play];
  for (const step of setting.play.steps.filter((step) => step.kind === "play")) {
    const findings = await loadCalled(step, setting, trail)
      .then((play) => examine({ ...setting, play }, check, trail))
      .catch(asFindings);
    all.push(findings);
  }
  return joined(all);
}

async function ownFindings(setting: RunSetting, check: PinCheck): Promise<Findings> {
  const { uses, unverified } = await check.report(setting);
  const changes = uses.flatMap((use) => use.changes);
  const unpinned = uses.filter(({ isPinned }) => !isPinned).length;
  const mismatches = uses.flatMap((use) => argumentMismatches(setting.play, use));
  const found = { changes, unpinned, problems: [...mismatches, ...unverified], hints: [] };
  if (changes.length > 0 && !allowsDrift(setting, changes)) {
    return { ...found, status: "drifted", hints: [driftHint(setting, changes)] };
  }
  if (mismatches.length > 0) return { ...found, status: "broken" };
  if (unverified.length > 0) return { ...found, status: "unverified" };
  return { ...found, status: changes.length > 0 ? "compatible" : "ok" };
}

function asFindings(error: unknown): Findings {
  if (!(error instanceof RoteError)) throw error;
  const hints = error.hint ? [error.hint] : [];
  return { ...NO_FINDINGS, status: "broken", problems: [error.message], hints };
}

function joined(all: Findings[]): Findings {
  return {
    status: STATUSES.find((status) => all.some((one) => one.status === status))!,
    changes: worstFirst(distinct(all.flatMap(({ changes }) => changes))),
    problems: [...new Set(all.flatMap(({ problems }) => problems))],
    hints: [...new Set(all.flatMap(({ hints }) => hints))],
    unpinned: all.reduce((sum, { unpinned }) => sum + unpinned, 0),
  };
}
