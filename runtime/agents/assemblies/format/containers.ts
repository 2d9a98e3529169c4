/** Reads the folders that arrange other entries. */
import { didYouMean } from "../../../base/nearest.ts";
import type { Options } from "../../options.ts";
import type { Choose, Fanout, FlowEntry, Loop, Parallel } from "./assembly.ts";
import { listedAlternatives } from "./documents.ts";
import { type FlowBranch, readBranches, readSequence, refuseStray, without } from "./entries.ts";
import { MAX_WIDTH } from "./keys.ts";
import { type AssemblyScope, identityOf, layerOf, narrow } from "./scope.ts";
import { readSentinel, type SentinelFolder } from "./sentinels.ts";
import { skillsIn } from "./skills.ts";
import { compareBytes } from "./tree.ts";

export function readLoop(folder: SentinelFolder, name: string, scope: AssemblyScope): Loop {
  const { keys, body } = readSentinel("LOOP", folder.sentinel, scope.report);
  if (scope.inLoop) {
    const message = "a LOOP cannot lie within another; move it to a subflow";
    scope.report.add("loop-nested", folder.path, message);
  }
  const inner = { ...within(folder, keys, scope), inLoop: true };
  return {
    type: "LOOP",
    ...placeOf(folder, name, scope),
    layers: inner.reach.layers,
    repeat: keys.repeat ?? 1,
    question: body || undefined,
    entries: readSequence(without(folder, "skills"), inner),
  };
}

export function readParallel(folder: SentinelFolder, name: string, scope: AssemblyScope): Parallel {
  const { keys, body } = readSentinel("PARALLEL", folder.sentinel, scope.report);
  if (body) refuseBody(folder, scope);
  const inner = within(folder, keys, scope);
  const branches = entriesOf(readBranches(without(folder, "skills"), inner));
  return {
    type: "PARALLEL",
    ...placeOf(folder, name, scope),
    layers: inner.reach.layers,
    width: keys.width ?? Math.min(branches.length, MAX_WIDTH),
    branches,
  };
}

export function readChoose(folder: SentinelFolder, name: string, scope: AssemblyScope): Choose {
  const { report } = scope;
  const { keys, body } = readSentinel("CHOOSE", folder.sentinel, report);
  const inner = within(folder, keys, scope);
  const branches = readBranches(without(folder, "skills"), inner);
  if (branches.length === 1 && !folder.partial) {
    report.add("chooser-invalid", folder.path, "a choice needs at least two alternatives");
  }
  if (body === "") {
    const message =
      "list the alternatives below the frontmatter, each as - `name`: when to take it";
    report.add("body-missing", folder.sentinel.path, message);
  }
  if (body) matchAlternatives(folder, { listed: listedAlternatives(body), branches }, scope);
  return {
    type: "CHOOSE",
    ...placeOf(folder, name, scope),
    ...scope.reach,
    layers: inner.reach.layers,
    body: body ?? "",
    alternatives: entriesOf(branches),
  };
}

function matchAlternatives(
  { sentinel, partial }: SentinelFolder,
  { listed, branches }: { listed: string[]; branches: FlowBranch[] },
  { report }: AssemblyScope,
): void {
  const names = branches.map(({ name }) => name);
  for (const absent of partial ? [] : listed.filter((name) => !names.includes(name))) {
    const message = `it lists ${absent}, which is not in its folder${didYouMean(absent, names)}`;
    report.add("alternative-mismatch", sentinel.path, message);
  }
  for (const { child, name } of branches.filter(({ name }) => !listed.includes(name))) {
    const message = `CHOOSE.md has no list item that starts with \`${name}\``;
    report.add("alternative-mismatch", child.path, message);
  }
}

export function readFanout(folder: SentinelFolder, name: string, scope: AssemblyScope): Fanout {
  const { report, reach: { subflows } } = scope;
  const { path } = folder.sentinel;
  const { keys, body } = readSentinel("FANOUT", folder.sentinel, report);
  const { items = "", width = 1, "max-items": maxItems = MAX_WIDTH } = keys;
  if (body) refuseBody(folder, scope);
  for (const child of folder.children) refuseStray(child, scope);
  if (width > maxItems) {
    const message = `width must be at most max-items (${maxItems}), got ${width}`;
    report.add("value-invalid", path, message);
  }
  const subflow = subflows.find((flow) => flow.name === keys.subflow);
  if (!subflow && keys.subflow !== undefined) {
    const advice = didYouMean(keys.subflow, subflows.map((flow) => flow.name));
    report.add("flow-unknown", path, `no subflow named ${keys.subflow} is in reach${advice}`);
  }
  const place = placeOf(folder, name, scope);
  // Without its subflow the assembly is refused, and any flow will do to read on.
  return { type: "FANOUT", ...place, items, subflow: subflow ?? scope.flow, width, maxItems };
}

function placeOf({ path, sentinel }: SentinelFolder, name: string, scope: AssemblyScope) {
  return { name, identity: identityOf(path, scope), path: sentinel.path };
}

function within(folder: SentinelFolder, keys: Options, scope: AssemblyScope): AssemblyScope {
  const own = { layers: [layerOf("container", keys)], skills: skillsIn(folder, scope.report) };
  return { ...scope, reach: narrow(scope.reach, own) };
}

function refuseBody({ type, sentinel }: SentinelFolder, { report }: AssemblyScope): void {
  const message = `no agent reads the body of a ${type}; remove it, or make it an HTML comment`;
  report.add("body-unexpected", sentinel.path, message);
}

function entriesOf(branches: FlowBranch[]): FlowEntry[] {
  return branches.flatMap(({ entry }) => entry ?? []).sort((a, b) => compareBytes(a.name, b.name));
}
