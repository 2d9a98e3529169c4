import { RoteError } from "../../../base/errors.ts";
import type { Runner, RunRequest } from "../../../engine/run_play.ts";
import { findRun, type PastRun } from "../../../engine/runs/history.ts";
import type { RunSetting } from "../../../engine/step_kind.ts";
import type { Context, Outcome } from "../command.ts";
import { onTemporal, temporalClient, type TemporalFlags } from "./temporal_flags.ts";

/** These apply only to a run on this machine. On Temporal, the worker's operator decides them. */
const LOCAL_FLAGS = [
  "rehearse approve adapter secret browser-profile base-url offline allow-drift no-sandbox",
  "allow-read allow-write allow-env allow-net allow-origin",
].flatMap((line) => line.split(" "));

export interface RemoteRunner {
  run: Runner;
  detach(request: RunRequest): Promise<Outcome>;
}

/** Gives nothing for a run on this machine. A run that began on Temporal is resumed there. */
export async function remoteFor(
  setting: RunSetting,
  flags: TemporalFlags & Record<string, unknown>,
  resumed: string | undefined,
): Promise<RemoteRunner | undefined> {
  const { gateway, play } = setting;
  const usual = resumed === undefined
    ? undefined
    : findRun(gateway.home, resumed, play).given.temporal;
  const isGiven = (name: string) => [flags[name]].flat().some(Boolean);
  if (flags.temporal === undefined && !usual) {
    const stray = ["queue", "namespace", "shared", "detach"].find(isGiven);
    if (stray) throw new RoteError("usage", `--${stray} needs --temporal HOST:PORT`);
    return undefined;
  }
  const { runOnTemporal, startOnTemporal } = await temporalClient();
  const local = LOCAL_FLAGS.find(isGiven);
  if (local) {
    throw new RoteError("usage", `--${local} does not apply to a run on Temporal`, {
      hint:
        "a worker's operator chooses what a Play may reach, with rote play approve and rote worker",
    });
  }
  const where = { flags, gateway, usual };
  return {
    run: (request) => onTemporal(where, (temporal) => runOnTemporal(setting, request, temporal)),
    detach: (request) =>
      onTemporal(where, async (temporal) => {
        using record = await startOnTemporal(setting, request, temporal);
        const { id } = record;
        return {
          data: { run_id: id, status: "running" },
          text: id,
          hints: [`rote run show ${id}`],
        };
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
  const gateway = await openGateway(home);
  return onTemporal(
    { flags, gateway, usual },
    (temporal) => refresh(known?.row.id ?? id, temporal, warn),
  )
    .catch((error) => {
      if (!known || error.code !== "temporal_failed") throw error;
      warn(`this may be out of date: ${error.message}`);
      return known;
    });
}

function knownRun(id: string, flags: TemporalFlags, home: Context["home"]): PastRun | undefined {
  try {
    return findRun(home, id);
  } catch (error) {
    if (flags.temporal !== undefined && (error as RoteError).code === "not_found") return undefined;
    throw error;
  }
}

export async function openGateway(home: Context["home"]) {
  const { Gateway } = await import("../../../actions/call/gateway.ts");
  return Gateway.open(home);
}
