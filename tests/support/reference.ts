/** Renders the pages of docs/ that are made from the code. `deno task docs` writes them. */
import { GLOBAL_FLAGS } from "../../runtime/frontends/cli/command.ts";
import { aliasesOf } from "../../runtime/frontends/cli/help/names.ts";
import { flagRows, usageOf } from "../../runtime/frontends/cli/help/pages.ts";
import { GROUPS, loadCommand } from "../../runtime/frontends/cli/table.ts";
import { frontmatterJsonSchema } from "../../runtime/plays/format/frontmatter_schema.ts";

export const REFERENCE = new URL("../../docs/commands.md", import.meta.url);
export const SCHEMA = new URL("../../docs/play.schema.json", import.meta.url);

const flagList = (flags) =>
  flagRows(flags).map(([flag, help]) => `- \`${flag}\`: ${help}`).join("\n");

export async function renderReference() {
  const blocks = [
    "# Commands",
    "This page is made from the command table by `deno task docs`. `rote help COMMAND` shows the same." +
    " `flow` can be typed for `play`. Every command takes:",
    flagList(GLOBAL_FLAGS),
  ];
  for (const [title, group] of Object.entries(GROUPS)) {
    blocks.push(`## ${title}`);
    for (const command of await Promise.all(Object.keys(group).map(loadCommand))) {
      const also = aliasesOf(command.name).map((alias) => ` Also \`rote ${alias}\`.`).join("");
      blocks.push(`### \`${usageOf(command)}\``, `${command.summary}.${also}`);
      if (command.flags) blocks.push(flagList(command.flags));
      blocks.push(["```sh", ...command.examples, "```"].join("\n"));
    }
  }
  return `${blocks.join("\n\n")}\n`;
}

export function renderSchema() {
  return `${JSON.stringify(frontmatterJsonSchema(), null, 2)}\n`;
}

if (import.meta.main) {
  Deno.writeTextFileSync(REFERENCE, await renderReference());
  Deno.writeTextFileSync(SCHEMA, renderSchema());
}
