/** The keys of a frontmatter that matter to a Play's life, and not to its runs. */
import { asText, isObject, type Json, type JsonObject } from "../base/json.ts";
import { readFrontmatter } from "../plays/definition.ts";
import type { Play } from "../plays/play.ts";

export const DRAFT = "draft";
export const RELEASED = "released";

export function sourceOf({ entry }: Play): string {
  return new TextDecoder().decode(Deno.readFileSync(entry));
}

/** As it is written, or nothing if the file has none. */
export function frontmatterOf(play: Play): JsonObject | undefined {
  const front = readFrontmatter(sourceOf(play), play.entry);
  return isObject(front) ? front : undefined;
}

export function mapIn(value: Json | undefined): JsonObject {
  return isObject(value) ? value : {};
}

export function listIn(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : [];
}

export function statusIn(front: JsonObject = {}): string {
  return asText(mapIn(front.metadata).status ?? front.status ?? DRAFT);
}

export function tagsIn(front: JsonObject = {}): string[] {
  const tags = [front, mapIn(front.metadata)]
    .flatMap((level) => [level.tags ?? [], mapIn(level.discoverability).tags ?? []].flat());
  return [...new Set(tags.map((tag) => asText(tag)))];
}
