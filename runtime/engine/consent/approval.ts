/** Gets the user's consent to what a Play will do. */
import { RoteError } from "../../base/errors.ts";
import { PlayStore } from "../../plays/library/store.ts";
import type { Admitted } from "./admission.ts";
import type { Needs, RunSetting } from "../step_kind.ts";

/** `once` allows this run, and is not remembered. */
export type ApprovalAnswer = boolean | "once";

/** Is shown what a Play will do, a line each, and says whether it may. `grant` is all that a yes covers. */
export type Approver = (
  effects: string[],
  grant: string,
) => ApprovalAnswer | Promise<ApprovalAnswer>;

interface Approvable {
  setting: Pick<RunSetting, "gateway" | "rehearse"> & { play: { name: string; digest: string } };
  needs: Pick<Needs, "effects" | "exposures" | "bindings">[];
}

/** Gets consent to a Play from elsewhere, and gives it its adapters. Most runs need none of that. */
export async function admitted(setting: RunSetting, approve?: Approver): Promise<Admitted> {
  const { play, approvedDigest, baseUrls = {}, makesAdapters } = setting;
  const isPlain = !play.package && !play.steps.some(({ kind }) => kind === "play") &&
    approvedDigest === undefined && Object.keys(baseUrls).length === 0 && !makesAdapters;
  return isPlain ? { setting, approve } : (await import("./admission.ts")).admit(setting, approve);
}

/** An approval lasts while the Play's bytes, its effects and the services it reaches stay the same. */
export async function requireApproval(
  { setting: { gateway, play, rehearse }, needs }: Approvable,
  approve: Approver | undefined,
): Promise<string[]> {
  const exposures = needs.flatMap((one) => one.exposures ?? []);
  const all = [...needs.flatMap((one) => one.effects), ...exposures];
  const effects = rehearse ? exposures : all;
  if (effects.length === 0) return effects;
  const store = new PlayStore(gateway.home);
  const grant = JSON.stringify({ effects: all, bindings: needs.flatMap((one) => one.bindings) });
  if (store.isApproved(play.digest, grant)) return effects;
  const verdict = await approve?.(effects, grant);
  if (verdict) {
    if (!rehearse && verdict !== "once") store.approve(play.digest, grant);
    return effects;
  }
  const message = [`${play.name} needs approval to`, ...effects].join("\n  ");
  const hint = "once the user agrees, run it again with --yes";
  const details = { effects, digest: play.digest };
  throw new RoteError("approval_required", message, { hint, details });
}
