/** Reads a stage, from one file or from a folder. */
import { reasonOf } from "../../../base/errors.ts";
import { compileSchema } from "../../checks/schema.ts";
import type { SchemaSource, Stage } from "./assembly.ts";
import { checklistOf } from "./documents.ts";
import type { FaultCollector } from "./faults.ts";
import { subflowsIn } from "./flows.ts";
import { decodeDocument } from "./frontmatter.ts";
import { type AssemblyScope, identityOf, layerOf, narrow } from "./scope.ts";
import { isScript, readGates, readHooks, SCRIPT_STEMS } from "./scripts.ts";
import { isOversized, readSentinel, refuseEntry, type SentinelFolder } from "./sentinels.ts";
import { skillsIn } from "./skills.ts";
import type { Child, File } from "./tree.ts";

const SCHEMAS = ["schema.json", "schema.md"];
const FOLDERS = ["skills", "subflows"];

export function isSchema(child: Child): child is File & { name: `schema.${string}` } {
  return child.kind === "file" && SCHEMAS.includes(child.name);
}

export function readStageFile(file: File, name: string, scope: AssemblyScope): Stage {
  const identity = identityOf(file.path, scope).replace(/\.md$/, "");
  return { ...readPrompt(file, file.path, scope), name, identity };
}

export function readStageFolder(folder: SentinelFolder, name: string, scope: AssemblyScope): Stage {
  const { report } = scope;
  const stage = readPrompt(folder.sentinel, folder.path, scope);
  const schemas = folder.children.filter(isSchema);
  if (schemas.length > 1) {
    report.add("schema-duplicate", folder.path, "it holds schema.json and schema.md; keep one");
  }
  const [schema] = schemas.map((file) => readSchema(file, report));
  const gates = readGates(folder, report);
  const hooks = readHooks(folder, report);
  refuseStrays(folder, report);
  return {
    ...stage,
    ...narrow(stage, { skills: skillsIn(folder, report), subflows: subflowsIn(folder, scope) }),
    name,
    identity: identityOf(folder.path, scope),
    files: [stage.path, ...schemas.map(({ path }) => path), ...gates, ...Object.values(hooks)],
    schema,
    gates,
    hooks,
  };
}

function readPrompt(
  file: File,
  entry: string,
  scope: AssemblyScope,
): Omit<Stage, "name" | "identity"> {
  const { report } = scope;
  const { path } = file;
  const { keys, body } = readSentinel("STAGE", file, report);
  if (body === "") report.add("body-missing", entry, "say what to do, below the frontmatter");
  if (keys.workdir !== undefined && !isBelow(keys.workdir)) {
    const rule = "workdir must be a relative path to a folder below --in, with no ..";
    report.add("value-invalid", path, `${rule}, got ${JSON.stringify(keys.workdir)}`);
  }
  return {
    type: "STAGE",
    path,
    ...narrow(scope.reach, { layers: [layerOf("stage", keys)] }),
    body: body ?? "",
    files: [path],
    checklist: checklistOf(body ?? ""),
    gates: [],
    hooks: {},
    workdir: keys.workdir,
    play: keys.play,
  };
}

function isBelow(path: string): boolean {
  const segments = path.split("/");
  return !/^\/|\0/.test(path) && !segments.includes("..") &&
    segments.some((segment) => segment !== "" && segment !== ".");
}

function readSchema(file: File, report: FaultCollector): SchemaSource {
  const source: SchemaSource = { kind: file.name === "schema.json" ? "json" : "md", text: "" };
  if (isOversized(file, report)) return source;
  try {
    source.text = decodeDocument(file.bytes);
    compileSchema(source);
  } catch (error) {
    report.add("schema-invalid", file.path, reasonOf(error));
  }
  return source;
}

function refuseStrays({ children }: SentinelFolder, report: FaultCollector): void {
  const rule = "a stage holds only a schema, gates, hooks, skills/ and subflows/";
  for (const child of children) {
    const isFolder = child.kind === "folder" && FOLDERS.includes(child.name);
    if (isFolder || isSchema(child) || isScript(child)) continue;
    const scripts = SCRIPT_STEMS.map((stem) => child.name.replace(/^[^.]*/, stem));
    const known = child.kind === "file" ? [...SCHEMAS, ...scripts] : [...FOLDERS, "gate"];
    refuseEntry(child, { rule, known, report });
  }
}
