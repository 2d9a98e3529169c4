/**
 * Seals the credentials that turn up in a job, so that what is stored and printed holds only their
 * marks, and unseals them for the origin that they belong to. It loads nothing until one turns up.
 */
import { RoteError } from "../base/errors.ts";
import { type Home, WEAK_SECRETS } from "../base/home.ts";
import { type Json, JSON_STRING, parseArgumentJson, stringifyJson } from "../base/json.ts";
import { marksIn, type OpenedMark, SEALED, SEALED_MARK } from "../query/sealed_marks.ts";
import type { FoundCredential } from "./detect/find_credentials.ts";
import { Redactor } from "./redaction.ts";
import type { SealedStore, SealedValue } from "./sealed_store.ts";

export const SEALED_STORE = "rote/sealed.db";

/** The origin of a value that the user gave, such as a parameter. It may be sent anywhere. */
export const ANY_ORIGIN = "*";

/** The shortest value that is searched for: the length of a PIN. */
const SHORTEST_WATCHED = 4;

/** Of more values than this in one text, the rest are stored in batches, and not watched for. */
const MAX_SINGLE = 500;

/** Matches a JSON escape that could spell a character of a mark. */
const ESCAPED_MARK = /\\u00(2[3de]|3[\da]|[4-7])/i;

export interface Sealed<T> {
  /** With marks. */
  value: T;
  /** The mark of each text that was replaced. */
  marks: Map<string, string>;
}

/** Where a value is about to go. Only what the user gave goes to something with no origin. */
interface SecretDestination {
  origin?: string;
  /** How a message names it. */
  label: string;
}

export class Sealer {
  /** Knows the values that were sealed lately, and all that this command has met. */
  readonly redactor: Redactor = new Redactor([]);
  /**
   * Knows what processes printed lately. Those may be samples in a user's files, so they are only
   * ever sealed: to redact or refuse them would lose data.
   */
  #printed: Promise<Redactor> | undefined;
  readonly #home: Home;
  readonly #keyBytes: () => Promise<Uint8Array<ArrayBuffer>>;
  #store: Promise<SealedStore> | undefined;
  /** By origin and text, so that a loop which sends one value stores it once. */
  readonly #marks = new Map<string, string>();
  readonly #values = new Map<string, SealedValue[]>();

  private constructor(home: Home, keyBytes: () => Promise<Uint8Array<ArrayBuffer>>) {
    this.#home = home;
    this.#keyBytes = keyBytes;
  }

  static async open(home: Home, keyBytes: () => Promise<Uint8Array<ArrayBuffer>>): Promise<Sealer> {
    const sealer = new Sealer(home, keyBytes);
    if (!home.has(SEALED_STORE)) return sealer;
    sealer.redactor.learn(await (await sealer.#open()).watched());
    if (home.has(WEAK_SECRETS)) {
      await (await import("./weak_secrets.ts")).openWeakSecrets(home, sealer);
    }
    return sealer;
  }

  /** Seals what was `found` in JSON text, and whatever it repeats of the values that are known. */
  async sealJson(
    json: string,
    origin: string,
    found: FoundCredential[] = [],
    known = this.redactor,
  ): Promise<Sealed<string>> {
    const isUntouched = found.length === 0 && !this.redactor.mayChange(json);
    if (isUntouched) return { value: json, marks: new Map() };
    const { isDistinctive } = await import("./detect/credential_names.ts");
    const { replaceCredentials } = await import("./replace_credentials.ts");
    this.redactor.learn(found.filter(({ value }) => isDistinctive(value)));
    const targets = { known, fields: found };
    // Making a mark is asynchronous, so the text first gets a placeholder for each.
    const [names, standIn] = [new Map<string, [string, number]>(), crypto.randomUUID()];
    const draft = replaceCredentials(json, targets, (spelled, name) => {
      const [, number] = names.getOrInsert(spelled, [name, names.size]);
      return `[sealed:${standIn}#${number}]`;
    });
    const all = [...names].map(([value, [name]]) => ({ name, value }));
    const marks = await this.marksFor(all, origin);
    const made = [...marks.values()];
    const standIns = new RegExp(`\\[sealed:${standIn}#(\\d+)\\]`, "g");
    return { value: draft.replace(standIns, (_standIn, number) => made[number]!), marks };
  }

  /**
   * Seals what came from outside. Text in it that looks like a mark is sealed too, and so goes back
   * as it came. Otherwise whoever had seen a mark could have its value copied to where they read.
   */
  async sealAnswer(json: string, origin: string, found: FoundCredential[]): Promise<string> {
    const plain = ESCAPED_MARK.test(json) ? respelled(json) : json;
    const foreign = marksIn(plain).map((value) => ({ name: "text", value }));
    const made = await this.marksFor(foreign, origin);
    const inert = made.size === 0 ? json : plain.replace(SEALED_MARK, (mark) => made.get(mark)!);
    return (await this.sealJson(inert, origin, found, this.redactor.forData)).value;
  }

  async seal<T extends Json>(value: T, origin: string, found?: FoundCredential[]) {
    const sealed = await this.sealJson(stringifyJson(value), origin, found);
    const { marks } = sealed;
    return { value: marks.size > 0 ? parseArgumentJson(sealed.value) as T : value, marks };
  }

  /**
   * For the rest of this command, redacts values that the user gave, even if they are plain words.
   * A plain word that also stands in `beside` is not, as when a password equals the user's name.
   * With `areDeclared` (the Play marks them as secret), fewer values count as possible data.
   */
  async watch(given: FoundCredential[], beside = "", { areDeclared = false } = {}): Promise<void> {
    const { isDistinctive, isOrdinary, isStock } = await import("./detect/credential_names.ts");
    const mayBeData = areDeclared ? isStock : isOrdinary;
    this.redactor.learn(given.flatMap(({ name, value }) => {
      const isWord = !isDistinctive(value);
      const isSkipped = value.length < SHORTEST_WATCHED || beside.includes(JSON.stringify(value));
      return isWord && isSkipped ? [] : { name, value, isWord, isOrdinary: mayBeData(value) };
    }));
  }

  /** The redactor for a process's output. It also learns the distinctive values in `found`. */
  async knownInOutput(found: FoundCredential[] = []): Promise<Redactor> {
    const printed = await this.#knownPrinted();
    if (found.length > 0) {
      const { isDistinctive } = await import("./detect/credential_names.ts");
      printed.learn(found.filter(({ value }) => isDistinctive(value)));
    }
    return printed.forData;
  }

  /** Seals what a process printed, and gives each mark by its value. */
  async marksForPrinted(found: FoundCredential[]): Promise<Map<string, string>> {
    const distinct = new Map<string, FoundCredential>();
    for (const one of found) distinct.getOrInsert(one.value, one);
    const all = [...distinct.values()];
    const marks = await this.marksFor(all.slice(0, MAX_SINGLE), ANY_ORIGIN, true);
    const batched = await (await this.#open()).addInBatches(all.slice(MAX_SINGLE));
    batched.forEach((mark, at) => marks.set(all[MAX_SINGLE + at]!.value, mark));
    return marks;
  }

  /**
   * Puts the values back in the text of a file, byte for byte. A mark that this home did not make
   * is only text. A mark that is confined to an origin stays, or throws if there is a
   * `destination`.
   */
  async restore(text: string, destination?: SecretDestination): Promise<string> {
    const opened = await this.#openFor(text, undefined, (mark, held) => {
      if (held && destination) throw refusal(mark, held, destination);
    });
    if (opened.size === 0) return text;
    const { isDistinctive, isStock } = await import("./detect/credential_names.ts");
    const printed = await this.#knownPrinted();
    for (const { name, value } of opened.values().take(MAX_SINGLE)) {
      if (value.length < SHORTEST_WATCHED) continue;
      printed.learn([{ name, value, isWord: !isDistinctive(value), isOrdinary: isStock(value) }]);
    }
    return await withValues(text, opened);
  }

  /** Like `restore`, for each string of a value. */
  async restoreIn<T extends Json>(value: T): Promise<T> {
    const json = stringifyJson(value);
    return json.includes(SEALED) ? parseArgumentJson(await this.restore(json)) as T : value;
  }

  /** Like `restore`, for bytes. Gives the same array if it has no mark to open. */
  async restoreBytes(bytes: Uint8Array<ArrayBuffer>): Promise<Uint8Array<ArrayBuffer>> {
    const text = new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
    if (!text.includes(SEALED)) return bytes;
    const isUtf8 = !text.includes("\uFFFD");
    const spelled = isUtf8 ? text : atob(bytes.toBase64());
    const restored = await this.restore(spelled);
    if (restored === spelled) return bytes;
    return isUtf8 ? new TextEncoder().encode(restored) : Uint8Array.fromBase64(btoa(restored));
  }

  /** Whether this command has made a mark, or opened one. */
  get hasMetMarks(): boolean {
    return this.#marks.size + this.#values.size > 0;
  }

  /**
   * Unseals a value for a destination, and throws if a mark in it is confined to another origin.
   * `opened` maps each unsealed value to its mark.
   */
  async unseal<T extends Json>(
    value: T,
    destination: SecretDestination,
  ): Promise<{ value: T; opened: Map<string, string> }> {
    const opened = await this.#openFor(stringifyJson(value), destination.origin, (mark, held) => {
      throw refusal(mark, held, destination);
    });
    if (opened.size === 0) return { value, opened: new Map() };
    const secrets = [...opened.values()].filter((one) => !one.value.includes(SEALED));
    await this.watch(secrets, stringifyJson(value));
    const marks = new Map([...opened].map(([mark, one]) => [one.value, mark]));
    return { value: await withValues(value, opened), opened: marks };
  }

  /** Unseals what the user gave for the whole job, and leaves the other marks as they are. */
  async unsealGiven<T extends Json>(value: T, options: { areDeclared: boolean }): Promise<T> {
    const text = stringifyJson(value);
    const opened = await this.#openFor(text);
    if (opened.size === 0) return value;
    await this.watch([...opened.values()], text, options);
    return withValues(value, opened);
  }

  /** Throws if it holds a mark of another home's. */
  async requireKnown(value: Json): Promise<void> {
    for (const mark of marksIn(stringifyJson(value))) {
      if ((await this.find(mark)).length === 0) throw unknownMark(mark);
    }
  }

  /** Seals each of these, and gives its mark by its value. */
  async marksFor(values: FoundCredential[], origin: string, arePrinted = false) {
    const keyOf = ({ value }: FoundCredential) => `${origin} ${value}`;
    const fresh = values.filter((one) => !this.#marks.has(keyOf(one)));
    const made = fresh.length > 0 ? await (await this.#open()).add(fresh, origin, arePrinted) : [];
    fresh.forEach((one, at) => this.#marks.set(keyOf(one), made[at]!));
    return new Map(values.map((one) => [one.value, this.#marks.get(keyOf(one))!]));
  }

  /** What a mark stands for. Nothing if another home sealed it. */
  async find(mark: string): Promise<SealedValue[]> {
    if (!this.#values.has(mark)) this.#values.set(mark, await (await this.#open()).find(mark));
    return this.#values.get(mark)!;
  }

  /** The values behind marks, without those that another home sealed. */
  async openMarks(marks: string[]): Promise<Map<string, OpenedMark>> {
    const opened = new Map<string, OpenedMark>();
    for (const mark of marks) {
      const [found] = await this.find(mark);
      if (found) opened.set(mark, { value: found.value, isConfined: found.origin !== ANY_ORIGIN });
    }
    return opened;
  }

  /** That part of its marks which stands for a value. */
  async idOf(value: string): Promise<string> {
    return (await this.#open()).idOf(value);
  }

  /** The values of the marks in a text that may go to an origin. `onOther` is told of each other mark. */
  async #openFor(
    text: string,
    to?: string,
    onOther?: (mark: string, held?: SealedValue) => void,
  ): Promise<Map<string, SealedValue>> {
    const opened = new Map<string, SealedValue>();
    for (const mark of marksIn(text)) {
      const all = await this.find(mark);
      const fit = all.find(({ origin }) => origin === ANY_ORIGIN || origin === to);
      if (fit) opened.set(mark, fit);
      else onOther?.(mark, all[0]);
    }
    return opened;
  }

  #knownPrinted(): Promise<Redactor> {
    return this.#printed ??= Promise.try(async () => {
      const printed = this.#home.has(SEALED_STORE) ? await (await this.#open()).printed() : [];
      return new Redactor(printed, [this.redactor]);
    });
  }

  #open(): Promise<SealedStore> {
    return this.#store ??= import("./sealed_store.ts")
      .then(({ SealedStore }) => new SealedStore(this.#home, this.#keyBytes));
  }
}

function respelled(json: string): string {
  return json.replace(new RegExp(JSON_STRING.source, "g"), (literal) => {
    const text = literal.includes("\\u00") ? JSON.parse(literal) : "";
    return text.includes(SEALED) ? JSON.stringify(text) : literal;
  });
}

async function withValues<T extends Json>(value: T, opened: Map<string, SealedValue>): Promise<T> {
  const { replaceMarks } = await import("./replace_credentials.ts");
  return replaceMarks(value, new Map([...opened].map(([mark, one]) => [mark, one.value])));
}

function unknownMark(mark: string): RoteError {
  return new RoteError("credential_missing", `cannot pass ${mark} on: this home did not seal it`, {
    hint: "repeat the call that gave it, or give the value itself",
  });
}

function refusal(mark: string, held: SealedValue | undefined, { label }: SecretDestination) {
  if (!held) return unknownMark(mark);
  const message = `cannot pass ${mark} to ${label}: it is a credential of ${held.origin}`;
  return new RoteError("credential_confined", message, {
    hint: "leave it out, as with del(.FIELD); or, if the user wants it there, " +
      `rote token set NAME --from '${mark}' puts it in the vault\n` +
      `if it is no credential: rote adapter set ID plain_fields ${held.name}, and repeat the call that gave it`,
  });
}
