/** The status and headers of an answer, as they are stored for `$http`, and the errors that count as answers. */
import type { Reply } from "../../adapters/protocol.ts";
import { canBeAnswer, type HttpHead } from "../../query/http.ts";
import { REDACTION_MARK } from "../../query/sealed_marks.ts";
import { sealHeaders, type SealingContext } from "./sealing.ts";

/** A cookie comes anew with many answers, and rote never sends one back, so it is not worth sealing. */
const COOKIE = /^set-cookie2?$/;

export async function storedHead({ head }: Reply, context: SealingContext) {
  if (!head) return undefined;
  const { redactor, namedRedactor } = context.vault;
  const entries = Object.entries(head.headers)
    .map(([name, value]) => [name, COOKIE.test(name) ? `${REDACTION_MARK}cookie]` : value]);
  const json = namedRedactor.json(JSON.stringify(Object.fromEntries(entries)));
  // A weak secret that is left in a payload is sealed by its store, which headers do not pass through.
  const headers = JSON.parse(redactor.json(await sealHeaders(json, context)));
  return { status: head.status, headers } as HttpHead;
}

/** The status of a call that failed by nothing else, if that status can be an answer. */
export function statusFailedBy(
  { problem, http }: { problem?: string; http?: Pick<HttpHead, "status"> },
): number | undefined {
  return http && canBeAnswer(http.status) && problem === `HTTP ${http.status}`
    ? http.status
    : undefined;
}

/** What the headers said of a list: whether a page follows, and how many items there are. */
export function listSignsOf({ next, hasLaterPages, total }: Partial<Reply> = {}) {
  return { more: next === undefined ? hasLaterPages : Boolean(next), total };
}
