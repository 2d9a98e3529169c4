/**
 * Finds the credentials in what a program prints, in any format. The text may as well be source
 * code, so a value that a person could have typed counts only where it stands as a setting.
 */
import { wordsOf } from "../../base/text.ts";
import {
  credentialIn,
  type CredentialKind,
  describesCredential,
  isOrdinary,
  isUuid,
  kindOfName,
  KNOWN_SHAPE,
  looksRandom,
} from "./credential_names.ts";
import { ABOUT_ONE, embeddedJson, findCredentials, placed } from "./find_credentials.ts";
import type { DetectionContext, PlacedCredential } from "./find_credentials.ts";
import { isGenerated, isMadeOfWords, isOther, isSample } from "./false_positives.ts";

const STEMS =
  'token|secret|pass(?!ed|ing)|pwd|_pw|key(?<!"key)|jwt|auth(?!or(?!iz))|sess|credential|' +
  "bearer|cookie|connection_?string";
const SEPARATORS = [
  // `{"name": "API_KEY", "value": …}`, and the same in YAML.
  /\\?",\s{0,40}\\?"value\\?": ?|\n[ \t]{0,40}value: /,
  /[ \t]{0,40}(?::=|=>|[:=>])(?:\*\*)?[ \t]{0,80}(?:[>|]?-?\r?\n[ \t]{0,40})?/,
  // A sentence, or a table.
  /(?: [a-z(][\w()]{0,14}){1,5}:\s{1,4}|(?: is)?[ \t]{1,80}(?=["']?[\w+/=.~-]{12})/,
].map(({ source }) => source);
/** The end of a name, and what leads from it to a value: `token": `, `KEY=`, `token is `, `token  `. */
const LABEL = new RegExp(
  `((?:${STEMS})[\\w-]{0,24})(?![\\w-])(\\\\{0,3}["']|\\*\\*)?(${SEPARATORS.join("|")})` +
    "(?=(?:.?bot )?\\S\\S[^\\s,]\\S)",
  "gi",
);
const IS_IN_NAME = Array.from(
  { length: 128 },
  (_, code) => /[\w.-]/.test(String.fromCharCode(code)),
);
const SCHEME = /(?:bearer|basic|token|bot|apikey) (?=[^\s"'])/iy;
const QUOTED: Record<string, RegExp> = {
  '"': /(?:[^"\\\n]|\\.){1,16384}(?=")/y,
  "'": /[^'\n]{1,16384}(?=')/y,
  "`": /[^`\n]{1,16384}(?=`)/y,
  '\\"': /[^"\\\n]{1,16384}(?=\\+")/y,
};
const REST_OF_LINE = /\S{1,16384}(?=[ \t]*(?:#.*)?$)/my;
const WORDS_OF_LINE = /[^\s#][^\r\n#]{0,200}(?<=\S)$/my;
const TOKEN_TEXT = /[\w+/=.~%!*$|:-]{11,16384}[\w+/=~-]/y;
const HASH = /(?:[\da-f]{64}|[\da-f]{40}|[\da-f]{32})(?!\w)/y;
const LONG_WORD = /[\w+/=.~%!*$|:-]{2000,16384}/y;
/** What may come before a setting: an indent, or what a shell, grep, diff, `cat -n` or curl puts there. */
const LINE_START =
  /^(?:[\w./-]+[:-])?(?:\s*\d+[:\t-])?[+<>-]?\s*(?:- |export |declare -x |set |ENV |\$env:|\/\/\S+:)?["']?$/;
const SETTINGS_LINE =
  /^[+-]?\s*(?:$|[#;@]|---|\+\+|\[.*\]$|- |[\w."/-]+ ?[:=](?!.*[;,({[]$)(?!.*\w\()|[\w.-]+$)/;
const PAGING = /next|pag(?:e|ing|ination)|cursor|continu/i;
const NO_SECRET_KEY =
  /(PUBLIC|PUB|PUBLISHABLE|GPG|PGP|CACHE|SITE|HOST|OBJECT|S3|PARTITION|IDEMPOTENCY|PROJECT)_?KEY/;
const COOKIE = /(?<=^|; ?)([\w.-]+)=("?)([^\s;"'\\]{10,})\2/dg;

const SHAPE = new RegExp(
  `${KNOWN_SHAPE.source}|\\b(?:hv[sbr]\\.[\\w-]{24,}|npm_[A-Za-z\\d]{36}|pypi-AgE[\\w-]{50,}|` +
    "AIza[\\w-]{35}|hf_[A-Za-z]{34}|sk-[A-Za-z\\d]{32,}|do[opr]_v1_[\\da-f]{64}|" +
    "shp(?:at|ss)_[\\da-f]{32}|SG\\.[\\w-]{22}\\.[\\w-]{43}|k8s-aws-v1\\.[\\w-]{40,})",
  "g",
);
/** Patterns that are tried only if the text has their `sign`. The group is the credential. */
const PATTERNS: [sign: string, name: string, pattern: RegExp][] = [
  [
    "PRIVATE KEY",
    "private_key",
    /-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----((?:[\w\s+/=:,\\]|-(?!----)){60,16384})/dg,
  ],
  ["@", "password", /:\\?\/\\?\/[^\s/:@"]{0,100}:((?!pserver:)[^\s/@"$<{*\\]{4,200})@\w/dg],
  // `aws sts … --output text` names nothing: the key's id, a date, its secret, a session token.
  ["IA", "secret_key", /\bA[KS]IA[A-Z\d]{16}[\t,](?:\S+\t){0,2}([A-Za-z\d+/]{40})(?!\S)/dg],
  ["ASIA", "session_token", /\bASIA[A-Z\d]{16}\t(?:\S+\t){1,2}([A-Za-z\d+/=]{100,})/dg],
  ["machine ", "password", /^machine \S+\s+login \S+\s+password (\S{4,200})/dgm],
  // A line of curl's cookie jar.
  ["E\t/", "cookie", /\t(?:TRUE|FALSE)\t\d+\t[\w.-]+\t(\S{16,})/dg],
];

interface Label {
  name: string;
  /** The text before the name on its line, up to 100 characters. */
  before: string;
  isQuoted: boolean;
  separator: string;
  valueAt: number;
}

/** With `hasHashes`, as for git, what looks like a hash counts only where it is a setting. */
export function credentialsInOutput(text: string, { hasHashes = false } = {}): PlacedCredential[] {
  const found: PlacedCredential[] = [];
  const links = new Set<number>();
  LABEL.lastIndex = 0;
  let previous = -Infinity;
  for (let match; (match = LABEL.exec(text));) {
    // What follows may be a label itself, as in `Authorization: Bearer`.
    LABEL.lastIndex = match.index + match[1]!.length;
    const label = labelOf(match, text);
    if (isLink(label)) links.add(label.valueAt);
    else if (!hasHashes || !isHashAfter(label, text)) {
      for (const one of credentialsAfter(label, text)) found.push(one);
    }
    // Skips the rest of a very long word, or each label within it would scan that word again.
    if (match.index - previous < 64 && matchAt(LONG_WORD, text, match.index)) {
      LABEL.lastIndex = LONG_WORD.lastIndex;
    }
    previous = match.index;
  }
  for (const { 0: value, index } of text.matchAll(SHAPE)) {
    if (!links.has(index) && !isSample(value) && !isMadeOfWords(value)) {
      found.push(placed("token", value, index));
    }
  }
  for (const [sign, name, pattern] of PATTERNS) {
    for (const { 1: value, indices } of text.includes(sign) ? text.matchAll(pattern) : []) {
      const isReal = name === "private_key" ? /[A-Za-z\d+/]{40}/.test(value!) : !isSample(value!);
      if (isReal) found.push(placed(name, value!, indices![1]![0]));
    }
  }
  return found;
}

/** The credentials that only JSON's structure gives away, as in `{"secrets": {"stripe": …}}`. */
export function credentialsInJson(
  text: string,
  purpose?: DetectionContext["purpose"],
): PlacedCredential[] {
  return findCredentials(embeddedJson(text) ?? null, { isAnswer: true, purpose }).slice(0, 100)
    .filter(({ value }) => isGenerated(value))
    .flatMap(({ name, value }) => {
      const at = text.indexOf(`"${value}"`);
      return at < 0 ? [] : placed(name, value, at + 1);
    });
}

function labelOf(match: RegExpExecArray, text: string): Label {
  const { 0: whole, 1: ending, 2: quote, 3: separator, index } = match;
  const limit = Math.max(0, index - 100);
  let start = index;
  while (start > limit && IS_IN_NAME[text.charCodeAt(start - 1)]) start--;
  // In JSON text, a line of a string ends with the two characters `\n`.
  if (start < index && text[start - 1] === "\\" && "nrt".includes(text[start]!)) start++;
  while (text[start] === "-") start++;
  let lineStart = start;
  while (lineStart > limit && text.charCodeAt(lineStart - 1) !== 10) lineStart--;
  return {
    name: text.slice(start, index + ending!.length),
    before: text.slice(lineStart, start),
    isQuoted: quote !== undefined && quote !== "**",
    separator: separator!,
    valueAt: index + whole.length,
  };
}

/** Whether the label is a URL's `token`, which must still lead to a next page or a download. */
function isLink({ name, before, separator }: Label): boolean {
  return separator === "=" && "?&".includes(before.at(-1) ?? " ") && /(\/|\?.*&)/.test(before) &&
    /^x-(amz|goog)|(?<!access_|refresh_|id_|private_)token|^jwt$|session/i.test(name);
}

/**
 * Whether the value is a hash in prose, and no setting. In `git diff` or `git grep`, a setting's
 * line starts with a sign, an indent or a path.
 */
function isHashAfter({ separator, before, name, valueAt }: Label, text: string): boolean {
  const isSetting = separator.includes("=") ||
    (separator.includes(":") && LINE_START.test(before) && (before !== "" || /[_-]/.test(name)));
  return !isSetting && matchAt(HASH, text, valueAt) !== undefined;
}

function credentialsAfter(label: Label, text: string): PlacedCredential[] {
  const { name, separator, valueAt } = label;
  if (/^(set-)?cookie$/i.test(name) && separator.includes(":")) return cookiesAt(label, text);
  const kind = kindOf(label);
  if (!kind) return [];
  const quote = /^(?:\\"|["'`])/.exec(text.slice(valueAt, valueAt + 2))?.[0] ?? "";
  const afterQuote = valueAt + quote.length;
  const start = afterQuote + (matchAt(SCHEME, text, afterQuote)?.length ?? 0);
  const isAssigned = /^\s*[:=][ \t]*$|value/i.test(separator);
  const startsLine = separator.endsWith(" value: ") || LINE_START.test(label.before);
  const isVariable = startsLine && separator === "=" && /^[A-Z][A-Z\d_]*$/.test(name);
  const whole = quote
    ? matchAt(QUOTED[quote]!, text, start)
    // A mark in the place of a JSON number would leave no JSON.
    : startsLine && isAssigned && !label.isQuoted
    ? matchAt(REST_OF_LINE, text, start) ??
      (isVariable && kind === "password" ? wordsAt(text, start) : undefined)
    : undefined;
  // `access_token=…&scope=repo` is a form.
  if (whole !== undefined && isAssigned && (quote || isVariable || !/&\w+=/.test(whole))) {
    const after = text.slice(start + whole.length + quote.length).slice(0, 2);
    const isMember = (label.isQuoted || /value/i.test(separator)) && quote !== "";
    const isSetting = startsLine && /^(\s|$)/.test(after) && (quote || !/[,;]$/.test(whole));
    const isData = isMember || isVariable ||
      (isSetting && (!isMadeOfWords(whole) || isAmongSettings(text, start)));
    if (isData && isSettingValue(whole, name, kind) && !isAlsoData(whole, text, start)) {
      return [placed(name, whole, start)];
    }
  }
  const value = matchAt(TOKEN_TEXT, text, start);
  const isCall = /[\w([]/.test(text[start + (value?.length ?? 0)] ?? "");
  return value && !isCall && isIssuedValue(value, label, kind) ? [placed(name, value, start)] : [];
}

function kindOf(label: Label): CredentialKind | undefined {
  const { name, before, separator } = label;
  // A file's name, as grep and git print it, says nothing of what follows.
  if (before.endsWith("/") || /^(OLD)?PWD$/.test(name)) return undefined;
  if (/^[A-Z]*PASS$|^pass$/.test(name) && separator !== "=") return undefined;
  const kind = kindOfName(name) ??
    (/^key$/i.test(name) ? kindOfName(`${/\w+ $/.exec(before.slice(-20)) ?? ""}key`) : undefined);
  if (kind === "token" && /^tokens?$/i.test(name) && PAGING.test(before.slice(-30))) {
    return undefined;
  }
  if (kind) return kind;
  if (/^(client-key-data|(tls|ssh)[.-](private)?key|secret_key_base)$/i.test(name)) return "token";
  // `STRIPE_KEY` and `API_TOKEN_STAGING`.
  const isVariable = /^[A-Z\d_]+$/.test(name) &&
    /_KEY$|(TOKEN|SECRET|PASSWORD|API_KEY)_/.test(name);
  return isVariable && !NO_SECRET_KEY.test(name) && !ABOUT_ONE.test(wordsOf(name).join(" "))
    ? "session"
    : undefined;
}

/**
 * Whether a setting's value is a credential. `DB_PASSWORD=swordfish` is; `"password": "Passwort"`
 * and `"secret": "web-tls"` are not.
 */
function isSettingValue(value: string, name: string, kind: CredentialKind): boolean {
  if (value.length < 4 || credentialIn(value, kind) === undefined) return false;
  if (isSample(value) || describesCredential(name, value)) return false;
  // `#1pass` and `*p4ss` start like code, but code that starts so seldom has a digit.
  const isOdd = kind === "password" && /^[!@#*%&][^\s(){}$]*\d/.test(value);
  if (isOther(value) && !isOdd) return false;
  if (isUuid(value)) return !/^client_?(request_?)?token$/i.test(name);
  if (/^[A-Z]+(_[A-Z\d]+)+$|^[A-Za-z_]\w*(\.[A-Za-z_]\w*)+$/.test(value) && isMadeOfWords(value)) {
    return false;
  }
  // The name of a header, and a package's source such as `github:a/b`.
  if (/^X(-[A-Z][a-z]*)+$/.test(value)) return false;
  if (/^[a-z]+:(\D|$)/.test(value) && isMadeOfWords(value)) return false;
  if (/\d/.test(value) || !isMadeOfWords(value)) {
    return /^[!-~]+$/.test(value) || /^[A-Z\d_]+$/.test(name) || /;.*=/.test(value) ||
      (kind === "password" && /^\S*\d\S*$/.test(value));
  }
  if (/^[A-Z\d_]+$/.test(name)) return kind !== "token" || value.length >= 16;
  // `express-jwt: latest` is a package, and `secret: myapp` the name of a secret.
  return (kind === "password" || /.secret$/i.test(name)) && /^[a-z][!-~]+$/.test(value);
}

/**
 * Whether a plain word is also the value of a nearby field that is no credential. Sealing it would
 * hide nothing in `USER: shop`, `PASSWORD: shop`, and would make `test_password: slow` differ from
 * `test_a: slow`.
 */
function isAlsoData(value: string, text: string, at: number): boolean {
  if (!isOrdinary(value)) return false;
  const near = text.slice(Math.max(0, at - 2000), at + 2000);
  const setting = `([\\w.-]{1,80})\\\\?["']? ?[:=] ?\\\\?["']?${RegExp.escape(value)}(?![\\w.-])`;
  return near.matchAll(new RegExp(setting, "g"))
    .some(([, name]) => !kindOfName(name!) && !/^value$/i.test(name!));
}

function isIssuedValue(value: string, label: Label, kind: CredentialKind): boolean {
  if (!isGenerated(value) || (kind !== "token" && !credentialIn(value, kind))) return false;
  if (/^\s*(:=|=>|[:=>])[ \t*]*$|value/i.test(label.separator)) {
    return !(isUuid(value) && /^client_?(request_?)?token$/i.test(label.name));
  }
  if (/^bearer$/i.test(label.name)) return true;
  // In "Refresh the token 9fe2…" only the words say what it is, and that may be a commit or an id.
  if (/\b(commit|id|sha\d*|hash|file|in|at|from|see)\b/i.test(label.separator)) return false;
  const mayBeId = /^[\da-f]+$/i.test(value) || isUuid(value);
  const isNamed = /:| is /.test(label.separator) ||
    (label.before === "" && !label.name.includes("-")) || /authorization: $/i.test(label.before);
  return looksRandom(value) && !value.includes("://") && (!mayBeId || isNamed);
}

/** Of `Set-Cookie` only the first pair is a cookie. */
function cookiesAt({ name, valueAt }: Label, text: string): PlacedCredential[] {
  const start = valueAt + (matchAt(/\[?\s*["']/y, text, valueAt)?.length ?? 0);
  const line = matchAt(/[^\r\n]{1,16384}/y, text, start) ?? "";
  const pairs = [...(/^set/i.test(name) ? line.split(";")[0]! : line).matchAll(COOKIE)];
  return pairs.flatMap(({ 1: cookie, 3: value, indices }) =>
    isGenerated(value!) || (kindOfName(cookie!) && !isSample(value!) && !isOther(value!))
      ? placed(cookie!, value!, start + indices![3]![0])
      : []
  );
}

/** `password: swordfish` is a setting in YAML, and `password: secret_value` among code is not. */
function isAmongSettings(text: string, at: number): boolean {
  const [from, to] = [Math.max(0, at - 300), at + 300];
  const lines = text.slice(from, to).split(/\r?\n/)
    .slice(from > 0 ? 1 : 0, to < text.length ? -1 : undefined);
  return lines.every((line) => SETTINGS_LINE.test(line));
}

/**
 * The rest of the line, since `env` prints a passphrase without quotes. Only among other settings:
 * in a script, `PASSWORD=x make` starts a command.
 */
function wordsAt(text: string, at: number): string | undefined {
  return isAmongSettings(text, at) ? matchAt(WORDS_OF_LINE, text, at) : undefined;
}

function matchAt(sticky: RegExp, text: string, at: number): string | undefined {
  sticky.lastIndex = at;
  return sticky.exec(text)?.[0];
}
