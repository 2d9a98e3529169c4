/** Runs a registry until it is told to stop. */
import { reasonOf, RoteError } from "../../base/errors.ts";
import type { AccessLimits } from "./access.ts";
import { UploadReceiver } from "./uploads.ts";
import { routesOf } from "./routes.ts";
import { ReleaseStore } from "./release_store.ts";
import { openStore } from "./store.ts";
import { TokenStore } from "./tokens.ts";

interface ServeOptions extends AccessLimits {
  host: string;
  /** Any free one if it is 0. */
  port: number;
  url: string | undefined;
  signal: AbortSignal;
  onListen(url: string): void;
  warn(message: string): void;
}

export async function serve(folder: string, options: ServeOptions): Promise<void> {
  const store = openStore(folder, { create: true });
  const uploads = new UploadReceiver(folder);
  try {
    const [releases, tokens] = [new ReleaseStore(store), new TokenStore(store)];
    const app = routesOf({ ...options, releases, tokens, uploads });
    const server = listen(
      (request, { remoteAddr }) => app.fetch(request, { address: remoteAddr.hostname }),
      options,
    );
    await new Promise((resolve) => options.signal.addEventListener("abort", resolve));
    await server.shutdown();
  } finally {
    uploads.close();
    store.close();
  }
}

export function exposureOf(address: string): string | undefined {
  if (/^(127\.[\d.]+|::1|localhost)$/.test(address)) return undefined;
  return `this is plain http on ${address}, so tokens and private Plays cross the network ` +
    "unencrypted; put a proxy with TLS in front of it";
}

function listen(
  handler: Deno.ServeHandler<Deno.NetAddr>,
  { host, port, onListen, warn }: ServeOptions,
): Deno.HttpServer {
  function announce({ hostname, port }: Deno.NetAddr): void {
    onListen(`http://${hostname.includes(":") ? `[${hostname}]` : hostname}:${port}`);
    const exposure = exposureOf(hostname);
    if (exposure) warn(exposure);
  }
  try {
    return Deno.serve({ hostname: host, port, onListen: announce }, handler);
  } catch (error) {
    throw new RoteError("usage", `cannot listen on ${host}, port ${port}: ${reasonOf(error)}`, {
      hint: "choose another --port, or 0 for any free one",
    });
  }
}
