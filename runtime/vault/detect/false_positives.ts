/** Tells a credential from the code, sample or checksum that stands under the same name in a text. */
import { isPlaceholder, isStock, looksIssued, looksRandom } from "./credential_names.ts";

const WORD = /[A-Z]?[a-z]{3,}|(?<![A-Za-z\d])[A-Z]{2,14}(?![a-z\d])|(?<![A-Za-z\d])[a-z]{2}\b/g;
const SAMPLE =
  /(^|[^a-z])(test(ing)?|fake|dummy|example|sample|your|my|some|change|replace|placeholder|foo|bar|baz|mock(ed)?|todo|here|invalid|wrong|bad)([^a-z]|$)/i;
const VOCABULARY =
  /^(?:[_. -]?(?:access|refresh|id|api|auth|client|private|new|old|current|user|db|bearer|session|tokens?|secrets?|keys?|pass(?:word|wd|phrase)?|pwd?|credentials?|value|name))+$/i;
const TYPE =
  /^(str|bytes|int|any|bool(ean)?|number|object|text|nil|undefined|env|file|prompt|read|write)$/i;
const CODE =
  /^[$`(<{[*&!|>%@\\#?:=,;)-]|^[\w.:>?-]+[([<]|\$[{(]|\{\{|\{\w*\}|%[sd(]|^(self|this)\.|^\/[\^[(\\]/;
const VERSION = /^[~^<>=v ]*\d+(\.[\dx*]+)+\b|^(npm|workspace|file|link|arn|urn|vault|op):/;
const CHECKSUM = /^(sha\d+[-:=]|h1:|md5[-:])/;
/** The id of an AWS key, which is not itself secret. */
const AWS_KEY_ID = /^A[KS]IA[A-Z\d]{16}$/;
const PATH = /^(~|\.{0,2}|[A-Z]:)[/\\][\w.-]+[/\\]|\.(json|ya?ml|pem|key|txt|[cm]?[jt]s|py|html?)$/;
const PLAINLY_RANDOM = /^(?=[A-Za-z\d]{20,}$)\D*(\d+[A-Za-z]{1,5}){3}/;
const FILLER = /(.)\1{7}|\.{3}/;

/**
 * Whether a value is mostly words, as `getAccessTokenForUser` and `new-password-2` are, and
 * `tok-9fK2mQ7x` is not.
 */
export function isMadeOfWords(value: string): boolean {
  if (/\d[A-Za-z]+\d+[A-Za-z]+\d/.test(value)) return false;
  const words = value.match(WORD)?.filter((word) => /[aeiouy]|^.{2,4}$/i.test(word)) ?? [];
  return words.join("").length >= 0.7 * value.replace(/[^A-Za-z\d]/g, "").length;
}

/** Whether a value was generated and not typed, so that it is a credential even in source code. */
export function isGenerated(value: string): boolean {
  // This one test settles most tokens, which matters for a log with one in each line.
  if (PLAINLY_RANDOM.test(value)) return !/^sha\d|^0x|^A[KS]IA/.test(value);
  return value.length >= 12 && looksIssued(value) && !isMadeOfWords(value) && !isOther(value) &&
    !isSample(value);
}

/** Whether a value is a sample that hides nothing: `test-token`, `your_api_key` or `postgres`. */
export function isSample(value: string): boolean {
  return isPlaceholder(value) || isStock(value) || TYPE.test(value) ||
    (value.length < 60 && (FILLER.test(value) || VOCABULARY.test(value))) ||
    (SAMPLE.test(value.replace(/([a-z])([A-Z])/g, "$1 $2")) &&
      (isMadeOfWords(value) || !looksRandom(value)));
}

/** Whether a value is an expression, a template, a number, a version, a checksum or a path. */
export function isOther(value: string): boolean {
  if (AWS_KEY_ID.test(value) || /^0x[\da-f]{1,16}u?l*$/i.test(value)) return true;
  if (/^[\w+/=-]{20,}$/.test(value) && !isMadeOfWords(value)) return CHECKSUM.test(value);
  return CODE.test(value) || VERSION.test(value) || CHECKSUM.test(value) || PATH.test(value);
}
