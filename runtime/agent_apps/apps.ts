/** Where each agent app looks for a user's skills and subagents. */
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { RoteError } from "../base/errors.ts";
import { findProgram } from "../sandbox/tools.ts";

export interface App {
  name: string;
  found: boolean;
  /** The folder for its skills. */
  skills: string;
  /** Folders of other apps from which it loads skills too. */
  borrows?: string[];
  /** The folder for its subagents, and their format. */
  agents: string;
  format: "md" | "toml";
}

export function knownApps(): App[] {
  const user = Deno.env.get("HOME");
  if (!user) {
    throw new RoteError("usage", "cannot look for agent apps: HOME is not set", {
      hint: "--dir FOLDER says where to write",
    });
  }
  const claude = resolve(Deno.env.get("CLAUDE_CONFIG_DIR") || join(user, ".claude"));
  const codex = resolve(Deno.env.get("CODEX_HOME") || join(user, ".codex"));
  const cursor = resolve(user, ".cursor");
  const shared = resolve(user, ".agents/skills");
  return [{
    name: "Claude Code",
    found: isPresent(claude, ["claude"]),
    skills: join(claude, "skills"),
    agents: join(claude, "agents"),
    format: "md",
  }, {
    name: "Codex",
    found: isPresent(codex, ["codex"]),
    // Codex has deprecated the skills folder in its own home.
    skills: shared,
    agents: join(codex, "agents"),
    format: "toml",
  }, {
    name: "Cursor",
    found: isPresent(cursor, ["cursor", "cursor-agent"]),
    skills: join(cursor, "skills"),
    borrows: [shared, resolve(user, ".claude/skills")],
    // Of subagents with one name, Cursor loads only the one in this folder.
    agents: join(cursor, "agents"),
    format: "md",
  }];
}

/** The app that `--dir` stands for, which rote need not know. */
export function appAt(folder: string): App {
  const skills = resolve(folder);
  return { name: skills, found: true, skills, agents: join(skills, "agents"), format: "md" };
}

/** An app that has never been started has no folder yet. */
function isPresent(folder: string, programs: string[]): boolean {
  return existsSync(folder) || programs.some((program) => findProgram(program, "/"));
}
