import { type Json, JSON_STRING, parseArgumentJson, stringifyJson } from "../base/json.ts";
import { REDACTION_MARK } from "../query/sealed_marks.ts";
import { ANCHOR_LENGTH, AnchorIndex } from "./anchor_index.ts";

/** Anything shorter turns up in ordinary text, which redaction would then spoil. */
export const SHORTEST_REDACTED = 6;

const JSON_SCALAR = new RegExp(`(${JSON_STRING.source}|-?\\d[\\d.eE+-]*)(\\s*:)?`, "g");
const MARK = /(\[(?:sealed|redacted):[\w.#-]{1,80}\])/;
const ESCAPABLE = /[^A-Za-z0-9_-]/gu;
const ESCAPED_ASCII = /\\u00[3-7]/;
/** The password of `user:password`, a key used as that user, and the token after a scheme word. */
const SECRET_PARTS = [/^[^:]*:(.+)$/s, /^([^:@\s]{16,}):/, /^[A-Za-z-]+ (\S{12,})$/];
/** A value of 16 characters or more, or the token after a scheme word in one. */
const JSON_MEMBER = /(?<=:\s*"(?:[A-Za-z]+ )?)(?!\w+\/[a-z+-]+")[^"\s]{16,}(?=")/g;
const CREDENTIAL_NAMES = "pass(?:word|wd|phrase|code)?|pwd?|secret|token|pin|api_?key";
const ESCAPES: Record<string, string> = { "\n": "n", "\r": "r", "\t": "t" };
const ENTITIES: Record<string, string> = { "&": "amp", "<": "lt", ">": "gt", '"': "quot" };

interface NamedSecret {
  name: string;
  value: string;
  /** It may be an ordinary word too, so it counts only as a whole word, and never as a key or a number. */
  isWord?: boolean;
  /** Set for a value such as `postgres` or `1234`, which data may well hold for other reasons. */
  isOrdinary?: boolean;
}

/** Where a text spells a secret. */
export interface SecretSpan {
  name: string;
  start: number;
  end: number;
}

/** Gives what takes the place of the text that spells a secret. */
type Replacer = (spelled: string, name: string) => string;

const redactionMark: Replacer = (_spelled, name) => `${REDACTION_MARK}${name}]`;

/** Takes secrets out of text, however a server has encoded them on the way back. */
export class Redactor {
  #rules = new Map<string, Rule>();
  #index = new AnchorIndex<Rule>();
  readonly #others: Redactor[];
  #isForData = false;

  /** The redactor also removes whatever the `others` know, now or later. */
  constructor(secrets: NamedSecret[], others: Redactor[] = []) {
    this.#others = others;
    this.learn(secrets);
  }

  /**
   * A view for data that a job computes with. It removes an ordinary word only where it stands as a
   * credential: in `{"password": "postgres"}`, and not in `{"name": "postgres"}`.
   */
  get forData(): Redactor {
    const view = new Redactor([], this.#others);
    view.#rules = this.#rules;
    view.#index = this.#index;
    view.#isForData = true;
    return view;
  }

  /** Adds secrets. None is ever forgotten: a token that was replaced may still be valid. */
  learn(secrets: NamedSecret[]): void {
    for (const secret of secrets) {
      const { value, isWord } = secret;
      if (value.length < (isWord ? 1 : SHORTEST_REDACTED) || this.#rules.has(value)) continue;
      const rule = new Rule(secret);
      this.#rules.set(value, rule);
      this.#index.add(rule, rule.anchors);
    }
  }

  /** The name of a secret that the text holds. One that may be an ordinary word does not count. */
  find(text: string): string | undefined {
    return this.#candidates(text).find((rule) => !rule.isWord && text.search(rule.pattern) >= 0)
      ?.name;
  }

  /** False if `json` would leave this text as it is. */
  mayChange(text: string): boolean {
    if (this.#isEmpty) return false;
    return ESCAPED_ASCII.test(text) ||
      this.#candidates(text).some((rule) => text.search(rule.pattern) >= 0 || rule.isWord);
  }

  text(text: string): string {
    return this.replace(text, redactionMark);
  }

  /**
   * Replaces each secret. One that `isWord` is replaced only if the text is a value, and not a key.
   * Marks are never changed.
   */
  replace(text: string, replacer: Replacer, { isValue = true, key = "" } = {}): string {
    const isSpared = (rule: Rule) => this.#isForData && rule.isOrdinary && !rule.belongsUnder(key);
    const whole = this.#rules.get(text);
    if (whole && (isValue || !whole.isWord) && !isSpared(whole)) return replacer(text, whole.name);
    const rules = this.#candidates(text).filter((rule) => isValue || !rule.isWord);
    // The longest goes first, or one secret inside another would leave the rest of that one.
    for (const rule of rules.sort((a, b) => b.length - a.length)) {
      const pattern = isSpared(rule) ? rule.labelledPattern : rule.pattern;
      text = text.split(MARK).map((part, at) =>
        at % 2 ? part : part.replace(pattern, (spelled) => replacer(spelled, rule.name))
      ).join("");
    }
    return text;
  }

  /** Where `text` would replace something. Places may overlap, or lie within a mark. */
  places(text: string): SecretSpan[] {
    return this.#candidates(text).flatMap((rule) => {
      const pattern = this.#isForData && rule.isOrdinary ? rule.labelledPattern : rule.pattern;
      return Array.from(
        text.matchAll(pattern),
        ({ 0: spelled, index }) => ({ name: rule.name, start: index, end: index + spelled.length }),
      );
    });
  }

  /** Redacts JSON text, which stays valid and otherwise unchanged. */
  json(text: string): string {
    if (!this.mayChange(text)) return text;
    return mapJsonScalars(text, (plain, place) => this.replace(plain, redactionMark, place));
  }

  value<T extends Json>(value: T): T {
    return parseArgumentJson(this.json(stringifyJson(value))) as T;
  }

  /** Bytes cannot be searched once they are in base64, so they are redacted before. */
  bytes(bytes: Uint8Array): Uint8Array {
    if (this.#isEmpty) return bytes;
    // One character for each byte.
    const text = atob(bytes.toBase64());
    if (this.find(text) === undefined) return bytes;
    const redacted = this.replace(text, redactionMark, { isValue: false });
    return Uint8Array.from(redacted, (character) => character.charCodeAt(0));
  }

  get #isEmpty(): boolean {
    return this.#rules.size === 0 && this.#others.every((other) => other.#isEmpty);
  }

  #candidates(text: string): Rule[] {
    return [...this.#index.within(text), ...this.#others.flatMap((one) => one.#candidates(text))];
  }
}

/** Where a scalar stands in JSON text. */
interface ScalarPlace {
  /** It is a string, and no key. */
  isValue: boolean;
  /** The last key before it. */
  key: string;
}

/** Changes the text of keys, strings and numbers. What `change` leaves alone keeps its spelling. */
export function mapJsonScalars(
  json: string,
  change: (text: string, place: ScalarPlace) => string,
): string {
  let key = "";
  return json.replace(JSON_SCALAR, (whole, literal: string, colon = "") => {
    const isString = literal.startsWith('"');
    const text = isString ? JSON.parse(literal) : literal;
    const changed = change(text, { isValue: isString && !colon, key });
    if (colon) key = text;
    return changed === text ? whole : JSON.stringify(changed) + colon;
  });
}

/** Finds one secret. Its patterns are slow to build and seldom needed, so they are lazy. */
class Rule {
  readonly name: string;
  readonly length: number;
  readonly isWord: boolean;
  readonly isOrdinary: boolean;
  /** For each form, a piece that none of its spellings changes. */
  readonly anchors: string[];
  readonly #forms: string[];
  #pattern: RegExp | undefined;
  #labelledPattern: RegExp | undefined;

  constructor({ name, value, isWord = false, isOrdinary = false }: NamedSecret) {
    this.isOrdinary = isOrdinary;
    this.name = name;
    this.length = value.length;
    this.isWord = isWord;
    this.#forms = value.length < SHORTEST_REDACTED ? [value] : formsOf(value);
    const longest = (a: string, b: string) => b.length > a.length ? b : a;
    // An anchor is the end of the longest plain piece, since one service's tokens often start
    // alike.
    this.anchors = this.#forms.map((form) =>
      form.split(ESCAPABLE).reduce(longest).slice(-ANCHOR_LENGTH)
    );
  }

  get pattern(): RegExp {
    if (this.#pattern) return this.#pattern;
    const forms = this.#forms.map((form) =>
      this.isWord && form.length <= this.length
        ? `(?<![A-Za-z\\d_](?<!%..))${patternOf(form)}(?!\\w)`
        : patternOf(form)
    );
    return this.#pattern = new RegExp(forms.join("|"), "g");
  }

  /** Matches it only after a label: `password=X`, `bad password X`, `://ada:X@` or a Basic header. */
  get labelledPattern(): RegExp {
    const label = `(?:${this.#labels})\\\\*["']? ?[:=>] ?\\\\*["']?|password ["']?|Basic [\\w+/]*`;
    const { source } = this.pattern;
    return this.#labelledPattern ??= new RegExp(
      `(?=${source})(?:(?<=(?i:${label}))|(?<=://[^\\s/:@]*:)(?=[^\\s/@]+@))(?:${source})`,
      "g",
    );
  }

  belongsUnder(key: string): boolean {
    return new RegExp(`(?:${this.#labels})$`, "i").test(key);
  }

  get #labels(): string {
    return `${CREDENTIAL_NAMES}|\\b${RegExp.escape(this.name)}`;
  }
}

/** The secret, its secret parts, and the base64 that any text around it gives. */
function formsOf(secret: string): string[] {
  const base64 = (text: string) => new TextEncoder().encode(text).toBase64();
  const parts = SECRET_PARTS.map((pattern) => pattern.exec(secret)?.[1] ?? "");
  // Output that is read line by line would otherwise take a key of several lines apart.
  const lines = secret.split(/\r?\n/).filter((line) =>
    line.length >= 16 && !line.startsWith("-----")
  );
  // The headers of a server can be one variable, as JSON.
  const members = /^\s*\{/.test(secret) ? secret.match(JSON_MEMBER) ?? [] : [];
  const embedded = ["", "x", "xx"].map((before) =>
    base64(before + secret).slice(before.length && before.length + 1).replace(/.=+$/, "")
  );
  return [secret, base64(secret), base64(`${secret}:`), ...embedded, ...parts, ...lines, ...members]
    .filter((form) => form.length >= SHORTEST_REDACTED)
    .sort((a, b) => b.length - a.length);
}

/** Matches the text with any of its punctuation escaped for JSON, a URL or HTML. */
function patternOf(text: string): string {
  return text.replace(ESCAPABLE, (character) => {
    const anyCase = (hex: string) => hex.replace(/[a-f]/g, (d) => `[${d}${d.toUpperCase()}]`);
    const bytes = new TextEncoder().encode(character);
    const code = character.codePointAt(0)!;
    const units = character.split("").map((unit) => unit.charCodeAt(0).toString(16));
    const spellings = [
      `\\\\{0,7}${RegExp.escape(character)}`,
      anyCase(bytes.toHex()).replace(/(\[..\]|\d){2}/g, "%(?:25)?$&"),
      units.map((unit) => `\\\\{1,4}u${anyCase(unit.padStart(4, "0"))}`).join(""),
      `&#(?:0*${code}|x${anyCase(code.toString(16))});`,
      bytes.length > 1 && String.fromCharCode(...bytes),
      ESCAPES[character] && `\\\\{1,4}${ESCAPES[character]}`,
      ENTITIES[character] && `&${ENTITIES[character]};`,
      character === " " && "\\+",
    ];
    return `(?:${spellings.filter(Boolean).join("|")})`;
  });
}
