/** The table of commands. A group's file is loaded only when one of its words is typed. */
import type { Command } from "./command.ts";

interface Group {
  title: string;
  words: string[];
  /** A frequent command of two words, which loads no other group. */
  alone?: string;

  load(): Promise<{ commands: Command[] }>;
}

export const GROUPS: Group[] = [
  { title: "Adapters", words: ["adapter"], load: () => import("./adapter.ts") },
  { title: "The catalog", words: ["adapter"], load: () => import("./catalog.ts") },
  {
    title: "MCP servers",
    words: ["adapter", "init-session", "has-session", "ps", "daemon"],
    load: () => import("./mcp.ts"),
  },
  { title: "OAuth", words: ["adapter"], load: () => import("./oauth.ts") },
  { title: "Credentials", words: ["token"], load: () => import("./token.ts") },
  {
    title: "Workspaces",
    words: ["init", "cd", "set", "ls", "skip"],
    load: () => import("./workspace.ts"),
  },
  {
    title: "Finding operations",
    words: ["ID_probe", "explore", "tools", "inventory"],
    load: () => import("./probe.ts"),
  },
  { title: "Calls", words: ["ID_call"], load: () => import("./call.ts") },
  {
    title: "Batches and JSON-RPC",
    words: ["ID_batch_call", "POST", "parallel", "resources"],
    load: () => import("./rpc.ts"),
  },
  { title: "Queries", words: ["query", "is-error"], load: () => import("./query.ts") },
  {
    title: "Queries over more",
    words: ["aggregate", "query-stdin", "lines-grep"],
    load: () => import("./filters.ts"),
  },
  { title: "Processes", words: ["proc", "deps"], load: () => import("./proc.ts") },
  { title: "Browser", words: ["browse"], load: () => import("./browse.ts") },
  {
    title: "Stored pages",
    words: ["browser-find", "browser-extract"],
    load: () => import("./snapshots.ts"),
  },
  { title: "Traces", words: ["workspace"], load: () => import("./workspaces.ts") },
  { title: "Compiling", words: ["play"], load: () => import("./compile.ts") },
  {
    title: "Plays",
    words: ["play", "run", "deno"],
    alone: "play run",
    load: () => import("./play.ts"),
  },
  { title: "Drift", words: ["adapter", "play"], load: () => import("./drift.ts") },
  { title: "Finding Plays", words: ["play"], load: () => import("./play_search.ts") },
  { title: "The sidekick", words: ["play"], load: () => import("./play_capture.ts") },
  { title: "Pending Plays", words: ["play"], load: () => import("./play_pending.ts") },
  {
    title: "Drafts and exports",
    words: ["play", "export", "workspace"],
    load: () => import("./play_draft.ts"),
  },
  {
    title: "Checks and releases",
    words: ["play", "chronicle"],
    load: () => import("./play_release.ts"),
  },
  {
    title: "Back to a workspace",
    words: ["play", "decompile", "replay"],
    load: () => import("./play_fork.ts"),
  },
  { title: "Packages", words: ["play"], load: () => import("./play_pack.ts") },
  {
    title: "Logins and keys",
    words: ["registry", "whoami"],
    load: () => import("./registry_account.ts"),
  },
  { title: "Sharing", words: ["registry"], load: () => import("./sharing.ts") },
  { title: "Running a registry", words: ["registry"], load: () => import("./registry_host.ts") },
  { title: "Assemblies", words: ["assembly"], load: () => import("./assembly.ts") },
  { title: "Assembly runs", words: ["run"], load: () => import("./run_start.ts") },
  { title: "Within a stage", words: ["stage"], load: () => import("./stage.ts") },
  { title: "Notes", words: ["note"], load: () => import("./note.ts") },
  { title: "Tasks", words: ["task"], load: () => import("./task.ts") },
  { title: "Plans", words: ["plan"], load: () => import("./plan.ts") },
  { title: "Runs", words: ["run"], load: () => import("./runs.ts") },
  { title: "Temporal", words: ["worker", "schedule"], load: () => import("./temporal.ts") },
  { title: "Tracking", words: ["model", "stats"], load: () => import("./tracking.ts") },
  { title: "Pictures", words: ["ui", "play"], load: () => import("./pictures.ts") },
  {
    title: "Setting up an agent",
    words: ["setup", "install", "uninstall", "memory", "adapter"],
    load: () => import("./install.ts"),
  },
  {
    title: "Guidance",
    words: ["how", "start", "guidance", "grammar", "machine", "completion"],
    load: () => import("./guidance.ts"),
  },
  { title: "Serving MCP", words: ["mcp"], load: () => import("./mcp_serve.ts") },
  {
    title: "This machine",
    words: ["doctor", "gc", "repair", "deno", "sdk"],
    load: () => import("./machine.ts"),
  },
  { title: "Other", words: ["demo", "help", "version"], load: () => import("./other.ts") },
];

const SYNONYMS = new Map([["flow", "play"], ["--version", "version"], ["-V", "version"], [
  "-p",
  "parallel",
], ["post", "POST"]]);

/** Spells out the short forms: `@3` is `query @3`, and `gitea_call` is `ID_call gitea`. */
export function expand([first = "help", ...rest]: string[]): string[] {
  if (first.startsWith("@")) return ["query", first, ...rest];
  const [, adapter, verb] = /^(.+?)_(probe|call|batch_call)$/.exec(first) ?? [];
  if (adapter !== undefined) return [`ID_${verb}`, adapter, ...rest];
  return [SYNONYMS.get(first) ?? first, ...rest];
}

/** The commands of every group that a word belongs to. */
export async function commandsFor(word: string, next?: string): Promise<Command[]> {
  const own = GROUPS.find(({ alone }) => alone === `${word} ${next}`);
  const groups = (own ? [own] : GROUPS.filter(({ words }) => words.includes(word)))
    .map((group) => group.load());
  return (await Promise.all(groups)).flatMap(({ commands }) => commands);
}

/** The command that the first words name, and the words after them. */
export function findCommand(
  commands: Command[],
  argv: string[],
): { command: Command; name: string; rest: string[] } | undefined {
  for (const length of [3, 2, 1]) {
    const name = argv.slice(0, length).join(" ");
    const command = commands.find((one) => one.name === name || one.aliases?.includes(name));
    if (command) return { command, name, rest: argv.slice(length) };
  }
}
