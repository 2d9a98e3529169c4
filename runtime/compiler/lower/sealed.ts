/** Keeps sealed credentials out of the Play: each one that no response gave becomes a secret parameter. */
import { asText } from "../../base/json.ts";
import { marksIn, partsOfMark } from "../../query/sealed_marks.ts";
import { constant, type RecordedAction, type SlotPiece, tidy } from "../normalize/actions.ts";
import type { ParameterSet } from "../parameters.ts";

/** `{password: "[sealed:password#…]"}` becomes `{password: $password}`. */
export function liftSealed(actions: RecordedAction[], parameters: ParameterSet): void {
  const lifted = (piece: SlotPiece): SlotPiece[] => {
    if (piece.kind !== "constant" || typeof piece.value !== "string") return [piece];
    const marks = marksIn(piece.value);
    if (marks.length === 0) return [piece];
    const parts = piece.value.split(new RegExp(`(${marks.map(RegExp.escape).join("|")})`));
    return parts.filter((part) => part !== "").map((part) => {
      if (!marks.includes(part)) return constant(part);
      const { name } = parameters.withValue(part)[0] ??
        parameters.add(partsOfMark(part).name, { recorded: part });
      return { kind: "parameter", name };
    });
  };
  for (const slot of actions.flatMap(({ slots }) => slots)) {
    const pieces = slot.pieces.flatMap(lifted);
    if (pieces.some((piece, at) => piece !== slot.pieces[at])) slot.pieces = tidy(pieces);
  }
  for (const parameter of parameters.all) {
    if (marksIn(asText(parameter.recorded)).length === 0) continue;
    parameter.secret = true;
    parameter.advice = "it is a credential, so each run gives its own";
  }
}
