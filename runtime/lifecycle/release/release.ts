/** Turns a draft that has proved itself into a released Play. A refusal changes nothing. */
import type { Document } from "yaml";
import { RoteError } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import { plural, shellQuote } from "../../base/text.ts";
import { AdapterAccess } from "../../engine/adapter_access.ts";
import { calledOperations, operationsInRuns } from "../../engine/called_operations.ts";
import type { RunSetting } from "../../engine/step_kind.ts";
import { editedEntry, filesWithPins, type NewPin, setMetadata } from "../../plays/format/edit.ts";
import { digestWith, loadPlay } from "../../plays/library/load.ts";
import { isNamedBy, type Literal, UNDECIDED_KEY } from "../../plays/format/literals.ts";
import { isInstalled } from "../../plays/library/names.ts";
import { type Play, storedFilesOf } from "../../plays/format/play.ts";
import { type NewFile, replaceFiles } from "../../plays/library/atomic_write.ts";
import { recordEvent, releasesOf } from "./chronicle.ts";
import { noteCoverage } from "../search/coverage.ts";
import { changesAmong, type Evidence, evidenceFor, noteRelabelling } from "./evidence.ts";
import { frontmatterOf, RELEASED, statusIn } from "../labels.ts";
import { lint } from "../lint/lint.ts";
import { errorsAmong } from "../lint/violation.ts";
import { editedSinceRelease, playsCalledBy, wasBumpedSinceRelease } from "./since_release.ts";
import { lifecycleStore } from "../store.ts";
import { describeLiteral, listedLiterals, undecidedLiterals } from "./undecided.ts";
import { isAheadOf, requireOwn, setVersion, versionToRelease } from "./versions.ts";

type Obstacle = { check: "lint" | "literals" | "runs"; message: string; hint: string };

/**
 * `target` is how the user named the Play, and `constants` accept undecided literals. It gives the
 * ids of the `runs` that the release rests on. `changed` is false if it was released already.
 */
export async function release(
  setting: RunSetting,
  request: { target: string; constants: string[] },
): Promise<{ play: Play; changed: boolean; runs: string[] }> {
  const { play, gateway: { home }, warn } = setting;
  const front = frontmatterOf(play);
  const target = shellQuote(request.target);
  const called = await playsCalledBy(setting).catch(async (error) => {
    // Lint names a called Play that cannot be loaded, along with the other faults.
    refuseFor(play, await lintObstacle(setting, target));
    throw error;
  });
  const isUnchanged = !editedSinceRelease(home, play, called) && !wasBumpedSinceRelease(home, play);
  if (statusIn(front) === RELEASED && isUnchanged) return { play, changed: false, runs: [] };
  requireOwn(home, play);
  const evidence = evidenceFor(home, play, called);
  refuseFor(play, [
    ...await lintObstacle(setting, target),
    ...literalObstacle(unaccepted(play, front, request.constants), target),
    ...runObstacle(play, evidence, target),
  ]);
  const pins = await currentPins(setting, evidence);
  if (evidence.runs.length === 0) warn(`${play.name} has not run here as it is now`);
  const runs = evidence.counted.map(({ row }) => row.id);
  const released = await markReleased(setting, { pins, runs, called });
  if (isInstalled(home, released)) noteCoverage(home, released, true);
  return { play: released, changed: true, runs };
}

function refuseFor({ name }: Play, obstacles: Obstacle[]): void {
  if (obstacles.length === 0) return;
  const lines = obstacles.flatMap(({ message }) => message.split("\n"));
  throw new RoteError("invalid_play", [`cannot release ${name}`, ...lines].join("\n  "), {
    hint: obstacles.map(({ hint }) => hint).join("\n"),
    details: { obstacles },
  });
}

async function lintObstacle(setting: RunSetting, target: string): Promise<Obstacle[]> {
  const errors = errorsAmong((await lint(setting)).violations);
  if (errors.length === 0) return [];
  const lines = errors.map(({ code, message }) => `${code}: ${message}`);
  return [{
    check: "lint",
    message: [`lint finds ${plural(errors.length, "error")}`, ...lines].join("\n  "),
    hint: `mend ${setting.play.entry} until rote play lint ${target} passes`,
  }];
}

function unaccepted(play: Play, front: JsonObject | undefined, constants: string[]): Literal[] {
  const [listed, undecided] = [listedLiterals(front), undecidedLiterals(play, front)];
  const stray = constants
    .find((word) => word !== "all" && !listed.some((literal) => isNamedBy(word, literal)));
  if (stray !== undefined && undecided.length > 0) {
    throw new RoteError("usage", `--const ${stray} names no undecided literal of ${play.name}`, {
      hint: `they are ${undecided.map(describeLiteral).join(", ")}`,
    });
  }
  return undecided.filter((literal) => !constants.some((word) => isNamedBy(word, literal)));
}

function literalObstacle(literals: Literal[], target: string): Obstacle[] {
  if (literals.length === 0) return [];
  const flags = literals.map((one) => `--const ${shellQuote(`${one.step}.${one.argument}`)}`);
  const heading = `every run would send ${plural(literals.length, "undecided literal")}`;
  return [{
    check: "literals",
    message: [heading, ...literals.map(describeLiteral)].join("\n  "),
    hint:
      "make each input a parameter, by adding --force --param NAME=VALUE to the command that compiled it; " +
      `accept the rest with rote play release ${target} ${flags.join(" ")}`,
  }];
}

function runObstacle(play: Play, { counted, needed }: Evidence, target: string): Obstacle[] {
  if (counted.length >= needed) return [];
  const values = play.parameters.map(({ name }) => `${name}=VALUE`).join(" ");
  const calls = play.steps.some(({ kind }) => kind === "play");
  const state = calls ? "as it and the Plays that it calls are now" : "as it is now";
  return [{
    check: "runs",
    message: `it needs ${needed} successful runs ${state}, with inputs that differ from ` +
      `the recorded ones and from each other, and has had ${counted.length}`,
    hint: `rote play run ${target} ${values}; with --rehearse it writes nothing, and counts too`,
  }];
}

/** The pins of its operations as they are now. Throws if one has changed since the runs. */
async function currentPins(setting: RunSetting, { runs }: Evidence): Promise<NewPin[]> {
  const uses = calledOperations(setting.play, operationsInRuns(runs, setting.play));
  const targets = await new AdapterAccess({ ...setting, allowDrift: "none" }).verify(uses);
  return targets.map(({ operation: { name, fingerprint }, contract }, at) => (
    { adapter: uses[at]!.adapter, operation: name, fingerprint, contract }
  ));
}

/**
 * The store learns of the release before the files change. So after a crash at any point the runs
 * still count, and the same command finishes the same version.
 */
async function markReleased(
  { play, gateway: { home } }: RunSetting,
  { pins, runs, called }: { pins: NewPin[]; runs: string[]; called: Play[] },
): Promise<Play> {
  const [last] = releasesOf(home, play);
  const isBegun = last !== undefined && !isAheadOf(play, last.version!) &&
    !changesAmong(home, called)(last.details.called as string[] | undefined ?? []) &&
    last.digest === await digestWith(play, releasedFiles(play, last.version!, pins));
  const version = isBegun ? last.version! : versionToRelease(home, play);
  const files = releasedFiles(play, version, pins);
  const halfway = { ...play, digest: await digestWith(play, files.slice(0, -1)) };
  const released = { ...play, version, digest: await digestWith(play, files) };
  replaceFiles(storedFilesOf(play).folder, files, () =>
    lifecycleStore(home).write(() => {
      for (const after of [halfway, released]) noteRelabelling(home, play, after);
      if (isBegun) return;
      const digests = called.map(({ digest }) => digest);
      const details = { runs, ...called.length > 0 && { called: digests } };
      recordEvent(home, "flow_released", released, details);
    }));
  return loadPlay(home, play.entry);
}

function releasedFiles(play: Play, version: string, pins: NewPin[]): NewFile[] {
  const label = (document: Document) => {
    setVersion(document, version);
    setMetadata(document, "status", RELEASED);
    if (document.has("status")) document.set("status", RELEASED);
    document.deleteIn(["metadata", UNDECIDED_KEY]);
  };
  return pins.length > 0 ? filesWithPins(play, pins, label) : [editedEntry(play, label)];
}
