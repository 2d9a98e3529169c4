/** Teaching agent apps to use rote. */
import { RoteError } from "../../base/errors.ts";
import type { Home } from "../../base/home.ts";
import { listOf, plural, shellQuote } from "../../base/text.ts";
import type { Change } from "../../agent_apps/files.ts";
import { command, type Context, type Outcome } from "./command.ts";
import { table } from "../../base/format.ts";
import { commandsFor, findCommand } from "./table.ts";

const adapters = () => import("../../adapters/adapter.ts");
const installer = () => import("../../agent_apps/install.ts");
const subagents = () => import("../../agent_apps/subagents.ts");

const FLAGS = {
  agents: { help: "The subagents of adapters too" },
  dir: { value: "FOLDER", help: "Only in this folder of skills, in place of the apps' own" },
};
const NO_APP = "found no Claude Code, Codex or Cursor, and no AGENTS.md in this folder";
const WITHOUT_APP = "install one and repeat this, or give --dir the folder of your app's skills";

export const commands = [
  command({
    name: "setup",
    summary: "Prepare the home, and give the agent apps on this machine the skills and subagents",
    flags: { dir: FLAGS.dir },
    examples: ["rote setup"],
    run: (_words, { dir }, context) => setup(dir, context),
  }),
  command({
    name: "install skill",
    summary: "Write the rote and play skills for Claude Code, Codex, Cursor and AGENTS.md",
    flags: FLAGS,
    examples: ["rote install skill --agents", "rote install skill --dir .agents/skills"],
    async run(_words, flags, { home }) {
      const data = (await installer()).install(home, flags);
      if (data.apps.length === 0) throw new RoteError("not_found", NO_APP, { hint: WITHOUT_APP });
      const lacking = flags.agents ? (await agentRows(home)).filter(({ agent }) => !agent) : [];
      const hints = lacking.slice(0, 3).map(({ id }) => `rote adapter agent generate ${id}`);
      return { data, ...reportOf(data.files), hints };
    },
  }),
  command({
    name: "uninstall skill",
    summary: "Take out what install skill wrote, and keep what you added",
    flags: FLAGS,
    examples: ["rote uninstall skill --agents"],
    async run(_words, flags, { home }) {
      const files = (await installer()).uninstall(home, flags);
      const agentsStay = !flags.agents && (await agentRows(home)).some(({ agent }) => agent);
      const place = flags.dir === undefined ? "" : ` ${shellQuote(`--dir=${flags.dir}`)}`;
      const hints = agentsStay && files.length > 0 ? [`rote uninstall skill --agents${place}`] : [];
      return { data: { files }, ...reportOf(files), hints };
    },
  }),
  command({
    name: "memory",
    summary: "Print an entry for an agent's notes, with the adapters and released Plays",
    examples: ["rote memory"],
    async run(_words, _flags, { home, warn }) {
      const text = await (await import("../../agent_apps/memory.ts")).memoryEntry(home, warn);
      return { data: { text }, text };
    },
  }),
  command({
    name: "adapter agent list",
    summary: "List the adapters, and whether each has a subagent",
    examples: ["rote adapter agent list"],
    async run(_words, _flags, { home }) {
      const all = await agentRows(home);
      const rows = all.map(({ id, agent, name }) => [id, agent ? "yes" : "no", name ?? ""]);
      const text = all.length > 0 ? table([["Adapter", "Agent", "Name"], ...rows]) : "no adapters";
      return { data: { adapters: all }, text };
    },
  }),
  command({
    name: "adapter agent generate",
    takes: "ID",
    summary: "Write a subagent for an adapter into the home, for install skill --agents to copy",
    examples: ["rote adapter agent generate gitea"],
    async run([id], _flags, { home }) {
      const adapter = await (await adapters()).openAdapter(home, id!);
      const { agentName, generateAgent } = await subagents();
      const file = generateAgent(home, adapter);
      const data = { id: adapter.id, name: agentName(adapter), ...file };
      return { data, ...reportOf([file]), hints: ["rote install skill --agents"] };
    },
  }),
];

async function setup(dir: string | undefined, context: Context): Promise<Outcome> {
  const { home } = context;
  await findCommand(await commandsFor("sdk"), ["sdk", "install"])!.command.run([], {}, context);
  const { generateAgent } = await subagents();
  for (const adapter of (await adapters()).listAdapters(home)) generateAgent(home, adapter);
  const { apps, files } = (await installer()).install(home, { agents: true, dir });
  const checks = await (await import("../../engine/sandbox_doctor.ts")).examine(home);
  const gaps = checks.filter(({ ok }) => !ok).map(({ name, detail }) => `  ${name}: ${detail}`);
  const { text, error } = reportOf(files);
  const lines = [
    `rote's home is ${home.root}, with a copy of the SDKs in lib/sdk`,
    gaps.length > 0
      ? `this machine passes the sandbox checks of rote doctor, except for:\n${gaps.join("\n")}`
      : "the sandbox confines both flow code and processes here",
    ...apps.length === 0 ? [`${NO_APP}: ${WITHOUT_APP}`] : [
      `for ${listOf(apps, "and")}:`,
      text.replace(/^/gm, "  "),
      "restart your agent app, and type /play ($play in Codex)",
    ],
  ];
  const data = { home: home.root, apps, files, checks };
  return { data, text: lines.join("\n"), error, hints: ["rote play run hello"] };
}

async function agentRows(home: Home) {
  const { agentName, hasAgent } = await subagents();
  return (await adapters()).listAdapters(home).map((adapter) => {
    const agent = hasAgent(home, adapter);
    return { id: adapter.id, agent, name: agent ? agentName(adapter) : null };
  });
}

function reportOf(files: Change[]): { text: string; error?: RoteError } {
  const rows = files.map(({ action, path, note }) => [action, note ? `${path} (${note})` : path]);
  const text = table(rows) || "nothing of rote's is installed there";
  const skipped = files.filter(({ action }) => action === "skipped").length;
  if (skipped === 0) return { text };
  const error = new RoteError("already_exists", `left ${plural(skipped, "file")} untouched`, {
    hint: "make it writable, move it away or delete rote's marked block from it, and repeat this",
  });
  return { text, error };
}
