/** Changes the frontmatter of a Play in place. Its comments, its other keys and its body stay as they are. */
import { type Document, parseDocument, Scalar, visit } from "yaml";
import { type Json, parseJson, sortKeys, stringifyJson } from "../base/json.ts";
import { CONTRACT_FORM } from "../contracts/shape.ts";
import { extractFrontmatter, extractHashFrontmatter, quoteDescriptions } from "./frontmatter.ts";
import { RoteError, unlessMissing } from "../base/errors.ts";
import { CONTRACTS_FILE, endpointOf, type Play } from "./play.ts";

export function editFrontmatter(play: Play, change: (document: Document) => void): void {
  const source = Deno.readTextFileSync(play.entry);
  const isScript = play.body === "shell" || play.body === "python";
  const yaml = (isScript ? extractHashFrontmatter : extractFrontmatter)(
    source.replace(/^\uFEFF/, ""),
  );
  if (yaml === undefined) throw new RoteError("invalid_play", `${play.entry} has no frontmatter`);
  const strict = parseDocument(yaml);
  const document = strict.errors.length === 0 ? strict : parseDocument(quoteDescriptions(yaml));
  change(document);
  visit(document, {
    Scalar(_key, node) {
      if (typeof node.value === "string" && node.value.includes("*/")) {
        node.type = Scalar.QUOTE_DOUBLE;
      }
    },
  });
  const text = document.toString({ lineWidth: 0, flowCollectionPadding: false });
  const edited = (isScript ? text : text.replaceAll("*/", "*\\/")).trim().split("\n")
    .map((line) => `${isScript ? "#" : " *"} ${line}`.trimEnd());
  // The YAML was padded with a blank line for each that stands above it.
  const lines = source.split(/\r\n?|\n/);
  const fence = lines.findLastIndex((line, at) =>
    at < yaml.search(/[^\n]/) && line.includes("---")
  );
  lines.splice(fence + 1, yaml.split("\n").length - fence - 1, ...edited);
  replaceFile(play.entry, lines.join(source.includes("\r\n") ? "\r\n" : "\n"));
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
  const byEndpoint: Record<string, Record<string, string>> = {};
  const contracts: Record<string, Json> = {};
  for (const { adapter, operation, fingerprint, contract } of pins) {
    (byEndpoint[endpointOf(adapter)] ??= {})[operation] = fingerprint;
    contracts[fingerprint] = parseJson(contract);
  }
  if (play.entry.endsWith("/main.ts")) {
    Deno.mkdirSync(`${play.folder}/resources`, { recursive: true });
    replaceFile(`${play.folder}/${CONTRACTS_FILE}`, `${stringifyJson(sortKeys(contracts), 2)}\n`);
  }
  editFrontmatter(play, (document) => {
    setMetadata(document, "contract_form", CONTRACT_FORM);
    setMetadata(document, "pins", byEndpoint);
  });
}

export function setMetadata(document: Document, key: string, value: unknown): void {
  if (!document.get("metadata")) document.set("metadata", document.createNode({}));
  document.setIn(["metadata", key], document.createNode(value));
}

/** In one step, so that no reader or crash sees half of it. */
function replaceFile(path: string, text: string): void {
  const draft = `${path}.${crypto.randomUUID()}.tmp`;
  const mode = unlessMissing(() => Deno.statSync(path).mode) ?? 0o644;
  Deno.writeTextFileSync(draft, text, { mode });
  Deno.renameSync(draft, path);
}
