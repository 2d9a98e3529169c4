/**
 * What stands in stored text where a credential was sealed: `[sealed:access_token#3f9a1c77e2b8d04c]`.
 * Twelve digits of its id stand for the value, and four for the origin that it may be sent to.
 */
export const SEALED = "[sealed:";

/** What stands in stored text where a secret was. */
export const REDACTION_MARK = "[redacted:";

/** Captures the name, the id, and that part of the id which stands for the value. */
export const SEALED_MARK: RegExp = /\[sealed:([\w.-]{1,40})#(([\da-f]{12})[\da-f]{4})\]/g;

/** A mark of either kind. */
export const ANY_MARK: RegExp = /\[(?:sealed|redacted):[\w.#-]+\]/g;

export interface OpenedMark {
  value: string;
  /** It may only go back to the origin that issued it. */
  isConfined: boolean;
}

/** Whether the value needs no escapes, and so is spelled the same at any depth of nested JSON. */
export function isSpelledAlike(value: string): boolean {
  return JSON.stringify(value) === `"${value}"` && !value.includes(SEALED);
}

export function markOf(name: string, id: string): string {
  return `${SEALED}${name.replace(/[^\w.-]+/g, "_").slice(-40) || "secret"}#${id}]`;
}

export function hasMark(text: string): boolean {
  return text.includes(SEALED) || text.includes(REDACTION_MARK);
}

export function marksIn(text: string): string[] {
  return text.includes(SEALED) ? [...new Set(text.match(SEALED_MARK))] : [];
}

export function partsOfMark(mark: string): { name: string; id: string; valueId: string } {
  const [, name, id, valueId] = new RegExp(SEALED_MARK.source).exec(mark)!;
  return { name: name!, id: id!, valueId: valueId! };
}
