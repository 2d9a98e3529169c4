/** Says in short what each response of a trace was, and what it read. */
import { stringifyJson } from "../base/json.ts";
import { commandLine, oneLine, plural } from "../base/text.ts";
import type { CommandReads, Response, StatedRule, Trace } from "./trace.ts";

/** The two columns of `rote ls`: what was asked for, and its arguments. */
export function responseSubject(response: Response): [string, string] {
  switch (response.kind) {
    case "probe":
      return [`${response.adapter} probe`, response.query];
    case "batch":
      return [`${response.adapter} batch`, plural(response.calls.length, "call")];
    case "call":
      return [
        `${response.adapter} ${response.operation}`,
        stringifyJson(response.rule ? response.template : response.arguments),
      ];
    case "process":
      return [response.lease ?? "process", commandLine(response.argv)];
    case "play":
      return [`Play ${oneLine(response.play)}`, stringifyJson(response.arguments)];
    case "browser": {
      const { op, arguments: { code, ...given }, locators: [target] = [], page, to } = response;
      const values = Object.values({ code, ...given }).flat();
      const words = values.filter((one) => typeof one === "string");
      const subject = [page && `@${page}`, ...words, target?.name && `(${target.name})`];
      return [`browser ${op}`, subject.filter(Boolean).join(" ") || (to ?? "")];
    }
    case "step":
      return [response.type, stringifyJson(response.template)];
    case "flow":
      return ["from a script Play", response.request];
  }
}

export function responseFlags(response: Response): string[] {
  const notes = response.kind === "probe" ? [] : [
    "write" in response && response.write && "write",
    "outcomeUnknown" in response && response.outcomeUnknown && "outcome unknown",
    response.problem,
  ];
  return [...notes, response.skipped && "skipped"].flatMap((mark) => mark || []);
}

/** A stated rule as it is shown. `text` is what `rote rule` takes to state it. */
export interface RuleSummary {
  id: number;
  kind: StatedRule["kind"];
  targets: number[];
  text: string;
}

export function describeRule(rule: StatedRule): RuleSummary {
  const { id, kind, targets } = rule;
  const value = rule.kind === "bind"
    ? `${rule.argument}=${rule.reference}`
    : rule.kind === "const"
    ? rule.argument
    : `@${rule.response} ${rule.query}`;
  const text = `${addressesOf(targets)} ${commandLine([`--${kind.replace("_", "-")}`, value])}`;
  return { id, kind, targets, text };
}

export function ruleLine({ id, text }: RuleSummary): string {
  return `rule ${id}: ${text}`;
}

/** `[2, 3, 4, 7]` gives "@2..@4 @7". */
function addressesOf(ids: number[]): string {
  const runs = Map.groupBy(ids.toSorted((a, b) => a - b), (id, at) => id - at).values();
  return [...runs].flatMap((run) =>
    run.length > 2 ? `@${run[0]}..@${run.at(-1)}` : run.map((id) => `@${id}`)
  ).join(" ");
}

/** For each response, the `@N` that it read, directly or through a variable, and each `$name` that was set by hand. */
export function edgesIn({ responses, bindings, queries }: Trace): Map<number, string[]> {
  const queried = new Map(queries.map(({ id, response }) => [id, `@${response}`]));
  const origins = new Map(
    bindings.map(({ id, name, query }) => [id, query === null ? `$${name}` : queried.get(query)!]),
  );
  return new Map(responses.map((response) => {
    const edges = readsOf(response).flatMap(({ variables, selections }) => [
      ...selections.map(({ response }) => `@${response}`),
      ...Object.values(variables).map((id) => origins.get(id)!),
    ]);
    return [response.id, [...new Set(edges)]];
  }));
}

function readsOf(response: Response): CommandReads[] {
  if (response.kind === "batch") return response.calls.map(({ reads }) => reads);
  return "reads" in response ? [response.reads] : [];
}
