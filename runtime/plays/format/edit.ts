/** Changes the frontmatter of a Play in place. Its comments, its other keys and its body stay as they are. */
import { type Document, parseDocument, Scalar, type ScalarTag, visit } from "yaml";
import { RoteError } from "../../base/errors.ts";
import { type Json, parseJson, sortKeys, stringifyJson } from "../../base/json.ts";
import { CONTRACT_FORM } from "../../contracts/shape.ts";
import { extractYaml, hasHashComments, quoteDescriptions } from "./frontmatter.ts";
import { CONTRACTS_FILE, endpointOf, type Play, storedFilesOf } from "./play.ts";
import { type NewFile, replaceFiles } from "../library/atomic_write.ts";

/** Text that the comment around the YAML, or the trimming of its lines, would change. */
const NEEDS_ESCAPES =
  /\*\/|[^\P{Cc}\n]|[\p{Cs}\u2028\u2029\ufeff]|[^\S\n]$|(?<![^\n])\n(?![^])|^<<$/mu;

/** A number as its author wrote it. Printed from its value, 007 and a long id would change. */
class Spelled {
  constructor(readonly text: string) {}
}

const SPELLED: ScalarTag = {
  tag: "!spelled",
  default: true,
  identify: (value) => value instanceof Spelled,
  resolve: (text) => text,
  stringify: ({ value }) => (value as Spelled).text,
};

type Change = (document: Document) => void;

export function editFrontmatter(play: Play, change: Change): void {
  replaceFiles(storedFilesOf(play).folder, [editedEntry(play, change)]);
}

export function editedEntry({ entry }: Play, change: Change): NewFile {
  const text = withFrontmatter(Deno.readTextFileSync(entry), { fileName: entry, change });
  return { path: entry.slice(entry.lastIndexOf("/") + 1), text };
}

/** Changes the frontmatter of a source that is in no file yet. Its name tells its comment style. */
export function withFrontmatter(
  source: string,
  { fileName, change }: { fileName: string; change: Change },
): string {
  const isScript = hasHashComments(fileName);
  const yaml = extractYaml(source, fileName);
  if (yaml === undefined) {
    throw new RoteError("invalid_play", `${fileName} has no frontmatter to change`, {
      hint: "rote play template create --name NAME writes a Play that has one",
    });
  }
  const document = documentOf(yaml);
  change(document);
  const text = isScript ? printYaml(document) : printYaml(document).replaceAll("*/", "*\\/");
  const edited = text.split("\n").map((line) => `${isScript ? "#" : " *"} ${line}`.trimEnd());
  // The YAML was padded with a blank line for each that stands above it.
  const lines = source.split(/(?<=\n|\r(?!\n))/);
  const start = yaml.search(/[^\n]|$/);
  const fence = lines.slice(0, start).findLastIndex((line) => line.includes("---"));
  const [lineEnd] = /\r\n?|\n/.exec(lines[fence]!)!;
  const below = lines.slice(yaml.split("\n").length);
  return [...lines.slice(0, fence + 1), ...edited.map((line) => line + lineEnd), ...below].join("");
}

function documentOf(yaml: string): Document {
  const parse = (text: string) => parseDocument(text, { customTags: [SPELLED] });
  const strict = parse(yaml);
  return strict.errors.length === 0 ? strict : parse(quoteDescriptions(yaml));
}

function printYaml(document: Document): string {
  visit(document, {
    Scalar(_key, node) {
      const { value, source } = node;
      if (typeof value === "number" && source !== undefined) node.value = new Spelled(source);
      if (typeof value === "string" && NEEDS_ESCAPES.test(value)) node.type = Scalar.QUOTE_DOUBLE;
    },
  });
  return document.toString({ lineWidth: 0, flowCollectionPadding: false, doubleQuotedAsJSON: true })
    .replace(/^\n+|\n$/g, "");
}

export interface NewPin {
  /** Under the Play's own name for it. */
  adapter: string;
  operation: string;
  fingerprint: string;
  /** The canonical contract, as JSON text. */
  contract: string;
}

/** Replaces all its pins. A main.ts also keeps their contracts, so that drift can be explained. */
export function writePins(play: Play, pins: NewPin[]): void {
  replaceFiles(storedFilesOf(play).folder, filesWithPins(play, pins));
}

/** The files that take those pins, the entry last. */
export function filesWithPins(play: Play, pins: NewPin[], more: Change = () => {}): NewFile[] {
  const byEndpoint: Record<string, Record<string, string>> = {};
  const contracts: Record<string, Json> = {};
  for (const { adapter, operation, fingerprint, contract } of pins) {
    (byEndpoint[endpointOf(adapter)] ??= {})[operation] = fingerprint;
    contracts[fingerprint] = parseJson(contract);
  }
  const entry = editedEntry(play, (document) => {
    setMetadata(document, "contract_form", CONTRACT_FORM);
    setMetadata(document, "pins", byEndpoint);
    more(document);
  });
  if (entry.path !== "main.ts") return [entry];
  return [{ path: CONTRACTS_FILE, text: `${stringifyJson(sortKeys(contracts), 2)}\n` }, entry];
}

export function setMetadata(document: Document, key: string, value: unknown): void {
  if (!document.get("metadata")) document.set("metadata", document.createNode({}));
  document.setIn(["metadata", key], document.createNode(value));
}
