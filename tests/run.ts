/**
 * Runs the test files in groups, each group in one `deno test` process.
 * Usage: deno task test [FOLDER or FILE ...]
 */
import { dirname, join, relative, resolve } from "node:path";
import { atEnd, BIN, execute, ROOT, scratch } from "./support/cli.ts";
import { isPresent } from "./support/needs.ts";

/**
 * These start first, so that no core is left idle while one of them ends. Those that mostly wait
 * alternate with those that compute. A file that is named here is a group of its own.
 */
const LONGEST = [
  "temporal",
  "Gitea",
  "adapters",
  "actions/browser",
  "compiler",
  "actions/browser/replay_test.ts",
  "faults",
  "frontends/mcp",
  "frontends/cli",
  "agents/plans",
  "engine",
  "registry",
  "vault",
  "sandbox",
  "frontends/ui",
  "end_to_end",
  "answers",
  "agents/stage",
  "agents/assemblies",
  "lifecycle",
  "actions/call",
  "plays",
];
/** The other folders are short, and each would take as long to load rote as to test it. */
const REST = "the other folders";
/** More than there are cores, since many tests wait for a server, a page or the disk. */
const JOBS = Number(Deno.env.get("DENO_JOBS")) || navigator.hardwareConcurrency + 2;

/**
 * Leaves out the folders that npm adds, which each sandboxed process would search and mount. Python's
 * own is added, since the script that a version manager starts it with is slower than Python.
 */
async function searchPath() {
  const given = Deno.env.get("PATH").split(":").filter((folder) =>
    !folder.includes("/node_modules/")
  );
  if (!isPresent("python3")) return given.join(":");
  const { stdout } = await execute("python3", ["-c", "import sys; print(sys.executable)"]);
  const own = dirname(stdout.trim());
  return (stdout === "" || given.includes(own) ? given : [own, ...given]).join(":");
}

function testFilesIn(path) {
  if (Deno.statSync(path).isFile) return path.endsWith("_test.ts") ? [path] : [];
  if (path.endsWith("/node_modules")) return [];
  return [...Deno.readDirSync(path)].flatMap(({ name }) => testFilesIn(join(path, name))).sort();
}

/** A file's folder if that is among the longest, unless it needs the one Gitea that a process starts. */
function groupOf(file) {
  if (/sharedGitea|measureTasks/.test(Deno.readTextFileSync(file))) return "Gitea";
  const name = relative(join(ROOT, "tests"), file);
  return [name, dirname(name)].find((group) => LONGEST.includes(group)) ?? REST;
}

/**
 * Takes what a program that a test has killed could not remove. Its path is short, since sockets are
 * made within it, and Gitea, which runs as another user, can pass through.
 */
function temporaryFolder() {
  const folder = Deno.makeTempDirSync({ dir: "/tmp", prefix: "rote-" });
  Deno.chmodSync(folder, 0o711);
  atEnd(() => Deno.removeSync(folder, { recursive: true }));
  return folder;
}

async function runGroup(name, files) {
  const flags = ["test", "-A", "--no-check", "tests/support/group.ts", "--"];
  const { code, stdout, stderr } = await execute(Deno.execPath(), [...flags, ...files], {
    cwd: ROOT,
    env: { NO_COLOR: "1", PATH, TMPDIR: temporaryFolder() },
  });
  const report = stdout.replace(/^(running \d+ tests? from).*/m, `$1 ${name}`);
  const summary = /^(ok|FAILED) \| .*/m.exec(stdout)?.[0] ?? "";
  const count = (outcome) => Number(new RegExp(`(\\d+) ${outcome}`).exec(summary)?.[1] ?? 0);
  console.log(report + stderr);
  return { name, hasPassed: code === 0, count };
}

const began = performance.now();
const paths = Deno.args.length > 0 ? Deno.args.map((path) => resolve(path)) : [join(ROOT, "tests")];
const rank = ([name]) => LONGEST.indexOf(name === REST ? "engine" : name);
const queue = [...Map.groupBy(paths.flatMap(testFilesIn), groupOf)].sort((a, b) =>
  rank(a) - rank(b)
);

// Each of these makes one of the launcher's bundles, which several groups would else make at once.
await Promise.all(
  ["version", "@1", "a_probe", "run"].map((word) =>
    execute(BIN, [word], { env: { ROTE_HOME: scratch() } })
  ),
);

const PATH = await searchPath();
const results = [];
await Promise.all(Array.from({ length: JOBS }, async () => {
  while (queue.length > 0) results.push(await runGroup(...queue.shift()));
}));

const failed = results.filter(({ hasPassed }) => !hasPassed).map(({ name }) => name);
const totals = ["passed", "failed", "ignored"]
  .map((outcome) => `${results.reduce((sum, { count }) => sum + count(outcome), 0)} ${outcome}`);
const seconds = Math.round((performance.now() - began) / 1000);
const verdict = failed.length > 0 ? `FAILED in ${failed.join(", ")}` : "ok";
console.log(`${verdict} | ${totals.join(" | ")} (${seconds}s)`);
Deno.exitCode = failed.length > 0 || results.length === 0 ? 1 : 0;
