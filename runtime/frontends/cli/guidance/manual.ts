/**
 * Serves the pages of docs/. A page's path is the command that shows it: guide/grammar/query.md is
 * `rote grammar query`, and a reference page such as trust.md is `rote machine trust`.
 */
import { RoteError } from "../../../base/errors.ts";
import { table } from "../../../base/format.ts";
import { installed } from "../../../base/installation.ts";
import { nearest } from "../../../base/nearest.ts";
import type { Outcome } from "../command.ts";
import { commandsOf, plain, type Section, sectionsOf } from "./markdown.ts";

const DOCS = installed("docs/");

/** `rote guidance TOPIC essential` is the topic's own page. */
const ESSENTIAL = "essential";

interface Page {
  /** The words after `rote`. */
  name: string;
  file: URL;
}

export function pages(folder = ""): Page[] {
  return [...Deno.readDirSync(new URL(folder, DOCS))].flatMap((entry) => {
    const path = folder + entry.name;
    if (entry.isDirectory) return pages(`${path}/`);
    if (!/^[\w/-]+\.md$/.test(path)) return [];
    const words = path.startsWith("guide/") ? path.slice("guide/".length) : `machine/${path}`;
    return { name: words.slice(0, -".md".length).replaceAll("/", " "), file: new URL(path, DOCS) };
  }).sort((a, b) => a.name < b.name ? -1 : 1);
}

/** What can follow these words: topics, or a topic's modules, or the sections of a reference page. */
export function choicesAfter(words: string[]): string[] {
  const page = pageNamed(words);
  if (page && words[0] === "machine") return partsOf(page).map(({ anchor }) => anchor);
  const below = pagesBelow(words).map(({ name }) => name.split(" ")[words.length]!);
  return [...new Set(page && words[0] === "guidance" ? [ESSENTIAL, ...below] : below)];
}

/** A page or one section of it; given no topic, the list of them. */
export function show(typed: string[]): Outcome {
  const words = typed.map((word) => word.toLowerCase());
  if (words[0] === "machine" && words[1] === "flows") words[1] = "scripts";
  const page = pageNamed(words[2] === ESSENTIAL ? words.slice(0, 2) : words);
  if (page) return shown(page, render(page, read(page)));
  if (words.length === 1) return contents(words[0]!);
  const whole = pageNamed(words.slice(0, 2));
  const section = whole && partsOf(whole).find(({ anchor }) => anchor === words[2]);
  if (section) return shown(whole, render(whole, section.text));
  throw unknownTopic(whole ? words : words.slice(0, 2));
}

/** The commands of `rote how` alone, or under its headings. */
export function outline(shape: "compact" | "tree"): Outcome {
  const page = pageNamed(["how"])!;
  if (shape === "compact") return shown(page, commandsOf(read(page)).join("\n"));
  const branches = (items: string[][]) =>
    items.flatMap(([first, ...rest], at) => {
      const [fork, stem] = at === items.length - 1 ? ["`-- ", "    "] : ["|-- ", "|   "];
      return [fork + first, ...rest.map((line) => stem + line)];
    });
  const steps = partsOf(page).map(({ title, text }) => [
    title,
    ...branches(commandsOf(text).map((line) => [line])),
  ]);
  return shown(page, ["rote", ...branches(steps)].join("\n"));
}

function contents(command: string): Outcome {
  const topics = pagesBelow([command]).map((page) => ({
    topic: page.name.slice(command.length + 1),
    title: sectionsOf(read(page))[0]?.title ?? "",
    sections: partsOf(page).filter(({ level }) => level === 2).map(({ anchor }) => anchor),
  }));
  const text = command === "machine"
    ? ["rote machine TOPIC [SECTION]", ...topics.map(withSections)].join("\n  ")
    : `rote ${command} TOPIC\n${table(topics.map(({ topic, title }) => [topic, title]), "  ")}`;
  return { data: { topics }, text };
}

function withSections({ topic, sections }: { topic: string; sections: string[] }): string {
  return sections.length === 0 ? topic : `${topic}: ${sections.join(" ")}`;
}

function unknownTopic(words: string[]): RoteError {
  const [known, typed] = [words.slice(0, -1), words.at(-1)!];
  const elsewhere = pages().find(({ name }) => name.split(" ").includes(typed));
  const meant = known.length === 1 && elsewhere
    ? `rote ${elsewhere.name}`
    : nearest(typed, choicesAfter(known));
  const kind = known.length === 1 ? "topic" : words[0] === "machine" ? "section" : "module";
  const message = `${known.join(" ")} has no ${kind} ${typed}`;
  return new RoteError("not_found", meant ? `${message}; did you mean ${meant}?` : message, {
    hint: `rote ${words[0]}`,
  });
}

/** A link becomes the command that shows its target. */
function render(page: Page, text: string): string {
  const names = new Map(pages().map(({ file, name }) => [file.pathname, name]));
  names.set(new URL("play.schema.json", DOCS).pathname, "play schema");
  return plain(text, (target) => {
    const { protocol, pathname, hash } = new URL(target, page.file);
    if (protocol !== "file:") return target;
    const name = names.get(pathname);
    if (name === undefined) return decodeURIComponent(pathname);
    const section = name.startsWith("machine ") ? hash.replace("#", " ") : "";
    return `\`rote ${name}${section}\``;
  });
}

function shown({ name }: Page, text: string): Outcome {
  return { data: { page: name, text }, text };
}

function pageNamed(words: string[]): Page | undefined {
  return pages().find(({ name }) => name === words.join(" "));
}

function pagesBelow(words: string[]): Page[] {
  return pages().filter(({ name }) => name.startsWith(`${words.join(" ")} `));
}

function partsOf(page: Page): Section[] {
  return sectionsOf(read(page)).filter(({ level }) => level > 1);
}

/** A checkout may have turned the line ends into CRLF. */
function read({ file }: Page): string {
  return Deno.readTextFileSync(file).replace(/^\uFEFF|\r/g, "");
}
