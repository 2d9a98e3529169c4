/** Turns what the runner gave into the values that a run works with. */
import { unlessMissing } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import { bindParameters, namedValues, positionalsOf, readsOwnWords } from "../plays/parameters.ts";
import type { Play } from "../plays/play.ts";
import type { Inputs } from "./frame.ts";
import type { RunSetting } from "./step_kind.ts";

export function isFlag(word: string): boolean {
  return /^--?[A-Za-z]/.test(word);
}

export function givenValues(play: Play, words: string[] = []): JsonObject {
  return parsesItself(play, words) ? {} : namedValues(play, words);
}

export function inputsOf(
  { play, warn }: Pick<RunSetting, "play" | "warn">,
  { values: given, words, now }: { values: JsonObject; words?: string[]; now: Date },
): Inputs {
  const isOwn = parsesItself(play, words ?? []);
  const optional = play.parameters.map((parameter) => ({ ...parameter, required: false }));
  const subject = isOwn ? { ...play, parameters: optional } : play;
  const parameters = bindParameters(subject, given, { folder: currentFolder(), now });
  const positionals = isOwn ? words! : positionalsOf(play, { given, bound: parameters, words });
  const isScript = play.body === "shell" || play.body === "python";
  if (isScript || play.steps.some(({ kind }) => kind === "process.exec")) {
    const texts = play.parameters.length > 0 ? Object.entries(parameters) : positionals.entries();
    for (const [name, value] of texts) {
      if (typeof value !== "string" || !isRelativePath(value)) continue;
      warn(
        `${
          typeof name === "string" ? `${name}=` : ""
        }${value} looks like a relative path, and ${play.name} works in ` +
          "a folder of its own: give it from /, or declare a parameter of type path",
      );
    }
  }
  return { parameters, positionals };
}

/** With flags among them, only the flow knows which word is which value. */
function parsesItself(play: Play, words: string[]): boolean {
  return readsOwnWords(play) && words.some(isFlag);
}

function isRelativePath(text: string): boolean {
  if (/^\.\.?(\/|$)/.test(text)) return true;
  try {
    return !/^[/~]/.test(text) && Boolean(Deno.lstatSync(text));
  } catch {
    return false;
  }
}

/** A Play that takes no path runs well enough from a folder that was removed. */
function currentFolder(): string {
  return unlessMissing(() => Deno.cwd()) ?? "/nonexistent";
}
