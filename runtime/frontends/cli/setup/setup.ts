import { listAdapters } from "../../../adapters/adapter.ts";
import { install } from "../../../agent_apps/install.ts";
import { copySdks } from "../../../agent_apps/sdk_copy.ts";
import { generateAgent } from "../../../agent_apps/subagents.ts";
import { listOf } from "../../../base/text.ts";
import { examineSandbox } from "../../../engine/sandbox_doctor.ts";
import { command } from "../command.ts";
import { changesReport, INSTALL_FLAGS, NO_APP, WITHOUT_APP } from "../install/report.ts";

export default command({
  summary: "Prepare the home, and give the agent apps on this machine the skills and subagents",
  flags: { dir: INSTALL_FLAGS.dir },
  examples: ["rote setup"],
  async run(_words, { dir }, { home }) {
    copySdks(home);
    for (const adapter of listAdapters(home)) generateAgent(home, adapter);
    const { apps, files } = install(home, { agents: true, dir });
    const checks = await examineSandbox(home);
    const gaps = checks.filter(({ ok }) => !ok).map(({ name, detail }) => `  ${name}: ${detail}`);
    const { text, error } = changesReport(files);
    const lines = [
      `rote's home is ${home.root}, with a copy of the SDKs in lib/sdk`,
      gaps.length > 0
        ? `this machine passes the sandbox checks of rote doctor, except for:\n${gaps.join("\n")}`
        : "the sandbox confines both Play code and processes here",
      ...apps.length === 0 ? [`${NO_APP}: ${WITHOUT_APP}`] : [
        `for ${listOf(apps, "and")}:`,
        text.replace(/^/gm, "  "),
        "restart your agent app, and type /play ($play in Codex)",
      ],
    ];
    const data = { home: home.root, apps, files, checks };
    return { data, text: lines.join("\n"), error, hints: ["rote play run hello"] };
  },
});
