import { join } from "node:path";
import { ROOT } from "./cli.ts";

/** The first block of a page, in that language, that holds the text. */
export function example(page, language, text = "") {
  const blocks = Deno.readTextFileSync(join(ROOT, page)).split(`\`\`\`${language}\n`).slice(1);
  return blocks.map((block) => block.split("```")[0]).find((block) => block.includes(text));
}
