/** Finds the assembly and the flow that a target names. */
import { basename, dirname, resolve } from "node:path";
import type { Home } from "../../../base/home.ts";
import { didYouMean } from "../../../base/nearest.ts";
import { listOf } from "../../../base/text.ts";
import { BUNDLED } from "../../../plays/library/names.ts";
import type { Assembly, Flow } from "./assembly.ts";
import { invalidAssembly } from "./faults.ts";
import { isManifestName, readAssembly } from "./root.ts";
import { namesIn } from "./tree.ts";

const ASSEMBLIES = "assemblies";
const MAX_NAME_DEPTH = 8;

export interface InstalledAssembly {
  name: string;
  path: string;
  bundled: boolean;
}

interface Candidate {
  name: string;
  path: string;
  flow?: string;
}

/** Throws a refusal with every fault of the whole assembly, whichever flow is named. */
export async function openTarget(
  home: Home,
  target: string,
): Promise<{ assembly: Assembly; flow: Flow }> {
  const { name, path, flow: wanted } = locate(home, target);
  const assembly = await readAssembly(name, Deno.realPathSync(path));
  if (wanted === undefined) return { assembly, flow: assembly.flowless };
  const flow = assembly.flows.find((one) => one.name === wanted);
  if (flow) return { assembly, flow };
  const names = assembly.flows.map((one) => one.name);
  const advice = assembly.files.keys().some((file) => file.startsWith(`subflows/${wanted}/`))
    ? "; only a stage can call a subflow"
    : didYouMean(wanted, names) || `; it has ${listOf(names, "and")}`;
  const message = `${name} has no flow ${wanted}${advice}`;
  throw invalidAssembly([{ code: "flow-unknown", path: `flows/${wanted}`, message }]);
}

function locate(home: Home, target: string): Candidate {
  const candidates = /^(\/|\.\.?(\/|$))/.test(target)
    ? pathCandidates(target)
    : nameCandidates(home, target);
  const [whole, split] = candidates;
  const unknown = (message: string) =>
    invalidAssembly([{ code: "assembly-unknown", path: target, message }]);
  if (!whole) throw unknown(`there is no such assembly${adviceFor(home, target)}`);
  if (split && namesIn(`${split.path}/flows`).includes(split.flow!)) {
    throw unknown(`it names both an assembly and a flow of ${split.name}; rename one`);
  }
  return whole;
}

function pathCandidates(target: string): Candidate[] {
  const path = resolve(target);
  const parent = dirname(path);
  const asFlow = { name: basename(parent), path: parent, flow: basename(path) };
  return existing([{ name: basename(path), path }, asFlow]);
}

function nameCandidates(home: Home, target: string): Candidate[] {
  const segments = target.replace(/\/+$/, "").split("/");
  if (segments.some((segment) => segment === "" || segment.startsWith("."))) return [];
  const [name, parent] = [segments.join("/"), segments.slice(0, -1).join("/")];
  const under = (folder: string) =>
    existing([
      { name, path: `${folder}/${name}` },
      ...parent ? [{ name: parent, path: `${folder}/${parent}`, flow: segments.at(-1) }] : [],
    ]);
  const own = under(home.path(ASSEMBLIES));
  return own.length > 0 ? own : under(BUNDLED);
}

/** A folder with flows and no ASSEMBLY.md is taken as a last resort, to be told what it lacks. */
function existing(candidates: Candidate[]): Candidate[] {
  const marked = candidates.filter(({ path }) => holdsManifest(path));
  if (marked.length > 0) return marked;
  return candidates.filter(({ path, flow = "" }) => namesIn(`${path}/flows/${flow}`).length > 0)
    .slice(0, 1);
}

function adviceFor(home: Home, target: string): string {
  const [, root, flow] = /^(.+)\/flows\/([^/]+)\/?$/.exec(target) ?? [];
  if (root !== undefined) return `; a flow is named without flows/, as in ${root}/${flow}`;
  if (isManifestName(basename(target))) return `; name its folder, ${dirname(target)}`;
  if (/^[./]/.test(target)) return "; neither that folder nor the one above holds ASSEMBLY.md";
  const [first = ""] = target.split("/");
  if (first && holdsManifest(first)) return ` in the home; for the folder here, write ./${target}`;
  return didYouMean(first, listAssemblies(home).map(({ name }) => name)) ||
    "; rote assembly list shows them";
}

/** One in the home hides a bundled one of its name. */
export function listAssemblies(home: Home): InstalledAssembly[] {
  const own = installedUnder(home.path(ASSEMBLIES), []).map((one) => ({ ...one, bundled: false }));
  const bundled = installedUnder(BUNDLED, []).map((one) => ({ ...one, bundled: true }))
    .filter(({ name }) => !own.some((one) => one.name === name));
  return [...own, ...bundled];
}

function installedUnder(folder: string, above: string[]): Omit<InstalledAssembly, "bundled">[] {
  if (above.length >= MAX_NAME_DEPTH) return [];
  return namesIn(folder).flatMap((name) => {
    const path = `${folder}/${name}`;
    if (holdsManifest(path)) return { name: [...above, name].join("/"), path };
    return Deno.lstatSync(path).isDirectory ? installedUnder(path, [...above, name]) : [];
  });
}

function holdsManifest(folder: string): boolean {
  return namesIn(folder).some(isManifestName);
}
