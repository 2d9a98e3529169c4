/** Finds text that looks like a key, so that it does not leave the machine by mistake. */
import { SHARED_FIXTURE } from "../../plays/format/fixture.ts";
import { embeddedJson, findCredentials } from "../../vault/detect/find_credentials.ts";

const SECRET_NAME = String
  .raw`(?:api[_-]?key|access[_-]?key|private[_-]?key|secret|token|passw(?:or)?d)\w{0,20}`;
/** Long, with both letters and digits, and so no word, placeholder or reference. */
const RANDOM = String.raw`(?=[\w+/-]{0,200}\d)(?=[\w+/-]{0,200}[a-z])[\w+/-]{16,}`;

const KINDS: [what: string, pattern: RegExp][] = [
  ["a private key", /-----BEGIN [A-Z ]{0,30}PRIVATE KEY/],
  ["an AWS key", /\b(?:AKIA|ASIA)[A-Z\d]{16}\b/],
  ["a GitHub token", /\b(?:gh[pousr]_[A-Za-z\d]{30}|github_pat_\w{30})/],
  ["a GitLab token", /\bglpat-[\w-]{20}/],
  ["a Slack token", /\bxox[abeprs]-[\w-]{10}|hooks\.slack\.com\/services\/T\w+\/B\w+\/\w{20}/],
  ["a Google key", /\bAIza[\w-]{35}|\bya29\.[\w-]{30}/],
  [
    "an API key",
    /\b(?:[sr]k_(?:live|test)_\w{16}|sk-(?=[\w-]{0,200}\d)[\w-]{20}|(?:npm|hf|rote)_[A-Za-z\d]{32})/,
  ],
  ["a JSON Web Token", /\beyJ[\w-]{8,2000}\.eyJ[\w-]{8,8000}\.[\w-]{16}/],
  ["a password in a URL", /:\/\/[^\s/:@$"'{<]{1,100}:[^\s/@$"'{<*]{6,200}@\w/],
  ["an Authorization header", new RegExp(String.raw`\b(?:bearer|basic|token) +${RANDOM}`, "i")],
  ["a secret", new RegExp(String.raw`${SECRET_NAME}["']? *[:=] *["']?${RANDOM}(?![\w+/.(-])`, "i")],
];

/** What it found and on which line, but never the text. */
export function findKey(text: string): { what: string; line: number } | undefined {
  for (const [what, pattern] of KINDS) {
    const at = text.search(pattern);
    if (at >= 0) return { what, line: text.slice(0, at).split("\n").length };
  }
}

/** A fixture that 0.3.0 recorded has its credentials in clear, as JSON within its strings. */
export function findInFixture(path: string, text: string): ReturnType<typeof findKey> {
  const fixture = path.endsWith(`/${SHARED_FIXTURE}`) && embeddedJson(text);
  const [found] = fixture ? findCredentials(fixture) : [];
  return found && { what: `a credential, in a recorded ${found.name || "answer"}`, line: 1 };
}
