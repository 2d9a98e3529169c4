/** The flags that say where Temporal is, and the way to it. Importing this loads none of its SDK. */
import type { TemporalConnection } from "../../../../packages/temporal/src/client/connection.ts";
import type { TemporalTarget } from "../../../../packages/temporal/src/server.ts";
import type { Gateway } from "../../../actions/call/gateway.ts";
import { type FlagValues, usageError } from "../command.ts";

export const SERVER_FLAGS = {
  temporal: { value: "HOST:PORT", help: "The gRPC address of a Temporal server" },
  namespace: { value: "NAME", help: "The Temporal namespace (default)" },
  shared: { value: "DIR", help: "The folder for long responses, which all workers reach" },
} as const;

export const QUEUE_FLAGS = {
  ...SERVER_FLAGS,
  queue: { value: "NAME", help: "The workers' task queue (rote)" },
} as const;

export type TemporalFlags = Partial<FlagValues<typeof QUEUE_FLAGS>>;

/** Loads the optional package, or throws with the command that installs it. */
export async function temporalClient() {
  (await import("../../../../packages/temporal/src/sdk.ts")).requireSdk();
  return await import("../../../../packages/temporal/src/client/mod.ts");
}

/** `usual` is where an earlier run was. */
export async function targetFor(
  flags: TemporalFlags,
  gateway: Gateway,
  usual?: TemporalTarget,
): Promise<TemporalTarget> {
  const { temporalTarget } = await temporalClient();
  const { temporal: address = usual?.address } = flags;
  if (address === undefined) throw usageError("--temporal HOST:PORT is needed");
  const { namespace = usual?.namespace, queue = usual?.queue, shared = usual?.shared } = flags;
  return temporalTarget({ address, namespace, queue, shared }, gateway);
}

export async function onTemporal<T>(
  { flags, gateway, usual }: { flags: TemporalFlags; gateway: Gateway; usual?: TemporalTarget },
  work: (temporal: TemporalConnection) => Promise<T>,
): Promise<T> {
  const { withConnection } = await temporalClient();
  return withConnection(await targetFor(flags, gateway, usual), gateway, work);
}
