/** A quick test of JSON text, which spares nearly every response the search for credentials. */
import { isPlaceholder, kindOfName } from "./credential_names.ts";

const ENDINGS = "token|secret|pass(?:word|wd|phrase|code)?|pwd?|[\\w-]key|jwt|auth(?:orization)?|" +
  "sess(?:ion)?(?:[_-]?id)?|cookie|credential|bearer|(?:recovery|backup).?code";
const FORMS =
  "value|string|(?:plain)?text|data|pem|base64|plain|hash|confirm|confirmation|again|header";
const SHAPES = "gh[pousr]_|github_pat_|glpat-|xox.-|k_live_|k_test_|whsec_|\\bsk-|ya29\\.|E KEY-";
/** Matches at punctuation and looks back for the name: much faster than trying each letter. */
const SIGN = new RegExp(
  "[:=>](?:" +
    `(?<=(?:(?:${ENDINGS})[s\\d]?|(?:${ENDINGS}|connection)[_-]?(?:${FORMS}))\\\\*["']? ?.)\\s*(?:([[{])|\\\\*["']?([^"<]{1,40}))|` +
    `(?<="(?:name|key)\\\\*".)\\s*\\\\*"[\\w.-]*(?:token|secret|password|key)\\\\*"|//[^\\s/:@"]*:[^\\s/@"]+@` +
    `)|[_.-](?:(?<=${SHAPES})|eyJ)`,
  "gi",
);
/** A cheaper test that comes first, since `SIGN` takes a millisecond to compile. */
const STEM =
  /token|secret|pass|pw|key|jwt|auth|sess|cookie|cred|bearer|code|connection|eyJ|gh._|pat[_-]|xox|k_|whsec|sk-|ya29|@/i;
const NAME = /([\w.-]*)\\*["']? ?$/;

/** False only if no name or shape in the text can be that of a credential. */
export function hasSignOfCredential(text: string): boolean {
  if (text.length < 100_000 && !STEM.test(text)) return false;
  SIGN.lastIndex = 0;
  for (let sign; (sign = SIGN.exec(text));) {
    const { 1: opening, 2: value, index } = sign;
    if ((opening ?? value) === undefined) return true;
    SIGN.lastIndex = index + 1;
    if (value !== undefined && /^(\d+|true|false|null)?\s*[,}]/.test(value)) continue;
    const name = NAME.exec(text.slice(Math.max(0, index - 60), index))![1]!;
    const kind = kindOfName(name);
    if (!kind || (value !== undefined && /token|session/.test(kind) && value.length < 10)) continue;
    if (value === undefined || !isPlaceholder(value)) return true;
  }
  return false;
}
