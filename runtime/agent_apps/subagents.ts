/** An adapter's subagent: a Markdown file in the home, from which each app's copy is made. */
import { stringify as stringifyToml } from "smol-toml";
import { stringify as stringifyYaml } from "yaml";
import type { Adapter } from "../adapters/adapter.ts";
import { reasonOf, RoteError } from "../base/errors.ts";
import type { Home } from "../base/home.ts";
import { installed } from "../base/installation.ts";
import { isObject } from "../base/json.ts";
import { parseYaml } from "../base/yaml.ts";
import { applyPart, type InstallChange } from "./files.ts";
import { unmarked } from "./marks.ts";
import { adapterPurpose } from "./memory.ts";

/** Apps allow only lower case and hyphens. `a_b` and `a-b` are one adapter, and `a.b` is another. */
export function agentName({ id }: Adapter): string {
  return `rote-${id.toLowerCase().replaceAll("_", "-").replaceAll(".", "-dot-")}`;
}

export function hasAgent(home: Home, adapter: Adapter): boolean {
  return home.has(fileOf(adapter));
}

export function generateAgent(home: Home, adapter: Adapter): InstallChange {
  // Some apps end the frontmatter at the first three hyphens, even within quotes.
  const label = adapterPurpose(adapter).replace(/-{3,}/g, "-");
  const description = `Does a task that needs only the rote adapter ${adapter.id} (${label}), ` +
    "and records it as a pending Play. To go on with earlier work, name its workspace.";
  const body = Deno.readTextFileSync(installed("skills/subagent.md"))
    .replaceAll("ADAPTER", adapter.id);
  const text = markdownOf({ name: agentName(adapter), description }, body);
  return applyPart({ path: home.prepare(fileOf(adapter)), form: "md", text })!;
}

/** Its name, and its text in each format, from the file in the home with the user's changes. */
export function readAgent(home: Home, adapter: Adapter) {
  const path = home.path(fileOf(adapter));
  const text = unmarked(Deno.readTextFileSync(path))
    .replace(/^\ufeff/, "").replaceAll("\r\n", "\n");
  const [, yaml = "", rest = ""] = /^---\n(.*?)\n---\n(.*)$/s.exec(text) ?? [];
  const name = agentName(adapter);
  const body = `${rest.trim()}\n`;
  const front = frontmatterOf(yaml, path);
  return {
    name,
    md: markdownOf({ ...front, name }, body),
    toml: stringifyToml({ name, description: front.description, developer_instructions: body }),
  };
}

function frontmatterOf(yaml: string, path: string): { description: string } {
  try {
    const front = parseYaml(yaml);
    if (isObject(front) && typeof front.description === "string") {
      return { ...front, description: front.description };
    }
    throw new Error("it has no description");
  } catch (error) {
    const message = `cannot use the frontmatter of ${path}: ${reasonOf(error)}`;
    const hint = "mend the file, or delete it and generate the agent again";
    throw new RoteError("invalid_config", message, { hint });
  }
}

function markdownOf(front: object, body: string): string {
  return `---\n${stringifyYaml(front, { lineWidth: 0 })}---\n\n${body}`;
}

function fileOf(adapter: Adapter): string {
  return `subagents/${agentName(adapter)}.md`;
}
