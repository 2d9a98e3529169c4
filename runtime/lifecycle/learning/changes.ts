/** Says how two versions of a Play's files differ. */
import {
  arrayAt,
  asText,
  canonicalJson,
  isObject,
  type Json,
  type JsonObject,
  objectAt,
  own,
} from "../../base/json.ts";
import { frontOf, withoutLabels } from "./labels.ts";
import { lineDiff } from "./line_diff.ts";

type Files = Record<string, string>;

/** What a Play has gained and lost. Steps and parameters go by their names. */
export interface PlayChanges {
  parameters: { added: string[]; removed: string[]; changed: string[] };
  steps: { added: string[]; removed: string[]; changed: string[] };
  /** `step` is null for an expectation of the Play as a whole. */
  expectations: Record<
    "added" | "removed",
    { step: string | null; that: string; shown?: string }[]
  >;
  /** The lines of each file that differ, each starting with "- " or "+ ". */
  diff: { file: string; lines: string[] }[];
}

export function changesBetween(before: Files, after: Files): PlayChanges {
  const [old, now] = [frontOf(before["main.ts"]!), frontOf(after["main.ts"]!)];
  const [expected, expects] = [expectationsIn(old), expectationsIn(now)];
  const onlyIn = (some: typeof expects, others: typeof expects) =>
    [...some].filter(([key]) => !others.has(key)).map(([, one]) => one);
  return {
    parameters: compared(parametersIn(old), parametersIn(now)),
    steps: compared(stepsIn(old), stepsIn(now)),
    expectations: { added: onlyIn(expects, expected), removed: onlyIn(expected, expects) },
    diff: filesDiff(before, after),
  };
}

/** Labels, such as the description and the version, do not count. */
export function filesDiff(before: Files, after: Files): PlayChanges["diff"] {
  const textOf = (files: Files, file: string) =>
    file === "main.ts" ? withoutLabels(files[file]!) : own(files, file) ?? "";
  return [...new Set(["main.ts", ...Object.keys(before), ...Object.keys(after)])]
    .filter((file) => own(before, file) !== own(after, file))
    .map((file) => {
      const lines = lineDiff(textOf(before, file), textOf(after, file));
      return {
        file,
        lines: file === "main.ts"
          ? lines.map((line) => line.replace(/^(. ) \*( |$)/, "$1"))
          : lines,
      };
    })
    .filter(({ lines }) => lines.length > 0);
}

/** The first lines of a diff, under the names of their files. */
export function diffText(diff: PlayChanges["diff"], most: number): string[] {
  const lines = diff.flatMap(({ file, lines }) => [`${file}:`, ...lines]);
  return lines.length <= most
    ? lines
    : [...lines.slice(0, most - 1), `and ${lines.length - most + 1} more lines`];
}

function compared(old: Map<string, Json>, now: Map<string, Json>): PlayChanges["steps"] {
  const names = [...now.keys()];
  return {
    added: names.filter((name) => !old.has(name)),
    removed: [...old.keys()].filter((name) => !now.has(name)),
    changed: names.filter((name) =>
      old.has(name) && canonicalJson(old.get(name)) !== canonicalJson(now.get(name))
    ),
  };
}

function parametersIn({ parameters }: JsonObject): Map<string, Json> {
  return new Map(
    arrayAt(parameters).map(objectAt).map((
      { name, description: _text, ...rest },
    ) => [asText(name), rest]),
  );
}

function stepsIn({ steps }: JsonObject): Map<string, Json> {
  return new Map(
    Object.entries(objectAt(steps)).map(([name, step]) => {
      const { expect: _expectations, ...rest } = objectAt(step);
      return [name, rest];
    }),
  );
}

function expectationsIn(front: JsonObject) {
  const owners: [string | null, Json][] = [[null, front], ...Object.entries(objectAt(front.steps))];
  const all = owners.flatMap(([step, owner]) =>
    [objectAt(owner).expect ?? []].flat().map((entry) => {
      const { that, shown }: JsonObject = isObject(entry) ? entry : { that: entry };
      return { step, that: asText(that), ...shown !== undefined && { shown: asText(shown) } };
    })
  );
  return new Map(all.map((one) => [`${one.step} ${one.that}`, one]));
}
