/**
 * Decides whether the one word that a program printed is a credential. A token and a commit's hash
 * can look the same, so the command says which it is: `jq -r .access_token`, or `git rev-parse`.
 */
import { wordsOf } from "../../base/text.ts";
import { printsHashes } from "./command_purpose.ts";
import {
  describesCredential,
  isAboutPaging,
  isUuid,
  kindOfName,
  looksIssued,
} from "./credential_names.ts";
import { isGenerated, isOther, isSample } from "./false_positives.ts";

const PRINTS_NAMES = /(^|[\s/|;(])(uuidgen|mktemp|ls|find|basename|wc)(\s|$)/;
const PRINTING = /\b(?:print(?:f|ln)?|console\.log|stdout\.write|echo|puts|jq|yq)\b([^\n;|]*)/g;
const SELECTING = /(?:--query|-{1,2}field|jsonpath|--format|--jq)[ =](\S+)/g;
/** Matches an option that passes a credential in, which says nothing of what is printed. */
const GIVEN =
  /(-H|--header|-u|-d|--data\S*|--[\w-]*(token|password|key|secret))[ =]("[^"]*"|'[^']*'|\S+)|\b\w+=\S+/g;
const LOGIN = /\b(log ?in|sign ?in|auth|authenticate|oauth2?|creds|pass show|op read)\b/;
const OTHER =
  /^(u?u?id|sha\d*|(hex)?digest|hash|checksum|commit|etag|name|version|url|path|cursor|accessor|arn|cid|owner|status|type|scopes?)$/;
const TOKEN_PREFIX = /^(tok(en)?|secret|sk|pat|api_?key|key|access|bearer)[-_.]/i;

type Verdict = { name: string } | "other" | undefined;

/** Gives the credential's name. `scriptOf` reads the script that the command runs, if it has one. */
export async function nameOfBareToken(
  word: string,
  argv: string[],
  scriptOf: () => Promise<string>,
): Promise<string | undefined> {
  if (isSample(word) || isOther(word) || word.includes("://")) return undefined;
  const isPayload = (at: number) => /^-(H|d|u|-header|-data)$/.test(argv[at - 1] ?? "");
  const line = argv.map((word, at) => isPayload(at) ? "-" : word).join(" ");
  const printed = saidOfOutput(line);
  if (!printed && (printsHashes(line) || PRINTS_NAMES.test(line))) return undefined;
  const asked = printed ?? saidBy(line.replace(GIVEN, ""));
  // Only a password can be as plain as the "Succeeded" that a login prints.
  if (!looksIssued(word)) {
    const isPassword = typeof asked === "object" && kindOfName(asked.name) === "password";
    const isShown = printed ? !/\bif\b|\?|len\(/.test(line) : /^(cat|printenv) /.test(line);
    return isPassword && isShown && !describesCredential(asked.name, word) ? asked.name : undefined;
  }
  const said = printed ?? saidOfOutput(await scriptOf()) ?? asked;
  if (said === "other") return undefined;
  if (said) {
    return printed || isGenerated(word) || /^(cat|printenv) /.test(line) ? said.name : undefined;
  }
  if (!isGenerated(word)) return undefined;
  const isLogin = LOGIN.test(wordsOf(line.replace(GIVEN, "")).join(" "));
  return isLogin || TOKEN_PREFIX.test(word) || isOpaque(word, line) ? "token" : undefined;
}

/** Judges by the last thing that the code prints or selects, as in `print(answer["token"])`. */
function saidOfOutput(code: string): Verdict {
  const places = [...code.matchAll(PRINTING), ...code.matchAll(SELECTING)]
    .filter(([whole]) => !/stderr|>&2/.test(whole)).sort((a, b) => a.index - b.index);
  const printed = places.at(-1)?.[1]?.replace(GIVEN, "") ?? "";
  return saidBy(printed) ?? saidBy(fieldAssigned(printed, code));
}

/** For `print(t)`, the `token` of `t = answer["token"]`. */
function fieldAssigned(printed: string, code: string): string {
  const variable = /^\W*(\w+)\W*$/.exec(printed)?.[1];
  if (variable === undefined) return "";
  const assignment = new RegExp(`\\b${variable} ?=[^\\n;]*["'.](\\w+)["'\\])]*(;|$)`, "gm");
  return [...code.matchAll(assignment)].at(-1)?.[1] ?? "";
}

/** The last name that says anything decides: `.token.id` is an id. */
function saidBy(text: string): Verdict {
  for (const name of text.match(/[A-Za-z][\w-]*/g)?.reverse() ?? []) {
    const kind = kindOfName(name);
    if (kind && !/^(auth|session)$/.test(name)) return { name };
    const last = wordsOf(name).at(-1)!;
    if (OTHER.test(last) || (last === "token" && isAboutPaging(name))) return "other";
  }
  return undefined;
}

/**
 * Whether a word looks like an opaque token: longer than most ids, in mixed case, and not Base64
 * that the command asked for.
 */
function isOpaque(word: string, line: string): boolean {
  return word.length >= 32 && /[a-z]/.test(word) && /[A-Z]/.test(word) && !isUuid(word) &&
    !/base64|b64|btoa/i.test(line);
}
