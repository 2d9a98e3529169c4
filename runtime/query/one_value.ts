/** Runs a query that must find exactly one value, and refuses a value that only looks like one. */
import { RoteError } from "../base/errors.ts";
import { clip, listOf } from "../base/text.ts";
import { REDACTION_MARK } from "./sealed_marks.ts";
import { blankStringsAndComments, enclose, withJqRoot } from "./syntax.ts";

const OTHER_MARK = "(another mark ";

/** Runs a query on a payload. With `missing`, a field that does not exist gives that and not null. */
export type QueryRunner = (payload: string, query: string, missing?: false) => Promise<string[]>;

export interface OneValueOptions {
  /** How an error names the query. */
  label: string;
  /** For a value that is only shown, in which jq's null for a missing field misleads no one. */
  allowGaps?: boolean;
  /** For the list of a fan-out. A flaw in a field of an item counts only once that field is used. */
  asItems?: boolean;
}

export async function oneValue(
  run: QueryRunner,
  { payload, query }: { payload: string; query: string },
  { label, allowGaps, asItems, skipped = [] }: OneValueOptions & { skipped?: string[] },
): Promise<string> {
  const refuse = (reason: string, hint?: string) =>
    new RoteError("query_failed", `${label} ${reason}`, { hint });
  const outputs = await run(payload, query);
  if (outputs.length > 1) {
    const hint = "pick one, or put the query in [ ] for a list";
    throw refuse(`gives ${outputs.length} values, not one`, hint);
  }
  const [output] = outputs;
  if (skipped.length > 0 && (output ?? "null") === "null") {
    if (allowGaps) return "null";
    throw skippedError(label, skipped);
  }
  // For a process, the error quotes what it printed and not the status that comes first.
  const printed = /\bstdout\b/.test(query) ? payload.indexOf('"stdout":{"text":') : -1;
  const within = `in ${clip(payload.slice(Math.max(printed, 0)).trim(), 120)}`;
  if (output === undefined || (output === "null" && !await isSpelledOut(run, payload, query))) {
    throw refuse(`finds nothing ${within}`);
  }
  const mayHaveGaps = asItems ? output.includes("null") : !allowGaps;
  const essence = asItems && skipped.length === 0 ? scalarItems : undefined;
  if (mayHaveGaps && await changes(run(payload, query, false), output, essence)) {
    if (skipped.length > 0) throw skippedError(label, skipped, "has a gap in its value");
    const hint = "write .field // DEFAULT or .field? to allow that";
    throw refuse(`reads a field that is missing ${within}`, hint);
  }
  if (!payload.includes(REDACTION_MARK)) return output;
  // A query can encode or cut the mark, so the test is whether another mark gives another answer.
  const rerun = run(payload.replaceAll(REDACTION_MARK, OTHER_MARK), query);
  const restore = (text: string) => text.replaceAll(OTHER_MARK, REDACTION_MARK);
  if (!await changes(rerun, output, asItems || allowGaps ? restore : undefined)) return output;
  throw refuse("reads a secret that was redacted", "leave it out: rote adds credentials by itself");
}

/** `sources` are the skipped steps, or responses, that the query reads. */
export function skippedError(label: string, sources: string[], problem = "has no value") {
  const names = [...new Set(sources)].map((source) => `@${source}`);
  const reason = `${listOf(names, "and")} ${names.length === 1 ? "was" : "were"} skipped`;
  return new RoteError("query_failed", `${label} ${problem}, since ${reason}`, {
    hint: `say what stands in for it, as in ${names[0]}{.id // DEFAULT}`,
  });
}

async function isSpelledOut(run: QueryRunner, payload: string, query: string): Promise<boolean> {
  // A path cannot lead through fromjson, so it starts after the last one.
  const typed = withJqRoot(query);
  const start = /^.*\bfromjson\s*\|(?!=)/s.exec(blankStringsAndComments(typed))?.[0].length ?? 0;
  const path = enclose("path(", typed.slice(start), ")");
  const test = `try (${path} as $p | $p == [] or (getpath($p[:-1]) | has($p[-1]))) catch false`;
  return (await run(payload, `${typed.slice(0, start)} ${test}`).catch(() => []))[0] === "true";
}

function scalarItems(list: string): string {
  const items: unknown[] = list.startsWith("[") ? JSON.parse(list) : [];
  return JSON.stringify(items.filter((item) => item === null || typeof item !== "object"));
}

async function changes(rerun: Promise<string[]>, output: string, essence = (text: string) => text) {
  try {
    return essence((await rerun).join("\n")) !== essence(output);
  } catch (error) {
    if (!(error instanceof RoteError)) throw error;
    // The altered query may not compile, or may alter a path that del() needs. That proves nothing.
    return error.code === "query_failed" && !error.message.includes("Invalid path expression");
  }
}
