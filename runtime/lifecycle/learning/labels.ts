/**
 * The labels of a Play are what its author, a release or `play bless` may change without changing
 * what it does: names, descriptions, tags, the version, the status, pins and accepted literals.
 */
import { type Document, isMap, isSeq } from "yaml";
import { arrayAt, canonicalJson, type JsonObject, objectAt } from "../../base/json.ts";
import { setMetadata, withFrontmatter } from "../../plays/format/edit.ts";
import { readFrontmatter } from "../../plays/format/frontmatter.ts";
import { UNDECIDED_KEY } from "../../plays/format/literals.ts";
import { listedLiterals } from "../release/undecided.ts";

const KEPT_KEYS = [
  ["tags"],
  ["version"],
  ["discoverability"],
  ["metadata", "tags"],
  ["metadata", "version"],
  ["metadata", "discoverability"],
];
/** The compiler writes these anew. */
const OTHER_KEYS = [
  ["name"],
  ["description"],
  ["status"],
  ...["status", "pins", "contract_form", UNDECIDED_KEY].map((key) => ["metadata", key]),
];

/** The text of a main.ts, such that two which differ only in their labels are equal. */
export function withoutLabels(main: string): string {
  return changed(main.replace(/\r\n?/g, "\n"), (document) => {
    for (const path of [...KEPT_KEYS, ...OTHER_KEYS]) {
      if (document.hasIn(path)) document.deleteIn(path);
    }
    for (const entry of parameterEntries(document)) entry.delete("description");
  });
}

/** Gives a new main.ts the labels of the `present` one, which began as `generated`. It stays a draft. */
export function withLabels(main: string, earlier: { present: string; generated: string }): string {
  const [fresh, present, generated] = [
    frontOf(main),
    frontOf(earlier.present),
    frontOf(earlier.generated),
  ];
  const valueIn = (front: JsonObject, [first, second]: string[]) =>
    second === undefined ? front[first!] : objectAt(front[first!])[second];
  const keys = KEPT_KEYS.filter((path) =>
    ![undefined, valueIn(fresh, path)].includes(valueIn(present, path))
  );
  const described = arrayAt(present.parameters).map(objectAt).filter(({ name, description }) =>
    description !== undefined &&
    description !==
      arrayAt(generated.parameters).map(objectAt).find((one) => one.name === name)?.description
  );
  const listed = (front: JsonObject) => new Set(listedLiterals(front).map(canonicalJson));
  const accepted = listed(generated).difference(listed(present));
  if (keys.length + described.length + accepted.size === 0) return main;
  return changed(main, (document) => {
    for (const path of keys) {
      document.setIn(path, document.createNode(valueIn(present, path), { flow: true }));
    }
    for (const entry of parameterEntries(document)) {
      const { description } = described.find(({ name }) => name === entry.get("name")) ?? {};
      if (description !== undefined) entry.set("description", document.createNode(description));
    }
    const open = listedLiterals(fresh).filter((one) => !accepted.has(canonicalJson(one)));
    if (open.length > 0) setMetadata(document, UNDECIDED_KEY, open);
    else document.deleteIn(["metadata", UNDECIDED_KEY]);
  });
}

export function frontOf(main: string): JsonObject {
  return objectAt(readFrontmatter(main, "main.ts"));
}

function changed(main: string, change: (document: Document) => void): string {
  return withFrontmatter(main, { fileName: "main.ts", change });
}

function parameterEntries(document: Document) {
  const entries = document.get("parameters");
  return isSeq(entries) ? entries.items.filter((item) => isMap(item)) : [];
}
