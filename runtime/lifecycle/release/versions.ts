/** Gives a Play its version. */
import inc from "semver/functions/inc.js";
import rcompare from "semver/functions/rcompare.js";
import valid from "semver/functions/valid.js";
import type { Document } from "yaml";
import { RoteError } from "../../base/errors.ts";
import type { Home } from "../../base/home.ts";
import { calledOperations, operationsInRuns } from "../../engine/called_operations.ts";
import { editFrontmatter, setMetadata } from "../../plays/format/edit.ts";
import { loadPlay } from "../../plays/library/load.ts";
import { BUNDLED } from "../../plays/library/names.ts";
import type { Play } from "../../plays/format/play.ts";
import { PlayStore } from "../../plays/library/store.ts";
import { recordEvent, releasesOf } from "./chronicle.ts";
import { noteRelabelling, runsOf } from "./evidence.ts";

const FIRST_VERSION = "0.1.0";
const LEVELS = ["major", "minor", "patch"] as const;

/** `to` is a level, or a whole version that is higher than the present one. */
export async function bump(home: Home, play: Play, to: string): Promise<Play> {
  requireOwn(home, play);
  const version = nextVersion(play, to);
  editFrontmatter(play, (document) => setVersion(document, version));
  const bumped = await loadPlay(home, play.entry);
  carryLocalPins(home, play, bumped);
  noteRelabelling(home, play, bumped);
  recordEvent(home, "flow_bumped", bumped, { from: play.version ?? null });
  return bumped;
}

export function requireOwn(home: Home, play: Play): void {
  const origin = play.package
    ? "from elsewhere"
    : play.entry.startsWith(`${BUNDLED}/`) && "with rote";
  if (!origin) return;
  throw new RoteError("usage", `${play.name} comes ${origin}, and is not yours to change`, {
    hint: `copy ${play.folder} into ${home.path("flows")} first`,
  });
}

/** Its own version, unless that or a higher one was released here already. */
export function versionToRelease(home: Home, play: Play): string {
  const own = versionOf(play) ?? FIRST_VERSION;
  const [highest] = releasesOf(home, play).map(({ version }) => version!).sort(rcompare);
  return highest === undefined || rcompare(own, highest) < 0 ? own : inc(highest, "patch")!;
}

/** Whether the Play's own version is the higher one, as it is after a bump. */
export function isAheadOf(play: Play, version: string): boolean {
  return rcompare(versionOf(play) ?? FIRST_VERSION, version) < 0;
}

export function setVersion(document: Document, version: string): void {
  setMetadata(document, "version", version);
  if (document.has("version")) document.set("version", document.createNode(version));
}

function nextVersion(play: Play, to: string): string {
  const level = LEVELS.find((one) => one === to);
  if (level) return inc(versionOf(play) ?? "0.0.0", level)!;
  const [version, present] = [valid(to), valid(padded(play.version ?? ""))];
  if (version && (!present || rcompare(version, present) < 0)) return version;
  const reason = version ? `it is at ${present} already` : "that is neither a level nor a version";
  throw new RoteError("usage", `cannot bump ${play.name} to ${to}: ${reason}`, {
    hint: "give major, minor, patch, or a higher version such as 2.0.0",
  });
}

function versionOf({ name, version }: Play): string | undefined {
  const read = version === undefined ? undefined : valid(padded(version));
  if (read !== null) return read;
  throw new RoteError("invalid_play", `the version of ${name}, ${version}, is not like 1.2.3`, {
    hint: `rote play bump ${name} 1.0.0 gives it one`,
  });
}

function padded(version: string): string {
  return version.replace(/^v?\d+$/, "$&.0").replace(/^v?\d+\.\d+$/, "$&.0");
}

/** Local pins are kept by digest. A new version without them would accept any change to the API. */
function carryLocalPins(home: Home, before: Play, { digest }: Play): void {
  const store = new PlayStore(home);
  for (const use of calledOperations(before, operationsInRuns(runsOf(home, before), before))) {
    const pin = store.pin({ ...use, digest: before.digest });
    if (pin) store.addPin({ ...use, digest }, pin);
  }
}
