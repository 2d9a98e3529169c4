/** Runs a command line in the test's own process, at a third of the cost of starting bin/rote. */
import process from "node:process";
import { Home } from "../../runtime/base/home.ts";
import { setIo } from "../../runtime/base/io.ts";
import { watchGroup } from "../../runtime/base/process_group.ts";
import { closeUntouched } from "../../runtime/base/store/lost_changes.ts";
import { main } from "../../runtime/frontends/cli/main.ts";
import { IS_THOROUGH } from "./depth.ts";
import "./no_sync.ts";

/** Deno or the launcher reads these when the process starts. */
const READ_AT_START = /^(TZ|DENO_.*|.*_PROXY|.*_CERTS?(_.*)?|.*_CA_BUNDLE)$/i;

/** With --parallel, test files are threads that share one environment and working directory. */
const HAS_OWN_PROCESS = Deno.build.os !== "linux" ||
  !Deno.readTextFileSync("/proc/self/cmdline").includes("\0--parallel\0");

// A process that checks a new body costs as much as the one that runs it. It is left out for every
// home in this process: a command's, the library's, and the one that a fixture test makes.
if (!IS_THOROUGH) {
  const { has } = Home.prototype;
  Home.prototype.has = function (relative) {
    return relative.startsWith("cache/checked/") || has.call(this, relative);
  };
}

// The watcher of process groups ends with the last of them, and to start one copies this large
// process. A group that cannot exist keeps one watcher for all commands.
const NO_SUCH_GROUP = 2 ** 31 - 1;

/** The environment and directory of the tests, while a command has replaced them. */
let replaced;

export const testEnvironment = () => replaced?.env ?? Deno.env.toObject();
export const testDirectory = () => replaced?.cwd ?? Deno.cwd();

export function canRunInProcess(env) {
  return HAS_OWN_PROCESS && !replaced && Boolean(env.ROTE_HOME) &&
    Object.keys(env).every((name) => name === "NO_PROXY" || !READ_AT_START.test(name));
}

export async function runInProcess(args, { stdin = "", cwd, env, mainModule, denoCache }) {
  // That watcher would keep a benchmark from ending.
  if (Deno.mainModule.endsWith("_test.ts")) watchGroup(NO_SUCH_GROUP);
  const [stdout, stderr] = [new Output(), new Output()];
  const io = {
    stdin: { isTerminal: () => false, readable: new Blob([stdin]).stream() },
    stdout,
    stderr,
    addSignalListener() {},
    mainModule,
  };
  using _ = enter(cwd, env);
  using home = new CommandHome(denoCache);
  const code = await main(args, io, home);
  return { code, stdout: stdout.text, stderr: stderr.text };
}

function enter(cwd, env) {
  const before = { env: Deno.env.toObject(), cwd: Deno.cwd() };
  // Not Deno.chdir: Playwright makes node:path remember the directory until this is called.
  process.chdir(cwd);
  for (const [name, value] of Object.entries(env)) Deno.env.set(name, value);
  replaced = before;
  return {
    [Symbol.dispose]() {
      for (const name of Object.keys(env)) {
        if (name in before.env) Deno.env.set(name, before.env[name]);
        else Deno.env.delete(name);
      }
      process.chdir(before.cwd);
      setIo(Deno);
      replaced = undefined;
    },
  };
}

class Output {
  text = "";
  #decoder = new TextDecoder();

  isTerminal() {
    return false;
  }

  writeSync(bytes) {
    this.text += this.#decoder.decode(bytes, { stream: true });
    return bytes.length;
  }
}

class CommandHome extends Home {
  #denoCache;
  #stores = new Map();

  constructor(denoCache) {
    super();
    this.#denoCache = denoCache;
  }

  /** The homes share Deno's cache, so that each need not transpile the SDK again. */
  path(relative) {
    return relative.startsWith("cache/deno")
      ? `${this.#denoCache}/${relative}`
      : super.path(relative);
  }

  openDatabase(relative, migrations) {
    const store = super.openDatabase(relative, migrations);
    this.#stores.set(relative, store);
    return store;
  }

  closeDatabase(relative) {
    super.closeDatabase(relative);
    this.#stores.delete(relative);
  }

  /**
   * Leaves the write-ahead logs as an exit does. Merging them would hide a secret that a command
   * stored and then overwrote.
   */
  [Symbol.dispose]() {
    for (const [relative, store] of this.#stores) {
      try {
        closeUntouched(this.path(relative), store);
      } catch {
        // `release` has closed it for its long log, or the command has removed it.
        Promise.try(() => store.close()).catch(() => {});
      }
    }
  }
}
