/** What a query on a step can know of its answer besides the body. */
import type { Step } from "../../plays/format/play.ts";
import { answerInput, type HttpHeads, isErrorHead, type QueryInput } from "../../query/http.ts";
import type { RunLog } from "../runs/record.ts";

/** One response, or those of a fan-out with the response that holds its list. */
export type StepAnswer = { response: number } | { items: number[]; list?: number };

export function stepInput(step: Step, answer: StepAnswer, record: RunLog): QueryInput {
  const name = `the step ${step.name}`;
  if (step.kind !== "adapter") {
    return answerInput(name, undefined, { missing: "it is no call of an API" });
  }
  const list = () =>
    Promise.resolve("items" in answer && answer.list ? record.payload(answer.list) : undefined);
  const input = () => answerInput(name, headsOf(answer, record), { list });
  // Without `ok_status` no answer is an error, so its heads are read only if a query asks.
  return step.okStatus ? input() : { name, http: () => input().http() };
}

export function headsOf(answer: StepAnswer, record: RunLog): HttpHeads | undefined {
  if ("response" in answer) return record.http(answer.response);
  const heads = answer.items.map((response) => record.http(response) ?? null);
  return heads.length === 0 || heads.some(Boolean) ? heads : undefined;
}

/** Whether a response is an error that its step took as an answer. Its body is then no data. */
export function isErrorAnswer(step: Step, response: number, record: RunLog): boolean {
  return step.kind === "adapter" && step.okStatus !== undefined &&
    isErrorHead(record.http(response));
}
