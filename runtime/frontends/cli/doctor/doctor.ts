import { examineSandbox } from "../../../engine/sandbox_doctor.ts";
import { command } from "../command.ts";

export default command({
  summary: "Try the sandboxes, and show what this machine can enforce",
  examples: ["rote doctor"],
  async run(_words, _flags, { home }) {
    const checks = await examineSandbox(home);
    const rows = checks.map(({ name, ok, detail }) => [ok ? "yes" : "NO", name, detail]);
    return { data: { checks }, rows };
  },
});
