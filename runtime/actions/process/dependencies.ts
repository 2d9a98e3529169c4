/** Checks a manifest against this machine. It installs nothing, and only asks tools their version. */
import type { Dependency } from "../../../sdk/ts/process.ts";
import { RoteError } from "../../base/errors.ts";
import type { Home } from "../../base/home.ts";
import { listOf, oneLine, shellQuote } from "../../base/text.ts";
import { confine } from "../../sandbox/confine.ts";
import { toGrant } from "../../sandbox/grant.ts";
import { expandPath, realPathOf } from "../../sandbox/paths.ts";
import { runProcess } from "../../sandbox/run_process.ts";
import { findProgram } from "../../sandbox/tools.ts";
import type { DependencyManifest, RequiredTool } from "./manifest.ts";

const VERSION_WORDS = ["--version", "-V", "version", "-v"];
const PROBE_SECONDS = 5;

/** `folder` is that of the manifest. With `quick`, only a tool with a requirement is asked. */
export async function checkDependencies(
  home: Home,
  manifest: DependencyManifest,
  { folder, quick = false }: { folder: string; quick?: boolean },
): Promise<Dependency[]> {
  const places = [folder, `${folder}/resources`, Deno.cwd()];
  const tools = manifest.tools.map((tool) => checkTool(home, tool, quick));
  const files = manifest.files.map((name): Dependency => {
    const path = places.map((place) => realPathOf(expandPath(name, place))).find(Boolean);
    return { kind: "file", id: name, required: true, status: path ? "ok" : "missing", path };
  });
  return [...await Promise.all(tools), ...files];
}

/** Throws, naming all that is missing, unless every required tool and file is there. */
export async function requireDependencies(
  home: Home,
  manifest: DependencyManifest,
  { folder, subject }: { folder: string; subject: string },
): Promise<void> {
  const required = { ...manifest, tools: manifest.tools.filter((tool) => tool.required) };
  const unmet = (await checkDependencies(home, required, { folder, quick: true })).filter(isUnmet);
  if (unmet.length === 0) return;
  const lines = [`${subject} needs what this machine lacks`, ...unmet.map(describeDependency)];
  throw new RoteError("dependency_missing", lines.join("\n  "), {
    hint: `rote deps check ${shellQuote(folder)} checks again; rote installs nothing`,
  });
}

export function isUnmet({ required, status }: Dependency): boolean {
  return required && (status === "missing" || status === "wrong_version");
}

/** What is wrong with a dependency, and how its manifest says to mend that. */
export function describeDependency(one: Dependency): string {
  const { id, status, version, requirement, install = [] } = one;
  const fault = status === "wrong_version"
    ? `${id} is ${version}, and must be ${requirement}`
    : one.kind === "file"
    ? `there is no file ${id}`
    : `there is no ${one.command} on PATH`;
  return oneLine(install.length > 0 ? `${fault}; to install: ${listOf(install, "or")}` : fault);
}

async function checkTool(home: Home, tool: RequiredTool, quick: boolean): Promise<Dependency> {
  const { id, command, required, install, version: requirement } = tool;
  const path = findProgram(command, Deno.cwd());
  const found = { kind: "tool", id, command, required, requirement, install, path } as const;
  if (path === undefined) return { ...found, status: "missing" };
  if (quick && requirement === undefined) return { ...found, status: "ok" };
  // A command given as a path is not run, since it could be any file that came with the manifest.
  const version = command.includes("/") ? undefined : await askVersion(home, command);
  if (requirement === undefined) return { ...found, version, status: "ok" };
  if (version === undefined) return { ...found, status: "unverified" };
  const { meetsRequirement } = await import("./versions.ts");
  const status = meetsRequirement(version, requirement) ? "ok" : "wrong_version";
  return { ...found, version, status };
}

async function askVersion(home: Home, program: string): Promise<string | undefined> {
  const { versionIn } = await import("./versions.ts");
  const grant = toGrant({});
  for (const word of VERSION_WORDS) {
    const ready = await confine(home, { program, args: [word], folder: "/tmp", grant });
    const { exit, stdout, stderr } = await runProcess(ready, { seconds: PROBE_SECONDS });
    const version = versionIn(`${new TextDecoder().decode(stdout.subarray(0, 4096))}\n${stderr}`);
    if (exit === 0 && version !== undefined) return version;
  }
}
