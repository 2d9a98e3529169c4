/** What the Markdown of an assembly says: bodies, checklists, alternatives and skills. */
import { Lexer, type MarkedToken } from "marked";
import { orUndefined } from "../../../base/errors.ts";
import type { JsonObject } from "../../../base/json.ts";
import type { Skill } from "./assembly.ts";
import { splitFrontmatter, textOf } from "./frontmatter.ts";
import { compareBytes } from "./tree.ts";

export const MOST_DOCUMENT_KIB = 256;

export const MOST_NESTING = 200;

const CHECKLIST = /^[\W_]*check[ -]?list[\W_]*$/i;
const TOO_DEEP = new RegExp(`^(?:[ \\t]*(?:>|(?:[-*+]|\\d+[.)])[ \\t])){${MOST_NESTING + 1}}`, "m");

/** The Markdown reader recurses once for each list or quotation that a line opens. */
export function isTooDeep(body: string): boolean {
  return TOO_DEEP.test(body);
}

export function withoutComments(text: string): string {
  return text.replace(/<!--[^]*?(?:-->|$)/g, "").replace(/^\s*\n/, "").trimEnd();
}

/** The top-level list items under each heading `Checklist`, with what is nested in them. */
export function checklistOf(body: string): string[] {
  let within = false;
  return blocksOf(body).flatMap((block) => {
    if (block.type === "heading") within = CHECKLIST.test(block.text);
    return within ? itemsOf(block) : [];
  });
}

/** The code spans that open top-level list items. */
export function alternativesOf(body: string): string[] {
  return blocksOf(body).flatMap(itemsOf)
    .flatMap((item) => /^(`+)([^`]+)\1/.exec(item)?.[2]?.trim() ?? []);
}

function blocksOf(body: string): MarkedToken[] {
  // Pasted text often has a no-break space after its marker, which would hide an item or heading.
  const plain = body.replace(/\r\n?/g, "\n").replaceAll("\u00a0", " ");
  return new Lexer().blockTokens(plain) as MarkedToken[];
}

function itemsOf(block: MarkedToken): string[] {
  return block.type === "list" ? block.items.map(({ text }) => text.trim()).filter(Boolean) : [];
}

export function descriptionOf({ description }: JsonObject): string | undefined {
  return typeof description === "string" && description.trim() || undefined;
}

/** The skills in a folder of a project, which need not exist. What is no skill is passed over. */
export function readSkills(folder: string): Skill[] {
  const entries = orUndefined(() => [...Deno.readDirSync(folder)]) ?? [];
  return entries.map(({ name }) => name).filter((name) => !name.startsWith(".")).sort(compareBytes)
    .flatMap((name) => orUndefined(() => skillAt(name, `${folder}/${name}`)) ?? []);
}

function skillAt(name: string, path: string): Skill | undefined {
  const file = `${path}/SKILL.md`;
  const { isFile, size } = Deno.statSync(file);
  if (!isFile || size > MOST_DOCUMENT_KIB * 1024) return undefined;
  const description = descriptionOf(splitFrontmatter(textOf(Deno.readFileSync(file))).keys);
  return description === undefined ? undefined : { name, description, path };
}
