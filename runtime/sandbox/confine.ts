/** Takes a command and a grant, and gives a process that can reach only what the grant names. */
import { RoteError } from "../base/errors.ts";
import type { Home } from "../base/home.ts";
import { bubblewrapOptions, findBubblewrap } from "./bubblewrap.ts";
import { callerEnvironment, type Grant, grantedEnvironment } from "./grant.ts";
import { findProgram } from "./tools.ts";
import { type ExtraMounts, type MountPlan, type MountRequest, planMounts } from "./mounts.ts";

export interface ProcessRequest {
  /** A name on `PATH`, or a path. */
  program: string;
  args: string[];
  /** The working directory. Only the grant makes it readable. */
  folder: string;
  grant: Grant;
  guardsHome?: MountRequest["guardsHome"];
  /** Variables to add, which may be secrets: no command line ever holds them. */
  env?: Record<string, string>;
  provisions?: ExtraMounts;
  /** A folder to change to, and a file for standard input. The sandbox opens them, so the grant holds. */
  within?: { cwd?: string; stdinFile?: string };
  /** Runs it with the user's own rights and environment, because they asked for that. */
  unconfined?: boolean;
}

/** The `$0` of the shell that starts the program, and so the prefix of that shell's errors. */
const STARTER = "rote-sandbox";

/** A process that is ready for `runProcess`. */
export interface Confinement {
  command: string[];
  folder: string;
  env: Record<string, string>;
  /** False where this machine has no sandbox. The caller decides whether to run it all the same. */
  confined: boolean;
  /** False only where the sandbox keeps it from the network. */
  hasNetwork: boolean;
  /** The mounts that it sees, if it is confined. */
  view?: MountPlan;
  /** One for each part of the grant that the process does not get. */
  warnings: string[];
}

/** Builds the sandboxed command. Throws if the program is missing or a write cannot be granted. */
export async function confine(home: Home, request: ProcessRequest): Promise<Confinement> {
  const { grant, guardsHome, provisions, unconfined } = request;
  const folder = Deno.realPathSync(request.folder);
  // A program path that a Play chose is resolved inside the sandbox. Resolving it here would mount
  // it, and so let a Play read any file by naming it as a program.
  const isInside = provisions !== undefined &&
    (request.program.includes("/") || request.env?.PATH !== undefined);
  const program = isInside ? request.program : findProgram(request.program, folder);
  if (program === undefined) throw missingProgram(request.program);
  const inherited = unconfined ? callerEnvironment() : grantedEnvironment(grant);
  const { starter, env } = starterOf({ ...inherited, ...request.env }, request.within);
  const command = [...starter, program, ...request.args];
  const bare = { command, folder, env, confined: false, hasNetwork: true };
  if (unconfined) return { ...bare, warnings: [] };
  const bubblewrap = await findBubblewrap();
  if ("lacking" in bubblewrap) {
    const warning = `${request.program} runs with your own access to files and the network, ` +
      `since ${bubblewrap.lacking}`;
    return { ...bare, warnings: [warning] };
  }
  const mounted = isInside ? "/bin/sh" : program;
  const view = planMounts(home, { grant, guardsHome, program: mounted, folder, provisions });
  const options = bubblewrapOptions(view, { net: grant.net, folder, tmp: provisions?.tmp });
  return {
    command: [bubblewrap.path, ...options, ...command],
    folder,
    env,
    confined: true,
    hasNetwork: grant.net,
    view,
    warnings: view.warnings,
  };
}

/** Whether a message is from the sandbox, which never got as far as the program. */
export function isStartFailure(stderr: string): boolean {
  return stderr.startsWith("bwrap: ") || stderr.startsWith(`${STARTER}: `);
}

/**
 * Variables travel under harmless names and get their own inside the sandbox. Set directly, one such
 * as LD_PRELOAD would act on bubblewrap; passed with --setenv, a secret would show in `ps`.
 */
function starterOf(variables: Record<string, string>, within: ProcessRequest["within"] = {}) {
  const env = Object.fromEntries(
    Object.entries(variables).map(([name, value], at) => [`ROTE_SET_${at}`, `${name}=${value}`]),
  );
  const steps = Object.keys(env).map((carrier) => `export "$${carrier}"; unset ${carrier}`);
  const { cwd, stdinFile } = within;
  if (cwd !== undefined) steps.push('cd -- "$1" || exit 126; shift');
  if (stdinFile !== undefined) steps.push('command exec <"$1" || exit 126; shift');
  const paths = [cwd ?? [], stdinFile ?? []].flat();
  return { starter: ["/bin/sh", "-c", [...steps, 'exec "$@"'].join("; "), STARTER, ...paths], env };
}

function missingProgram(name: string): RoteError {
  const isPath = name.includes("/");
  const reason = isPath ? "there is no such executable file" : "there is no such program on PATH";
  return new RoteError("not_found", `cannot run ${name}: ${reason}`, {
    hint: isPath
      ? "check the path, and that the file has its x bit"
      : "install it, or add its folder to PATH",
  });
}
