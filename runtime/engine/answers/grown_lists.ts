/** Stops a compiled Play once a list that was whole in its recording comes as one page of several. */
import { RoteError } from "../../base/errors.ts";
import { type Json, objectAt } from "../../base/json.ts";
import { type ResponseMetadata, signsOfMore } from "../../actions/call/paging/signs_of_more.ts";
import type { AdapterStep } from "../../plays/format/play.ts";

const HINT = "record the job again, and make that call with --all-pages\n" +
  "if a part of the list will do, give the step check_shape: false";

/** `lists` comes from a file, so whatever is not as it should be is passed over. */
export function requireWholeLists(
  step: AdapterStep,
  lists: Json[],
  { answer, response, beside }: { answer: Json; response: number; beside?: ResponseMetadata },
): void {
  for (const { at, had } of lists.map((list) => objectAt(list))) {
    if (!Array.isArray(at)) continue;
    const sign = signsOfMore(answer, at.map(String), beside)
      ?.find(({ name, saysMore }) => saysMore && !(Array.isArray(had) && had.includes(name)));
    if (!sign) continue;
    const message = `the answer of ${step.adapter} ${step.operation} is only a part of its list ` +
      `(${sign.label}), and the Play would take it for all`;
    throw new RoteError("drift", message, { hint: HINT, details: { response_id: response } });
  }
}
