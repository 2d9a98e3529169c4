/** How a compilation treats the marks of sealed credentials. */
import { sha256 } from "../../base/hash.ts";
import type { Home } from "../../base/home.ts";
import { parseArgumentJson, stringifyJson } from "../../base/json.ts";
import type { Recording } from "../../compiler/decisions.ts";
import { markOf, marksIn, partsOfMark, SEALED_MARK } from "../../query/sealed_marks.ts";
import { Vault } from "../../vault/vault.ts";
import { weakSecretIds } from "../../vault/weak_secrets.ts";

/**
 * A recording is kept in its Play's folder, which people copy, so no vault may open its marks. Each
 * gets a hash for its id. One credential then still has one mark, in whichever trace it stands.
 */
export async function withHashedMarks(text: string): Promise<string> {
  const hashed = new Map<string, string>();
  for (const mark of marksIn(text)) {
    const { name, id } = partsOfMark(mark);
    hashed.set(mark, markOf(name, await hashedId(id)));
  }
  return hashed.size === 0 ? text : text.replace(SEALED_MARK, (mark) => hashed.get(mark)!);
}

/** The same for plain data. */
export async function hashMarksIn<T extends object>(data: T): Promise<T> {
  const text = stringifyJson(data);
  const hashed = await withHashedMarks(text);
  return hashed === text ? data : parseArgumentJson(hashed) as T;
}

/** The same for what was read from a workspace. */
export async function hashRecordedMarks(recording: Recording): Promise<Recording> {
  const { payloads: recorded, outputs, ruleItems, trials, ...trace } = recording;
  const payloads = new Map<number, string>();
  for (const [id, payload] of recorded) payloads.set(id, await withHashedMarks(payload));
  return { ...await hashMarksIn(trace), payloads, outputs, ruleItems, trials };
}

/** Gives what reads a kept payload. A weak secret in it is data, which this home alone puts back. */
export async function keptPayloadReader(home: Home): Promise<(stored: string) => string> {
  const { storedForm } = home;
  if (!storedForm) return (stored) => stored;
  const ids = new Map<string, string>();
  for (const id of weakSecretIds(home)) ids.set(await hashedId(id), id);
  const unhashed = (mark: string, name: string, id: string) =>
    name.startsWith("as.") && ids.has(id) ? markOf(name, ids.get(id)!) : mark;
  return (stored) => storedForm.read(stored.replace(SEALED_MARK, unhashed));
}

/** The digits after the twelfth stand for the origin, and stay. */
async function hashedId(id: string): Promise<string> {
  return (await sha256(id.slice(0, 12))).slice(0, 12) + id.slice(12);
}

/** Replaces the value of `--param password=hunter2` with the mark that the trace has for it. */
export async function asRecorded(
  literals: Record<string, string>,
  { home, recording: { responses } }: { home: Home; recording: Recording },
): Promise<Record<string, string>> {
  const marks = Object.keys(literals).length === 0 ? [] : marksIn(stringifyJson(responses));
  const recorded = { ...await hashMarksIn(literals) };
  if (marks.length === 0) return recorded;
  const { sealer } = await new Vault(home).open();
  for (const [name, value] of Object.entries(literals)) {
    const id = await hashedId(await sealer.idOf(value));
    recorded[name] = marks.find((mark) => partsOfMark(mark).valueId === id) ?? recorded[name]!;
  }
  return recorded;
}

/** A fixture may be shared, so its marks only tell the values apart, and no vault can open them. */
export function markNumberer(): (text: string) => string {
  const numbers = new Map<string, number>();
  return (text) =>
    text.replace(SEALED_MARK, (_mark, name, _id, valueId) => {
      const number = numbers.getOrInsert(valueId, numbers.size + 1);
      return markOf(name, `${String(number).padStart(12, "0")}0000`);
    });
}
