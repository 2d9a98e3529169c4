/** Finds out whether a process connected to a server, which may then have acted on what it sent. */
import { orUndefined } from "../base/errors.ts";
import { pathOf } from "../base/home.ts";
import { installed } from "../base/installation.ts";
import { readTextIfAny, realPathOf } from "./paths.ts";

const PERL = "/usr/bin/perl";
const SCRIPT = pathOf(installed("runtime/sandbox/count_connections.pl"));
/** The processor's number in seccomp, then those of prctl, seccomp, connect, listen and getsockopt. */
const SYSTEM_CALLS = {
  x86_64: [0xc000003e, 157, 317, 42, 50, 55],
  aarch64: [0xc00000b7, 167, 277, 203, 201, 209],
};

export interface Connections {
  count: number;
  /** The last one is known to have carried a single request, of curl's. */
  isSingleRequest?: boolean;
}

/** Counts the connections of one process. Create it just before the process starts. */
export class ConnectionCounter {
  /**
   * The words to put before the command, if the counting script can be used. The script also ends
   * the command if rote is killed.
   */
  readonly starter: string[] | undefined;
  readonly #report = `/tmp/rote-connections-${crypto.randomUUID()}`;
  readonly #before = connectionsOfMachine();

  /** The script is used only in the sandbox: its seccomp filter would break `sudo` and daemons. */
  constructor({ confined }: { confined: boolean }) {
    this.starter = confined && realPathOf(PERL)
      ? [PERL, SCRIPT, String(Deno.pid), this.#report, SYSTEM_CALLS[Deno.build.arch].join()]
      : undefined;
  }

  /**
   * Gives the count, once the process has ended. If the script could not count, it gives all the
   * connections that the machine has made since the start. Undefined on a system without /proc.
   */
  finish(): Connections | undefined {
    const reported = orUndefined(() => Deno.readLinkSync(this.#report));
    if (reported !== undefined) {
      orUndefined(() => Deno.removeSync(this.#report));
      const [count, kind] = reported.split(" ");
      return { count: Number(count), isSingleRequest: kind === "single" };
    }
    const [before, after] = [this.#before, connectionsOfMachine()];
    if (!before || !after) return undefined;
    return { count: Math.max(0, after.opened - before.opened - (after.failed - before.failed)) };
  }
}

/** The kernel's totals of TCP connections that were attempted, over IPv4 and IPv6, and that failed. */
function connectionsOfMachine(): { opened: number; failed: number } | undefined {
  const [names, values] = (readTextIfAny("/proc/net/snmp")?.match(/^Tcp: .*/gm) ?? [])
    .map((line) => line.split(" "));
  if (!names || !values) return undefined;
  const total = (name: string) => Number(values[names.indexOf(name)]);
  return { opened: total("ActiveOpens"), failed: total("AttemptFails") };
}
