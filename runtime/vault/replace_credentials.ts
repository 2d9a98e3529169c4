/** Puts marks in the place of credentials in JSON text, and credentials in the place of marks. */
import { type Json, parseArgumentJson, stringifyJson } from "../base/json.ts";
import { SEALED, SEALED_MARK } from "../query/sealed_marks.ts";
import { isDistinctive } from "./detect/credential_names.ts";
import { embeddedJson, type FoundCredential } from "./detect/find_credentials.ts";
import { mapJsonScalars, Redactor } from "./redaction.ts";

export interface Targets {
  /** Secrets to replace wherever they stand, in each of their spellings. */
  known: Redactor;
  /** Values to replace only under their own key, such as a password too plain to search for. */
  fields: FoundCredential[];
}

/** `markFor` is given each spelling as it stands, so that unsealing gives the very same text. */
export function replaceCredentials(
  json: string,
  { known, fields }: Targets,
  markFor: (spelled: string, name: string) => string,
): string {
  const inFields = new Set(fields.map(({ name, value }) => `${name} ${value}`));
  const replaceIn = (json: string): string =>
    mapJsonScalars(json, (text, { isValue, key }) => {
      if (isValue && inFields.has(`${key} ${text}`)) return markFor(text, key);
      // Within JSON that a string spells, a mark stands for what `fromjson` would give.
      return embeddedJson(text) ? replaceIn(text) : known.replace(text, markFor, { isValue, key });
    });
  return replaceIn(json);
}

/** Puts its mark in the place of each of these values, however it is spelled. */
export function concealer(marks: Map<string, string>): <T extends Json>(shown: T) => T {
  const known = new Redactor(
    [...marks].map(([value, mark]) => ({ name: mark, value, isWord: !isDistinctive(value) })),
  );
  return (shown) => {
    const json = replaceCredentials(stringifyJson(shown), { known, fields: [] }, (_, mark) => mark);
    return parseArgumentJson(json) as typeof shown;
  };
}

/** Puts values in the place of their marks. A mark that is not a key of `values` stays. */
export function replaceMarks<T extends Json>(value: T, values: Map<string, string>): T {
  const needsEscapes = values.values().some((one) => JSON.stringify(one) !== `"${one}"`);
  const replaceIn = (json: string): string =>
    mapJsonScalars(json, (text) => {
      if (!text.includes(SEALED)) return text;
      // Nested JSON is rewritten only if a value needs escapes, since that may respell the rest of
      // it.
      if (needsEscapes && embeddedJson(text)) return replaceIn(text);
      return text.replace(SEALED_MARK, (mark) => values.get(mark) ?? mark);
    });
  return parseArgumentJson(replaceIn(stringifyJson(value))) as T;
}
