import { Gateway } from "../../../actions/call/gateway.ts";
import { RoteError } from "../../../base/errors.ts";
import type { RunRequest } from "../../../engine/run_play.ts";
import { findRun, type PastRun } from "../../../engine/runs/history.ts";
import type { RunSetting } from "../../../engine/step_kind.ts";
import { type Context, type Outcome, usageError } from "../command.ts";
import { onTemporal, temporalClient, type TemporalFlags } from "./temporal_flags.ts";

/** These apply only to a run on this machine. On Temporal, the worker's operator decides them. */
const LOCAL_FLAGS = [
  "rehearse approve adapter secret browser-profile base-url offline allow-drift no-sandbox",
  "allow-read allow-write allow-env allow-net allow-origin",
].flatMap((line) => line.split(" "));

/** Gives nothing for a run on this machine. A run that began on Temporal is resumed there. */
export async function remoteFor(
  setting: RunSetting,
  flags: TemporalFlags & Record<string, unknown>,
  resumed: string | undefined,
) {
  const { gateway, play } = setting;
  const usual = resumed === undefined
    ? undefined
    : findRun(gateway.home, resumed, play).given.temporal;
  const isGiven = (name: string) => [flags[name]].flat().some(Boolean);
  if (flags.temporal === undefined && !usual) {
    const stray = ["queue", "namespace", "shared", "detach"].find(isGiven);
    if (stray) throw usageError(`--${stray} needs --temporal HOST:PORT`);
    return undefined;
  }
  const { runOnTemporal, startOnTemporal } = await temporalClient();
  const local = LOCAL_FLAGS.find(isGiven);
  if (local) {
    const hint =
      "a worker's operator chooses what a Play may reach, with rote play approve and rote worker";
    throw usageError(`--${local} does not apply to a run on Temporal`, hint);
  }
  const where = { flags, gateway, usual };
  return {
    run: (request: RunRequest) =>
      onTemporal(where, (temporal) => runOnTemporal(setting, request, temporal)),
    detach: (request: RunRequest): Promise<Outcome> =>
      onTemporal(where, async (temporal) => {
        using record = await startOnTemporal(setting, request, temporal);
        const data = { run_id: record.id, status: "running" };
        return { data, text: record.id, hints: [`rote run show ${record.id}`] };
      }),
  };
}

/** The record of a run, brought up to date first if it is on Temporal. */
export async function currentRun(
  id: string,
  flags: TemporalFlags,
  { home, warn }: Context,
): Promise<PastRun> {
  const known = knownRun(id, flags, home);
  const usual = known?.given.temporal;
  if (known && (!usual || known.row.status)) return known;
  const { refresh } = await temporalClient();
  const where = { flags, gateway: await Gateway.open(home), usual };
  try {
    return await onTemporal(where, (temporal) => refresh(known?.row.id ?? id, temporal, warn));
  } catch (error) {
    if (!known || (error as RoteError).code !== "temporal_failed") throw error;
    warn(`this may be out of date: ${(error as RoteError).message}`);
    return known;
  }
}

function knownRun(id: string, flags: TemporalFlags, home: Context["home"]): PastRun | undefined {
  try {
    return findRun(home, id);
  } catch (error) {
    if (flags.temporal !== undefined && (error as RoteError).code === "not_found") return undefined;
    throw error;
  }
}
