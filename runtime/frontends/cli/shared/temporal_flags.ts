/** The flags that say where Temporal is. They load nothing of its SDK. */
import { RoteError } from "../../../base/errors.ts";
import type { Link } from "../../../durable/link.ts";
import type { Place } from "../../../durable/server.ts";
import type { Gateway } from "../../../actions/call/gateway.ts";
import type { FlagValues } from "../command.ts";

export const SERVER_FLAGS = {
  temporal: { value: "HOST:PORT", help: "The gRPC address of a Temporal server" },
  namespace: { value: "NAME", help: "Its namespace (default)" },
  shared: { value: "DIR", help: "The folder for long responses, which all workers reach" },
} as const;

export const QUEUE_FLAGS = {
  ...SERVER_FLAGS,
  queue: { value: "NAME", help: "The workers' task queue (rote)" },
} as const;

export type PlaceFlags = Partial<FlagValues<typeof QUEUE_FLAGS>>;

/** `usual` is where an earlier run was. */
export async function placeFor(flags: PlaceFlags, gateway: Gateway, usual?: Place): Promise<Place> {
  const { temporal: address = usual?.address } = flags;
  if (address === undefined) throw new RoteError("usage", "--temporal HOST:PORT is needed");
  const { namespace = usual?.namespace, queue = usual?.queue, shared = usual?.shared } = flags;
  const { placeOf } = await import("../../../durable/server.ts");
  return placeOf({ address, namespace, queue, shared }, gateway);
}

export async function onTemporal<T>(
  { flags, gateway, usual }: { flags: PlaceFlags; gateway: Gateway; usual?: Place },
  work: (link: Link) => Promise<T>,
): Promise<T> {
  const place = await placeFor(flags, gateway, usual);
  const { withLink } = await import("../../../durable/link.ts");
  return withLink(place, gateway, work);
}
