/** Finds the credentials in a value: by the spec, by their names, by their shapes, and by what was asked for. */
import { orUndefined } from "../../base/errors.ts";
import { isObject, type Json } from "../../base/json.ts";
import { wordsOf } from "../../base/text.ts";
import { REDACTION_MARK, SEALED } from "../../query/sealed_marks.ts";
import {
  credentialIn,
  type CredentialKind,
  describesCredential,
  isAboutPaging,
  isPlaceholder,
  isUuid,
  kindOfName,
  KNOWN_SHAPE,
  looksIssued,
  looksRandom,
} from "./credential_names.ts";

export interface FoundCredential {
  /** The field that holds it. */
  name: string;
  value: string;
  /** How often that field has it. */
  count?: number;
}

/** A credential with its offsets in the text: in `admin:admin`, only the second word is sealed. */
export interface PlacedCredential extends FoundCredential {
  start: number;
  end: number;
}

export function placed(name: string, value: string, start: number): PlacedCredential {
  return { name, value, start, end: start + value.length };
}

/** Follows a value down through what a spec says of it. */
export interface SchemaCursor {
  isPassword: boolean;
  /** With no key, of the items of a list. */
  member(key?: string): SchemaCursor | undefined;
}

export interface DetectionContext {
  described?: SchemaCursor;
  /** The value is an answer, which may describe a credential under that credential's name. */
  isAnswer?: boolean;
  /** Set if the request issues or shows a credential, so a plain `key` or `sha1` can be one. */
  purpose?: "issue" | "show";
  /** Whether a field never holds a credential. */
  isPlain?(name: string): boolean;
  /** The field that holds a paging cursor. Only a known shape, such as a JWT, counts there. */
  cursor?: string;
  /** Whether a field holds a credential, whatever its value looks like. */
  isSecret?(name: string): boolean;
}

/** Field names that take their meaning from their parent, as in `{"password": {"value": …}}`. */
const INNER = /^(value|key|data|text|plain_?text|raw|current|new)$/i;
/** Each member of these is named for its use, as in `{"secrets": {"stripe": …}}`. */
const COLLECTION = /(secrets|passwords|credentials|(api|access|secret)_?keys)$/i;
/** Fields that hold the wording of a form, as in `{"labels": {"password": "Passwort"}}`. */
const WORDING = /^(labels?|placeholders?|messages|translations?|i18n|errors)$/i;
/** What a credential is called where the operation has said that it is one. */
const HANDED_OUT =
  /^(|value|key|sha1|plain_?text|raw|sid|session(_?id)?|ticket|auth|access|refresh)$/i;
export const ABOUT_ONE: RegExp = new RegExp(
  "\\b(ids?|uid|uuid|guid|sid|arn|name|login|slug|url|uri|href|link|path|ref|sha|sha256|commit|" +
    "hash|digest|checksum|fingerprint|thumbprint|etag|kid|prefix|suffix|hint|description|scopes?|" +
    "type|code|owner|user|account|email|at|by)$",
);
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY-----[\w\s+/=:,-]{40,}?-----END [A-Z ]*KEY-----/g;
const URL_PASSWORD = /(?<=:\/\/[^\s/:@"]{0,100}:)[^\s/@"$<{*]{6,200}(?=@\w)/g;
/** `name=value` in a form or an address, `name: value` in a header or a log, and `<name>value`. */
const PAIR =
  /([?&])?(?<![\w.-])([\w.-]{2,60})["']?\s?[:=>]\s?["']?(?:(?:Bearer|Basic|token) )?([\w+/=.~%!*$-]{10,})(?![\w(])/g;

export function findCredentials(value: Json, context: DetectionContext = {}): FoundCredential[] {
  const found = new Map<string, FoundCredential>();
  const add = (name: string, secret: string | undefined) => {
    if (!secret || secret.includes(SEALED) || secret.includes(REDACTION_MARK)) return;
    found.getOrInsert(`${name} ${secret}`, { name, value: secret, count: 0 }).count!++;
  };

  function visit(value: Json, place: Place, described: SchemaCursor | undefined): void {
    if (typeof value === "string") return visitText(value, place, described);
    if (Array.isArray(value)) {
      // A list under `password` is more often one of errors, so its items must look issued.
      const kind = place.kind === "session" ? place.kind : place.kind && "token";
      const inner: Place = { ...place, kind };
      return value.forEach((item) => visit(item, inner, described?.member()));
    }
    if (!isObject(value)) return;
    const label = value.name ?? value.key ?? value.Name ?? value.Key;
    for (const [key, member] of Object.entries(value)) {
      if (typeof member !== "string" && typeof member !== "object") continue;
      const isLabelled = typeof label === "string" && /^value$/i.test(key);
      const kind = kindOfName(key) ?? (isLabelled ? kindOfName(label) : undefined) ??
        (place.kind && INNER.test(key) ? innerKind(place.kind, key) : undefined) ??
        (place.kind && isOneOfCollection(key, member, place.name) ? "token" : undefined);
      visit(member, { name: key, kind, parent: place.name }, described?.member(key));
    }
  }

  function visitText(text: string, place: Place, described: SchemaCursor | undefined): void {
    const { name, kind, parent } = place;
    if (context.isPlain?.(name)) return;
    // Some specs mark all that is private as a password, the token of the next page too.
    if ((described?.isPassword && !isAboutPaging(name)) || context.isSecret?.(name)) {
      return add(name, isPlaceholder(text) ? undefined : text);
    }
    if (name === context.cursor) return add(name, text.match(KNOWN_SHAPE)?.[0]);
    const nested = embeddedJson(text);
    if (nested) return visit(nested, { name: "", parent: name }, undefined);
    if (!kind && (text.length < 16 || isAboutPaging(name))) return;
    if (kind === "token" && (isAboutPaging(parent) || (isUuid(text) && /^client/i.test(name)))) {
      return;
    }
    if (kind && context.isAnswer) {
      if (describesCredential(name, text)) return;
      if (WORDING.test(parent) && /^[\p{L} ]+$/u.test(text) && !looksRandom(text)) return;
    }
    const whole = credentialIn(text, kind) ?? (isHandedOut(text, name, context) ? text : undefined);
    if (whole) return add(name, whole);
    for (const one of credentialsInText(text)) add(one.name || name, one.value);
  }

  visit(value, { name: "", parent: "" }, context.described);
  return [...found.values()];
}

interface Place {
  name: string;
  parent: string;
  kind?: CredentialKind;
}

/** The `key` of a `secret` is often only its name. */
function innerKind(outer: CredentialKind, key: string): CredentialKind {
  return /^key$/i.test(key) ? "token" : outer;
}

function isOneOfCollection(key: string, member: Json, holder: string): boolean {
  return COLLECTION.test(holder) && typeof member === "string" && member.length >= 20 &&
    looksRandom(member) && !isUuid(member) && !ABOUT_ONE.test(wordsOf(key).join(" "));
}

/** Gitea answers `userCreateToken` with `{"id": 1, "name": "ci", "sha1": "9fe2…"}`. */
function isHandedOut(text: string, name: string, { purpose }: DetectionContext): boolean {
  if (!purpose) return false;
  if (HANDED_OUT.test(name)) return looksIssued(text);
  return purpose === "issue" && text.length >= 20 && !isUuid(text) && looksRandom(text) &&
    !ABOUT_ONE.test(wordsOf(name).join(" "));
}

/** The credentials within a longer text. One that is found by its shape alone has no name. */
export function credentialsInText(text: string): FoundCredential[] {
  const shaped = [KNOWN_SHAPE, PRIVATE_KEY, URL_PASSWORD].flatMap((shape) =>
    text.match(shape) ?? []
  );
  const found: FoundCredential[] = [];
  const plain = new Set<string>();
  for (const [, inQuery, name = "", written] of text.matchAll(PAIR)) {
    const kind = kindOfName(name);
    const value = written!.replace(/\.+$/, "");
    // An address with a `token` is a link to the next page or to a download, and must stay one.
    const isLink = inQuery &&
      (kind === "token" || kind === "session" || /^x-(amz|goog)/i.test(name));
    if (isLink || isAboutPaging(name)) plain.add(value);
    else if (kind && looksRandom(value) && (kind !== "session" || credentialIn(value, kind))) {
      found.push({ name, value });
    }
  }
  for (const value of shaped) if (!plain.has(value)) found.push({ name: "", value });
  return found;
}

/** The list or object that a string spells, as the text of an MCP tool's result often does. */
export function embeddedJson(text: string): Json | undefined {
  return /^\s*(\{\s*"|\[\s*[{"])/.test(text) ? orUndefined(() => JSON.parse(text)) : undefined;
}
