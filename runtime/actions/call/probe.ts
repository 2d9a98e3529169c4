/** Answers a probe with enough to make the call, and keeps the answer as `@N`. */
import {
  type Adapter,
  listAdapters,
  matchesName,
  openAdapter,
  type Settings,
} from "../../adapters/adapter.ts";
import { type Argument, listArguments } from "../../adapters/arguments.ts";
import { isFilledBy, parseAuth } from "../../adapters/auth.ts";
import { planBody } from "../../adapters/body_plan.ts";
import type { Operation } from "../../adapters/protocol.ts";
import { listOperations, search } from "../../adapters/search.ts";
import { describeFields, signatureOf } from "../../adapters/search/signature.ts";
import { termsOf } from "../../adapters/search/terms.ts";
import type { Home } from "../../base/home.ts";
import { stringifyJson } from "../../base/json.ts";
import { byteLength, clip, oneLine } from "../../base/text.ts";
import { Vault } from "../../vault/vault.ts";
import type { Workspace } from "../../workspace/workspace.ts";

const DEFAULT_LIMIT = 5;
const DEFAULT_LISTING = 20;
/** The most bytes of one match, as JSON. Five matches and their envelope then stay under 2,500. */
const MATCH_BYTES = 480;
const LONGEST_SUMMARY = 120;
const LONGEST_FIELDS = 1000;
const ELLIPSIS_BYTES = 3;

/** An operation in a listing. */
export interface OperationHeading {
  name: string;
  method: string;
  path: string;
  summary: string;
  /** Whether a call to it needs confirmation or approval. */
  write: boolean;
}

/** An operation that a probe found. */
export interface Match extends OperationHeading {
  /** Its arguments in short: required ones first, `?` after the others, no type for strings. */
  signature: string;
  /** Every argument in full, with the fields of objects. Given when the query is its name. */
  arguments?: (Argument & { fields?: string })[];
}

export interface ProbeResult {
  id: number | null;
  /** The number of operations that the adapter has. */
  total: number;
  matches: Match[];
}

/** `required` has the arguments that a call of the first match must have, and its first file. */
export async function probe(
  home: Home,
  request: { adapter: string; query: string; limit?: number; workspace?: Workspace },
): Promise<ProbeResult & { required: Argument[] }> {
  const adapter = await openAdapter(home, request.adapter);
  const query = request.query.trim();
  const named = adapter.operation(query);
  const operations = named ? [named] : findOperations(adapter, query, request.limit);
  const { settings, spec: { operations: total } } = adapter.state();
  const lists = operations.map((operation) => argumentsOf(adapter, settings, operation));
  const matches = operations.map((operation, at) =>
    matchOf(adapter, operation, { query, settings, all: lists[at]!, inFull: operation === named })
  );
  const file = lists[0]?.find((one) => one.file && !one.uploadOnly);
  const required = (lists[0] ?? []).filter((one) => one.required || one === file);
  if (!request.workspace) return { id: null, total, matches, required };
  const { redactor } = await new Vault(home).open();
  const id = request.workspace.record(
    { kind: "probe", status: "completed", adapter: adapter.id, query: redactor.text(query) },
    redactor.json(stringifyJson({ total, matches })),
  );
  return { id, total, matches, required };
}

/** Searches every adapter, and records nothing. */
export function explore(
  home: Home,
  { query, limit = DEFAULT_LIMIT }: { query: string; limit?: number },
): (Match & { adapter: string; score: number })[] {
  return search(listAdapters(home), query, limit).map(({ adapter, operation, score }) => {
    const { settings } = adapter.state();
    const all = argumentsOf(adapter, settings, operation);
    const match = matchOf(adapter, operation, { query, settings, all });
    return { adapter: adapter.id, score: Number(score.toPrecision(2)), ...match };
  });
}

export function operationHeadings(adapter: Adapter): OperationHeading[] {
  const patterns = adapter.state().settings.read_only;
  return listOperations(adapter).map((operation) => operationHeading(operation, patterns));
}

function findOperations(adapter: Adapter, query: string, limit: number | undefined): Operation[] {
  if (query === "") return listOperations(adapter, limit ?? DEFAULT_LISTING);
  return search([adapter], query, limit ?? DEFAULT_LIMIT).map(({ operation }) => operation);
}

/** `readers` are the patterns of the adapter's `read_only` setting. */
export function operationHeading(operation: Operation, readers: string[]): OperationHeading {
  const { name, method, path, deprecated, readOnly } = operation;
  const summary = oneLine(operation.summary.replace(/<\/?(p|code|a|em|strong|b|br)\b[^>]*>/g, ""));
  const shown = clip(deprecated ? `(deprecated) ${summary}` : summary, LONGEST_SUMMARY);
  const write = !readOnly && !readers.some((pattern) => matchesName(pattern, name));
  return { name, method, path, summary: shown, write };
}

function matchOf(
  adapter: Adapter,
  operation: Operation,
  about: { query: string; settings: Settings; all: Argument[]; inFull?: boolean },
): Match {
  const { query, settings, all, inFull } = about;
  const lookup = adapter.schemas();
  const heading = operationHeading(operation, settings.read_only);
  const length = MATCH_BYTES - bytesOf({ ...heading, signature: "" });
  const options = { operation, lookup, length, wanted: new Set(termsOf(query)) };
  const match = { ...heading, signature: signatureOf(all, options) };
  if (!inFull) return shortened(match);
  const fields = (one: Argument) => describeFields(one, { ...options, length: LONGEST_FIELDS });
  return { ...match, arguments: all.map((one) => ({ ...one, fields: fields(one) })) };
}

function argumentsOf(adapter: Adapter, settings: Settings, operation: Operation): Argument[] {
  const auth = parseAuth(settings.auth);
  const { arguments: all } = listArguments(operation, adapter.schemas());
  const files = planBody(operation, adapter.schemas())?.files ?? [];
  const isFile = (one: Argument) =>
    one.uploadOnly || (one.in === "body" && files.includes(one.name));
  return all.filter((one) => !isFilledBy(auth, one))
    .map((one) => isFile(one) ? { ...one, file: true } : one);
}

/** Clips the summary if the match is still too long with only its required arguments. */
function shortened(match: Match): Match {
  const excess = bytesOf(match) - MATCH_BYTES;
  if (excess <= 0) return match;
  const length = Math.max(20, match.summary.length - excess - ELLIPSIS_BYTES);
  return { ...match, summary: clip(match.summary, length) };
}

function bytesOf(match: Match): number {
  return byteLength(JSON.stringify(match));
}
