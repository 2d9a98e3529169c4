/** Pins a Play's operations as they are now. */
import { RoteError } from "../../base/errors.ts";
import { worstFirst } from "../../contracts/levels.ts";
import type { RunSetting } from "../../engine/step_kind.ts";
import { type DriftChange, driftError } from "../../actions/call/drift.ts";
import { type NewPin, writePins } from "../../plays/format/edit.ts";
import { loadPlay } from "../../plays/library/load.ts";
import { BUNDLED } from "../../plays/library/names.ts";
import { writtenPin } from "../../plays/format/pins.ts";
import type { Play } from "../../plays/format/play.ts";
import { PlayStore } from "../../plays/library/store.ts";
import { argumentMismatches } from "./argument_mismatches.ts";
import { PinCheck, type PinReport } from "./pin_check.ts";

type Place = "package" | "machine";
export type BlessResult = Awaited<ReturnType<typeof bless>>;

export async function bless(setting: RunSetting, { local = false, dryRun = false } = {}) {
  const { play, gateway, warn } = setting;
  const report = await new PinCheck(gateway).report(setting);
  const changes = worstFirst(report.uses.flatMap((use) => use.changes));
  const pins = pinsOf(play, report, changes);
  // New pins do not mend a step's arguments. Without a warning, only its next run would show that.
  const mismatches = report.uses.flatMap((use) => argumentMismatches(play, use));
  for (const mismatch of mismatches) warn(mismatch);
  const place: Place = local || !canHoldPins(play) ? "machine" : "package";
  const isBehind = report.uses.some((use) => !use.isPinned || use.changes.length > 0) ||
    (place === "package" && pins.some((pin) => writtenPin(play, pin) !== pin.fingerprint));
  if (isBehind && !dryRun) await keep(setting, pins, place);
  return {
    name: play.name,
    path: play.entry,
    changes,
    pins: pins.map(({ contract: _contract, ...pin }) => pin),
    /** Null if every pin was right already. */
    pinned_in: isBehind ? place : null,
    dry_run: dryRun,
  };
}

/** Throws unless every operation is known as it is now: a Play is blessed whole or not at all. */
function pinsOf(play: Play, { uses, unverified }: PinReport, changes: DriftChange[]): NewPin[] {
  if (unverified.length > 0) {
    throw new RoteError("contract_unverified", `cannot bless ${play.name}: ${unverified[0]}`, {
      hint: "--offline pins the spec as it was last seen",
    });
  }
  return uses.map(({ adapter, operation, current }) => {
    if (current) {
      const { operation: { fingerprint }, contract } = current;
      return { adapter, operation, fingerprint, contract };
    }
    throw driftError(changes, {
      since: `${play.name} was pinned to it`,
      hint: `nothing was pinned, since ${adapter} has no ${operation}: ` +
        `replace it in ${play.entry}, delete its line under pins, and bless again`,
    });
  });
}

/** A bundled or pulled Play is not the user's to edit, and a file with no frontmatter has no place for pins. */
function canHoldPins(play: Play): boolean {
  return !play.entry.startsWith(BUNDLED) && !play.package && play.endpoints !== undefined;
}

/** The pins are always stored on this machine too, since a single file has no room for their contracts. */
async function keep({ play, gateway: { home } }: RunSetting, pins: NewPin[], place: Place) {
  if (place === "package") writePins(play, pins);
  const { digest } = place === "package" ? await loadPlay(home, play.entry) : play;
  new PlayStore(home).replacePins(digest, pins);
}
