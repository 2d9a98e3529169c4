/** The slots of one stage: folders that last as long as it does, and the sandbox that shows them. */
import { cpSync } from "node:fs";
import { orUndefined, RoteError } from "../../base/errors.ts";
import { Home } from "../../base/home.ts";
import { mapValues } from "../../base/json.ts";
import { innerRote } from "../../engine/bodies/inner_rote.ts";
import type { ProcessSandbox, SandboxPlan } from "../../actions/process/process_sandbox.ts";
import { type GitGuard, gitGuardFor } from "../../sandbox/git/guard.ts";
import { removeTree, sizeOf } from "../../sandbox/folders.ts";
import type { ExtraMounts } from "../../sandbox/mounts.ts";
import { entriesIn } from "../../sandbox/paths.ts";
import type { Skill } from "../assemblies/format/assembly.ts";
import type { Brief } from "./brief.ts";

const OUTPUT_MIB = 32;

export class StageDirectories implements Disposable {
  /** The working directory. */
  readonly folder: string;
  /** Paths, by the names of their variables. */
  readonly slots: Record<string, string>;
  readonly extension: string;
  /** The folders that the agent may change. */
  readonly writable: string[];
  readonly socket: string;
  /** For the agent, in which `rote` reaches the broker. */
  readonly sandbox: ProcessSandbox;
  /** For gates and hooks. */
  readonly scriptSandbox: ProcessSandbox;
  readonly #root: string;

  constructor(brief: Brief, skills: Skill[]) {
    const root = this.#root = makeScratch();
    const made = (name: string) => {
      Deno.mkdirSync(`${root}/${name}`);
      return `${root}/${name}`;
    };
    this.folder = brief.sandbox.plan.folder;
    this.extension = brief.schema?.kind ?? "txt";
    const [INPUT, output, TMP] = [made("input"), made("output"), brief.tmp.shared ?? made("tmp")];
    const [SKILLS, SUBFLOWS] = [made("skills"), made("subflows")];
    const declared = mapValues(brief.slots, ({ path }) => path);
    this.slots = {
      PWD: this.folder,
      INPUT,
      ...!brief.alternatives && { OUTPUT: `${output}/output.${this.extension}` },
      TMP,
      SKILLS,
      ...brief.subflows.length > 0 && { SUBFLOWS },
      ...declared,
    };
    this.writable = [...brief.sandbox.plan.grant.write, INPUT, output, TMP];
    for (const { name, bytes } of brief.inputs) Deno.writeFileSync(`${INPUT}/${name}`, bytes);
    for (const { name, path } of skills) {
      cpSync(path, `${SKILLS}/${name}`, { recursive: true, verbatimSymlinks: true });
    }
    const inner = made("rote");
    this.socket = `${inner}/broker`;
    const { env, read } = innerRote(new Home(`${inner}/home`));
    const git = gitGuardOf(brief.sandbox.plan);
    this.sandbox = brief.sandbox.forAgent().guardingGit(git).providing({
      read: [SKILLS, SUBFLOWS, ...read],
      write: [INPUT, output, TMP, inner],
      tmp: made("private"),
    }).setting({
      env: { ...this.slots, ...env, TMPDIR: TMP, ROTE_BROKER: this.socket, ROTE_BROKERED: "stage" },
    });
    this.scriptSandbox = this.sandbox.providing({
      read: [...brief.scriptFolders, made("reports")],
      write: [],
    }).setting({ env: { ROTE_BROKER: "" } });
  }

  /** Replaces a slot's variable at the start of a path. */
  expand(path: string): string {
    if (path.startsWith("~")) {
      throw new RoteError("usage", "a path cannot start with ~; give it from /");
    }
    return path.replace(/^\$(?:(\w+)|\{(\w+)\})/, (_whole, bare, braced) => {
      const name = bare ?? braced;
      if (Object.hasOwn(this.slots, name)) return this.slots[name]!;
      throw new RoteError("usage", `there is no slot $${name}`);
    });
  }

  inputNames(): string[] {
    return [...Deno.readDirSync(this.slots.INPUT!)].map(({ name }) => name).sort();
  }

  /** The text of `$OUTPUT`, or what is wrong with it. A link is never followed out of the sandbox. */
  readOutput(): { text: string } | { problem: string } {
    const found = orUndefined(() => Deno.lstatSync(this.slots.OUTPUT!));
    if (!found?.isFile) return { problem: found ? "is not a plain file" : "was not written" };
    if (found.size > OUTPUT_MIB * 2 ** 20) {
      return { problem: `is over the limit of ${OUTPUT_MIB} MiB` };
    }
    const text = exactText(Deno.readFileSync(this.slots.OUTPUT!));
    return text === undefined ? { problem: "is not UTF-8 text" } : { text };
  }

  /** Changes whenever `$OUTPUT` is written. */
  outputStamp(): string | undefined {
    const found = orUndefined(() => Deno.lstatSync(this.slots.OUTPUT!));
    return found && `${found.ino} ${found.size} ${found.mtime?.getTime()}`;
  }

  /** With no text, it is only removed. */
  replaceOutput(text?: string): void {
    removeTree(this.slots.OUTPUT!);
    if (text !== undefined) Deno.writeTextFileSync(this.slots.OUTPUT!, text, { createNew: true });
  }

  /** Writes a file that only gates and hooks see, and gives its path. */
  show(name: string, text: string): string {
    Deno.writeTextFileSync(`${this.#root}/reports/${name}`, text);
    return `${this.#root}/reports/${name}`;
  }

  tmpNames(): string[] {
    return entriesIn(this.slots.TMP!).map(({ name }) => name);
  }

  /** The bytes in `$TMP`, and in the private `/tmp` that could take its place. */
  tmpSize(): number {
    return sizeOf(this.slots.TMP!) + sizeOf(`${this.#root}/private`);
  }

  [Symbol.dispose](): void {
    removeTree(this.#root);
  }
}

/** With its byte order mark, if it has one. Nothing if the bytes are not UTF-8. */
export function exactText(bytes: Uint8Array): string | undefined {
  const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
  return orUndefined(() => decoder.decode(bytes));
}

const gitGuards = new WeakMap<ExtraMounts, GitGuard>();

/** Made once for a run, so that the next stage can add a remote to a repository which one has made. */
function gitGuardOf({ grant, provisions, unconfined }: SandboxPlan): GitGuard | undefined {
  if (unconfined) return undefined;
  return gitGuards.getOrInsertComputed(provisions, () => {
    const guard = gitGuardFor(grant.write, provisions.namedWritable ?? []);
    // A Play's scratch folder outlasts its run.
    return { ...guard, folders: [...guard.folders, ...provisions.write] };
  });
}

/** Not in the home, of which a Play can be granted no part, and whose path may be too long for a socket. */
export function makeScratch(user: "stage" | "plan" = "stage"): string {
  return Deno.realPathSync(Deno.makeTempDirSync({ prefix: `rote-${user}-` }));
}
