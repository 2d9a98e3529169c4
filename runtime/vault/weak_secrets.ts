/**
 * Keeps a weak secret such as `postgres` or `4821` out of stored answers. Data may hold the same word
 * for reasons of its own, so it is sealed as an answer is stored and opened as that is read: what
 * steps and queries compute with stays exactly as it came.
 */
import { unlessMissing } from "../base/errors.ts";
import { type Home, type StoredForm, WEAK_SECRETS } from "../base/home.ts";
import { JSON_STRING } from "../base/json.ts";
import { markOf, partsOfMark, SEALED } from "../query/sealed_marks.ts";
import type { Sealer } from "./sealer.ts";

/** Every command decrypts this many. An answer with an older one shows its mark. */
const MAX_OPENED = 200;
const STORED = /"\[sealed:as\.number#([\da-f]{16})\]"|\[sealed:as\.text#([\da-f]{16})\]/g;
const SCALAR = new RegExp(`${JSON_STRING.source}|-?\\d[\\d.eE+-]*`, "g");

class WeakSecrets implements StoredForm {
  readonly values = new Map<string, string>();
  /** The ids of the secrets that this command's run was given. Only these are sealed. */
  readonly given = new Set<string>();
  readonly #home: Home;

  constructor(home: Home) {
    this.#home = home;
  }

  write(json: string): string {
    return [...this.given].reduce((rest, id) => {
      const value = this.values.get(id)!;
      const sealed = rest.includes(value) ? withMark(rest, value, id) : rest;
      if (sealed !== rest && !weakSecretIds(this.#home).includes(id)) {
        Deno.writeTextFileSync(this.#home.prepare(WEAK_SECRETS), `${id}\n`, { append: true });
      }
      return sealed;
    }, json);
  }

  read(json: string): string {
    if (!json.includes(`${SEALED}as.`)) return json;
    return json.replace(STORED, (mark, number, text) => this.values.get(number ?? text) ?? mark);
  }
}

/** From now on, responses are stored with this mark wherever they hold the value. */
export function sealWhenStored(home: Home, mark: string, value: string): void {
  const [secrets, { id }] = [secretsOf(home), partsOfMark(mark)];
  secrets.values.set(id, value);
  secrets.given.add(id);
}

/** Loads the weak secrets of earlier runs, so that this command can read their responses. */
export async function openWeakSecrets(home: Home, sealer: Sealer): Promise<void> {
  const { values } = secretsOf(home);
  await Promise.all(
    weakSecretIds(home).filter((id) => !values.has(id)).map(async (id) => {
      // With a vault that is locked, a command that needs no credential still works, and shows marks.
      const [found] = await sealer.find(markOf("as.text", id)).catch(() => []);
      if (found) values.set(id, found.value);
    }),
  );
}

function secretsOf(home: Home): WeakSecrets {
  return (home.storedForm ??= new WeakSecrets(home)) as WeakSecrets;
}

export function weakSecretIds(home: Home): string[] {
  const text = unlessMissing(() => Deno.readTextFileSync(home.path(WEAK_SECRETS))) ?? "";
  return text.match(/[\da-f]{16}/g)?.slice(-MAX_OPENED) ?? [];
}

/** A number becomes a string, so that what is stored is still JSON. */
function withMark(json: string, value: string, id: string): string {
  const pieces = new RegExp(
    `\\[(?:sealed|redacted):[\\w.#-]+\\]|\\\\u.{4}|\\\\.|(?<![A-Za-z\\d](?<!\\\\[nrt]))(${
      RegExp.escape(value)
    })(?![A-Za-z\\d])`,
    "g",
  );
  return json.replace(SCALAR, (scalar) => {
    if (scalar === value) return `"${markOf("as.number", id)}"`;
    if (!scalar.startsWith('"') || !scalar.includes(value)) return scalar;
    return scalar.replace(pieces, (piece, word) => word ? markOf("as.text", id) : piece);
  });
}
