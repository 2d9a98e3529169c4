import { join } from "node:path";
import { Cli, scratch, writeFiles } from "../cli.ts";

/** A file with this frontmatter. JSON is valid YAML. */
export const doc = (keys = {}, body = "") => `---\n${JSON.stringify(keys)}\n---\n${body}\n`;
export const stage = (keys = {}, body = "Do it.") => doc(keys, body);
export const flow = (keys = {}) => doc({ description: "A flow.", ...keys });
export const script = (code) => `#!/bin/sh\n${code}\n`;

/** Items of a transcript. */
export const write = (content, path = "$OUTPUT") => ({ write: { path, content } });
export const bash = (command) => ({ bash: { command } });
export const STOP = { say: "done" };
/** Lists its inputs with their texts. */
export const ECHO = [bash('cd "$INPUT"; for f in *; do echo "$f=$(cat "$f")"; done > "$OUTPUT"')];

/** bin/rote with the assembly "a". Paths that start with a digit are those of its flow "main". */
export class Staging extends Cli {
  install(files, manifest = {}) {
    const all = { "ASSEMBLY.md": doc(manifest, "The purpose."), "flows/main/FLOW.md": flow() };
    for (const [name, text] of Object.entries(files)) {
      all[/^\d/.test(name) ? `flows/main/${name}` : name] = text;
    }
    Deno.mkdirSync(this.home, { recursive: true, mode: 0o700 });
    const root = writeFiles(join(this.home, "assemblies/a"), all);
    for (const name of Object.keys(all).filter((one) => all[one].startsWith("#!"))) {
      Deno.chmodSync(join(root, name), 0o755);
    }
    return this;
  }

  models(config) {
    writeFiles(this.home, { "config.yaml": JSON.stringify(config) });
    return this;
  }

  /** Makes a line of shell the default intelligence. It has the prompt in `$prompt`. */
  command(code, row = {}) {
    const command = ["sh", "-c", `prompt=$(cat)\n${code}`];
    return this.models({ intelligences: { default: { command, ...row } } });
  }

  /** Gives the default intelligence, and any others, to a `ModelServer`. */
  async serve(server, protocol, others = []) {
    const rows = ["default", ...others].map((name) => [name, { provider: "mock", model: name }]);
    this.models({
      providers: { mock: server.provider(protocol) },
      intelligences: Object.fromEntries(rows),
    });
    await this.run(["token", "set", "mock"], { stdin: server.key });
    return this;
  }

  transcript(sessions) {
    this.transcriptFile ??= join(scratch(), "script.json");
    Deno.writeTextFileSync(this.transcriptFile, JSON.stringify(sessions));
    return ["--script", this.transcriptFile];
  }

  /** Runs a/main, on a transcript if there is one, and gives the JSON reply. */
  start(sessions, { exit = 0, request = "go", flags = [], target = "a/main" } = {}) {
    return this.reply([
      "run",
      "start",
      target,
      request,
      ...sessions ? this.transcript(sessions) : [],
      ...flags,
    ], { exit });
  }

  async output(sessions, options) {
    return (await this.start(sessions, options)).data.result;
  }

  async events(type, run = "latest") {
    return (await this.data("run", "events", run)).events.filter((one) => one.type === type);
  }

  /** The texts that one role gave in the latest run's session of a stage. */
  async said(role, name) {
    const { entries } = await this.data("run", "session", "latest", name);
    return entries.filter((one) => one.role === role).map(({ text }) => text);
  }
}
