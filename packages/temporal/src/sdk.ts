/** Installs Temporal's SDK, and says whether it is there. This file loads without it. */
import { reasonOf, RoteError, unlessMissing } from "../../../runtime/base/errors.ts";
import { pathOf } from "../../../runtime/base/home.ts";
import { installed } from "../../../runtime/base/installation.ts";

/** For a rote that npm has installed, both are in the user's cache: see `bin/bundle`. */
const PACKAGE = pathOf(installed("packages/temporal"));
const DRAFTS = pathOf(installed(".cache/temporal"));

const MODULES = `${PACKAGE}/node_modules`;
/** A copy of the lock file that the SDK was installed from, which an upgrade of rote may outdate. */
const STAMP = ".rote-lock.json";
const NPM_CI = "ci --ignore-scripts --include=optional --no-audit --no-fund --loglevel=error";
/** npm passes over an optional package that it cannot fetch, and the native parts are such packages. */
const LOAD_CHECK = 'require("@temporalio/worker"); require("@swc/core").transformSync("")';

function sdkState(): "current" | "outdated" | "missing" {
  const stamp = unlessMissing(() => Deno.readTextFileSync(`${MODULES}/${STAMP}`));
  if (stamp === undefined) return "missing";
  return stamp === Deno.readTextFileSync(`${PACKAGE}/package-lock.json`) ? "current" : "outdated";
}

/** Call this before importing any other file of the package. */
export function requireSdk(): void {
  const state = sdkState();
  if (state === "current") return;
  const reason = state === "missing"
    ? "is not installed"
    : "was installed for another version of rote";
  throw new RoteError("dependency_missing", `this needs the Temporal package, which ${reason}`, {
    hint: "rote worker install",
  });
}

/** Does nothing if the SDK is current and loads. `onStart` is called before anything is downloaded. */
export async function installSdk(onStart: () => void): Promise<{ path: string; changed: boolean }> {
  try {
    Deno.mkdirSync(DRAFTS, { recursive: true });
    using lock = Deno.openSync(`${DRAFTS}.lock`, { create: true, write: true });
    await lock.lock(true);
    const isSound = sdkState() === "current" && await loads(PACKAGE).then(() => true, () => false);
    try {
      if (!isSound) {
        onStart();
        await replaceModules();
      }
    } finally {
      // The npm of an install that was killed may still write here. The next install clears that up.
      await Deno.remove(DRAFTS, { recursive: true }).catch(() => {});
    }
    return { path: MODULES, changed: !isSound };
  } catch (error) {
    if (error instanceof RoteError) throw error;
    throw new RoteError("temporal_failed", `cannot install in ${PACKAGE}: ${reasonOf(error)}`, {
      hint: "check the free space and permissions there, and run rote worker install again",
    });
  }
}

/** npm works in a draft, so that an install that fails or is interrupted leaves no half of an SDK. */
async function replaceModules(): Promise<void> {
  const draft = `${DRAFTS}/${crypto.randomUUID()}`;
  Deno.mkdirSync(draft);
  for (const name of ["package.json", "package-lock.json"]) {
    Deno.writeFileSync(`${draft}/${name}`, Deno.readFileSync(`${PACKAGE}/${name}`));
  }
  await run("npm", [...NPM_CI.split(" "), "--prefix", draft], draft);
  await loads(draft);
  Deno.renameSync(`${draft}/package-lock.json`, `${draft}/node_modules/${STAMP}`);
  unlessMissing(() => Deno.renameSync(MODULES, `${draft}/replaced`));
  Deno.renameSync(`${draft}/node_modules`, MODULES);
}

function loads(folder: string): Promise<void> {
  return run("node", ["--eval", LOAD_CHECK], folder);
}

async function run(program: string, args: string[], cwd: string): Promise<void> {
  const child = unlessMissing(() =>
    new Deno.Command(program, { args, cwd, stdin: "null", stdout: "null", stderr: "piped" }).spawn()
  );
  if (!child) {
    throw new RoteError(
      "dependency_missing",
      `the Temporal package is installed with ${program}, which is not on PATH`,
      {
        hint: "install Node 20 or later with npm, and run rote worker install again",
      },
    );
  }
  const { success, stderr } = await child.output();
  if (success) return;
  const said = new TextDecoder().decode(stderr).trim();
  throw new RoteError(
    "temporal_failed",
    `cannot install the Temporal package: ${program} failed\n${said}`,
    {
      hint: "nothing was changed; once that is mended, run rote worker install again",
    },
  );
}
