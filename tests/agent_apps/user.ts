import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { Cli, filesUnder, scratch, writeFiles } from "../support/cli.ts";
import { openapi, operation } from "../support/servers.ts";

const APP_PROGRAMS = ["claude", "codex", "cursor", "cursor-agent"];

/** Someone with a HOME of their own that holds these folders, and no agent app on PATH. */
export class User extends Cli {
  constructor(...folders) {
    const PATH = Deno.env.get("PATH").split(":")
      .filter((folder) => !APP_PROGRAMS.some((name) => existsSync(join(folder, name)))).join(":");
    super({ HOME: scratch(), CLAUDE_CONFIG_DIR: "", CODEX_HOME: "", PATH });
    for (const folder of folders) Deno.mkdirSync(this.path(folder), { recursive: true });
  }

  path(name) {
    return join(this.env.HOME, name);
  }

  read(name) {
    return Deno.readTextFileSync(this.path(name));
  }

  write(name, text) {
    writeFiles(this.env.HOME, { [name]: text });
  }

  files() {
    return filesUnder(this.env.HOME).map((path) => relative(this.env.HOME, path)).sort();
  }

  addAdapter(id, title = "Shop") {
    const spec = openapi({ "/a": { get: operation("getA") } }, { info: { title, version: "1" } });
    const path = join(scratch({ "spec.json": JSON.stringify(spec) }), "spec.json");
    return this.ok("adapter", "new", id, path, "--base-url", "http://127.0.0.1:1");
  }
}

export function skillsIn(...folders) {
  return folders.flatMap((folder) => [`${folder}/play/SKILL.md`, `${folder}/rote/SKILL.md`]);
}
