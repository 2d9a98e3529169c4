/** What `rote` within a stage can ask of the run. */
import type { JsonObject } from "../../base/json.ts";
import type { PagingOptions } from "../../actions/call/paging/all_pages.ts";
import { closed, count, mapOf, text } from "../../plays/format/schema_parts.ts";
import type { Rules } from "../../workspace/rules.ts";
import type { StageProcessRequest } from "./trace.ts";

export interface Requests {
  probe: { adapter: string; query: string; limit?: number };
  call: {
    adapter: string;
    operation: string;
    arguments: JsonObject;
    paging?: PagingOptions;
    rules?: Rules;
    literal: boolean;
    strict: boolean;
  };
  query: { response: number; query: string; save?: string; unwrap: boolean };
  set: { variables: Record<string, string> };
  skip: { ids: number[]; undo: boolean };
  list: Record<never, never>;
  process: StageProcessRequest;
  play: { name: string; words: string[]; cwd: string };
  tool: { name: string; input: JsonObject };
}

const [string, flag, object] = ["string", "boolean", "object"].map((type) => ({ type }));
const strings = { type: "array", items: string };
const selection = closed({ id: count, query: string }, ["id", "query"]);

/** All the keys are required, but for those that are `optional`. */
function shape(required: object, optional: object = {}): object {
  return closed({ ...required, ...optional }, Object.keys(required));
}

export const SHAPES: Record<keyof Requests, object> = {
  probe: shape({ adapter: text, query: string }, { limit: count }),
  call: shape({ adapter: text, operation: text, arguments: object, literal: flag, strict: flag }, {
    paging: closed({ items: text, maxPages: count }),
    rules: closed({
      forEach: selection,
      condition: selection,
      until: shape({ query: text }, { timeoutMs: count }),
      keepGoing: flag,
    }),
  }),
  query: shape({ response: count, query: string, unwrap: flag }, { save: text }),
  set: shape({ variables: mapOf(string!) }),
  skip: shape({ ids: { type: "array", items: count }, undo: flag }),
  list: shape({}),
  process: shape({
    argv: { ...strings, minItems: 1 },
    env: { ...mapOf(string!), propertyNames: { pattern: "^[A-Za-z_]\\w*$" } },
    okExit: { type: "array", items: { type: "integer" } },
    cwd: text,
    readOnly: flag,
    literal: flag,
    timeoutMs: count,
  }, { stdin: string }),
  play: shape({ name: text, words: strings, cwd: text }),
  tool: shape({ name: text, input: object }),
};
