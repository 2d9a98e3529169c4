/** One query over many responses. It is recorded as an ordinary query that reads them all. */
import { RoteError } from "../base/errors.ts";
import { evaluate } from "../query/evaluate.ts";
import {
  errorStatusesIn,
  HTTP_VARIABLE,
  type HttpHeads,
  readsHttp,
  readsStatus,
  WITH_HTTP,
} from "../query/http.ts";
import { enclose } from "../query/syntax.ts";
import { overPayload } from "../query/envelope.ts";
import { refuseSecret } from "../vault/refuse_secret.ts";
import { checkVariableName } from "./querying.ts";
import { workspaceScope } from "./scope.ts";
import type { Response } from "./trace.ts";
import type { Workspace } from "./workspace.ts";

const COMPARISON = /^([A-Za-z_][\w.]*)\s*(==?|!=|[<>]=?)\s*(.+)$/s;
const FIRST_OF_EACH = "to_entries | unique_by(.value) | sort_by(.key) | map(.value)";

interface AggregateRequest {
  /** First and last `@N` of each range. */
  ranges: [number, number][];
  query: string;
  /** `field == value` and the like, or jq that starts with a dot. */
  filter?: string;
  unique?: boolean;
  /** What to make of the list: a function of jq's. */
  reduce?: "sum" | "avg" | "length";
  save?: string;
}

/** Gives the JSON text of the list, in `@N` order, or of what it was reduced to. */
export async function aggregate(
  workspace: Workspace,
  request: AggregateRequest,
): Promise<{ ids: number[]; output: string }> {
  const { query: typed, filter, save } = request;
  if (save !== undefined) checkVariableName(save);
  await refuseSecret(workspace.home, `${typed} ${filter}`, "a query");
  const responses = responsesIn(workspace, request.ranges);
  const payloads = responses.map((response) => workspace.payload(response));
  const [each, ...others] = new Set(payloads.map((payload) => overPayload(typed, payload, false)));
  if (others.length > 0) {
    const message = `${typed} is a field of some responses and the envelope of others`;
    throw new RoteError("query_failed", message);
  }
  const finish = [request.unique && FIRST_OF_EACH, request.reduce].filter(Boolean);
  const scope = workspaceScope(workspace);
  const withHttp = readsHttp(`${each} ${filter}`) && !scope.hasVariable(HTTP_VARIABLE);
  // Each response then comes in a pair with its `$http`.
  const [part, unpack] = withHttp ? [WITH_HTTP, " | .[1] as $http | .[0]"] : [".", ""];
  const over = (inputs: string) => [listOf(inputs + unpack, each!, filter), ...finish].join(" | ");

  const ids = responses.map(({ id }) => id);
  const inputs: string[] = [];
  for (const [at, id] of ids.entries()) {
    const input = scope.inputOf!(String(id))!;
    if (input.heads && !readsStatus(`${each} ${filter}`)) throw holeError(id, input.heads);
    inputs.push(withHttp ? `[${payloads[at]},${await input.http()}]` : payloads[at]!);
  }
  const [output] = await evaluate(`[${inputs.join(",")}]`, over(".[]"), scope);
  const reads = scope.reads();
  reads.selections.push(...ids.map((response) => ({ response, typed: ".", query: "." })));
  const query = over(ids.map((id) => `@${id}{${part}}`).join(", "));
  workspace.recordQuery(
    { response: ids.at(-1)!, query, reads, outputs: 1, isNull: output === "null" },
    save === undefined ? undefined : { name: save, value: output! },
  );
  return { ids, output: output! };
}

/**
 * The responses in the ranges, without probes and skipped ones. Throws on a failed response, which
 * would leave a silent hole in the result.
 */
function responsesIn(workspace: Workspace, ranges: [number, number][]): Response[] {
  const found = new Map<number, Response>();
  for (const [first, last] of ranges) {
    if (first > last) throw new RoteError("usage", `the range @${first}..@${last} runs backwards`);
    workspace.response(last);
    for (let id = first; id <= last; id++) {
      const response = workspace.response(id);
      if (first !== last && (response.kind === "probe" || response.skipped)) continue;
      if (response.status === "failed" && !("failedByStatus" in response)) {
        const message = `cannot aggregate @${id}: it failed with ${response.problem}`;
        throw new RoteError("usage", message, {
          hint: `rote skip @${id} makes a range pass over it`,
        });
      }
      found.set(id, response);
    }
  }
  if (found.size > 0) return [...found.values()].sort((a, b) => a.id - b.id);
  const hint = "rote ls lists them";
  throw new RoteError("usage", "there is no response to aggregate in that range", { hint });
}

function holeError(id: number, heads: HttpHeads): RoteError {
  const message = `cannot aggregate @${id}: it failed with HTTP ${
    errorStatusesIn(heads).join(", ")
  }`;
  return new RoteError("usage", message, {
    hint:
      `rote skip @${id} makes a range pass over it; if that is an answer, test $http.status in the query`,
  });
}

/** The query that makes the list. A comparison reads the value's field if it has it, else the response's. */
function listOf(inputs: string, query: string, filter: string | undefined): string {
  if (filter === undefined) return enclose("[", `${inputs} | ${query}`, "]");
  const values = enclose("(", query, ")");
  if (filter.trim().startsWith(".")) {
    return `[${inputs} | ${values} | ${enclose("select(", filter, ")")}]`;
  }
  const [, path, typed, text = ""] = COMPARISON.exec(filter.trim()) ?? [];
  const isJson = /^(-?(0|[1-9]\d*)(\.\d+)?|true|false|null|\$\w+|"[^"\\]*")$/.test(text);
  const quoted = /^'([^']*)'$/.exec(text)?.[1];
  const isCompound = !isJson && quoted === undefined && /\s(and|or)\s|[=<>&|]/i.test(text);
  if (path === undefined || isCompound) {
    throw new RoteError("usage", `cannot read the filter ${filter}`, {
      hint: "write one FIELD == VALUE (or != < <= > >=), or jq that starts with a dot",
    });
  }
  const keys = JSON.stringify(path.split("."));
  const operator = typed === "=" ? "==" : typed!;
  const literal = isJson ? text : JSON.stringify(quoted ?? text);
  // A variable that was set by hand is text, and stands for a number where the field is one.
  const value = text.startsWith("$") && isJson
    ? `(if (.field | type) == "number" then ${text} | tonumber else ${text} end)`
    : literal;
  const field =
    `(if type == "object" and has(${keys}[0]) then . else $response end | getpath(${keys}))`;
  // jq orders any two values, so that a missing number would count as less than every other.
  const isOrdering = /[<>]/.test(operator);
  const comparable = isOrdering
    ? `all((.field | type) == (${value} | type))`
    : `length == 0 or ${literal} == null or any(.field != null)`;
  const complaint = isOrdering
    ? `${path} is missing from a response, or of another type`
    : `no response has ${path}`;
  return `[${inputs} | . as $response | ${values} | {value: ., field: ${field}}]` +
    ` | if ${comparable} then map(select(.field ${operator} ${value}).value) else error("${complaint}") end`;
}
