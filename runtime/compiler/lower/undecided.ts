/** Finds the literals that could be inputs, and so hold up a release until the author has decided on them. */
import { asText } from "../../base/json.ts";
import { isNamedBy, type Literal } from "../../plays/format/literals.ts";
import { argumentOf, literalOf, type RecordedAction, slotName } from "../normalize/actions.ts";
import { isPagingArgument, type SlotInAction } from "../normalize/sightings.ts";
import { isValue } from "../normalize/value_index.ts";

/** Arguments that say how an answer is given, and not what the job is about. */
const MANNER =
  /^(sort(_?by)?|order(_?by)?|direction|format|fields?|expand|include|select|embed|view|(api_?)?version|accept)$/i;

export function undecidedIn(
  steps: RecordedAction[],
  names: Map<number, string>,
  constants: string[],
): Literal[] {
  return steps.flatMap((action) =>
    action.slots.filter((slot) => !slot.isSettled && couldBeInput({ slot, action }))
      .map((slot) => ({
        step: names.get(action.id)!,
        argument: argumentOf(slot),
        value: literalOf(slot)!,
      }))
  ).filter((literal) => !constants.some((word) => isNamedBy(word, literal)));
}

/** A name, an id, a number or a text could be. A flag, a choice that the contract lists, or a page size is the method. */
function couldBeInput({ slot, action }: SlotInAction): boolean {
  const value = literalOf(slot);
  if (value === undefined || !isValue(value) || isPagingArgument({ slot, action })) return false;
  if (action.record.kind === "process") return !/^(sh|bash|_|--?)$/.test(asText(value));
  const isManner = !action.write && MANNER.test(slotName(slot, action));
  return !isManner &&
    action.operation?.arguments.find(({ key }) => key === slot.path[0])?.choices === undefined;
}
