/** What the Markdown of an assembly says: bodies, checklists, alternatives and skills. */
import type { MarkedToken } from "marked";
import { orUndefined } from "../../../base/errors.ts";
import type { JsonObject } from "../../../base/json.ts";
import { blocksIn } from "../../markdown.ts";
import type { Skill } from "./assembly.ts";
import { decodeDocument, splitFrontmatter } from "./frontmatter.ts";
import { namesIn } from "./tree.ts";

export const MAX_DOCUMENT_KIB = 256;

const CHECKLIST = /^[\W_]*check[ -]?list[\W_]*$/i;

export function withoutComments(text: string): string {
  return text.replace(/<!--[^]*?(?:-->|$)/g, "").replace(/^\s*\n/, "").trimEnd();
}

/** The top-level list items under each heading `Checklist`, with what is nested in them. */
export function checklistOf(body: string): string[] {
  let within = false;
  return blocksIn(body).flatMap((block) => {
    if (block.type === "heading") within = CHECKLIST.test(block.text);
    return within ? itemsOf(block) : [];
  });
}

/** The code spans that open top-level list items. */
export function listedAlternatives(body: string): string[] {
  return blocksIn(body).flatMap(itemsOf)
    .flatMap((item) => /^(`+)([^`]+)\1/.exec(item)?.[2]?.trim() ?? []);
}

function itemsOf(block: MarkedToken): string[] {
  return block.type === "list" ? block.items.map(({ text }) => text.trim()).filter(Boolean) : [];
}

export function skillDescription({ description }: JsonObject): string | undefined {
  return typeof description === "string" && description.trim() || undefined;
}

/** The skills in a folder of a project, which need not exist. What is no skill is passed over. */
export function readSkills(folder: string): Skill[] {
  return namesIn(folder)
    .flatMap((name) => orUndefined(() => skillAt(name, `${folder}/${name}`)) ?? []);
}

function skillAt(name: string, path: string): Skill | undefined {
  const file = `${path}/SKILL.md`;
  const { isFile, size } = Deno.statSync(file);
  if (!isFile || size > MAX_DOCUMENT_KIB * 1024) return undefined;
  const { keys } = splitFrontmatter(decodeDocument(Deno.readFileSync(file)));
  const description = skillDescription(keys);
  return description === undefined ? undefined : { name, description, path };
}
