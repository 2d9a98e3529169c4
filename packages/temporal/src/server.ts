/** Where a Temporal server is, and how to reach it. */
import type { TLSConfig } from "@temporalio/client";
import { reasonOf, RoteError } from "../../../runtime/base/errors.ts";
import { absolutePath } from "../../../runtime/base/home.ts";
import type { Placement } from "../../../runtime/engine/runs/store.ts";
import type { Gateway } from "../../../runtime/actions/call/gateway.ts";
import { serviceKey } from "../../../runtime/actions/call/service_key.ts";

const DEFAULT_QUEUE = "rote";

export type TemporalTarget = Pick<Placement, "address" | "namespace" | "queue" | "shared">;

export function temporalTarget(
  asked: Partial<TemporalTarget> & { address: string },
  { config }: Gateway,
): TemporalTarget {
  const { address, queue = DEFAULT_QUEUE, namespace = config.temporal_namespace } = asked;
  if (!/^([\w.-]+|\[[\da-f:.]+\]):\d{1,5}$/i.test(address) || !URL.canParse(`https://${address}`)) {
    throw new RoteError("usage", `--temporal must be HOST:PORT, got "${address}"`, {
      hint: "give the gRPC port, which is usually 7233",
    });
  }
  if (!/^[\w.-]{1,200}$/.test(queue)) {
    throw new RoteError("usage", `--queue takes letters, digits, '.', '_' and '-', got "${queue}"`);
  }
  const shared = asked.shared ?? (config.temporal_shared || "~/.local/state/rote/shared");
  return { address, namespace, queue, shared: absolutePath(expanded(shared)) };
}

/** The options that a client's connection and a worker's have in common. */
export async function accessTo(
  { address }: TemporalTarget,
  gateway: Gateway,
): Promise<{ address: string; tls: TLSConfig | false; apiKey?: string }> {
  const { temporal_tls, temporal_ca, temporal_cert, temporal_key, temporal_credential } =
    gateway.config;
  if (Boolean(temporal_cert) !== Boolean(temporal_key)) {
    throw new RoteError("invalid_config", "temporal_cert and temporal_key must be set together");
  }
  const read = (path: string) => {
    try {
      const file = expanded(path);
      return Deno.readFileSync(file.startsWith("/") ? file : gateway.home.path(file));
    } catch (error) {
      throw new RoteError("invalid_config", `cannot read ${path} for Temporal: ${reasonOf(error)}`);
    }
  };
  const key = await serviceKey({
    label: `Temporal at ${address}`,
    url: `https://${address}`,
    credential: temporal_credential ? { name: temporal_credential, isRequired: true } : undefined,
    settings: "config.jsonc",
  }, gateway);
  const tls = Boolean(temporal_tls || temporal_ca || temporal_cert || key) && {
    ...temporal_ca && { serverRootCACertificate: read(temporal_ca) },
    ...temporal_cert && { clientCertPair: { crt: read(temporal_cert), key: read(temporal_key) } },
  };
  return { address, tls, apiKey: await key?.current() };
}

export function serverError(
  error: unknown,
  { address }: TemporalTarget,
  { vault }: Gateway,
): RoteError {
  if (error instanceof RoteError) return error;
  if ((error as Error).cause instanceof RoteError) return (error as Error).cause as RoteError;
  const reason = vault.redactor.text(reasonOf(error));
  const isRejected = /unauthenticated|permission.?denied/i.test(reason);
  return new RoteError(
    isRejected ? "credential_rejected" : "temporal_failed",
    `cannot use Temporal at ${address}: ${reason}`,
    {
      hint:
        "check its gRPC address and namespace; rote machine temporal settings shows TLS and keys",
    },
  );
}

function expanded(path: string): string {
  return path.replace(/^~(?=\/|$)/, () => Deno.env.get("HOME") ?? "~");
}
