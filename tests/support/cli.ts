import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { settleDenoCache } from "../../runtime/base/deno_cache.ts";
import { IS_THOROUGH } from "./depth.ts";
import { canRunInProcess, runInProcess, testDirectory, testEnvironment } from "./in_process.ts";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const BIN = join(ROOT, "bin/rote");

const cleanUps = new DisposableStack();
addEventListener("unload", () => cleanUps.dispose());

/** Calls `cleanUp` when the tests of this process have ended. The last one given is called first. */
export const atEnd = (cleanUp) => cleanUps.defer(cleanUp);

/** A folder that lasts until the tests end, holding the given files. */
export function scratch(files = {}) {
  const folder = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "rote-test-" }));
  atEnd(() => Deno.removeSync(folder, { recursive: true }));
  return writeFiles(folder, files);
}

export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    const path = join(folder, name);
    Deno.mkdirSync(dirname(path), { recursive: true });
    Deno.writeFileSync(
      path,
      typeof content === "string" ? new TextEncoder().encode(content) : content,
    );
  }
  return folder;
}

export function filesUnder(folder) {
  return [...Deno.readDirSync(folder)].flatMap(({ name, isDirectory, isFile }) =>
    isDirectory ? filesUnder(join(folder, name)) : isFile ? [join(folder, name)] : []
  );
}

export function filesHolding(folder, text) {
  return filesUnder(folder)
    .filter((path) => new TextDecoder("latin1").decode(Deno.readFileSync(path)).includes(text));
}

export async function execute(program, args, { stdin = "", env, clearEnv, ...options } = {}) {
  const child = new Deno.Command(program, {
    args,
    stdin: "piped",
    stdout: "piped",
    stderr: "piped",
    cwd: testDirectory(),
    clearEnv: true,
    env: { ...!clearEnv && testEnvironment(), ...env },
    ...options,
  }).spawn();
  await new Blob([stdin]).stream().pipeTo(child.stdin).catch(() => {});
  const { code, stdout, stderr } = await child.output();
  const decoder = new TextDecoder();
  return { code, stdout: decoder.decode(stdout), stderr: decoder.decode(stderr) };
}

let denoCache;
let usesOfCache = 0;

/** The folder whose cache/deno the homes of this process share. Deno reads its logs at each start. */
export function sharedDenoCache() {
  denoCache ??= scratch();
  if (++usesOfCache % 50 === 0) settleDenoCache(join(denoCache, "cache/deno"));
  return denoCache;
}

let installation;

/** A script Play or a stage gets the bundle that its rote started from, which bin/rote keeps fresh. */
async function prepareInstallation() {
  await execute(BIN, ["version"], { env: { ROTE_HOME: scratch() } });
  return { mainModule: `file://${join(ROOT, ".cache/call/cli.js")}` };
}

/**
 * rote's command line, in a home of its own. Objects among the words are passed as JSON.
 *
 * A command runs in the test's process. It starts bin/rote instead if `spawns` is set, if another
 * command is running, if its variables are ones that Deno reads at start-up, or with ROTE_ALL_TESTS.
 */
export class Cli {
  spawns = IS_THOROUGH;
  cwd = scratch();
  home = join(scratch(), "home");

  constructor(env = {}) {
    this.env = {
      ROTE_HOME: this.home,
      ROTE_WORKSPACE: "",
      ROTE_NO_PROGRESS: "1",
      NO_PROXY: "127.0.0.1",
      ...env,
    };
  }

  async run(words, { exit = 0, stdin, env, cwd = this.cwd, spawns = this.spawns } = {}) {
    const args = words.map((word) =>
      typeof word === "object" ? JSON.stringify(word) : String(word)
    );
    const options = { stdin, cwd, env: { ...this.env, ...env } };
    const shared = await (installation ??= prepareInstallation());
    const done = !spawns && canRunInProcess(options.env)
      ? await runInProcess(args, { ...options, ...shared, denoCache: sharedDenoCache() })
      : await execute(BIN, args, options);
    if (exit !== null) {
      assert.equal(done.code, exit, `rote ${args.join(" ")}\n${done.stdout}${done.stderr}`);
    }
    return done;
  }

  async ok(...words) {
    return (await this.run(words)).stdout.trimEnd();
  }

  /** Expects the exit status, and gives what was printed to standard error. */
  async fails(exit, ...words) {
    const { stderr } = await this.run(words, { exit });
    assert.doesNotMatch(stderr, /^\s+at /m);
    return stderr;
  }

  async reply(words, options) {
    return JSON.parse((await this.run([...words, "--json"], options)).stdout);
  }

  async data(...words) {
    return (await this.reply(words)).data;
  }

  /** Calls the adapter "shop" and gives the response's address. */
  async call(operation, args = {}, ...flags) {
    return `@${(await this.data("shop_call", operation, args, ...flags)).id}`;
  }

  async query(address, query) {
    return JSON.parse(await this.ok(address, query));
  }

  async result(play, ...words) {
    return JSON.parse(await this.ok("play", "run", play, ...words, "--output=json"));
  }

  /** Adds the adapter "shop" with its token, and opens the workspace "w". */
  async connect(api, guard = "audit") {
    await this.ok("adapter", "new", "shop", api.specUrl, "--auth", "bearer");
    await this.run(["token", "set", "shop"], { stdin: `${api.token}\n` });
    if (guard !== "confirm") await this.ok("adapter", "set", "shop", "write_guard", guard);
    await this.ok("init", "w");
    return this;
  }

  configure(text) {
    writeFiles(this.home, { "config.jsonc": text });
  }
}

/** For a test that is about the process, or about the first run of a body. */
export class SpawningCli extends Cli {
  spawns = true;
}

/** The source of a Play written by hand. With steps and no `body`, its runs start no Deno sandbox. */
export function playSource(front, body) {
  const execution_model = front?.steps && body === undefined
    ? "steps_only"
    : "steps_with_presentation";
  const all = { name: "made", metadata: { execution_model }, ...front };
  // JSON is valid YAML.
  const lines = Object.entries(all).map(([key, value]) => ` * ${key}: ${JSON.stringify(value)}\n`);
  return `/**\n * @rote-frontmatter\n * ---\n${lines.join("")} * ---\n */
const { FlowOutput, loadPresentationContext } = await import("__ROTE_PRESENTATION_SDK__");
const out = new FlowOutput();
const ctx = await loadPresentationContext();
${body ?? "out.result(null);"}\n`;
}

/** Writes such a Play into a folder of its own, and gives the path of its main.ts. */
export function writePlay(front, body, files = {}) {
  return join(scratch({ "main.ts": playSource(front, body), ...files }), "main.ts");
}
