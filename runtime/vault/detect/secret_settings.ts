/** Tells a secret from a plain setting, by its name or by how it looks. */
import { wordsOf } from "../../base/text.ts";
import { kindOfName, looksIssued } from "./credential_names.ts";

const SECRET_WORD =
  /^(key|apikey|pat|pass|pwd|auth|authorization|bearer|jwt|cookie|credentials?|dsn|webhook|\w*(token|secret|password|passwd|passphrase))$/;
/** A name that ends so says where a secret is or how it is used, as TOKEN_FILE does. */
const ABOUT_A_SECRET = /^(file|path|dir|mode|type|method|enabled|name|user|username|header|ttl)$/;
const PLAIN_VALUE = /^(true|false|yes|no|on|off|none|[01]|(~|\.{0,2})\/[\w .@/-]*\.\w+)?$/i;
const PLAIN_URL = /^https?:\/\/[^@?]*$/;

const SECRET_SHAPES = [
  /\w:\/\/[^\s/@:]*:[^\s/@]+@/,
  /\b(Bearer|Basic) [\w.~+/=-]{12,}/,
  /(^|[?&;\s])[\w-]*(key|token|secret|password|pwd)=[^&;\s]{6,}/i,
  /(^|[\s="':])(gh[pousr]_|github_pat_|glpat-|xox[a-z]-|[sr]k[-_]|AKIA|AIza|eyJ)[\w-]{14,}/,
  /-----BEGIN [A-Z ]*PRIVATE KEY/,
];
/** One setting can hold several headers, as `{"X-Api-Key": "…"}` or as `X-Api-Key: …`. */
const JSON_MEMBER = /["']([\w-]+)\\*["']\s*:\s*\\*["']([^"'\\]+)/g;
const HEADER_LINE = /(?:^|[\n,;]\s*)([A-Za-z]+(?:-[A-Za-z]+)+|Authorization|Cookie): ?([^\n,;]+)/gi;
const RANDOM = /^(?=.*\d)(?=.*[A-Za-z])[A-Za-z\d+=_]{32,}$/;

export function looksSecret(name: string, value: string): boolean {
  return holdsSecret(value) || RANDOM.test(value) || isNamedSecret(name, value);
}

/** Stricter than `looksSecret`, for a header or a part of a URL: `X-Project-Key: ABC` is no key. */
export function isKey(name: string, value: string): boolean {
  const isSure = kindOfName(name) !== undefined || /^(key|auth)$/i.test(name) || looksIssued(value);
  return holdsSecret(value) || (isSure && isNamedSecret(name, value));
}

/** Whether the text is, or holds, something with the shape of a secret. */
export function holdsSecret(text: string): boolean {
  return SECRET_SHAPES.some((shape) => shape.test(text)) ||
    [...text.matchAll(JSON_MEMBER), ...text.matchAll(HEADER_LINE)].some(([, name, value]) =>
      isNamedSecret(name!, value!)
    );
}

export function isNamedSecret(name: string, value: string): boolean {
  const words = wordsOf(name);
  if (PLAIN_VALUE.test(value) || ABOUT_A_SECRET.test(words.at(-1) ?? "")) return false;
  if (PLAIN_URL.test(value) && !words.includes("webhook")) return false;
  return words.some((word) => SECRET_WORD.test(word));
}
