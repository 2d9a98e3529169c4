import { listOf } from "../../../base/text.ts";
import { command, type Context, type Outcome } from "../command.ts";
import {
  adapters,
  FLAGS,
  installer,
  NO_APP,
  reportOf,
  subagents,
  WITHOUT_APP,
} from "../install/agent_apps.ts";
import sdkInstall from "../sdk/install.ts";

export default command({
  summary: "Prepare the home, and give the agent apps on this machine the skills and subagents",
  flags: { dir: FLAGS.dir },
  examples: ["rote setup"],
  run: (_words, { dir }, context) => setup(dir, context),
});

async function setup(dir: string | undefined, context: Context): Promise<Outcome> {
  const { home } = context;
  await sdkInstall.run([], {}, context);
  const { generateAgent } = await subagents();
  for (const adapter of (await adapters()).listAdapters(home)) generateAgent(home, adapter);
  const { apps, files } = (await installer()).install(home, { agents: true, dir });
  const checks = await (await import("../../../engine/sandbox_doctor.ts")).examineSandbox(home);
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
