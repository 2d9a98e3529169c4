/** Chooses the user's proxy for a connection, by the variables and the order that Chromium has. */
import { BlockList, isIP } from "node:net";

export interface HostAndPort {
  /** An IPv6 address has no brackets. */
  hostname: string;
  port: number;
}

const LOCAL_NETWORKS = ["127.0.0.0/8", "::1", "169.254.0.0/16", "fe80::/10"];

/** `scheme` is "ws" for a WebSocket without TLS, which takes either proxy. */
export function proxyFor(
  destination: HostAndPort,
  scheme: "http" | "https" | "ws",
  env: Record<string, string>,
): string | undefined {
  const variable = (name: string) => env[name] || env[name.toUpperCase()];
  const names = scheme === "ws" ? ["all", "https", "http"] : ["all", scheme];
  const proxy = names.map((name) => variable(`${name}_proxy`)).find(Boolean);
  if (!proxy) return undefined;
  const exceptions = variable("no_proxy")?.toLowerCase().split(/[\s,;]+/).filter(Boolean) ?? [];
  const isDirect = ["localhost", ...LOCAL_NETWORKS, ...exceptions]
    .some((exception) => covers(exception, destination));
  return isDirect ? undefined : proxy.includes("://") ? proxy : `http://${proxy}`;
}

/** An exception is `*`, a domain, an address or a network, as in `.example.com:8080` or `10.0.0.0/8`. */
function covers(exception: string, { hostname, port }: HostAndPort): boolean {
  const [, host = exception, onlyPort] = /^(\[.+\]|[^:]+):(\d+)$/.exec(exception) ?? [];
  if (onlyPort !== undefined && Number(onlyPort) !== port) return false;
  const [name = "", bits] = host.replace(/[[\]]/g, "").split("/");
  if (isIP(name)) return isInNetwork(hostname, name, bits);
  const pattern = name.replace(/^\./, "").split("*").map(RegExp.escape).join(".*");
  return new RegExp(`(^|\\.)${pattern}$`).test(hostname);
}

/** The networks are written as `10.0.0.0/8`. */
export function isInAnyNetwork(address: string, networks: string[]): boolean {
  return networks.some((network) => covers(network, { hostname: address, port: 0 }));
}

function isInNetwork(address: string, network: string, bits: string | undefined): boolean {
  const [family, size] = isIP(network) === 4 ? ["ipv4", 32] as const : ["ipv6", 128] as const;
  const prefix = Number(bits ?? size);
  if (isIP(address) !== isIP(network) || !(prefix >= 0 && prefix <= size)) return false;
  const networks = new BlockList();
  networks.addSubnet(network, prefix, family);
  return networks.check(address, family);
}
