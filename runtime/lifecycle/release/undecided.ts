/** Finds which of the literals that the compiler listed a Play still sends as they were recorded. */
import {
  arrayAt,
  asText,
  canonicalJson,
  isObject,
  type Json,
  type JsonObject,
  objectAt,
  own,
  stringifyJson,
} from "../../base/json.ts";
import { clip } from "../../base/text.ts";
import { type Literal, UNDECIDED_KEY } from "../../plays/format/literals.ts";
import type { Play } from "../../plays/format/play.ts";
import { sourceOf } from "../labels.ts";
import { fixedTexts } from "../lint/step_rules.ts";

export function listedLiterals(front: JsonObject = {}): Literal[] {
  return arrayAt(objectAt(front.metadata)[UNDECIDED_KEY]).map(objectAt).map((entry) => ({
    step: asText(entry.step ?? ""),
    argument: asText(entry.argument ?? ""),
    value: entry.value ?? null,
  }));
}

/** A step that was renamed still sends its literal, so then every step is searched. */
export function undecidedLiterals(play: Play, front: JsonObject = {}): Literal[] {
  if (play.body === "shell") return listedLiterals(front).filter(({ value }) => isIn(play, value));
  const steps = play.steps.length > 0 ? objectAt(front.steps) : {};
  return listedLiterals(front).filter(({ step, argument, value }) =>
    (Object.hasOwn(steps, step) ? [steps[step]] : Object.values(steps))
      .some((entry) => holds(argumentIn(objectAt(entry), argument), value))
  );
}

export function describeLiteral({ step, argument, value }: Literal): string {
  return `${step}.${argument} = ${clip(stringifyJson(value), 80)}`;
}

/** A script that 0.3.0 exported has commands in place of steps, and a value as a word or as JSON within one. */
function isIn(script: Play, value: Json): boolean {
  const code = sourceOf(script).replace(/^#.*/gm, "").replaceAll(`'\\''`, "'");
  return [asText(value), stringifyJson(value)].some((text) => wordOf(text).test(code));
}

function wordOf(text: string): RegExp {
  return new RegExp(`(?<![\\w$])${RegExp.escape(text)}(?!\\w)`);
}

/** A position is not followed, since an edit may have moved the value within its list. */
function argumentIn(entry: JsonObject, argument: string): Json | undefined {
  const follow = (value: Json | undefined, path: string): Json | undefined => {
    if (!isObject(value) || path === "") return value;
    const key = Object.keys(value).findLast((key) => `${path}.`.startsWith(`${key}.`));
    return key === undefined ? undefined : follow(own(value, key), path.slice(key.length + 1));
  };
  return follow(objectAt(entry.params), argument) ?? follow(entry, argument);
}

function holds(written: Json | undefined, value: Json): boolean {
  if (written === undefined) return false;
  if (canonicalJson(written) === canonicalJson(value)) return true;
  if (Array.isArray(written) || isObject(written)) {
    return Object.values(written).some((part) => holds(part, value));
  }
  const [text, wanted] = [asText(written), asText(value)];
  // The compiler writes text that looks like a reference as a jq string.
  return text === wanted || text.includes(`{${stringifyJson(value)}}`) ||
    (wanted !== "" && fixedTexts(text).some((piece) => wordOf(wanted).test(piece)));
}
