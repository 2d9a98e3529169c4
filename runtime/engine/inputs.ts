/** Turns what the runner gave into the values that a run works with. */
import { orUndefined, unlessMissing } from "../base/errors.ts";
import { asText, filterValues, type Json, type JsonObject, own } from "../base/json.ts";
import {
  bindParameters,
  isScriptPlay,
  namedValues,
  positionalsOf,
} from "../plays/format/parameters.ts";
import type { Play } from "../plays/format/play.ts";
import type { Inputs } from "./play_scope.ts";
import type { RunSetting } from "./step_kind.ts";

export function isFlag(word: string): boolean {
  return /^--?[A-Za-z]/.test(word);
}

export function givenValues(play: Play, words: string[] = []): JsonObject {
  return namedValues(play, splitWords(play, words).values);
}

/** Whether a script Play is given words that are no values of its parameters. */
export function hasOwnWords(play: Play, words: string[] = []): boolean {
  return words.length > Object.keys(givenValues(play, words)).length;
}

/** `kept` are the values of a run that is resumed. */
export function resolveInputs(
  { play, warn }: Pick<RunSetting, "play" | "warn">,
  { given, kept, words, now, folder = currentFolder() }: {
    given: JsonObject;
    kept?: JsonObject;
    words: string[];
    now: Date;
    folder?: string;
  },
): Inputs {
  const { values, own: ownWords } = splitWords(play, words);
  const isOwn = ownWords.length > 0;
  const optional = play.parameters.map((parameter) => ({ ...parameter, required: false }));
  const subject = isOwn ? { ...play, parameters: optional } : play;
  const bound = bindParameters(subject, { ...kept, ...given }, { folder, now });
  // A default placed before the script's own words could be taken for one of them.
  const lastGiven = play.parameters.findLastIndex(({ name }) => Object.hasOwn(given, name));
  const shown = filterValues(
    bound,
    (_, name) => !isOwn || play.parameters.findIndex((one) => one.name === name) <= lastGiven,
  );
  const positionals = [...positionalsOf(play, { given, bound: shown, words: values }), ...ownWords];
  const isScript = play.body === "shell" || play.body === "python";
  if (isScript || play.steps.some(({ kind }) => kind === "process.exec")) {
    const named = Object.entries(bound).map(([name, value]) => [`${name}=`, value] as const);
    for (const [name, value] of named.length > 0 ? named : positionals.map((word) => ["", word])) {
      if (typeof value !== "string" || !isRelativePath(value)) continue;
      warn(
        `${name}${value} looks like a relative path, and ${play.name} works in a folder of its own: ` +
          "give it from /, or declare a parameter of type path",
      );
    }
  }
  return { parameters: bound, positionals };
}

/**
 * The values whose paths a Play from elsewhere may read: those that it was given, and a path's
 * default within the caller's folder. Its other defaults are its author's wish, and grant nothing.
 */
export function offeredBy(
  play: Play,
  { given, parameters, words }: { given: JsonObject; parameters: JsonObject; words: string[] },
): Json[] {
  const isHere = (path: Json) => {
    const text = `${asText(path)}/`;
    return text.startsWith(`${currentFolder().replace(/\/$/, "")}/`) && !text.includes("/../");
  };
  const offered = play.parameters.flatMap(({ name, type, items }) => {
    const values = [own(parameters, name) ?? []].flat();
    if (Object.hasOwn(given, name)) return values;
    return (items ?? type) === "path" ? values.filter(isHere) : [];
  });
  return [...words, ...offered];
}

/**
 * Splits parameter values from a script's own words. From the first flag on, only the script knows
 * what a bare word means.
 */
function splitWords(play: Play, words: string[]): { values: string[]; own: string[] } {
  const first = isScriptPlay(play) ? words.findIndex(isFlag) : -1;
  const isValue = (word: string, at: number) =>
    first < 0 || at < first || play.parameters.some(({ name }) => word.startsWith(`${name}=`));
  return { values: words.filter(isValue), own: words.filter((word, at) => !isValue(word, at)) };
}

function isRelativePath(text: string): boolean {
  if (/^\.\.?(\/|$)/.test(text)) return true;
  return !/^[/~]/.test(text) && orUndefined(() => Deno.lstatSync(text)) !== undefined;
}

/** A Play that takes no path runs well enough from a folder that was removed. */
export function currentFolder(): string {
  return unlessMissing(() => Deno.cwd()) ?? "/nonexistent";
}
