/** Applies what the author said about single values: `--bind` and `--const`. */
import { asText, parseArgumentJson, stringifyJson } from "../../base/json.ts";
import { isNamedBy } from "../../plays/format/literals.ts";
import { parseTemplate } from "../../query/references.ts";
import { withJqRoot } from "../../query/syntax.ts";
import { isResponseNumber } from "../../workspace/scope.ts";
import {
  argumentOf,
  constant,
  literalOf,
  type RecordedAction,
  type Slot,
  type SlotPiece,
  valueAt,
} from "./actions.ts";
import { DATE } from "../ir/scalars.ts";
import { compileError, type Recording } from "../decisions.ts";
import type { ParameterSet } from "../parameters.ts";
import { splitAtWords } from "./words.ts";

export function applyBindings(
  actions: RecordedAction[],
  bind: string[],
  { recording, parameters }: { recording: Recording; parameters: ParameterSet },
): void {
  const byHand = new Map(
    recording.bindings.filter(({ query }) => query === null).map((
      { name, value },
    ) => [name, value]),
  );
  const names = {
    hasVariable: (name: string) => byHand.has(name) || Boolean(parameters.named(name)),
    hasSource: isResponseNumber,
  };
  const variable = (name: string): SlotPiece =>
    parameters.named(name)
      ? { kind: "parameter", name }
      : constant(parseArgumentJson(byHand.get(name)!));
  for (const word of bind) {
    const [, target, typed] = /^([^=]+)=(.+)$/s.exec(word) ?? [];
    const [, id, query] = /^@(\d+)\s+(.+)$/s.exec(typed ?? "") ?? [];
    const pieces = id !== undefined
      ? [{ kind: "selection", source: Number(id), query: withJqRoot(query!) } as const]
      : parseTemplate(typed ?? "", names).map((segment): SlotPiece =>
        segment.kind === "text"
          ? constant(segment.text)
          : segment.kind === "variable"
          ? variable(segment.name)
          : { kind: "selection", source: Number(segment.source), query: withJqRoot(segment.query) }
      );
    if (pieces.every(({ kind }) => kind === "constant")) {
      const hint = "write --bind '@3.id=@1{.items[0].id}'";
      throw compileError(`--bind ${word} names no response`, hint);
    }
    for (const action of actions) joinSlots(action, target!);
    const slots = actions.flatMap((action) =>
      action.slots.filter((slot) => isTarget(target!, slot, action))
    );
    if (slots.length === 0) {
      const hint = "name it as @N.ARGUMENT, by its argument, or by the value";
      throw compileError(`--bind ${target} fits no value that was sent`, hint);
    }
    for (const slot of slots) Object.assign(slot, { pieces, isSettled: true });
  }
}

/**
 * Settles the literals that `--const` names. `--const all` is not applied here, since it accepts
 * only what no origin was found for.
 */
export function markConstants(
  actions: RecordedAction[],
  words: string[],
  { stepOf, queries }: { stepOf(action: RecordedAction): string; queries: string[] },
): void {
  for (const word of words.filter((one) => one !== "all")) {
    const slots = actions.flatMap((action) =>
      action.slots.filter((slot) => {
        const [argument, value] = [argumentOf(slot), literalOf(slot)];
        const stepNames = [stepOf(action), `@${action.at}`];
        // Of a text with references, it settles the words between them.
        const hasLiteral = slot.pieces.some(({ kind }) => kind === "constant");
        return hasLiteral &&
          stepNames.some((step) => isNamedBy(word, { step, argument, value: value ?? null }));
      })
    );
    for (const slot of slots) slot.isSettled = true;
    const texts = [
      ...queries,
      stringifyJson(actions.map(({ record, slots }) => [record.rule, slots])),
    ];
    const isInQuery = texts.some((text) => text.replaceAll("\\", "").includes(`"${word}"`)) ||
      (/\d/.test(word) && texts.some((text) => splitAtWords(text, [word]).length > 1));
    if (slots.length > 0 || isInQuery || word.match(DATE) || /^\w+_\d+\.|argv\.\d/.test(word)) {
      continue;
    }
    const hint = "name one by its argument, as STEP.ARGUMENT, or by its value";
    throw compileError(`--const ${word} names no literal`, hint);
  }
}

/** Makes one slot of the parts of a list or an object, if the target names it as a whole. */
function joinSlots(action: RecordedAction, target: string): void {
  const isPart = (slot: Slot) => `@${action.at}.${argumentOf(slot)}`.startsWith(`${target}.`);
  const first = action.slots.find(isPart);
  const path = first?.path.map((_, at) => first.path.slice(0, at + 1))
    .find((start) => target === `@${action.at}.${start.join(".")}`);
  if (!path) return;
  const whole = { path, pieces: [], sent: valueAt(action.exchanges[0]?.sent, path) };
  action.slots = action.slots.flatMap((slot) => slot === first ? whole : isPart(slot) ? [] : slot);
}

function isTarget(target: string, slot: Slot, action: RecordedAction): boolean {
  if (target === `@${action.at}.${argumentOf(slot)}`) return true;
  const literal = literalOf(slot);
  return literal !== undefined && [argumentOf(slot), asText(literal)].includes(target);
}
