/** Reads a whole assembly, from its root folder. */
import { adapterOf } from "../../../plays/format/play.ts";
import { DEFAULT_TMP_BYTES } from "../../stage/brief.ts";
import type { Assembly, Flow, Inherited, Stage, StagePermissions } from "./assembly.ts";
import { FaultCollector, invalidAssembly } from "./faults.ts";
import { blankFlow, fillFlow } from "./flows.ts";
import type { Keys } from "./keys.ts";
import { layerOf, merged } from "./scope.ts";
import { looksLikeSentinel, readSentinel, refuseEntry, refuseSentinel } from "./sentinels.ts";
import { membersOf, skillsIn } from "./skills.ts";
import { checkSlotNames, MANIFEST } from "./slots.ts";
import { AssemblySnapshot, type Child, type Folder, folderIn } from "./tree.ts";

const FOLDERS = ["flows", "skills", "subflows"];
const FILES = [MANIFEST, "README.md", "LICENSE"];
const PARTS = [...FOLDERS, ...FILES];

/** `root` is a real path. Throws a refusal with every fault. */
export async function readAssembly(name: string, root: string): Promise<Assembly> {
  const report = new FaultCollector();
  const snapshot = new AssemblySnapshot(root, report);
  const names = snapshot.list(".");
  const manifest = names.includes(MANIFEST) ? MANIFEST : names.find(isManifestName);
  const { keys, body } = readManifest(manifest, snapshot, report);
  // Without its keys there is no telling which other entries are meant to be there.
  const rules = body === undefined ? { strict: false } : keys;
  const folder = takeRoot(names.filter((one) => one !== manifest), snapshot, { rules, report });
  const slots = keys.slots ?? {};
  checkSlotNames(Object.keys(slots), report);
  const { flows, outermost } = readFlows(folder, keys, report);
  if (report.faults.length > 0) throw invalidAssembly(report.faults);
  return {
    name,
    root,
    digest: await snapshot.digest(),
    files: snapshot.files,
    body: body ?? "",
    slots,
    tmpMaxBytes: keys["tmp-max-bytes"] ?? DEFAULT_TMP_BYTES,
    declared: declaredBy(keys),
    permissions: keys.permissions,
    flows,
    flowless: flowlessOf(flows, outermost),
  };
}

export function isManifestName(name: string): boolean {
  return name.toLowerCase() === MANIFEST.toLowerCase();
}

function readManifest(
  name: string | undefined,
  snapshot: AssemblySnapshot,
  report: FaultCollector,
): { keys: Keys["ASSEMBLY"]; body?: string } {
  const file = name === undefined ? undefined : snapshot.take(name);
  if (file?.kind === "file") {
    if (name !== MANIFEST) refuseSentinel(file, ["ASSEMBLY"], report);
    return readSentinel("ASSEMBLY", file, report);
  }
  if (name === undefined || file) {
    report.add("assembly-incomplete", MANIFEST, "an assembly needs this file");
  }
  return { keys: {} };
}

function takeRoot(
  names: string[],
  snapshot: AssemblySnapshot,
  { rules, report }: { rules: Keys["ASSEMBLY"]; report: FaultCollector },
): Folder {
  const unread = unreadFolders(rules, report);
  const taken = names.filter((name) => !unread.includes(name))
    .flatMap((name) => {
      if (PARTS.includes(name)) return [snapshot.take(name)];
      // A part in the wrong letter case is never ignored: its author counts on it.
      const isMiscased = FOLDERS.includes(name.toLowerCase());
      if (rules.strict !== false || isMiscased) refuseAtRoot(snapshot.takeUnread(name), report);
      return [];
    });
  const children = taken.filter((child) => child !== undefined);
  for (const child of children) {
    if (FOLDERS.includes(child.name) === (child.kind === "folder")) continue;
    report.add("entry-unknown", child.path, `it cannot be a ${child.kind}`);
  }
  return { kind: "folder", name: "", path: ".", children, partial: taken.includes(undefined) };
}

function unreadFolders({ folders }: Keys["ASSEMBLY"], report: FaultCollector): string[] {
  return (folders ?? []).map((name) => name.replace(/\/$/, "")).filter((name) => {
    const fits = /^[^./][^/]*$/.test(name) && ![...PARTS, "gate"].includes(name);
    const rule = "folders takes plain names of root folders that mean nothing to the format";
    if (!fits) report.add("value-invalid", MANIFEST, `${rule}, got ${JSON.stringify(name)}`);
    return fits;
  });
}

function refuseAtRoot(child: Child | undefined, report: FaultCollector): void {
  if (!child) return;
  if (looksLikeSentinel(child)) return refuseSentinel(child, ["ASSEMBLY"], report);
  const remedy = child.kind === "folder" ? "list it under folders" : "set strict: false";
  const rule = `it is no part of an assembly; remove it, or ${remedy} in ${MANIFEST}`;
  refuseEntry(child, { rule, known: PARTS, report });
}

function readFlows(root: Folder, keys: Keys["ASSEMBLY"], report: FaultCollector) {
  const subflowFolders = membersOf(folderIn(root, "subflows"), "subflow", report);
  const outermost = {
    layers: [layerOf("assembly", keys)],
    skills: skillsIn(root, report),
    subflows: subflowFolders.map(blankFlow),
  };
  const scope = { report, outermost };
  outermost.subflows.forEach((flow, at) => fillFlow(flow, subflowFolders[at]!, scope));
  const flows = flowFolders(root, report).map((one) => fillFlow(blankFlow(one), one, scope));
  for (const { name, path } of subflowFolders) {
    if (!flows.some((flow) => flow.name === name)) continue;
    report.add("input-collision", path, `a flow is named ${name} too; rename one`);
  }
  return { flows, outermost };
}

function flowFolders(root: Folder, report: FaultCollector): Folder[] {
  const folder = folderIn(root, "flows");
  if (folder?.children.length) return membersOf(folder, "flow", report);
  if (!(folder ?? root).partial) {
    report.add("assembly-incomplete", "flows", "an assembly needs a flow, as flows/NAME/FLOW.md");
  }
  return [];
}

function declaredBy({ adapters, write_permissions, plays }: Keys["ASSEMBLY"]): StagePermissions {
  const writes = (write_permissions ?? []).map(({ adapter, tool }) => ({
    adapter: adapterOf(adapter),
    operation: tool,
  }));
  return { adapters: (adapters ?? []).map(adapterOf), writes, plays: plays ?? [] };
}

function flowlessOf(flows: Flow[], outermost: Inherited): Flow {
  const stage: Stage = {
    type: "STAGE",
    name: "assembly",
    identity: "assembly",
    path: MANIFEST,
    ...outermost,
    subflows: merged(outermost.subflows, flows),
    body: "",
    files: [MANIFEST],
    checklist: [],
    gates: [],
    hooks: {},
  };
  return { ...blankFlow({ name: "assembly", path: "." }), entries: [stage] };
}
