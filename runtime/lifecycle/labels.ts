/** Reads what a run has no need of: a Play's source, and its status and tags. */
import { asText, isObject, type JsonObject, objectAt } from "../base/json.ts";
import { readFrontmatter } from "../plays/format/frontmatter.ts";
import { SHARED_FIXTURE } from "../plays/format/fixture.ts";
import { bodyFileOf, CONTRACTS_FILE, type Play, RECIPES_FILE } from "../plays/format/play.ts";

/** The files that rote keeps about a Play. It runs without them. */
export const RECORD_FILES = [CONTRACTS_FILE, SHARED_FIXTURE, RECIPES_FILE];

export const DRAFT = "draft";
export const RELEASED = "released";

/** The text of the file that has its body. */
export function sourceOf(play: Play): string {
  return new TextDecoder().decode(Deno.readFileSync(bodyFileOf(play)));
}

/** The frontmatter as it is written, or nothing if the file has none. */
export function frontmatterOf(play: Play): JsonObject | undefined {
  const text = new TextDecoder().decode(Deno.readFileSync(play.entry));
  const front = readFrontmatter(text, play.entry);
  return isObject(front) ? front : undefined;
}

export function statusIn(front: JsonObject = {}): string {
  return asText(objectAt(front.metadata).status ?? front.status ?? DRAFT);
}

export function tagsIn(front: JsonObject = {}): string[] {
  const tags = [front, objectAt(front.metadata)]
    .flatMap((level) => [level.tags ?? [], objectAt(level.discoverability).tags ?? []].flat());
  return [...new Set(tags.map((tag) => asText(tag)))];
}
