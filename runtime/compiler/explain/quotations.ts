/** Finds what a written text quotes of the responses before it. */
import type { RecordedAction } from "../normalize/actions.ts";
import { isName } from "./affinity.ts";
import { isQuotable, type ValueIndex, type ValueLocation } from "./value_index.ts";

const NUMBER = /(?<![\w.:-])(#?)(\d+)(?![\w:-]|\.\d)/g;
const WORD = /\p{L}[\p{L}\p{N}_-]{2,}/gu;

/**
 * The values of earlier responses that a text quotes. A short word counts only if it is something's
 * name, and a small number only if it was a count or an issue's number.
 */
export function quotedIn(
  text: string,
  action: RecordedAction,
  origins: ValueIndex,
): Map<string, ValueLocation> {
  const quoted = new Map<string, ValueLocation>();
  const look = (value: string, fits: (location: ValueLocation, key: string) => boolean) => {
    const found = origins.before(action, value).findLast((one) =>
      fits(one, String(one.path.at(-1)))
    );
    if (found) quoted.set(value, found);
  };
  for (const value of origins.within(action, text, isQuotable)) look(value, () => true);
  for (const word of text.match(WORD) ?? []) look(word, (_, key) => isName(key));
  for (const [, mark, digits] of text.matchAll(NUMBER)) {
    look(
      digits!,
      ({ document, path }, key) =>
        mark
          ? /number|index|iid/i.test(key)
          : path.length <= 1 && (document.query !== undefined || /count|total/i.test(key)),
    );
  }
  return quoted;
}
