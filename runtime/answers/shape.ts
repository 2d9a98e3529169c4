/** What is known of the values at one place in an answer, from a spec or from a recording. */
import type { JsonObject, JsonType } from "../base/json.ts";

export interface Shape {
  /** None means that any type is allowed. */
  types: JsonType[];
  /** Whether it says of some field that it is always there, so that the others are optional. */
  requiresAny: boolean;
  /** Whether the names of its members are data, as in `{"Go": 120, "C": 4}`. */
  isMap: boolean;
  /** How many fields it knows. */
  size: number;
  /** Nothing for a field that it does not know. */
  field(name: string): Shape | undefined;
  requires(name: string): boolean;
  /** The shape of a list's items, or of a map's values. */
  members(): Shape | undefined;
  /** It is a file or a text, so its characters may well be counted. */
  isDocument?: boolean;
  /** The types that its recorded fields had, all together. */
  fieldTypes?: JsonType[];
  /** How a recorded answer said that it was good, as with `code: 0`. */
  success?: JsonObject;
  /** The fields that looked like a failure even in the recording, and so are none. */
  failed?: string[];
  /** The shape of the JSON within a string. */
  decoded?(): Shape | undefined;
}

export interface Expected {
  stated?: Shape;
  recorded?: Shape;
  /** It lies within a list that was empty in the recording. */
  isUnseen?: boolean;
}

export function expectedOfField({ stated, recorded, isUnseen }: Expected, name: string): Expected {
  const fieldOf = (shape?: Shape) =>
    shape?.field(name) ?? (shape?.isMap ? shape.members() : undefined);
  return { stated: fieldOf(stated), recorded: fieldOf(recorded), isUnseen };
}

export function expectedOfMembers({ stated, recorded, isUnseen }: Expected): Expected {
  const members = recorded?.members();
  const isEmptyList = !members && recorded?.types.includes("array");
  return { stated: stated?.members(), recorded: members, isUnseen: isUnseen || isEmptyList };
}

export function expectedOfDecoded({ recorded }: Expected): Expected {
  return { recorded: recorded?.decoded?.() };
}

export function expectedOfList({ stated, recorded }: Expected): Expected {
  return { stated: listShape(stated), recorded: recorded && listShape(recorded) };
}

export function knows({ stated, recorded }: Expected, name: string): boolean {
  return (stated?.field(name) ?? recorded?.field(name)) !== undefined;
}

/** The body of a fan-out lists the answers to its items, and that of `all_pages` the items of its pages. */
export function listShape(items: Shape | undefined): Shape {
  return {
    types: ["array"],
    requiresAny: false,
    isMap: false,
    size: 0,
    field: () => undefined,
    requires: () => false,
    members: () => items,
  };
}
