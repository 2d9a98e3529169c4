/** Tells a credential by the name that it goes under and by how it looks. */
import { wordsOf } from "../../base/text.ts";
import { SEALED } from "../../query/sealed_marks.ts";

/**
 * A `password` may be any text, and a `secret` any one word. A `key` such as `jira-software` is only
 * an id, and a `token` counts only if it looks issued. A `session` is as often the id of a
 * record, so it counts only if it is long and random, and neither a UUID nor like `cs_a1B2…`.
 */
export type CredentialKind = "password" | "secret" | "key" | "token" | "session";

/** These words leave a name's meaning as it is: `secret_string`, `password_confirmation`, `password2`. */
const FORM =
  / (value|string|text|data|pem|base64|plain|plaintext|hash|confirm|confirmation|again|\d+)$/;
const PASSWORD = /(password|passwd|passphrase|passcode|\bpwd|\bpw|^((db|smtp|user|admin) )?pass)$/;
const KEY_USES = "api|access|secret|private|signing|encryption|license|licence|auth|master|" +
  "account|admin|app|application|stream|session|shared|subscription|service";
const SECRET = new RegExp(
  `(secret|\\b(${KEY_USES}) ?key|\\b(access|refresh|id|auth|bearer|api|session|security) ?token|` +
    "\\bjwt|\\bauthorization( header)?|\\bconnection string)$",
);
const TOKEN = new RegExp(
  `(tokens?|secrets|passwords|\\b(${KEY_USES}) keys|\\b(recovery|backup) codes?|\\bcredentials?|` +
    "\\bcookie|\\bbearer|^x .*\\b(auth|session))$",
);
const SESSION =
  /\b(auth|session ?id|sessid)$(?<!upload session ?id)|^(jsessionid|phpsessid|session)$/;
/** Words that show a "token" to be a page cursor, a record's id or version, or a model's token. */
const NOT_A_LOGIN = new RegExp(
  "\\b(next|prev|previous|page|paging|pagination|continuation|continue|cursor|marker|scroll|sync|" +
    "delta|change|resume|start|starting|end|after|before|forward|backward|sequence|idempotency|" +
    "skip|offset|bookmark|checkpoint|iterator|poll|restore|rewrite|conflict|operation|file|folder|" +
    "doc|document|spreadsheet|obj|client request|lock|version|etag|public|publishable|eos|bos|pad)(\\b|page|token)",
);
const PLACEHOLDER = new RegExp(
  "^(true|false|yes|no|on|off|none|null|string|required|optional|enabled|disabled|set|unset|" +
    "hidden|masked|redacted|invalid|missing|x+|<.*>|\\[.*\\]|\\$?\\{.*\\}|\\$[A-Z_]+|" +
    "(~|\\.{0,2})/[a-z][a-z./_ -]*)?$|\\*{3}|•|\\.{3}|…",
  "i",
);
const SENTENCE =
  /\b(is|are|was|must|should|cannot|can't|not|required|too|your|invalid)\b.* | .*\b(required|invalid|incorrect|blank|short|password)\b/i;
const DATE = /^\d{4}-\d\d-\d\d([T ]\d\d:\d\d[\d:.]* ?(Z|UTC|[+-][\d:]+)?)?$/;
const STATE =
  /^(never|always|unknown|expired|pending|changed|unchanged|valid|active|inactive|present|absent|configured|weak|strong|n\/a|auto|latest|files|compat|passed|failed|failure|success|skipped|error|done|released|ready)$/i;
/** `test_reset_password`, `showPassword` and `REQUIRE_PASSWORD` name a test, a button or a switch. */
const ACTION = new RegExp(
  "\\b(generate|hash|show|hide|toggle|require|reset|change|forgot|recover|enable|disable|allow|" +
    "ask|prompt|enter|validate|verify|check|should|use|remember)\\b|^test\\b(?! (db|user|admin))",
);
const NAMES_A_SECRET = /^secret$|\b(tls|cert|ca|existing|pull|password|auth) secret$/;
const RESOURCE_NAME = /^[a-z]{1,14}\d{0,2}([-./]([a-z]{1,14}\d{0,2}|\d{1,4}))+$/;
/** What Stripe calls an `authorization` is a payment. */
const ID = /^iauth_/;
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** Credentials that their prefix or form gives away, whatever they are called. */
export const KNOWN_SHAPE: RegExp = new RegExp(
  "\\b(?:eyJ[\\w-]{8,}\\.eyJ[\\w-]{8,}\\.[\\w-]{16,}|gh[pousr]_[A-Za-z\\d]{30,}|github_pat_\\w{30,}|" +
    "glpat-[\\w-]{20,}|xox[abeprs]-\\d[\\w-]{20,}|[sr]k_(?:live|test)_\\w{16,}|whsec_[\\w+/=]{24,}|" +
    "sk-(?:proj|ant|svcacct|admin)-[\\w-]{20,}|ya29\\.[\\w.-]{30,})",
  "g",
);

const KINDS = new Map<string, CredentialKind | undefined>();

export function kindOfName(name: string): CredentialKind | undefined {
  if (name.length > 80) return undefined;
  if (KINDS.has(name)) return KINDS.get(name);
  if (KINDS.size > 10_000) KINDS.clear();
  const words = wordsOf(name.replace(/\d+$/, "")).join(" ").replace(FORM, "");
  const kind = kindOfWords(words);
  KINDS.set(name, kind);
  return kind;
}

function kindOfWords(words: string): CredentialKind | undefined {
  if (PASSWORD.test(words)) return "password";
  const isSecret = SECRET.test(words) && !/\b(public|publishable)\b/.test(words);
  if (isSecret) return words.endsWith("key") ? "key" : "secret";
  const kind = TOKEN.test(words) ? "token" : SESSION.test(words) && "session";
  return kind && !NOT_A_LOGIN.test(words) ? kind : undefined;
}

/** Whether a name is about paging, as `paging` and `next_page_token` are. */
export function isAboutPaging(name: string): boolean {
  return kindOfName(name) === undefined && NOT_A_LOGIN.test(wordsOf(name).join(" "));
}

/** The credential within a value of that kind: the value, or what follows `Bearer`. */
export function credentialIn(value: string, kind: CredentialKind | undefined): string | undefined {
  if (kind === undefined) return undefined;
  const isWhole = kind !== "password" && kind !== "session" &&
    /^-----BEGIN [A-Z ]*PRIVATE KEY|^\w[\w ]*=.*;.*=/.test(value);
  if (isWhole) return value;
  const bare = value.replace(/^(bearer|basic|token|bot|apikey) +(?=\S+$)/i, "");
  if (isPlaceholder(bare)) return undefined;
  if (kind === "session") {
    const isRandom = bare.length >= 24 && looksRandom(bare) && !isUuid(bare);
    return isRandom && !/^[a-z]{2,8}_/.test(bare) ? bare : undefined;
  }
  if (kind === "password") return SENTENCE.test(value) ? undefined : value;
  if (/\s|^https?:/.test(bare)) return undefined;
  if (ID.test(bare) || (kind === "key" && /^[a-z_-]{1,15}$/.test(bare))) return undefined;
  return (kind === "token" ? looksIssued(bare) : bare.length >= 4) ? bare : undefined;
}

/**
 * Whether an answer only says something about a credential: when it was set, as in
 * `last_password: "never"`, how a form labels it, or what a stored one is called, as in
 * `secret: "web-tls-cert"`.
 */
export function describesCredential(name: string, value: string): boolean {
  if (DATE.test(value) || STATE.test(value)) return true;
  if (/^[A-Z][A-Za-z ]+:?$/.test(value) && !isDistinctive(value) && kindOfName(value)) return true;
  const words = wordsOf(name).join(" ");
  if (ACTION.test(words) && isOrdinary(value) && /\D/.test(value)) return true;
  return NAMES_A_SECRET.test(words) && (RESOURCE_NAME.test(value) || isSecretName(words, value));
}

/**
 * Whether the value is a secret's name, as in `imagePullSecret: regcred`. A bare `secret` may hold
 * a real one.
 */
function isSecretName(words: string, value: string): boolean {
  return words !== "secret" && /^[a-z]{1,14}$/.test(value);
}

/** Whether a variable, parameter or flag holds a credential. `secret=prod-db` only names one. */
export function isGivenCredential(name: string, value: string): boolean {
  if (value.includes(SEALED) || credentialIn(value, kindOfName(name)) === undefined) return false;
  // The shell's PWD is a folder, and `pass` is as often a round or a verdict.
  if (/^(secret|pass|(old)?pwd)$/i.test(name)) {
    return !value.startsWith("/") && isDistinctive(value) && !describesCredential(name, value);
  }
  return kindOfName(name) === "password" || value.length >= 6;
}

/** Whether the value is a placeholder such as `<token>`, or was masked as in `****`. */
export function isPlaceholder(value: string): boolean {
  return PLACEHOLDER.test(value);
}

/**
 * Whether a value looks issued by a server. `tok-9fK2mQ7x` does; a word, `MY_SECRET_2`, a date and
 * an Ethereum address do not.
 */
export function looksIssued(value: string): boolean {
  if (!/^[\w+/=.~:|!*$%#@&;-]{10,}$/.test(value) || value.includes("://")) return false;
  if (/^(0x[\da-fA-F]{40}|[A-Z]+(_[A-Z]*\d{0,2})+|\d{4}-\d\d-\d\d.*)$/.test(value)) return false;
  if (/\d/.test(value) && /[A-Za-z]/.test(value)) return true;
  return value.length >= 16 && /[-_]|([a-z][A-Z].*){4}/.test(value);
}

/**
 * Stricter than `looksIssued`, for a value whose name says little: it must have a long run of
 * characters that no person would write.
 */
export function looksRandom(value: string): boolean {
  return looksIssued(value) && (UUID.test(value) ||
    (value.match(/[A-Za-z\d+/]{12,}/g) ?? []).some((run) =>
      /\d[A-Za-z]+\d|([a-z][A-Z].*){4}/.test(run)
    ));
}

/**
 * Whether a value is so unusual that any occurrence of it is a copy. `swordfish`, `123456` and
 * `prod-db-2` are not.
 */
export function isDistinctive(value: string): boolean {
  if (value.length < 8 || !/\D/.test(value) || value.includes(SEALED)) return false;
  return !value.split(/[\s._/:@-]+/).every((part) =>
    /^([A-Z]?[a-z]{0,14}|[A-Z]{0,14}|v?\d{1,4})$/.test(part)
  );
}

/** Whether data may well hold it by chance, as it may `postgres`, `app_user` and `1234`, but not `hunter2`. */
export function isOrdinary(value: string): boolean {
  return /^([A-Za-z]+([._-][A-Za-z]+)?|\d{1,7})$/.test(value) && !isDistinctive(value);
}

/** A short number, or a password that software comes with. Data holds it often, and it hides nothing. */
export function isStock(value: string): boolean {
  return /^\d{1,7}$/.test(value) || STOCK_PASSWORDS.has(value.toLowerCase());
}

const STOCK_PASSWORDS = new Set(
  ("admin changeme default demo dev docker elastic example guest local mariadb minio minioadmin " +
    "mongo mysql oracle pass password postgres redis root secret system test user").split(" "),
);

/**
 * Whether a value is stored in clear already, and so is no secret. That does not hold for an
 * ordinary password such as `postgres`, which may be there by chance.
 */
export function isOnRecord(
  { name, value }: { name: string; value: string },
  isPublic: ((value: string) => boolean) | undefined,
): boolean {
  return !(kindOfName(name) === "password" && isOrdinary(value)) && Boolean(isPublic?.(value));
}

export function isUuid(value: string): boolean {
  return UUID.test(value);
}
