/** Tells whether a released Play is still what was released, with all that it calls. */
import { RoteError } from "../../base/errors.ts";
import type { Home } from "../../base/home.ts";
import { shellQuote } from "../../base/text.ts";
import { calledPlays, outlinePlay } from "../../engine/prepare.ts";
import type { RunSetting } from "../../engine/step_kind.ts";
import type { Play } from "../../plays/format/play.ts";
import { releasesOf } from "./chronicle.ts";
import { changesAmong, digestsOf, runsOf } from "./evidence.ts";
import { frontmatterOf, RELEASED, statusIn } from "../labels.ts";

export async function playsCalledBy(setting: RunSetting): Promise<Play[]> {
  return calledPlays(await outlinePlay({ ...setting, warn() {} }));
}

/**
 * The Play itself if it was edited since its last release, or else one that it calls.
 * Of a Play that was released elsewhere, nothing is known.
 */
export function editedSinceRelease(home: Home, play: Play, called: Play[]): Play | undefined {
  const [last] = releasesOf(home, play);
  if (!last) return undefined;
  if (!digestsOf(home, play).includes(last.digest)) return play;
  // A release by 0.3.0 does not say what was called, but the last run before it does.
  const digests = last.details.called as string[] | undefined ??
    runsOf(home, play).findLast(({ row }) => row.started_at <= last.at)?.given.called;
  return digests && changesAmong(home, called)(digests);
}

/** After a bump, the same files are a new version that has yet to be released. */
export function wasBumpedSinceRelease(home: Home, play: Play): boolean {
  const [last] = releasesOf(home, play);
  return last !== undefined && last.version !== play.version;
}

/** A package must not say "released" of files that no release has checked. */
export async function refuseIfEdited(setting: RunSetting, verb: "pack" | "push"): Promise<void> {
  const { play, gateway: { home } } = setting;
  if (statusIn(frontmatterOf(play)) !== RELEASED) return;
  const edited = editedSinceRelease(home, play, await playsCalledBy(setting));
  if (!edited) return;
  const what = edited === play ? "it" : `${edited.name}, which it calls,`;
  const asDraft = verb === "pack" ? "; or set its status to draft, and pack that" : "";
  const message = `cannot ${verb} ${play.name}: ${what} has changed since its release`;
  const hint = `rote play release ${shellQuote(play.name)}${asDraft}`;
  throw new RoteError("invalid_play", message, { hint });
}
