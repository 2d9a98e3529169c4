/** A Play together with all that it calls. */
import { sha256 } from "../base/hash.ts";
import { type Play, type PlayStep, storedFilesOf } from "../plays/format/play.ts";
import { loadCalled } from "./prepare.ts";
import type { RunSetting } from "./step_kind.ts";

/** `calls` has the entry file of the Play that each of its `play` steps calls. */
export type PlayTreeMember = Play & { calls: string[] };

/** Each Play once, the caller first. `load` is given a step, and the Plays that lead to it. */
export async function walkPlayTree(
  root: Play,
  load: (step: PlayStep, trail: Play[]) => Promise<Play>,
): Promise<PlayTreeMember[]> {
  const found = new Map<string, PlayTreeMember>();
  async function visit(trail: Play[]): Promise<void> {
    const member: PlayTreeMember = { ...trail.at(-1)!, calls: [] };
    found.set(member.entry, member);
    for (const step of member.steps.filter((step) => step.kind === "play")) {
      const called = await load(step, trail);
      member.calls.push(called.entry);
      if (!found.has(called.entry)) await visit([...trail, called]);
    }
  }
  await visit([root]);
  return [...found.values()];
}

export function playTree(setting: RunSetting): Promise<PlayTreeMember[]> {
  const silent = { ...setting, warn() {} };
  return walkPlayTree(setting.play, (step, trail) => loadCalled(step, silent, trail));
}

/**
 * The digest that an approval covers: the package's, or else one over the Play's files, their
 * executable bits, and the Plays that it calls.
 */
export async function digestToApprove(tree: PlayTreeMember[]): Promise<string> {
  const [root] = tree as [PlayTreeMember];
  if (root.package) return root.package.digest;
  if (tree.length === 1 && executablesOf(root).length === 0) return root.digest;
  const entries = tree.map(({ entry }) => entry);
  const parts = tree.map((play) => [
    play.digest,
    play.package?.digest,
    executablesOf(play),
    play.calls.map((entry) => entries.indexOf(entry)),
  ]);
  return `sha256:${await sha256(JSON.stringify(parts))}`;
}

/** The Play's executable files, without the main file, whose mode makes no difference to a run. */
export function executablesOf(play: Play): string[] {
  const { files, folder } = storedFilesOf(play);
  return files.filter((file) =>
    `${folder}/${file}` !== play.entry && Deno.statSync(`${folder}/${file}`).mode! & 0o100
  );
}

/** The Play's own names for the adapters that it may call. */
export function adapterNames({ steps, endpoints = [], writes }: Play): string[] {
  const used = [...steps, ...writes].flatMap((one) => "adapter" in one ? one.adapter : []);
  return [...new Set([...used, ...endpoints])];
}
