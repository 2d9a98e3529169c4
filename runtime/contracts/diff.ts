/** Says in words how two versions of one operation differ, and how much each difference matters. */
import { canonicalJson, own } from "../base/json.ts";
import { hasDefault } from "./field_rules.ts";
import { describeChange } from "./keyword_rules.ts";
import { type ContractChange, type Level, type SchemaPosition, worstFirst } from "./levels.ts";
import { alternativesOf } from "./merge.ts";
import { placeholdersOf, routeOf } from "./route.ts";
import { dereference, propertiesOf } from "./schema.ts";
import { diffSchemas, type SchemaPair } from "./schema_diff.ts";
import {
  asJson,
  type Contract,
  type Media,
  type OperationParameter,
  type OperationShape,
} from "./shape.ts";
import { type ContractVersion, type SchemaGraph, sideBySide } from "./side_by_side.ts";

const REQUEST: SchemaPosition = { direction: "request", atBest: "compatible", atWorst: "breaking" };
const SERIALIZATION = ["style", "explode", "mediaType", "allowReserved", "encoding"] as const;

/** What an MCP tool with no arguments is sent. */
const NO_ARGUMENTS: OperationShape["body"] = {
  required: true,
  content: asJson({ type: "object", additionalProperties: false }),
};

export function diffContracts(before: Contract, after: Contract): ContractChange[] {
  const versionOf = (contract: Contract): ContractVersion => ({
    shapes: [contract],
    lookup: ($ref) => dereference({ $ref }, contract.$defs),
  });
  return diffVersions(versionOf(before), versionOf(after))[0]!;
}

/** The changes to each operation, worst first. The two versions list them in the same order. */
export function diffVersions(old: ContractVersion, now: ContractVersion): ContractChange[][] {
  const { before, after, graph } = sideBySide(old, now);
  return before.map((shape, at) => {
    if (canonicalJson(shape) === canonicalJson(after[at])) return [];
    const changes = new Comparison(shape, after[at]!, graph).changes();
    return changes.length > 0 ? changes : [{ level: "warning", message: "its structure changed" }];
  });
}

class Comparison {
  readonly #changes: ContractChange[] = [];
  readonly #pairs: SchemaPair[] = [];

  constructor(
    readonly before: OperationShape,
    readonly after: OperationShape,
    readonly graph: SchemaGraph,
  ) {}

  changes(): ContractChange[] {
    const { before, after } = this;
    const hasMoved = routeOf(before) !== routeOf(after);
    const route = ({ method, path }: OperationShape) => `${method} ${path}`.trim();
    if (hasMoved) this.#report("breaking", `it moved from ${route(before)} to ${route(after)}`);
    for (const [, old, now] of zip(slotsOf(before, hasMoved), slotsOf(after, hasMoved))) {
      this.#parameter(old, now);
    }
    this.#body();
    for (const [status, old, now] of zip(before.responses, after.responses)) {
      this.#response(status, old, now);
    }
    return distinct([...this.#changes, ...diffSchemas(this.#pairs, this.graph)]);
  }

  #parameter(old: OperationParameter | undefined, now: OperationParameter | undefined): void {
    const place = `${(old ?? now)!.in} parameter "${(old ?? now)!.name}"`;
    if (!now) return this.#report("warning", `${place} was removed`);
    if (!old) return this.#newParameter(place, now);
    // The request is the same, but a Play gives its arguments by name.
    if (old.name !== now.name) this.#report("warning", `${place} was renamed to "${now.name}"`);
    this.#requirement(place, old.required, now.required);
    for (const key of SERIALIZATION) this.#serialization(place, key, old[key], now[key]);
    this.#pairs.push({ ...REQUEST, place, path: "", old: old.schema, now: now.schema });
  }

  #newParameter(place: string, { name, required, schema }: OperationParameter): void {
    if (required) return this.#report("breaking", `${place} was added and is required`);
    // Arguments are one flat object, so the new one might take a value meant for its namesake.
    if (this.#argumentNames().includes(name)) {
      return this.#report("warning", `${place} was added, and another argument has that name`);
    }
    const resolved = this.graph.resolve(schema);
    if (!hasDefault(resolved)) return this.#report("compatible", `${place} was added`);
    const value = canonicalJson(resolved.default);
    this.#report("warning", `${place} was added, with the default ${value}`);
  }

  #argumentNames(): string[] {
    const { parameters, body } = this.before;
    const forms = Object.values(body?.content ?? {})
      .flatMap(({ schema }) => alternativesOf(schema, ($ref) => this.graph.resolve({ $ref })));
    const fields = forms.flatMap((form) => Object.keys(propertiesOf(form)));
    return [...parameters.map(({ name }) => name), ...fields];
  }

  #body(): void {
    const place = "request body";
    const [old, now] = [this.before, this.after]
      .map(({ method, body }) => body ?? (method === "MCP" ? NO_ARGUMENTS : undefined));
    if (old && now) {
      this.#requirement(place, old.required, now.required);
      this.#content({ ...REQUEST, place }, old.content, now.content);
    } else if (old) this.#report("breaking", `${place} was removed`);
    else if (now?.required) this.#report("breaking", `${place} was added and is required`);
    else if (now) this.#report("compatible", `${place} was added`);
  }

  /**
   * A change to an error response is at worst a warning: the step fails whatever the body holds,
   * though a script may catch the error and look inside.
   */
  #response(status: string, old?: Record<string, Media>, now?: Record<string, Media>): void {
    const place = `response ${status}`;
    const fails = [this.before, this.after].every((shape) => isFailure(status, shape));
    if (!now) return this.#report(fails ? "compatible" : "breaking", `${place} was removed`);
    if (!old) return this.#report(fails ? "compatible" : "warning", `${place} was added`);
    const atWorst = fails ? "warning" : "breaking";
    this.#content({ direction: "response", atBest: "compatible", atWorst, place }, old, now);
  }

  #content(
    pair: SchemaPosition & { place: string },
    before: Record<string, Media>,
    after: Record<string, Media>,
  ): void {
    // rote sends and asks for JSON where it can. Otherwise a new type may be the one that is used.
    const ifAdded = own(before, "application/json") ? "compatible" : "warning";
    const isPromised = isGraphQl(this.before);
    for (const [type, old, now] of zip(before, after)) {
      if (!now) this.#report(pair.atWorst, `${pair.place} as ${type} was removed`);
      else if (!old) this.#report(ifAdded, `${pair.place} as ${type} was added`);
      else {
        this.#serialization(pair.place, "encoding", old.encoding, now.encoding);
        this.#pairs.push({ ...pair, isPromised, path: "", old: old.schema, now: now.schema });
      }
    }
  }

  #requirement(place: string, before: boolean, after: boolean): void {
    if (before === after) return;
    if (after) this.#report("breaking", `${place} became required`);
    else this.#report("compatible", `${place} became optional`);
  }

  #serialization(place: string, key: string, old: unknown, now: unknown): void {
    const words = describeChange(key, old, now);
    if (words) this.#report("warning", `${place}: ${words}`);
  }

  #report(level: Level, message: string): void {
    this.#changes.push({ level, message });
  }
}

/** The parameters, keyed as a server knows them: by name, or for a path parameter by position. */
function slotsOf(shape: OperationShape, hasMoved: boolean): Record<string, OperationParameter> {
  const placeholders = hasMoved ? [] : placeholdersOf(shape);
  const slots: Record<string, OperationParameter> = {};
  for (const parameter of shape.parameters) {
    const { in: place, name } = parameter;
    const position = place === "path" ? placeholders.indexOf(name) : -1;
    const known = place === "header" ? name.toLowerCase() : name;
    const slot = position < 0 ? `${place} ${known}` : `position ${position}`;
    slots[slot in slots ? `${slot} ${name}` : slot] = parameter;
  }
  return slots;
}

function zip<T>(before: Record<string, T>, after: Record<string, T>) {
  return [...new Set([...Object.keys(before), ...Object.keys(after)])]
    .map((key) => [key, own(before, key), own(after, key)] as const);
}

function isFailure(status: string, { responses }: OperationShape): boolean {
  if (status !== "default") return /^[45]/.test(status);
  return Object.keys(responses).some((other) => other.startsWith("2"));
}

/** An HTTP operation has a path, even one whose method is QUERY. */
function isGraphQl({ method, path }: OperationShape): boolean {
  return path === "" && ["QUERY", "MUTATION"].includes(method);
}

/** Worst first, and each message once, at its worst level. */
function distinct(changes: ContractChange[]): ContractChange[] {
  const byMessage = Map.groupBy(worstFirst(changes), ({ message }) => message);
  return [...byMessage.values()].map(([worst]) => worst!);
}
