/** Reads what a folder holds as a numbered sequence, or as unnumbered branches. */
import type { FlowEntry } from "./assembly.ts";
import { readChoose, readFanout, readLoop, readParallel } from "./containers.ts";
import { type AssemblyScope, identityOf } from "./scope.ts";
import { isScript } from "./scripts.ts";
import { ENTRY_KINDS, findSentinel, looksLikeSentinel, refuseEntry } from "./sentinels.ts";
import { isSchema, readStageFile, readStageFolder } from "./stages.ts";
import type { Child, Folder } from "./tree.ts";

const NUMBERED = /^(\d{1,9})-(.+)$/;

const READERS = {
  STAGE: readStageFolder,
  LOOP: readLoop,
  PARALLEL: readParallel,
  CHOOSE: readChoose,
  FANOUT: readFanout,
};

export function nameOf({ kind, name }: Child): string {
  return kind === "file" ? name.replace(/\.md$/, "") : name;
}

/** The folder without the subfolders that its reader has dealt with. */
export function without<F extends Folder>(folder: F, ...names: string[]): F {
  const children = folder.children
    .filter(({ kind, name }) => kind !== "folder" || !names.includes(name));
  return { ...folder, children };
}

/** `takesFanout` is for the root sequence of an entry flow. */
export function readSequence(
  folder: Folder,
  scope: AssemblyScope,
  takesFanout = false,
): FlowEntry[] {
  const { report } = scope;
  const members = membersOf(folder, scope);
  const read = inOrder(members, scope).map(({ child, name }) => {
    const entry = readEntry(child, name, scope);
    if (entry?.type === "FANOUT" && !takesFanout) refuseFanout(entry, scope);
    return { child, entry };
  });
  const last = read.at(-1);
  if (last?.entry && last.entry.type !== "STAGE" && read.length === members.length) {
    const message = `a sequence cannot end in a ${last.entry.type}; add a stage after it`;
    report.add("tail-container", last.child.path, message);
  }
  return read.flatMap(({ entry }) => entry ?? []);
}

function inOrder(members: Child[], scope: AssemblyScope): { child: Child; name: string }[] {
  const taken = new Map<number, string>();
  return members.flatMap((child) => {
    const [, digits, name] = NUMBERED.exec(nameOf(child)) ?? [];
    if (name === undefined) return refuseNumber(child, scope) ?? [];
    const number = Number(digits);
    const other = taken.get(number);
    if (other === undefined) taken.set(number, child.name);
    else scope.report.add("number-duplicate", child.path, `${other} has the same number`);
    return { child, name, number };
  }).sort((a, b) => a.number - b.number);
}

function refuseNumber(child: Child, scope: AssemblyScope): undefined {
  const { report } = scope;
  const { name, path } = child;
  if (/^readme\.md$/i.test(name)) return refuseStray(child, scope);
  if (/^\d/.test(name)) {
    report.add("number-invalid", path, "name it with 1 to 9 digits, a hyphen and a name: 01-read");
  } else {
    report.add("number-missing", path, `it needs a number in front, as in 01-${name}`);
  }
  readEntry(child, name, scope);
}

/** One that cannot be read has its name, and no `entry`. */
export type FlowBranch = { child: Child; name: string; entry?: FlowEntry };

export function readBranches(folder: Folder, scope: AssemblyScope): FlowBranch[] {
  const { report } = scope;
  const taken = new Set<string>();
  return membersOf(folder, scope).map((child) => {
    const name = nameOf(child).replace(NUMBERED, "$2");
    if (name !== nameOf(child)) {
      report.add("branch-numbered", child.path, "branches have no order; remove its number");
    } else if (taken.has(name)) {
      report.add("input-collision", child.path, `another branch is named ${name}; rename one`);
    }
    taken.add(nameOf(child));
    return { child, name, entry: readBranch(child, name, scope) };
  });
}

function readBranch(child: Child, name: string, scope: AssemblyScope): FlowEntry | undefined {
  if (child.kind === "folder" && !child.children.some(looksLikeSentinel)) {
    const { path } = child;
    if (child.children.some(isCheck) && !child.children.some(({ name }) => NUMBERED.test(name))) {
      return scope.report.add("sentinel-missing", path, "it has checks, so it needs STAGE.md");
    }
    const entries = readSequence(child, scope);
    return { type: "SEQUENCE", name, identity: identityOf(path, scope), path, entries };
  }
  const entry = readEntry(child, name, scope);
  if (entry?.type === "FANOUT") refuseFanout(entry, scope);
  if (entry?.type === "PARALLEL") {
    const message = "a branch cannot be a PARALLEL; make it a sequence of that and a stage";
    scope.report.add("sentinel-unknown", entry.path, message);
  }
  return entry;
}

function readEntry(child: Child, name: string, scope: AssemblyScope): FlowEntry | undefined {
  if (child.kind === "file") return readStageFile(child, name, scope);
  const folder = findSentinel(child, ENTRY_KINDS, scope.report);
  return folder && READERS[folder.type](folder, name, scope);
}

function refuseFanout({ path }: FlowEntry, { report }: AssemblyScope): void {
  report.add("sentinel-unknown", path, "a FANOUT stands only directly in a flow under flows/");
}

/** The children that can be entries. */
function membersOf(folder: Folder, scope: AssemblyScope): Child[] {
  if (folder.children.length === 0 && !folder.partial) {
    scope.report.add("folder-empty", folder.path, "it holds no stage; add one");
  }
  return folder.children.filter((child) => {
    const fits = !isCheck(child) &&
      (child.kind === "file"
        ? child.name.endsWith(".md")
        : !/^(skills|subflows)$/i.test(child.name));
    if (!fits) refuseStray(child, scope);
    return fits;
  });
}

/** A stage may well be named success.md, or be a folder named gate. */
function isCheck(child: Child): boolean {
  const isStage = child.kind === "file"
    ? child.name.endsWith(".md")
    : child.children.some(looksLikeSentinel);
  return isSchema(child) || isScript(child) && !isStage;
}

export function refuseStray(child: Child, { report }: AssemblyScope): undefined {
  if (isCheck(child)) {
    return report.add("container-check", child.path, "only a stage has checks and hooks");
  }
  const known = child.kind === "folder"
    ? ["skills", "subflows"]
    : [child.name.replace(/\.(md|markdown|txt)(\.txt)?$/i, ".md")];
  const rule = "it is no stage, branch or other part of this folder";
  return refuseEntry(child, { rule, known, report });
}
