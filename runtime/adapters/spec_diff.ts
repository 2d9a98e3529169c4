/** Compares two versions of a whole spec, operation by operation. */
import { diffVersions } from "../contracts/diff.ts";
import { type ContractChange, worstFirst } from "../contracts/levels.ts";
import { routeOf } from "../contracts/route.ts";
import type { Schema } from "../contracts/schema.ts";
import type { OperationShape } from "../contracts/shape.ts";
import type { Operation } from "./protocol.ts";
import type { SpecSnapshot } from "./snapshot.ts";

/** `operation` is its name in the older spec, if it has one there. */
export type SpecChange = { operation: string } & ContractChange;

type Named = OperationShape & Partial<Operation> & { name: string };
type Side = { operations: Named[]; schemas: Map<string, Schema> };

const ANYTHING: Schema = {};

/** Worst first. */
export async function diffSpecs(before: SpecSnapshot, after: SpecSnapshot): Promise<SpecChange[]> {
  const toolsOnly = before.toolsOnly || after.toolsOnly;
  const sideOf = ({ operations, schemas }: SpecSnapshot): Side => ({
    operations: operations.filter(({ auxiliary }) => !(auxiliary && toolsOnly)),
    schemas,
  });
  const changes = diffSides(sideOf(before), sideOf(after), "operation");
  if (before.protocol !== "graphql") return worstFirst(changes);
  const { innerFields } = await import("./graphql/inner_fields.ts");
  const inner = diffSides(await innerFields(before.root), await innerFields(after.root), "field");
  return worstFirst([...changes, ...inner]);
}

/** A renamed operation takes the same request, but a Play that calls it by its old name fails. */
export function renaming(name: string): ContractChange {
  return { level: "warning", message: `the operation was renamed to ${name}` };
}

/** The only candidate with the old route. GraphQL operations have no path, and so no successor. */
export function successorOf<T extends OperationShape>(old: OperationShape, candidates: T[]) {
  const route = routeOf(old);
  const found = old.path === "" ? [] : candidates.filter((one) => routeOf(one) === route);
  return found.length === 1 ? found[0] : undefined;
}

function diffSides(before: Side, after: Side, noun: string): SpecChange[] {
  const { pairs, removed, added } = pairOperations(before.operations, after.operations);
  const lookupOf = ({ schemas }: Side) => (key: string) => schemas.get(key) ?? ANYTHING;
  const structural = diffVersions(
    { shapes: pairs.map(({ old }) => old), lookup: lookupOf(before) },
    { shapes: pairs.map(({ now }) => now), lookup: lookupOf(after) },
  );
  const about = ({ name }: Named, change: ContractChange) => ({ operation: name, ...change });
  return [
    ...removed.map((one) => about(one, { level: "breaking", message: `the ${noun} was removed` })),
    ...pairs.flatMap(({ old, now }, at) =>
      [...diffTraits(old, now), ...structural[at]!].map((change) => about(old, change))
    ),
    ...added.map((one) => about(one, { level: "compatible", message: `the ${noun} was added` })),
  ];
}

/** By name, as a Play finds them, and what is left by route. */
function pairOperations(before: Named[], after: Named[]) {
  const unpaired = new Map(after.map((operation) => [operation.name, operation]));
  const pairs: { old: Named; now: Named }[] = [];
  function claim(old: Named, now: Named | undefined): boolean {
    if (!now) return false;
    pairs.push({ old, now });
    return unpaired.delete(now.name);
  }
  const removed = before
    .filter((old) => !claim(old, unpaired.get(old.name)))
    .filter((old) => !claim(old, successorOf(old, [...unpaired.values()])));
  return { pairs, removed, added: [...unpaired.values()] };
}

/** What a caller should hear of, though it is no part of a fingerprint. */
function diffTraits(old: Named, now: Named): ContractChange[] {
  const changes: ContractChange[] = old.name === now.name ? [] : [renaming(now.name)];
  if (now.fault && !old.fault) {
    changes.push({ level: "breaking", message: `it can no longer be called: ${now.fault}` });
  }
  if (old.readOnly && !now.readOnly) {
    changes.push({ level: "warning", message: "it is no longer known to only read" });
  }
  if (old.anonymous && !now.anonymous) {
    changes.push({ level: "warning", message: "it may now need a credential" });
  }
  if (now.deprecated && !old.deprecated) {
    changes.push({ level: "compatible", message: "it became deprecated" });
  }
  return changes;
}
