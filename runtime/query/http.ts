/** `$http`: the status and headers of the answer that a query runs on. */
import { RoteError } from "../base/errors.ts";
import { type Json, parseArgumentJson, stringifyJson } from "../base/json.ts";
import { blankStringsAndComments } from "./syntax.ts";

export const HTTP_VARIABLE = "http";

/** How an aggregate reads each response, if its query has `$http`. */
export const WITH_HTTP = "[., $http]";

/** Header names are in lower case. Credentials in their values are sealed or redacted. */
export type HttpHead = { status: number; headers: Record<string, string> };

/** That of one call, or of each item of a loop. An item that got no answer has null. */
export type HttpHeads = HttpHead | (HttpHead | null)[];

/** What is known of a query's input besides its JSON text. */
export interface QueryInput {
  /** Such as `@3`, or `the step get_label`. */
  name: string;
  /** The JSON text of `$http`. Throws if the input has none. */
  http(): Promise<string>;
  /** Set if an error status may have been taken as an answer, so that its body is no data. */
  heads?: HttpHeads;
}

/** These say that the request was not judged at all, so the thing may or may not be there. */
const NO_VERDICT = [401, 403, 408, 429, 499];

const NOT_STORED = "no HTTP answer is stored with it. An MCP or command adapter gives none, " +
  "and rote 0.3 kept none, so that a call of that time must be made again";

export const OK_STATUS_RULE = "400 to 498, other than 401, 403, 408 and 429";

/** Whether an error status may be taken as an answer, as 404 says that there is no such thing. */
export function canBeAnswer(status: number): boolean {
  return status >= 400 && status < 500 && !NO_VERDICT.includes(status);
}

export function isErrorHead(head: HttpHead | null | undefined): boolean {
  return (head?.status ?? 0) >= 400;
}

export function errorStatusesIn(heads: HttpHeads | undefined): number[] {
  return [...new Set([heads].flat().filter(isErrorHead).map((head) => head!.status))];
}

/** Whether a query reads `$http` before it binds that name itself. */
export function readsHttp(query: string): boolean {
  if (!query.includes("$http")) return false;
  const first = /(\bas\s+)?\$http\b/.exec(blankStringsAndComments(query));
  return first !== null && first[1] === undefined;
}

export function readsStatus(query: string): boolean {
  return readsHttp(query) && /\bstatus\b/.test(query) || query === WITH_HTTP;
}

/**
 * The error statuses that a query is written to meet. `$http.status == 409` names one. For a read,
 * `$http.status == 200` and `$http.status >= 400` ask whether the thing exists, and so mean 404.
 */
export function statusesTestedBy(query: string, { write }: { write: boolean }): number[] {
  if (!readsStatus(query)) return [];
  const code = blankStringsAndComments(query);
  const named = code.match(/(?<![\w.])[2-4]\d\d(?![\w.])/g)?.map(Number) ?? [];
  const isBound = (status: number) =>
    new RegExp(`[<>]=?\\s*${status}\\b|\\b${status}\\s*[<>]`).test(code);
  const asksExistence = !write && named.some((status) => status === 200 || isBound(status));
  const exact = named.filter((status) => canBeAnswer(status) && !isBound(status));
  return [...new Set([...exact, ...asksExistence ? [404] : []])];
}

/** The JSON text of `$http`. In a loop, each entry has the `item` that its call was made for. */
function httpText(heads: HttpHeads, list?: string): string {
  const items = list === undefined ? undefined : parseArgumentJson(list) as Json[];
  if (!Array.isArray(heads) || items?.length !== heads.length) return stringifyJson(heads);
  return stringifyJson(heads.map((head, at) => ({ ...head, item: items[at] })));
}

export function noHttp(name: string, reason: string): RoteError {
  return new RoteError("query_failed", `${name} has no $http: ${reason}`);
}

/** The input that is one answer, or those to a loop. `missing` says why there may be no heads. */
export function answerInput(
  name: string,
  heads: HttpHeads | undefined,
  { missing = NOT_STORED, list }: { missing?: string; list?(): Promise<string | undefined> } = {},
): QueryInput {
  return {
    name,
    heads: errorStatusesIn(heads).length > 0 ? heads : undefined,
    async http() {
      if (!heads) throw noHttp(name, missing);
      return httpText(heads, Array.isArray(heads) ? await list?.() : undefined);
    },
  };
}

/** Like its payload, the `$http` of work that a condition left out is null. */
export function skippedInput(name: string): QueryInput {
  return { name, http: () => Promise.resolve("null") };
}
