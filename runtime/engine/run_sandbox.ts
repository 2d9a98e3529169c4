/** The scratch folder and the grant that the processes of one Play in a run share. */
import { resolve } from "node:path";
import { orUndefined, RoteError } from "../base/errors.ts";
import { sha256 } from "../base/hash.ts";
import { asText, type Json, type JsonObject, own } from "../base/json.ts";
import { packageEntries } from "../plays/format/play.ts";
import {
  planSandbox,
  ProcessSandbox,
  type SandboxPlanRequest,
} from "../actions/process/process_sandbox.ts";
import { parseTemplate } from "../query/references.ts";
import { findBubblewrap } from "../sandbox/bubblewrap.ts";
import { folderAndRepository, possiblePaths } from "../sandbox/default_reads.ts";
import { type Grant, toGrant } from "../sandbox/grant.ts";
import { entriesIn, realPathOf } from "../sandbox/paths.ts";
import { removeTree } from "../sandbox/folders.ts";
import type { RunSetting } from "./step_kind.ts";

const REMEDIES: Record<keyof Grant, string> = {
  read: "if the sandbox hid a file: --allow-read=PATH, or permissions.read in the frontmatter",
  write:
    "the sandbox allows a write with --allow-write=PATH, or permissions.write in the frontmatter",
  net: "the sandbox allows the network with --allow-net, or permissions.net in the frontmatter",
  env: "the sandbox passes a variable with --allow-env=NAME, or permissions.env in the frontmatter",
};

interface RunSandboxOptions {
  /** Names the scratch folder. A resumed run has the same key, and so finds its steps' files. */
  key: string;
  runId: string;
  startedAt: Date;
  /** Where the caller was when the run first began. */
  callerFolder: string;
  parameters: JsonObject;
  words: string[];
  offered?: Json[];
}

export class RunSandbox {
  readonly sandbox: ProcessSandbox;
  readonly #folder: string;
  readonly #tmp: string;
  readonly #links: string[];
  /** The paths under /tmp that the runner named, and that do not exist. */
  readonly #wished: string[];
  readonly #warn: (message: string) => void;

  private constructor(setting: RunSetting, options: RunSandboxOptions, name: string) {
    const { gateway: { home }, play, allowed = {}, unconfined, stage, warn } = setting;
    const { callerFolder, parameters, words, offered = [] } = options;
    // The run's /tmp lies outside the scratch folder, where a process could swap it for a link.
    const tmp = this.#tmp = makeFolder(home.path(`cache/tmp/${name}`));
    const folder = this.#folder = makeFolder(home.path(`workspaces/${name}`));
    const entries = packageEntries(play);
    this.#links = entries.filter((entry) => !entry.includes("."));
    for (const entry of this.#links) {
      orUndefined(() => Deno.symlinkSync(`${play.folder}/${entry}`, `${folder}/${entry}`));
    }
    const values = play.package ? offered : [...Object.values(parameters), ...words];
    const mentioned = possiblePaths(values);
    this.#wished = mentioned.filter((path) => /^\/tmp\/./.test(path) && !realPathOf(path));
    this.#warn = warn;
    const plan = planSandbox(home, {
      folder,
      grant: declaredGrant(setting, options),
      allowed,
      mentioned: [],
      ...!play.permissions && defaultReads(setting, { callerFolder, mentioned }),
      provided: { read: entries.map((entry) => `${play.folder}/${entry}`), write: [folder], tmp },
      env: { ROTE_RUN_ID: options.runId, ROTE_RUN_STARTED_AT: options.startedAt.toISOString() },
      unconfined,
      failsOnMiss: true,
      checksCode: !play.permissions && !play.package,
      remedies: REMEDIES,
    });
    this.sandbox = new ProcessSandbox(home, plan, warn).guardingGit(stage?.plan.provisions.git);
  }

  static async prepare(setting: RunSetting, options: RunSandboxOptions): Promise<RunSandbox> {
    if (setting.play.package && !setting.unconfined) await requireSandbox(setting);
    const name = setting.play.name.replace(/[^\w-]+/g, "-").slice(0, 64);
    const hash = (await sha256(options.key)).slice(0, 8);
    return new RunSandbox(setting, options, `dag-${name}-${hash}`);
  }

  /** Cleans up after a run that will not be resumed. A scratch folder with files in it is kept. */
  clear(): void {
    const placeOf = (path: string) => this.#tmp + resolve(path).slice("/tmp".length);
    const strayed = this.#wished.filter((path) => orUndefined(() => Deno.lstatSync(placeOf(path))));
    for (const path of strayed) {
      this.#warn(
        `${path} was made in the run's own /tmp, and is at ${placeOf(path)}; ` +
          "to have it in yours, make its folder or the file first and give that to --allow-write",
      );
    }
    if (strayed.length === 0) removeTree(this.#tmp);
    const entries = entriesIn(this.#folder);
    if (entries.some(({ name, isSymlink }) => !isSymlink || !this.#links.includes(name))) return;
    removeTree(this.#folder);
  }
}

async function requireSandbox({ play }: RunSetting): Promise<void> {
  const found = await findBubblewrap();
  if (!("lacking" in found)) return;
  const message = `${play.name} comes from elsewhere, and nothing would confine its processes`;
  const hint = "if you trust it with all your files and rights, add --no-sandbox";
  throw new RoteError("not_granted", `${message}: ${found.lacking}`, { hint });
}

function makeFolder(path: string): string {
  Deno.mkdirSync(path, { recursive: true, mode: 0o700 });
  return Deno.realPathSync(path);
}

/** For a Play with no `permissions`. One that a stage runs sees no more than the stage does. */
function defaultReads(
  { play, stage }: RunSetting,
  { callerFolder, mentioned }: { callerFolder: string; mentioned: string[] },
): Pick<SandboxPlanRequest, "implied" | "mentioned" | "guardsHome"> {
  const folders = play.package ? [] : folderAndRepository(stage?.plan.folder ?? callerFolder);
  if (!stage) return { implied: { read: folders }, mentioned };
  const isShown = (path: string) => stage.shows(path);
  const implied = { read: folders.filter(isShown) };
  return { implied, mentioned: mentioned.filter(isShown), guardsHome: stage.plan.guardsHome };
}

function declaredGrant(
  { play: { permissions }, rehearse }: RunSetting,
  { callerFolder, parameters }: RunSandboxOptions,
): Grant {
  const grant = toGrant(permissions);
  const resolved = (templates: string[]) =>
    templates.flatMap((template) => pathsOf(template, parameters))
      .map((path) => /^(\/|~(\/|$))/.test(path) ? path : `${callerFolder}/${path || "."}`);
  const [read, write] = [resolved(grant.read), resolved(grant.write)];
  return rehearse ? { ...grant, read: [...read, ...write], write: [] } : { ...grant, read, write };
}

/** A parameter with no value grants nothing: "$dir/" must not become "/". A list gives a path for each. */
function pathsOf(template: string, parameters: JsonObject): string[] {
  return parseTemplate(template, { hasVariable: () => true, hasSource: () => false })
    .reduce((paths, segment) => {
      const values: Json[] = segment.kind === "variable"
        ? [own(parameters, segment.name) ?? []].flat().filter((value) => value !== "")
        : [segment.kind === "text" ? segment.text : ""];
      return paths.flatMap((path) => values.map((value) => path + asText(value)));
    }, [""]);
}
