import type { JsonObject } from "../../base/json.ts";

/** The argument that replaces the default selection. GraphQL reserves names that start with `__`. */
export const SELECT = "__select__";

/** What it takes to write the query for one field, so that a call needs no schema. */
export interface GraphqlBinding extends JsonObject {
  kind: "query" | "mutation";
  field: string;
  /** The GraphQL type of each argument, such as `[ID!]!`. */
  types: Record<string, string>;
  /** The default selection set. Null for a scalar or an enum, which takes none. */
  selection: string | null;
}
