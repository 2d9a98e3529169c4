/** The pages that list entries, and the frame of every page of a registry. */
import { html } from "hono/html";
import { plural } from "../../base/text.ts";
import { badge, type Markup, page, shown } from "../../views/layout.ts";
import { type Listing, referenceOf } from "../protocol.ts";

/** A server's page lists this many, and its search finds the rest. An export lists them all. */
const MAX_LISTED = 500;

/** Where a page stands. Its links are relative, so that a registry works under any prefix. */
export interface PageLocation {
  /** How many folders lie between the top and the page. */
  depth: number;
  /** Each page of an export is a folder's index, and nothing there can answer a search. */
  isStatic: boolean;
}

export function fileLink({ depth }: PageLocation, path: string): string {
  return ("../".repeat(depth) || "./") + path;
}

export function pageLink(location: PageLocation, path: string): string {
  return fileLink(location, location.isStatic ? `${path}/` : path);
}

export function framed(location: PageLocation, title: string, body: Markup, words = ""): string {
  const top = fileLink(location, "");
  const form = html`
    <form role="search" action="${top}">
      <input type="search" name="q" value="${words}" aria-label="Search"
        placeholder="What should it do?">
      <button>Search</button>
    </form>
  `;
  const header = html`<a class="brand" href="${top}">rote <span>registry</span></a>${
    location.isStatic ? "" : form
  }`;
  return page({ title: `${title} · rote registry`, header, body });
}

export function listPage(
  location: PageLocation,
  { entries, total }: { entries: Listing[]; total: number },
  words = "",
): string {
  const title = words.trim() ? `Results for “${shown(words, 200)}”` : "Plays and adapters";
  return framed(location, title, listOf(location, title, entries, total), words);
}

export function ownerPage(location: PageLocation, owner: string, entries: Listing[]): string {
  return framed(location, owner, listOf(location, owner, entries, entries.length));
}

export function errorPage(location: PageLocation, status: number, message: string): string {
  const sentence = `${message[0]!.toUpperCase()}${message.slice(1)}.`;
  const body = html`
    <h1>${status}</h1>
    <p class="lead">${sentence}</p>
  `;
  return framed(location, `${status}`, body);
}

function listOf(location: PageLocation, title: string, entries: Listing[], total: number): Markup {
  const listed = location.isStatic ? entries : entries.slice(0, MAX_LISTED);
  const part = listed.length < total ? `The first ${listed.length} of ` : "";
  return html`
    <h1>${title}</h1>
    <p class="quiet">${total === 0 ? "Nothing found." : part + plural(total, "result")}</p>
    <ul class="tiles">${listed.map((entry) => tileOf(location, entry))}</ul>
  `;
}

function tileOf(location: PageLocation, entry: Listing): Markup {
  const { owner, name, version, kind, visibility, description, tags } = entry;
  const link = pageLink(location, referenceOf({ kind, owner, name }));
  return html`
    <li>
      <h2><a href="${link}">${owner}/${name}</a> <span class="quiet">${version}</span></h2>
      <p>${shown(description, 200)}</p>
      <p class="badges">
        ${visibility === "private" && badge("private", "notable")}
        ${kind === "adapter" && badge("adapter", "accent")}
        ${tags.slice(0, 5).map((tag) => badge(tag))}
      </p>
    </li>
  `;
}
