import type { Listed } from "../../adapters/catalog/store.ts";
import { plural, shellQuote } from "../../base/text.ts";
import { type Advice, command } from "./command.ts";
import { table } from "../../base/format.ts";

/** Every `adapter` command loads this file, and most of them need no catalog. */
const loadStore = () => import("../../adapters/catalog/store.ts");

const UNCHECKED = "The catalog's URLs were not checked live.";

const NO_ENTRY = "any API that has a spec can be installed: ask the user for its address";

export const commands = [
  command({
    name: "adapter catalog search",
    takes: "[QUERY...]",
    summary: "Find an API that can be installed by name; with no query, list them all",
    examples: ["rote adapter catalog search weather"],
    async run(words, _flags, { home }) {
      const { searchEntries } = await import("../../adapters/catalog/search.ts");
      const matches = searchEntries((await loadStore()).listEntries(home), words.join(" "));
      const data = { matches, urls_checked: false };
      if (!matches[0]) {
        return { data, text: "no matches", note: NO_ENTRY, hints: ["rote help adapter new"] };
      }
      const rows = matches.map(({ id, title = "", description = "" }) => [id, title, description]);
      return {
        data,
        text: `${table(rows)}\n${UNCHECKED}`,
        hints: [`rote adapter catalog info ${matches[0].id}`],
      };
    },
  }),
  command({
    name: "adapter catalog info",
    takes: "ID",
    summary: "Show what installing a catalog entry would fetch and set",
    examples: ["rote adapter catalog info stripe"],
    async run([id], _flags, { home }) {
      const entry = (await loadStore()).findEntry(home, id!);
      const rows = Object.entries(entry).map(([key, value]) => [key, settingText(value)]);
      return {
        data: { ...entry, urls_checked: false },
        text: `${table(rows)}\n${UNCHECKED}`,
        ...installAdvice(entry),
      };
    },
  }),
  command({
    name: "adapter catalog add",
    takes: "[NAME] SOURCE",
    summary: "Copy a catalog of your own from a JSON or YAML file or URL, or update the copy",
    examples: ["rote adapter catalog add team https://example.com/apis.yaml"],
    async run(words, _flags, { home, warn }) {
      const { addCatalog, listCatalogs, overlapsOf } = await loadStore();
      const from = words.at(-1)!;
      const others = listCatalogs(home);
      const added = await addCatalog(home, words.length > 1 ? words[0]! : nameFor(from), from);
      for (const { id, used, hidden } of overlapsOf(added, others)) {
        warn(`${id} in the catalog ${used} hides the one in ${hidden}`);
      }
      const { name, source, entries } = added;
      return {
        data: { name, source, adapters: entries.length },
        text: `${name}: ${plural(entries.length, "adapter")}`,
        hints: ["rote adapter catalog search"],
      };
    },
  }),
  command({
    name: "adapter catalog list",
    summary: "List the catalogs, in the order in which they are consulted",
    examples: ["rote adapter catalog list"],
    async run(_words, _flags, { home }) {
      const catalogs = (await loadStore()).listCatalogs(home)
        .map(({ name, source, entries }) => ({ name, source, adapters: entries.length }));
      const rows = catalogs.map((
        one,
      ) => [one.name, plural(one.adapters, "adapter"), one.source ?? ""]);
      return { data: { catalogs }, text: table(rows), hints: ["rote adapter catalog search"] };
    },
  }),
  command({
    name: "adapter catalog remove",
    takes: "NAME",
    summary: "Remove a catalog of your own; adapters that came from it stay",
    examples: ["rote adapter catalog remove team"],
    async run([name], _flags, { home }) {
      (await loadStore()).removeCatalog(home, name!);
      return { data: { name }, text: `removed the catalog ${name}` };
    },
  }),
];

function installAdvice({ id, base_url_example: example }: Listed): Advice {
  const install = `rote adapter new ${id} --yes`;
  if (!example) return { hints: [install] };
  return {
    note: `with the address of your own site: ${install} --base-url ${shellQuote(example)}`,
  };
}

/** The file's name, without its suffix. */
function nameFor(source: string): string {
  const file = source.replace(/^(https?:[^?#]*).*/i, "$1").split("/").findLast(Boolean) ?? "";
  return file.replace(/\.\w+$/, "").replace(/[^\w.-]+/g, "-");
}

/** A setting as `adapter set` takes it. */
export function settingText(value: unknown): string {
  if (Array.isArray(value)) return value.join(", ");
  if (value === null || typeof value !== "object") return String(value ?? "");
  return Object.keys(value).length === 0 ? "" : JSON.stringify(value);
}
