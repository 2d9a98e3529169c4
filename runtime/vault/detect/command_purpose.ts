/** What a command line, or the name of an operation, says of the credentials in its answer. */
import { wordsOf } from "../../base/text.ts";
import type { DetectionContext } from "./find_credentials.ts";

const CREDENTIAL = "(token|secret|password|credential|(api|access|app|auth|secret) ?key)s?";
const NAMES_A_CREDENTIAL = new RegExp(`\\b${CREDENTIAL}( (value|v\\d+|\\d+))?$`);
const LOGIN = /\b(log ?in|sign ?in|authenticate|(create|new|post) sessions?)$|^(auth|sessions?)$/;
const LAST_SEGMENT = /:\/\/[^\s"'?#]*\/([\w.-]+)\/?(?=[\s"'?#]|$)/g;
const POSTS = /\s(-[A-Za-z]*[dF]|--(data|json|form|post)\S*)[\s=]|POST\b|\.post\(/;
const HASHING = /(^|[\s/|;(])(git(?! credential)|hg|\w+sum|dgst)(\s|$)/;

/** A request to `login` shows a credential, and one that writes to `tokens` issues one. */
export function purposeOfRequest(
  names: string[],
  { readOnly, deletes = false }: { readOnly: boolean; deletes?: boolean },
): DetectionContext["purpose"] {
  const subjects = names.map((text) => wordsOf(text).join(" "));
  if (subjects.some((words) => LOGIN.test(words))) return readOnly ? undefined : "show";
  if (!subjects.some((words) => NAMES_A_CREDENTIAL.test(words))) return undefined;
  return readOnly || deletes ? "show" : "issue";
}

/** Judges by a command's last URL: `curl -d … https://host/ada/tokens` issues a credential. */
export function purposeOfCommand(line: string): DetectionContext["purpose"] {
  const segment = [...line.matchAll(LAST_SEGMENT)].at(-1)?.[1];
  return segment && POSTS.test(line) ? purposeOfRequest([segment], { readOnly: false }) : undefined;
}

/** Whether a command prints hashes. In git's output, `Fix the token: 9fe2…` has a commit's. */
export function printsHashes(line: string): boolean {
  return HASHING.test(line);
}
