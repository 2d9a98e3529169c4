/** Takes a Play from `git+URL#ref:path`, with git and the user's own access to the repository. */
import { dirname, join } from "node:path";
import { readConfig } from "../../base/config.ts";
import { reasonOf, RoteError, unlessMissing } from "../../base/errors.ts";
import type { Home } from "../../base/home.ts";
import { io } from "../../base/io.ts";
import { clip, oneLine } from "../../base/text.ts";
import { digestToApprove, walkPlayTree } from "../../engine/play_tree.ts";
import { loadPlay } from "../../plays/library/load.ts";
import type { Play } from "../../plays/format/play.ts";
import { findPulls, notePull, type Pull } from "../../plays/library/pulls.ts";
import { recipesOf } from "../../plays/format/recipes.ts";
import { contentsOf, invalidPackage, UNPACKED_MIB } from "../package/archive.ts";
import { gather } from "../package/gather.ts";
import { keepPackage } from "./cache.ts";
import type { FetchOptions } from "./pull.ts";

const FORM =
  /^git\+((?:https?|ssh|git|file):\/\/[^#\s]+|\w[\w.-]*@\w[\w.-]*:[^#\s]+|\/[^#]+)(?:#(\w[\w./+@-]*)?(?::(.*))?)?$/;
const COMMIT = /^([0-9a-f]{40}|[0-9a-f]{64})$/;

interface GitAddress {
  url: string;
  ref: string;
  path: string;
}

/** A commit that is here already needs no server. A branch or a tag is asked for again. */
export async function pullFromGit(
  home: Home,
  target: string,
  { warn, offline }: FetchOptions,
): Promise<Pull> {
  const address = addressOf(target);
  const place = { source: `git+${address.url}`, name: address.path, version: address.ref };
  const kept = findPulls(home, { name: place.name })
    .find(({ source, version }) => source === place.source && version === place.version);
  if (kept && (offline || COMMIT.test(address.ref))) return kept;
  const checkout = Deno.realPathSync(dirname(home.prepare(`cache/git-${crypto.randomUUID()}/any`)));
  try {
    const failure = await fetchInto(checkout, address, (await readConfig(home)).request_timeout);
    if (failure !== undefined && (!kept || /remote ref|not our ref/.test(failure))) {
      const message = `cannot fetch ${address.ref} of ${address.url}: ${failure}`;
      throw new RoteError("registry_failed", message);
    }
    if (failure !== undefined) {
      warn(`cannot fetch ${address.url}: ${failure}; going on with ${address.ref} as it last was`);
      return kept!;
    }
    const pull = { ...place, ...await keepPlay(home, { checkout, path: address.path, target }) };
    notePull(home, pull);
    return pull;
  } finally {
    Deno.removeSync(checkout, { recursive: true });
  }
}

function addressOf(target: string): GitAddress {
  const [, url, ref = "HEAD", path = ""] = FORM.exec(target) ?? [];
  // The target is not repeated: it may hold a password.
  if (url === undefined || /^https?:\/\/[^/]*@|^\w+:\/\/[^/@]*:[^/]*@/.test(url)) {
    const message = "a Play in git is git+URL#REF:PATH, with no password or token in the URL";
    throw new RoteError("usage", message, {
      hint:
        "as in git+https://git.example.com/acme/plays#main:digest; git's own credential helper signs in",
    });
  }
  return { url, ref, path: path.replace(/^\.?\/+|\/+$/g, "") || "." };
}

/** Gives why it failed, if it did. */
async function fetchInto(folder: string, { url, ref }: GitAddress, seconds: number) {
  const inherited = Object.entries(Deno.env.toObject())
    // Within a hook, these name the user's own repository.
    .filter(([name]) =>
      !/^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|NAMESPACE)$/.test(name)
    );
  const env = {
    ...Object.fromEntries(inherited),
    GIT_ALLOW_PROTOCOL: "http:https:ssh:git:file",
    GIT_LFS_SKIP_SMUDGE: "1",
    LC_ALL: "C",
    ...!io.stdin.isTerminal() && { GIT_TERMINAL_PROMPT: "0" },
  };
  const settings = ["core.hooksPath=/dev/null", "core.autocrlf=false", "core.symlinks=true"]
    .flatMap((one) => ["-c", one]);
  const signal = AbortSignal.timeout(seconds * 1000);
  const commands = [["init"], ["fetch", "--depth=1", "--no-tags", "--", url, ref], [
    "checkout",
    "FETCH_HEAD",
  ]];
  for (const [command, ...words] of commands) {
    const args = [...settings, command!, "--quiet", ...words];
    const child = start({ args, cwd: folder, env, signal });
    // A helper of git's can outlive it and hold the pipe, so the end of that is not waited for past the limit.
    const aborted = new Promise<string>((done) => signal.addEventListener("abort", () => done("")));
    const said = Promise.race([child.stderr.text(), aborted]);
    if ((await child.status).success) continue;
    return signal.aborted ? `no answer in ${seconds} s` : clip(oneLine(await said), 300);
  }
}

function start(options: Deno.CommandOptions): Deno.ChildProcess {
  try {
    const streams = { stdin: "null", stdout: "null", stderr: "piped" } as const;
    return new Deno.Command("git", { ...options, ...streams, clearEnv: true }).spawn();
  } catch (error) {
    throw new RoteError("dependency_missing", `cannot run git: ${reasonOf(error)}`, {
      hint: "install git",
    });
  }
}

/** A called Play is found by its path, or by its name as a folder beside its caller's. */
async function keepPlay(
  home: Home,
  { checkout, path, target }: { checkout: string; path: string; target: string },
): Promise<Pick<Pull, "digest" | "entry">> {
  async function load(place: string, what: string): Promise<Play> {
    const real = unlessMissing(() => Deno.realPathSync(place));
    const entry = real && Deno.statSync(real).isDirectory
      ? unlessMissing(() => Deno.realPathSync(`${real}/main.ts`))
      : real;
    if (entry === undefined) throw new RoteError("not_found", `${target} has no Play ${what}`);
    if (!entry.startsWith(`${checkout}/`)) {
      throw invalidPackage(target, `${what} leaves the repository`);
    }
    return await loadPlay(home, entry);
  }
  const root = await load(join(checkout, path), `at ${path}`);
  const tree = await walkPlayTree(root, (step, trail) => {
    const { folder, entry } = trail.at(-1)!;
    const isSibling = !/^\.\.?\//.test(step.play) && entry.endsWith("/main.ts");
    return load(join(folder, isSibling ? ".." : "", step.play), step.play);
  });
  const { files, ...layout } = gather(tree);
  if ([...files.values()].reduce((size, { length }) => size + length, 0) > UNPACKED_MIB * 2 ** 20) {
    throw invalidPackage(target, `it is over the limit of ${UNPACKED_MIB} MiB`);
  }
  const adapters = Object.assign({}, ...tree.toReversed().map(recipesOf));
  const draft = { kind: "play", name: root.name, version: root.version ?? null, adapters } as const;
  const contents = await contentsOf({ ...draft, ...layout }, files)
    .catch((error) => Promise.reject(invalidPackage(target, reasonOf(error))));
  const digest = await digestToApprove(tree);
  keepPackage(home, { ...contents, digest });
  return { digest, entry: layout.entry! };
}
