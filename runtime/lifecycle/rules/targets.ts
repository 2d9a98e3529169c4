/** The responses that a rule is about, and what each of them sent. */
import { RoteError } from "../../base/errors.ts";
import type { Json, JsonObject } from "../../base/json.ts";
import { didYouMean } from "../../base/nearest.ts";
import { listOf } from "../../base/text.ts";
import { leavesOf, valueAt } from "../../compiler/normalize/actions.ts";
import type { Response, RuleRecord } from "../../workspace/trace.ts";
import type { Workspace } from "../../workspace/workspace.ts";

/** One call, process, run or browser action. A batch has several under one `@N`. */
export interface TargetRequest {
  id: number;
  /** What a message calls it, such as "@3" or "call 2 of @3". */
  label: string;
  /** Equal for requests that could be turns of one loop. */
  operation: string;
  isBrowser: boolean;
  template: JsonObject;
  /** Once, or under its own rule as often as it was sent. */
  sent: JsonObject[];
  rule?: RuleRecord;
}

const RANGE = /^@?(\d{1,15})(?:\.\.@?(\d{1,15}))?$/;

/** Reads `3`, `@3` and `@2..@9`. A range passes over probes, and what failed or is skipped. */
export function targetsIn(workspace: Workspace, addresses: (number | string)[]): Response[] {
  const found = new Map<number, Response>();
  for (const address of addresses.flatMap((one) => String(one).split(","))) {
    const [, from, to] = RANGE.exec(address) ?? [];
    if (from === undefined) {
      const message = `${JSON.stringify(address)} is no address such as @3, and no range`;
      throw new RoteError("usage", message, { hint: "rote rule @2..@9 --for-each '@1 .items[]'" });
    }
    const [first, last] = [Number(from), Number(to ?? from)];
    if (first > last) throw new RoteError("usage", `the range ${address} runs backwards`);
    const end = workspace.response(last);
    const responses = to === undefined
      ? [end]
      : workspace.responses().filter((one) =>
        one.id >= first && one.id <= last && one.kind !== "probe" && !one.skipped &&
        one.status === "completed"
      );
    if (responses.length === 0) {
      const hint = "rote ls lists the responses";
      throw new RoteError("usage", `the range ${address} has no work that succeeded`, { hint });
    }
    for (const one of responses) found.set(one.id, one);
  }
  return [...found.values()].sort((a, b) => a.id - b.id);
}

/** Throws for a response that would be no step of a Play. */
export function requestsOf(response: Response): TargetRequest[] {
  const { id } = response;
  const unfit = (reason: string, hint = "rote ls lists the responses") =>
    new RoteError("usage", `@${id} cannot have a rule: ${reason}`, { hint });
  if (response.kind === "probe") throw unfit("it is a probe");
  if (response.kind === "flow" || response.kind === "step") throw unfit("a Play made it");
  if (response.skipped) throw unfit("it is skipped", `rote skip --undo @${id} brings it back`);
  if (response.status === "failed" && !("failedByStatus" in response)) {
    throw unfit(`it failed with ${response.problem}`);
  }
  const records = response.kind === "batch" ? response.calls : [response];
  return records.map((record, at) => ({
    id,
    label: response.kind === "batch" ? `call ${at + 1} of @${id}` : `@${id}`,
    operation: record.kind === "call"
      ? `${record.adapter} ${record.operation}`
      : record.kind === "process"
      ? `the program ${record.argv[0]}`
      : record.kind === "play"
      ? `the Play ${record.play}`
      : `browser ${record.op}`,
    isBrowser: record.kind === "browser",
    template: record.template as JsonObject,
    sent: record.each ??
      [record.kind === "process" ? record.sent ?? { argv: record.argv } : record.arguments],
    rule: record.rule,
  }));
}

/** The value of an argument such as `labels` or `argv.2`, as it was typed and each time it was sent. */
export function argumentIn(
  { label, template, sent }: TargetRequest,
  argument: string,
): { typed: Json | undefined; values: (Json | undefined)[] } {
  const leaves = [...leavesOf(sent[0] ?? template)].map(([path]) => path);
  const path = leaves.flatMap((leaf) => leaf.map((_, at) => leaf.slice(0, at + 1)))
    .find((one) => one.join(".") === argument);
  if (path) {
    return {
      typed: valueAt(template, path),
      values: sent.map((one) => valueAt(one, path)),
    };
  }
  const names = leaves.filter((leaf) => leaf.length > 0).map((leaf) => leaf.join("."));
  throw new RoteError(
    "usage",
    `${label} has no argument ${argument}${didYouMean(argument, names)}`,
    { hint: `it has ${listOf(names.slice(0, 12), "and") || "none"}` },
  );
}
