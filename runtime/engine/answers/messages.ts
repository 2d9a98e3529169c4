/** What a run says of an answer that has the wrong shape. */
import type { Mismatch } from "../../answers/mismatches.ts";
import { RoteError } from "../../base/errors.ts";
import type { CallRequest } from "../../actions/call/checked_call.ts";
import { pathText } from "../../query/paths.ts";
import type { CheckedStep } from "./expectations.ts";

const CHANGED =
  "if the API has changed for good, record the job again, or edit what the Play reads";
const MISMATCH_HINT = `${CHANGED}\nif that answer is fine, write .field? for a field that may be ` +
  "absent, or give the step check_shape: false";

export const CODE_HINT = `${CHANGED}\nif that answer is fine, have the code ask first: ` +
  'for its error, for its type, or whether "field" in object';

export function mismatchText(source: CheckedStep | CallRequest, mismatch: Mismatch): string {
  const { path, decodedAt, fault } = mismatch;
  const answer = "operation" in source
    ? `the answer of ${source.adapter} ${source.operation}`
    : source.kind === "play"
    ? `the result of ${source.play}`
    : `the output of ${source.name}`;
  if (path.length === 0) return `${answer} ${fault}`;
  const parts = decodedAt === undefined
    ? [path]
    : [path.slice(0, decodedAt), path.slice(decodedAt)];
  const field = parts.map(pathText).join(" | fromjson | ").replace(/ \| \.$/, "");
  return `in ${answer}, ${field} ${fault}`;
}

export function mismatchError(
  step: CheckedStep,
  mismatch: Mismatch,
  { response, write }: { response?: number; write?: "sent" | "in doubt" },
): RoteError {
  const sent = `\nthe write of ${step.name} was sent, and --resume does not send it again`;
  const hint = write === "in doubt"
    ? "find out whether that write happened: --resume asks, before it sends it again"
    : MISMATCH_HINT + (write ? sent : "");
  const details = { ...response && { response_id: response } };
  return new RoteError("drift", mismatchText(step, mismatch), { hint, details });
}
