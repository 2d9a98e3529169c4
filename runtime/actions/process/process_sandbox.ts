/** The one sandbox that all the processes of a run, or of a recording command, start in. */
import { dirname, join, relative } from "node:path";
import { reasonOf, RoteError } from "../../base/errors.ts";
import type { Home } from "../../base/home.ts";
import { listOf, oneLine, shellQuote } from "../../base/text.ts";
import { confine, type ProcessRequest } from "../../sandbox/confine.ts";
import { deniedRight, hiddenAmong, hiddenPathIn, missedPathIn } from "../../sandbox/denials.ts";
import { type GitGuard, isGitRefusal, undoChanges } from "../../sandbox/git/guard.ts";
import type { Grant } from "../../sandbox/grant.ts";
import { pathsNamedIn } from "../../sandbox/named_paths.ts";
import { RepositoryWatch } from "../../sandbox/git/new_repositories.ts";
import { expandPath, isWithin, realHome, realPathOf } from "../../sandbox/paths.ts";
import { runProcess } from "../../sandbox/run_process.ts";
import type { FinishedProcess, RunProcessOptions } from "../../sandbox/run_process.ts";
import { ClosedPaths, isVisible, planMounts } from "../../sandbox/mounts.ts";
import type { ExtraMounts, MountPlan } from "../../sandbox/mounts.ts";
import { inlineCodeAt } from "../../sandbox/scripts.ts";

const FILE_SECONDS = 120;
const GIT_REMEDY =
  "an agent cannot change git's hooks or settings, unless the user's --allow-write names that very path";

/** Plain data, so that it can be handed to the supervisor of a background process. */
export interface SandboxPlan {
  folder: string;
  grant: Grant;
  /** See `MountRequest`. */
  guardsHome?: boolean;
  provisions: ExtraMounts;
  /** Variables that every process in it gets. */
  env?: Record<string, string>;
  unconfined?: boolean;
  /** Fails a process that says it could not open a hidden path. */
  failsOnMiss?: boolean;
  /** Refuses code that names a hidden path of the user's home, since `test -f` would say nothing. */
  checksCode?: boolean;
  /** What would give each right that the grant lacks, as the user should be told it. */
  remedies: Record<keyof Grant, string>;
}

export interface SandboxPlanRequest extends Omit<SandboxPlan, "provisions"> {
  /** What the runner adds by flags. */
  allowed: Partial<Grant>;
  /** Folders that nobody granted by name, such as the caller's. They open no more of the home than they must. */
  implied?: Partial<Pick<Grant, "read" | "write">>;
  /** Values that the runner gave, each of which can be read if it is an absolute path. */
  mentioned: string[];
  provided: Partial<Pick<ExtraMounts, "read" | "write" | "hidden" | "tmp">>;
}

type ProcessLaunch = Pick<ProcessRequest, "env" | "within"> & { argv: string[] };

/** Resolves links once, so that no process can widen the grant of the next by changing one. */
export function planSandbox(home: Home, request: SandboxPlanRequest): SandboxPlan {
  const { grant, allowed, implied = {}, mentioned, provided, ...rest } = request;
  const closed = new ClosedPaths(home);
  const absolute = (paths: string[] = []) => paths.map((path) => expandPath(path, Deno.cwd()));
  const real = (paths: string[] = []) => absolute(paths).flatMap((path) => realPathOf(path) ?? []);
  const own = { read: real(provided.read), write: real(provided.write) };

  const isNotOwn = (path: string) =>
    ![...own.read, ...own.write].some((one) => isWithin(path, one));
  const named = real([...allowed.read ?? [], ...allowed.write ?? []]);
  const written = [...grant.write, ...allowed.write ?? [], ...implied.write ?? []];
  const writable = written.map((path) => writablePath(path, closed, named)).filter(isNotOwn);
  // The sandbox has devices and a /proc of its own, which a mount would spoil.
  const paths = mentioned.filter((text) => /^(\/(?!dev\/|proc\/)|~\/|~$)/.test(text));
  const around = real(implied.read).filter((path) => !closed.reasonFor(path));
  const readable = [...grant.read, ...allowed.read ?? [], ...paths, ...around];
  const user = realHome();
  const opensHome = real(paths).includes(user) ||
    [...real([...grant.read, ...grant.write]), ...named].some((path) => isWithin(user, path));
  const guardsHome = request.guardsHome ?? !opensHome;
  // Within a writable folder, a path adds nothing and could be swapped for a link.
  const staysMounted = (path: string) =>
    closed.reasonFor(path) ||
    !writable.some((folder) =>
      folder !== "/" && folder !== path && isWithin(path, folder) &&
      !(guardsHome && (folder === user
        ? path.startsWith(`${user}/.`)
        : isWithin(user, folder) && isWithin(path, user)))
    );
  return {
    ...rest,
    guardsHome,
    grant: {
      read: [...new Set(real(readable))].filter(isNotOwn).filter(staysMounted),
      write: [...new Set(writable)].filter(staysMounted),
      net: grant.net || (allowed.net ?? false),
      env: [...grant.env, ...allowed.env ?? []],
    },
    provisions: {
      ...own,
      hidden: real(provided.hidden),
      tmp: provided.tmp,
      named,
      namedWritable: real(allowed.write),
      spellings: absolute([...readable, ...written, ...provided.read ?? []]),
    },
  };
}

/** A path that ends in "/" is a folder, which is made if it is missing. */
function writablePath(written: string, closed: ClosedPaths, named: string[]): string {
  const path = expandPath(written, Deno.cwd());
  const refusal = (reason: string, hint?: string) =>
    new RoteError("usage", `cannot allow writes to ${path}: ${reason}`, { hint });
  let existing = path;
  while (realPathOf(existing) === undefined) existing = dirname(existing);
  const real = join(realPathOf(existing)!, relative(existing, path));
  const reason = closed.reasonFor(real, named.includes(real) ? real : "", "--allow-write");
  if (reason !== undefined) throw refusal(reason);
  if (existing === path) return real;
  const hint = "create it first; a grant that ends in / is made as a folder";
  if (!written.endsWith("/")) throw refusal("it does not exist", hint);
  try {
    Deno.mkdirSync(real, { recursive: true });
    return real;
  } catch (error) {
    throw refusal(reasonOf(error));
  }
}

export interface SandboxedExit extends FinishedProcess {
  /** How to allow what the sandbox seems to have refused. */
  remedy?: string;
  /** A hidden path that it had to do without. */
  missed?: string;
}

export class ProcessSandbox {
  readonly plan: SandboxPlan;
  readonly #home: Home;
  readonly #warn: (message: string) => void;

  constructor(home: Home, plan: SandboxPlan, warn: (message: string) => void) {
    this.#home = home;
    this.plan = plan;
    this.#warn = warn;
  }

  /** A copy with parts of the grant replaced. */
  with(grant: Partial<Grant>, remedies: Partial<SandboxPlan["remedies"]> = {}): ProcessSandbox {
    const { grant: old } = this.plan;
    const granted = { ...old, read: [...old.read, ...old.write], ...grant };
    return this.#copy({ grant: granted, remedies: { ...this.plan.remedies, ...remedies } });
  }

  /** A copy that also has what the user allows by flags, and the paths that they mention. */
  widened(allowed: Partial<Grant>, mentioned: string[]): ProcessSandbox {
    const { provisions: old, grant: { read, write, ...rights }, guardsHome, ...rest } = this.plan;
    const grant = { ...rights, read: [], write: [] };
    const more = planSandbox(this.#home, { ...rest, grant, allowed, mentioned, provided: old });
    const isNew = (path: string) =>
      guardsHome || more.provisions.named.includes(path) ||
      !write.some((one) => isWithin(path, one));
    return this.#copy({
      ...more,
      guardsHome: guardsHome && more.guardsHome,
      grant: {
        ...more.grant,
        read: [...read, ...more.grant.read.filter(isNew)],
        write: [...write, ...more.grant.write],
      },
      provisions: {
        ...old,
        named: [...old.named, ...more.provisions.named],
        spellings: [...old.spellings, ...more.provisions.spellings],
      },
    });
  }

  /** A copy for an agent. A hidden file is no failure there, since the agent reads the error. */
  forAgent(): ProcessSandbox {
    return this.#copy({ failsOnMiss: false, checksCode: false });
  }

  /** A copy for work that an agent steers, which must leave git's hooks and settings alone. */
  guardingGit(git: GitGuard | undefined): ProcessSandbox {
    return this.#copy({ provisions: { ...this.plan.provisions, git } });
  }

  /** Whether its processes can read a path, for what rote must read on their behalf. */
  shows(path: string): boolean {
    const { folder, grant, guardsHome, provisions, unconfined } = this.plan;
    const real = realPathOf(expandPath(path, folder));
    const request = { grant, guardsHome, program: "/bin/sh", folder, provisions };
    return real !== undefined &&
      (unconfined || isVisible(planMounts(this.#home, request).mounts, real));
  }

  /** A copy with more of rote's own folders mounted. */
  providing({ read, write, tmp }: Pick<ExtraMounts, "read" | "write" | "tmp">): ProcessSandbox {
    const old = this.plan.provisions;
    const provisions = {
      ...old,
      read: [...old.read, ...read.flatMap((path) => realPathOf(path) ?? [])],
      write: [...old.write, ...write],
      spellings: [...old.spellings, ...read],
      tmp: old.tmp ?? tmp,
    };
    return this.#copy({ provisions });
  }

  /** A copy with more variables for each process, or another folder to start in. */
  setting(
    { env, folder = this.plan.folder }: Partial<Pick<SandboxPlan, "env" | "folder">>,
  ): ProcessSandbox {
    return this.#copy({ folder, env: { ...this.plan.env, ...env } });
  }

  #copy(changes: Partial<SandboxPlan>): ProcessSandbox {
    return new ProcessSandbox(this.#home, { ...this.plan, ...changes }, this.#warn);
  }

  /** Throws if it cannot start. */
  async run(
    { argv: [program, ...args], ...launch }: ProcessLaunch,
    options: RunProcessOptions,
  ): Promise<SandboxedExit> {
    const ready = await confine(this.#home, {
      ...this.plan,
      ...launch,
      env: { ...this.plan.env, ...launch.env },
      program: program!,
      args,
    });
    ready.warnings.forEach(this.#warn);
    const { view } = ready;
    if (view && this.plan.checksCode) this.#checkCode([program!, ...args], view);
    const { git } = this.plan.provisions;
    const watch = git && new RepositoryWatch(git, view);
    const finished = await runProcess(ready, options).catch((error) => {
      throw options.signal?.aborted ? error : startError(program!, reasonOf(error));
    }).finally(() => this.#undoChangesToGit(watch));
    if (!view) return finished;
    const missed = this.plan.failsOnMiss ? missedPathIn(finished.stderr, args, view) : undefined;
    const remedy = finished.exit !== 0
      ? this.#remedyFor(finished.stderr.slice(-8192), args, view)
      : undefined;
    return { ...finished, missed, remedy: remedy ?? (missed && this.#remedyForHidden(missed)) };
  }

  #checkCode(argv: string[], view: MountPlan): void {
    const named = pathsNamedIn(argv[inlineCodeAt(argv) ?? -1] ?? "");
    const path = hiddenAmong(named, view).find((one) => isWithin(one, realHome()));
    if (path === undefined) return;
    throw new RoteError("not_granted", `cannot run ${argv[0]}: its code names the hidden ${path}`, {
      hint: this.#remedyForHidden(path),
    });
  }

  #remedyFor(stderr: string, args: string[], view: MountPlan): string | undefined {
    const { grant, remedies, provisions: { git } } = this.plan;
    if (git && isGitRefusal(stderr, git)) return GIT_REMEDY;
    const right = deniedRight(stderr, grant);
    const path = right === undefined || right === "read"
      ? hiddenPathIn(stderr, args, view)
      : undefined;
    return path === undefined ? right && remedies[right] : this.#remedyForHidden(path);
  }

  #remedyForHidden(path: string): string {
    const closed = new ClosedPaths(this.#home);
    const reason = closed.reasonFor(path, path);
    if (reason !== undefined) return reason;
    const flag = `--allow-read=${shellQuote(path)}`;
    const hidden = `the sandbox hides ${path}`;
    if (closed.reasonFor(path)) return `${hidden}, which holds credentials; only ${flag} shows it`;
    return this.plan.remedies.read.replace("if the sandbox hid a file", () => hidden)
      .replace("--allow-read=PATH", () => flag);
  }

  #undoChangesToGit(watch: RepositoryWatch | undefined): void {
    const { git } = this.plan.provisions;
    const changed = git && watch ? [...undoChanges(git), ...watch.undoChanges()] : [];
    if (changed.length === 0) return;
    const message = `the change to ${listOf(changed, "and")} was undone`;
    this.#warn(`${message}: ${GIT_REMEDY}`);
    throw new RoteError("not_granted", message, { hint: GIT_REMEDY });
  }

  /**
   * Runs a line of shell for rote's own ends, and gives what it prints. Files are read and written
   * this way, so that the kernel applies the grant, whatever links a process has laid.
   */
  async shell(script: string, { args, cwd, stdin, action }: ShellRequest) {
    const launch = { argv: ["/bin/sh", "-c", script, "sh", ...args], within: { cwd } };
    const done = await this.run(launch, { stdin, seconds: FILE_SECONDS });
    if (done.exit === 0) return done.stdout;
    const reason = oneLine(done.stderr).replace(/^sh: \d+: /, "") || "it is too large or slow";
    throw new RoteError("step_failed", `cannot ${action}: ${reason}`, { hint: done.remedy });
  }

  readFile(path: string): Promise<Uint8Array<ArrayBuffer>> {
    return this.shell('cat <"$1"', { args: [path], action: `read ${path}` });
  }
}

interface ShellRequest {
  args: string[];
  cwd?: string;
  stdin?: Uint8Array<ArrayBuffer>;
  /** What an error says could not be done. */
  action: string;
}

function startError(program: string, reason: string): RoteError {
  const because = (cause: string, hint?: string) =>
    new RoteError("step_failed", `cannot run ${program}: ${cause}`, { hint });
  if (/too long/i.test(reason)) {
    const hint = "pass a large value on standard input";
    return because("its arguments or variables are longer than the system allows", hint);
  }
  return because(
    /nul byte/i.test(reason) ? "an argument or variable holds a NUL character" : reason,
  );
}
