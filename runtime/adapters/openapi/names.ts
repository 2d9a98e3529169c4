import { compareText } from "../../base/json.ts";
import { claimName } from "../../base/text.ts";
import { textAt } from "../schemas/documents.ts";
import type { OperationSource } from "./shapes.ts";

/**
 * Gives each operation a unique name, in order. A name depends on the operation's own id and route
 * and never on its place in the spec, so it survives a re-import.
 */
export function nameOperations(sources: OperationSource[]): string[] {
  const entries = sources.map(({ operation, method, path }) => ({
    id: textAt(operation.operationId).replace(/[\s\p{Cc}]+/gu, " ").trim().replaceAll(" ", "_"),
    route: [method.toLowerCase(), ...path.match(/[\p{L}\p{N}]+/gu) ?? []].join("_"),
    order: `${path} ${method}`,
    name: "",
  }));
  const byId = Map.groupBy(entries, ({ id }) => id);
  const taken = new Set<string>();
  const unique = entries.filter(({ id }) => id !== "" && byId.get(id)!.length === 1);
  for (const entry of unique) entry.name = claimName(entry.id, taken);
  for (const entry of entries.toSorted((a, b) => compareText(a.order, b.order))) {
    entry.name ||= claimName(entry.id === "" ? entry.route : `${entry.id}_${entry.route}`, taken);
  }
  return entries.map(({ name }) => name);
}
