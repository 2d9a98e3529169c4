/** What a Play reads of an answer: a tree with a node for each place in it that is looked at. */
import type { JsonType } from "../base/json.ts";

/** Every member of a list or an object, as `.[]` gives. */
export const EACH = Symbol("each");
/** Every item of nested lists, as `flatten | .[]` gives. */
export const LEAVES = Symbol("leaves");

/** The JSON that a text holds, as `fromjson` gives. */
export const DECODED = Symbol("decoded");

/** A field's name, a position in a list, or one of those above. */
export type PathStep = string | number | typeof EACH | typeof LEAVES | typeof DECODED;

/** How a Play provides for a missing field, from the least to the most: `select(.a)`, `.a // 0`, `.a?`. */
const ABSENCES = ["tested", "defaulted", "allowed"] as const;

export type Absence = typeof ABSENCES[number];

export class ReadTree {
  /** The types that the Play's queries imply: a string for `.state == "open"`. */
  readonly wants = new Set<JsonType>();
  absence: Absence | undefined;
  /** Its members are counted or visited whatever their names, as by `length` and `.[]`. */
  isCollection = false;
  /** Its members are counted, as by `length`, so all of them are needed. */
  isCounted = false;
  /** The Play asks for its type, and so copes with any. */
  isAnyType = false;

  constructor(
    readonly parent?: { reads: ReadTree; link: PathStep },
    readonly children = new Map<PathStep, ReadTree>(),
  ) {}

  /** The names of the fields that are read. */
  get fields(): string[] {
    return [...this.children.keys()].filter((link) => typeof link === "string");
  }

  child(link: PathStep): ReadTree {
    this.isCollection ||= typeof link !== "string" && link !== DECODED;
    return this.children.getOrInsertComputed(link, () => new ReadTree({ reads: this, link }));
  }

  /** `.a.b // 0` provides for the absence of `a` too. */
  mayBeAbsent(absence: Absence): void {
    if (ABSENCES.indexOf(absence) > ABSENCES.indexOf(this.absence!)) this.absence = absence;
    const { reads, link } = this.parent ?? {};
    if (typeof link === "string" && reads!.parent) reads!.mayBeAbsent(absence);
  }
}

/** All that a query's value can be, as far as is known before it runs. None means unknown. */
export type AbstractValues = AbstractValue[];

/** The name under which an object has the members whose keys are computed. */
export const COMPUTED = "";

type AbstractValue =
  | { kind: "answer"; reads: ReadTree }
  | { kind: "unknown" }
  | { kind: "list"; items: AbstractValues }
  | { kind: "object"; members: Map<string, AbstractValues> }
  | { kind: "literal"; type: JsonType; value?: string | number };

/** Each stage of `(.a, .b) | (.a, .b) | …` doubles the values. More than this count as unknown. */
const MAX_VALUES = 1000;
const UNKNOWN: AbstractValue = { kind: "unknown" };

/** Values from any of several places. That one of them is unknown must not get lost among the others. */
export function anyOf(all: AbstractValues[]): AbstractValues {
  const isPartlyKnown = all.some((one) => one.length === 0) && all.some((one) => one.length > 0);
  const values = [...new Set([...all.flat(), ...isPartlyKnown ? [UNKNOWN] : []])];
  return values.length > MAX_VALUES ? [] : values;
}

/** Values that a query has edited. What is read of them may still be read of the answer. */
export function edited(values: AbstractValues): AbstractValues {
  return anyOf([values, []]);
}

export function answerAt(reads: ReadTree): AbstractValues {
  return [{ kind: "answer", reads }];
}

export function listFrom(items: AbstractValues): AbstractValues {
  return [{ kind: "list", items }];
}

/** The read trees of those values that are parts of an answer. */
export function readsIn(values: AbstractValues): ReadTree[] {
  return [...new Set(values.flatMap((origin) => origin.kind === "answer" ? origin.reads : []))];
}

/** Reads a member of each, and notes that in the answers among them. */
export function readMember(values: AbstractValues, link: PathStep): AbstractValues {
  const built = values.flatMap((origin): AbstractValues => {
    if (origin.kind === "unknown") return [origin];
    if (link === DECODED) return [];
    if (origin.kind === "list") {
      if (typeof link === "string") return [];
      return link === LEAVES ? leavesOf(origin.items) : origin.items;
    }
    if (origin.kind !== "object" || typeof link === "number") return [];
    return typeof link === "string"
      ? origin.members.get(link) ?? edited(origin.members.get(COMPUTED) ?? [])
      : [...origin.members.values()].flat();
  });
  return [...readsIn(values).flatMap((reads) => answerAt(reads.child(link))), ...new Set(built)];
}

function leavesOf(items: AbstractValues): AbstractValues {
  return items.flatMap((item) => item.kind === "object" ? item : readMember([item], LEAVES));
}
