/**
 * How plausible each kind of explanation is. The cheapest one that fits is what the Play does, and
 * every other within `MARGIN` of it survives as a rival, which the Play must agree with to go on.
 */
import { keyOf } from "../ir/expression.ts";

export const MARGIN = 1;

/** A filter and an order, and no more, can be learnt from one item. */
export const MOST_FOR_ONE_CHOICE = 4.5;

export const COST = {
  // Where a value comes from. The cost of the pick that leads to it is added.
  parameter: 0,
  otherCase: 0.25,
  /** The agent's own query gave it. */
  shown: -1.25,
  /** A query that only took the first few gave it. */
  peeked: 1.5,
  /** The field's name fits the argument's, fits it in part, or not at all. */
  fittingName: 0.25,
  relatedName: 1.25,
  otherName: 1.5,
  /** Nothing else uses that read, so it was probably made for this value. */
  idleRead: -0.5,
  converted: 0.5,
  /** Several items have it, so that none of them was what the agent looked for. */
  shared: 1,
  /** For each demonstration in which it cannot be checked. */
  unchecked: 0.2,

  // Which items are meant, or when something is done.
  equalsInput: 1,
  mentionsInput: 1.5,
  /** A small number, which an item may have by chance. */
  equalsNumber: 1.75,
  comparesWithInput: 1.75,
  /** It starts with the label of a text that the job writes. */
  marker: 1.5,
  emptiness: 1.5,
  /** Each value once, though several items have it. */
  distinct: 1,
  state: 2,
  otherThanState: 2.25,
  clock: 2,
  inOtherList: 2,
  position: 2,
  extreme: 2.25,
  sharedValue: 2.5,
  /** The names start or end alike, as `tmp-one` and `tmp-two` do. */
  sharedAffix: 2.5,
  fixedName: 2.75,
  severalValues: 3,
  firstFew: 3,
  greatestId: 3,
  anyValue: 3.25,
  threshold: 3.5,
  /** That an item does not have an input's value. */
  negated: 0.75,
  /** Another item had as much, so that only the order of the list chose between them. */
  tied: 1,
  /** A test on the items of a list within the item. */
  nested: 0.25,
  /** The agent's queries named other fields, and not this one. */
  unnamedField: 0.5,
  /** And the answer was too long to be printed, so that the agent never saw it. */
  unseenField: 2,
  /** Other values are taken from that answer, so it need not have decided anything. */
  usedAnswer: 0.5,

  // Figures and dates.
  shownFigure: 0.5,
  figure: 1,
  sum: 1.75,
  count: 1.75,
  arithmetic: 1,
  shiftByInput: 0.25,
  roundShift: 1.5,
  dateInput: 3,
} as const;

export interface Ranked<T> {
  value: T;
  cost: number;
}

/** The best first, and none twice. */
export function survivors<R extends Ranked<unknown>>(all: R[]): R[] {
  const sorted = all.toSorted((a, b) => a.cost - b.cost);
  const plausible = sorted.filter(({ cost }) => cost < sorted[0]!.cost + MARGIN);
  if (plausible.length < 2) return plausible;
  return [...Map.groupBy(plausible, ({ value }) => keyOf(value)).values()].map(([first]) => first!);
}
