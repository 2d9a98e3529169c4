/** What a page is given, and what it gives back. */
import { RoteError } from "../../base/errors.ts";
import type { Home } from "../../base/home.ts";
import type { Markup } from "../../views/layout.ts";

export interface PageRequest {
  /** Opened read-only. */
  home: Home;
  query: Record<string, string | undefined>;
  /** Every page is redacted as a whole. Text that is cut short needs it before the cut. */
  redact(text: string): string;
}

export interface PageContent {
  title: string;
  body: Markup;
}

export type PageHandler = (request: PageRequest) => PageContent | Promise<PageContent>;

/** Every page is at /TOKEN/NAME, so a link is relative and never holds the token. */
export function link(
  page: string,
  query: Record<string, string | number | undefined> = {},
): string {
  const given = Object.entries(query)
    .flatMap(([name, value]) => value === undefined ? [] : [[name, String(value)]]);
  return given.length > 0 ? `${page}?${new URLSearchParams(given)}` : page;
}

export function wordIn({ query }: PageRequest, name: string): string {
  const word = query[name];
  if (word !== undefined) return word;
  throw new RoteError("usage", `the address lacks ${name}`);
}

export function numberIn({ query }: PageRequest, name: string): number | undefined {
  const word = query[name];
  if (word === undefined) return undefined;
  if (/^\d{1,15}$/.test(word)) return Number(word);
  throw new RoteError("usage", `${name} in the address must be a whole number`);
}
