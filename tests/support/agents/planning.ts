import { join } from "node:path";
import { execute, writeFiles } from "../cli.ts";
import { testNeeding } from "../needs.ts";
import { Staging } from "./stages.ts";

export const planTest = (name, fn) => testNeeding(["git", "bwrap"], name, fn);

/** A task that makes ID.txt say done. */
export function task(id, fields = {}) {
  const all = {
    Touches: `${id}.txt`,
    Acceptance: `${id}.txt says done`,
    Verify: `\`grep -q done ${id}.txt\``,
    ...fields,
  };
  const lines = Object.entries(all).map(([key, value]) => `      ${key}: ${value}\n`);
  return `- [ ] **${id} - Make ${id}**\n${lines.join("")}`;
}

export const verdictText = (verdict, evidence = "I read it") =>
  JSON.stringify({ criteria: [{ index: 1, verdict, evidence }] });

/** Lines of shell for a worker and a verifier. They have their prompt in `$prompt`. */
export const WORK = 'echo done > "$ROTE_TASK_ID.txt"';
export const says = (...answer) => `echo '${verdictText(...answer)}' > "$OUTPUT"`;

/** bin/rote in a folder with plan.md, and with shell scripts as its intelligences. */
export class Planning extends Staging {
  agents({ worker = WORK, verifier = says("ACCEPT"), ...others } = {}) {
    Deno.mkdirSync(this.home, { recursive: true, mode: 0o700 });
    const rows = Object.entries({ worker, verifier, ...others })
      .map(([name, code]) => [name, { command: ["sh", "-c", `prompt=$(cat)\n${code}`] }]);
    return this.models({ intelligences: Object.fromEntries(rows) });
  }

  plan(tasks, after = "") {
    return this.write({ "plan.md": `# Plan\n\n## Tasks\n\n${tasks.join("")}\n${after}` });
  }

  write(files) {
    writeFiles(this.cwd, files);
    return this;
  }

  read(name) {
    return Deno.readTextFileSync(join(this.cwd, name));
  }

  async git(...args) {
    return (await execute("git", args, { cwd: this.cwd })).stdout.trim();
  }

  async commit() {
    await this.git("init", "-q");
    await this.git("config", "user.name", "test");
    await this.git("config", "user.email", "test@example.com");
    await this.git("add", ".");
    await this.git("commit", "-qm", "Start", "--allow-empty");
    return this;
  }

  words(plan = "plan.md") {
    return ["plan", "run", plan, "--worker", "worker", "--verifier", "verifier"];
  }

  async carry({ exit = 0, flags = [], plan } = {}) {
    return (await this.reply([...this.words(plan), ...flags], { exit })).data;
  }
}

export const statesOf = ({ tasks }) => tasks.map(({ state, attempts }) => `${state} ${attempts}`);
