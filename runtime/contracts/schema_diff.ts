/** Walks pairs of schemas, and names each difference with its level. */
import { isObject, type Json } from "../base/json.ts";
import { asUnionLike, isUnambiguous, pairAlternatives, sketchOf, UNIONS } from "./alternatives.ts";
import { fieldNames, fieldOf, judgeField } from "./field_rules.ts";
import { allowedTypes, describeChange, judgeKeyword } from "./keyword_rules.ts";
import {
  type ContractChange,
  levelAt,
  type LevelByDirection,
  NARROWED,
  RESHAPED,
  type SchemaPosition,
  UNSURE,
  worstOf,
} from "./levels.ts";
import { listed, mapSubschemas, type Schema } from "./schema.ts";
import type { SchemaGraph } from "./side_by_side.ts";

const ANY: Schema = {};

/** One place in an operation, as it was and as it is. */
export interface SchemaPair extends SchemaPosition {
  /** Such as "request body". */
  place: string;
  /** The path within that place, as a query would write it. */
  path: string;
  old: Schema;
  now: Schema;
  /** An answer has every field that is described, required or not. */
  isPromised?: boolean;
}

export function diffSchemas(roots: SchemaPair[], graph: SchemaGraph): ContractChange[] {
  return new Walk(roots, graph).changes();
}

class Walk {
  readonly #changes: ContractChange[] = [];
  /** Breadth first, so that a change to a shared schema is named at its shortest path. */
  readonly #pending: SchemaPair[];
  readonly #visited = new Map<Schema, Map<Schema, Set<string>>>();

  constructor(roots: SchemaPair[], readonly graph: SchemaGraph) {
    this.#pending = [...roots];
  }

  changes(): ContractChange[] {
    for (const compared of this.#pending) {
      if (this.graph.areSame(compared.old, compared.now)) continue;
      const [old, now] = [this.graph.resolve(compared.old), this.graph.resolve(compared.now)];
      if (!this.#isFirstVisit({ ...compared, old, now })) continue;
      this.#compare({ ...compared, old: asUnionLike(old, now), now: asUnionLike(now, old) });
    }
    return this.#changes;
  }

  /** Once for each position: a change can be harmless in a request and breaking in a response. */
  #isFirstVisit({ old, now, direction, atBest, atWorst }: SchemaPair): boolean {
    const seen = this.#visited.getOrInsert(old, new Map()).getOrInsert(now, new Set());
    const position = `${direction} ${atBest} ${atWorst}`;
    if (seen.has(position)) return false;
    seen.add(position);
    return true;
  }

  #compare(compared: SchemaPair): void {
    const { old, now } = compared;
    // If the types have nothing in common, that is the only change worth reporting.
    if (allowedTypes(old).isDisjointFrom(allowedTypes(now))) {
      if (this.#keyword(compared, "type")) return;
    }
    for (const name of fieldNames(old, now)) this.#field(compared, name);
    const keywords = new Set([...Object.keys(old), ...Object.keys(now)]);
    for (const done of ["properties", "required", ...this.#unions(compared)]) keywords.delete(done);
    for (const keyword of keywords) {
      if (this.#members(compared, keyword) || this.#keyword(compared, keyword)) continue;
      this.#conditions(compared, keyword);
    }
  }

  #field(compared: SchemaPair, name: string): void {
    const context = { graph: this.graph, direction: compared.direction };
    const [old, now] = [fieldOf(compared.old, name, context), fieldOf(compared.now, name, context)];
    const inner = { ...compared, path: `${compared.path}.${name}` };
    const finding = judgeField(old, now, compared.isPromised ?? false);
    if (finding) this.#report(inner, ` ${finding.words}`, finding.verdict);
    if (!old.schema || !now.schema || old.hiddenBy !== now.hiddenBy) return;
    const atWorst = old.hiddenBy ? compared.atBest : compared.atWorst;
    this.#pending.push({ ...inner, atWorst, old: old.schema, now: now.schema });
  }

  /** Compares the alternatives, and gives the keywords that this has dealt with. */
  #unions(compared: SchemaPair): string[] {
    const before = UNIONS.filter((keyword) => keyword in compared.old);
    const after = UNIONS.filter((keyword) => keyword in compared.now);
    const [from, to] = [before[0]!, after[0]!];
    if (before.length === 1 && after.length === 1 && from !== to) {
      this.#report(compared, `: ${from} became ${to}`, UNSURE);
      this.#alternatives(compared, from, to);
      return UNIONS;
    }
    const shared = before.filter((keyword) => after.includes(keyword));
    for (const keyword of shared) this.#alternatives(compared, keyword, keyword);
    return shared;
  }

  #alternatives(outer: SchemaPair, from: string, to: string): void {
    const { graph } = this;
    const [before, after] = [listed(outer.old, from), listed(outer.now, to)];
    const { pairs, removed, added } = pairAlternatives(before, after, graph);
    const mayOverlap = outer.direction === "request" && to === "oneOf" &&
      !isUnambiguous(outer.now, graph);
    const compared = mayOverlap ? { ...outer, atBest: worstOf([outer.atBest, "warning"]) } : outer;
    const words = (one: Schema) => `: the alternative ${sketchOf(graph.resolve(one))} was`;
    for (const one of removed) this.#report(compared, `${words(one)} removed`, NARROWED);
    for (const one of added) this.#report(compared, `${words(one)} added`, RESHAPED);
    for (const pair of pairs) this.#pending.push({ ...compared, ...pair });
  }

  /** Goes on to the items of a list or the values of a map, and says whether the keyword is that. */
  #members(compared: SchemaPair, keyword: string): boolean {
    if (keyword !== "items" && keyword !== "additionalProperties") return false;
    const [old = ANY, now = ANY] = [compared.old[keyword], compared.now[keyword]];
    if (!isObject(old) || !isObject(now)) return false;
    const path = keyword === "items" ? `${compared.path || "."}[]` : `${compared.path}.*`;
    this.#pending.push({ ...compared, path, old, now });
    return true;
  }

  /** Reports a keyword whose own value changed, and says whether it did. */
  #keyword(compared: SchemaPair, keyword: string): boolean {
    const { old, now } = compared;
    const outline = (schema: Schema) => mapSubschemas(only(schema, keyword), () => "…")[keyword];
    const words = describeChange(keyword, outline(old), outline(now));
    if (words) this.#report(compared, `: ${words}`, judgeKeyword(keyword, old, now));
    return words !== undefined;
  }

  /** Under `not`, `if` and their like, a change can mean its opposite, so none proves anything. */
  #conditions(compared: SchemaPair, keyword: string): void {
    const [before, after] = [compared.old, compared.now].map((schema) => {
      const children: Schema[] = [];
      mapSubschemas(only(schema, keyword), (child) => children.push(child));
      return children;
    });
    const atWorst = compared.atWorst === "compatible" ? compared.atWorst : "warning";
    for (const [at, old] of before!.entries()) {
      this.#pending.push({ ...compared, atBest: atWorst, atWorst, old, now: after![at]! });
    }
  }

  #report(compared: SchemaPair, words: string, verdict: LevelByDirection): void {
    const { path, place } = compared;
    const name = path === "" ? place : `field ${path} of ${place}`;
    this.#changes.push({ level: levelAt(compared, verdict), message: name + words });
  }
}

function only(schema: Schema, keyword: string): Record<string, Json> {
  return schema[keyword] === undefined ? {} : { [keyword]: schema[keyword] };
}
