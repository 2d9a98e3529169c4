/** Installs and removes rote's skills and subagents in the folders of agent apps. */
import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { listAdapters } from "../adapters/adapter.ts";
import type { Home } from "../base/home.ts";
import { installed } from "../base/installation.ts";
import { type App, appAt, knownApps } from "./apps.ts";
import { applyPart, type InstallChange, type ManagedText, writeDestination } from "./files.ts";
import { agentName, generateAgent, hasAgent, readAgent } from "./subagents.ts";

const SKILLS = ["rote", "play"];
const PROJECT_FILE = "AGENTS.md";

interface InstallOptions {
  /** Whether the subagents are meant too. */
  agents: boolean;
  /** The one folder to use, in place of the apps'. */
  dir?: string;
}

export function install(home: Home, { agents, dir }: InstallOptions) {
  const apps = appsFor(dir);
  const found = apps.filter((app) => app.found);
  const readsAnothersSkills = (app: App) =>
    found.some(({ skills }) => app.borrows?.includes(skills));
  const project = projectFiles(dir);
  const files = applyAll([
    ...found.filter((app) => !readsAnothersSkills(app)).flatMap((app) =>
      SKILLS.map((name) => ({ ...skillIn(app, name), text: source(`${name}/SKILL.md`) }))
    ),
    ...project.map((part) => ({ ...part, text: source("project.md") })),
    ...agents ? agentCopies(home, found) : [],
    ...found.filter(readsAnothersSkills).flatMap(skillsIn),
    ...agentsIn(apps, currentAgents(home)),
  ]);
  return { apps: [...found.map(({ name }) => name), ...project.map(() => PROJECT_FILE)], files };
}

/** Looks in the folders of every app, since one may have been removed meanwhile. */
export function uninstall(home: Home, { agents, dir }: InstallOptions): InstallChange[] {
  const apps = appsFor(dir);
  const subagents = agentsIn(apps, agents ? [] : currentAgents(home));
  return applyAll([...apps.flatMap(skillsIn), ...projectFiles(dir), ...subagents]);
}

/** Apps often share a file through links, so only the first change to each real file is made. */
function applyAll(parts: ManagedText[]): InstallChange[] {
  const byFile = Map.groupBy(parts, ({ path }) => writeDestination(path));
  return [...byFile.values()].flatMap(([part]) => applyPart(part!) ?? []);
}

function appsFor(dir: string | undefined): App[] {
  return dir === undefined ? knownApps() : [appAt(dir)];
}

function projectFiles(dir: string | undefined): ManagedText[] {
  const path = resolve(PROJECT_FILE);
  return dir === undefined && existsSync(path) ? [{ path, form: "block" }] : [];
}

function skillIn(app: App, name: string): ManagedText {
  return { path: join(app.skills, name, "SKILL.md"), form: "md" };
}

function skillsIn(app: App): ManagedText[] {
  return SKILLS.map((name) => skillIn(app, name));
}

function agentCopies(home: Home, apps: App[]): ManagedText[] {
  return listAdapters(home).filter((adapter) => hasAgent(home, adapter)).flatMap((adapter) => {
    // This brings an older text up to date. One that the user has edited is copied as it is.
    generateAgent(home, adapter);
    const agent = readAgent(home, adapter);
    return apps.map(({ agents, format: form }) => (
      { path: join(agents, `${agent.name}.${form}`), form, text: agent[form] }
    ));
  });
}

function currentAgents(home: Home): string[] {
  return listAdapters(home).filter((adapter) => hasAgent(home, adapter)).map(agentName);
}

/** The files that may be subagents of rote's, but for those that are named. */
function agentsIn(apps: App[], except: string[]): ManagedText[] {
  return apps.flatMap(({ agents, format: form }) =>
    (existsSync(agents) && statSync(agents).isDirectory() ? readdirSync(agents).sort() : [])
      .filter((file) => file.startsWith("rote-") && file.endsWith(`.${form}`))
      .filter((file) => !except.includes(basename(file, `.${form}`)))
      .map((file) => ({ path: join(agents, file), form }))
  );
}

function source(path: string): string {
  return Deno.readTextFileSync(installed(`skills/${path}`));
}
