/** Recognises a body that reads answers only by `ctx.query`, as a compiled one does, and so needs no copy of them. */
import { bodyFileOf, type Play } from "../../plays/format/play.ts";

const FRONTMATTER = /^(#!.*\n)?\/\*\*[^]*?\*\//;
const HARMLESS =
  /^const \{ [\w, ]+ \} = await import\(\s*"__ROTE_PRESENTATION_SDK__"\s*\);$|^const ctx = await loadPresentationContext\(\);$|\bctx\.(query|sent)\(|\bctx\.step\((stepName\("\w+"\)|\w+)\)\.outcome\.status\b/gm;
/** Each name by which other code could reach the context, or the file that holds it. */
const REACHING =
  /\b(ctx|loadPresentationContext|import|Deno|process|globalThis|self|eval|Function|constructor)\b|\\u/;

export function readsOnlyByQuery(play: Play): boolean {
  if (play.body !== "presentation") return false;
  const code = Deno.readTextFileSync(bodyFileOf(play)).replace(FRONTMATTER, "");
  return !REACHING.test(code.replace(HARMLESS, ""));
}
