/** Finds where the values that an agent pasted came from, and refuses where that would be a guess. */
import { asText, canonicalJson, type Json, typeOf } from "../../base/json.ts";
import {
  constant,
  leavesOf,
  literalOf,
  type PlaySelection,
  type RecordedAction,
  type Slot,
  slotName,
  type SlotPiece,
  tidy,
  valueAt,
} from "../normalize/actions.ts";
import { affinity, FITS, isName, isNaming, sharesWord } from "./affinity.ts";
import { DATE } from "./dates.ts";
import { comparisonDoubt, countedDoubt, originDoubt, partDoubt } from "./doubts.ts";
import type { Loops } from "./loops.ts";
import {
  isUnlikelyCoincidence,
  isValue,
  type ValueIndex,
  type ValueLocation,
} from "./value_index.ts";
import { isPlace, isSize } from "../normalize/pages.ts";
import type { ParameterSet } from "../parameters.ts";
import { EVERY, notesOn, pickOf } from "./picks.ts";

export interface RecoveryContext {
  origins: ValueIndex;
  loops: Loops;
  parameters: ParameterSet;
}

export interface SlotInAction {
  slot: Slot;
  action: RecordedAction;
}

export class OriginRecovery {
  /** The queries of the agent's that showed a value which it then pasted. */
  readonly pastedFrom = new Set<number>();
  /** For each action, those that it pasted a value from. */
  readonly sources = new Map<RecordedAction, Set<number>>();
  readonly #setting: RecoveryContext;
  /** The slots that have sent each value so far. */
  readonly #precedents = new Map<string, SlotInAction[]>();

  constructor(setting: RecoveryContext) {
    this.#setting = setting;
  }

  /** The pieces for a value that came from a response, or nothing if it is the agent's own. */
  originOf(subject: SlotInAction, value: Json): SlotPiece[] | undefined {
    const { slot, action } = subject;
    const text = asText(value);
    const isWhole = asText(slot.sent ?? null) === text;
    if (!isValue(value) || (isWhole && isSetting(subject))) return undefined;
    const seen = this.#setting.origins.before(action, value);
    const fit = (location: ValueLocation) => isWhole ? affinity(subject, location) : 0;
    // A value that a response only echoes from its own request is no origin. For
    // `listTasks({project: 1})` → `[{id: 1, project: 1}]`, `.[0].id` can still be the origin of a
    // later `task_id: 1`: its name fits, and the request had no argument of that name.
    const nameFor = (one: ValueLocation) =>
      !isUnlikelyCoincidence(text) && fit(one) >= FITS ? slotName(slot, action) : undefined;
    const fresh = seen.filter((one) => !sends(one.document.action, text, nameFor(one)));
    const precedent = this.#precedentOf(subject, value, fresh.filter((one) => fit(one) >= FITS));
    if (precedent) {
      return literalOf(precedent.slot) === undefined ? precedent.slot.pieces : undefined;
    }
    const candidates = (fresh.length > 0 ? fresh : seen).filter((one) =>
      !this.#isCommonWord(subject, text, one)
    );
    if (candidates.length === 0) {
      const around = isWhole && looksLikeId(text) && this.#setting.origins.around(action, text);
      if (around) throw partDoubt(subject, { text, around }, this.#setting.parameters);
      return undefined;
    }
    const top = candidates.reduce((most, one) => Math.max(most, fit(one)), 0);
    const best = candidates.filter((one) =>
      fit(one) >= Math.min(top, one.document.query === undefined ? top : FITS)
    );
    const isEvident = isUnlikelyCoincidence(text) || top >= FITS || best.some(isLoneOutput);
    const chosen = isEvident ? this.#choose(best) : undefined;
    if (chosen) return [this.selectionOf(chosen, subject, text)];
    const reason = isEvident ? "it has several possible origins" : "the match could be chance";
    const doubt = { text, reason, candidates: isEvident ? best : candidates };
    throw originDoubt(subject, doubt, this.#setting.parameters);
  }

  /** A list of pasted values that is a field of each element of an earlier list. */
  listOriginOf(action: RecordedAction, slots: Slot[]): PlaySelection | undefined {
    const texts = slots.map((slot) => asText(literalOf(slot) ?? null));
    const { origins, loops, parameters } = this.#setting;
    const fit = (location: ValueLocation) => affinity({ slot: slots[0]!, action }, location);
    const [best] = origins.before(action, literalOf(slots[0]!)).map((one) => loops.lift(one))
      .flatMap(({ document, path }) => {
        const at = path.findLastIndex((key) => key === 0);
        const list = valueAt(document.value, path.slice(0, at));
        const column = at >= 0 && Array.isArray(list) &&
          list.map((element) => asText(valueAt(element, path.slice(at + 1)) ?? null));
        return canonicalJson(column) === canonicalJson(texts)
          ? [{ document, path: path.with(at, EVERY) }]
          : [];
      }).sort((a, b) => fit(b) - fit(a) || b.document.order - a.document.order);
    const pick = best && pickOf(best, parameters);
    if (!pick || pick.by.includes("position")) return undefined;
    this.noteUse(best, action);
    return { kind: "selection", source: best.document.action.id, query: `[${pick.query}]` };
  }

  /** A typed position gives way to a parameter that names the same element. */
  improve(
    selection: PlaySelection,
    { action }: SlotInAction,
    isIdle: (name: string) => boolean,
  ): PlaySelection {
    const { origins, loops, parameters } = this.#setting;
    const found = origins.locate(selection);
    if (!found) return selection;
    const location = loops.lift(found);
    const pick = pickOf(location, parameters);
    const names = pick.query.match(/(?<=\$)\w+/g) ?? [];
    const isCounted = found.path.some((key) => typeof key === "number" && key > 0);
    if (location !== found || (names.length > 0 && (isCounted || names.some(isIdle)))) {
      if (location !== found && pick.by[0] === "position") {
        throw countedDoubt({ action }, pick, location);
      }
      return { kind: "selection", source: location.document.action.id, query: pick.query };
    }
    if (isCounted) {
      action.notes.push(
        `takes @${found.document.action.at} ${selection.query} by its position, as it was typed`,
      );
    }
    return selection;
  }

  remember(action: RecordedAction): void {
    for (const slot of action.slots) {
      const isOwn = slot.pieces.every((piece) =>
        piece.kind !== "item" && !("query" in piece && piece.query.includes("$item"))
      );
      if (slot.sent === undefined || !isValue(slot.sent) || !isOwn || isSetting({ slot, action })) {
        continue;
      }
      this.#precedents.getOrInsert(asText(slot.sent), []).push({ slot, action });
    }
  }

  /** The reference for a value that a query compares with, if a call was given it from a response. */
  comparedValue(text: string): PlaySelection | undefined {
    const [piece, more] =
      this.#precedents.get(text)?.findLast(({ action }) => !action.problem)?.slot.pieces ?? [];
    if (piece?.kind === "selection" && !more && !/^\d{1,3}$/.test(text)) return piece;
    const isId = (looksLikeId(text) || /^\d{4,}$/.test(text)) && !this.isOwn(text);
    const origin = isId &&
      this.#setting.origins.anywhere(text).find(({ path }) => isNaming(String(path.at(-1))));
    if (origin) throw comparisonDoubt(text, origin, this.#setting.parameters);
  }

  /** Whether the agent had this value before any response did. */
  isOwn(text: string): boolean {
    const [first] = this.#precedents.get(text) ?? [];
    return first !== undefined && this.#setting.origins.before(first.action, text).length === 0;
  }

  selectionOf(found: ValueLocation, subject: SlotInAction, text: string): PlaySelection {
    const location = this.#setting.loops.lift(found);
    const pick = pickOf(location, this.#setting.parameters);
    const { action: source } = location.document;
    if (pick.by.includes("position")) throw countedDoubt(subject, pick, location, text);
    subject.action.notes.push(...notesOn(pick, location.document));
    this.noteUse(location, subject.action);
    return { kind: "selection", source: source.id, query: pick.query };
  }

  noteUse({ document }: ValueLocation, action: RecordedAction): void {
    if (document.query !== undefined) this.pastedFrom.add(document.query);
    this.sources.getOrInsert(action, new Set()).add(document.action.id);
  }

  /**
   * Whether a match is only a common word: an agent that writes `state: "closed"` did not copy it
   * from some closed item of a list.
   */
  #isCommonWord({ slot, action }: SlotInAction, text: string, location: ValueLocation): boolean {
    const key = location.path.at(-1);
    if (!/^\p{L}+$/u.test(text) || isUnlikelyCoincidence(text) || typeof key !== "string") {
      return false;
    }
    if (location.document.query !== undefined || isName(key) || isName(slotName(slot, action))) {
      return false;
    }
    const { by } = pickOf(this.#setting.loops.lift(location), this.#setting.parameters);
    return by.some((how) => how !== "parameter");
  }

  /**
   * An earlier slot that sent this value for the same purpose. A small number may instead come from
   * a list that was read since.
   */
  #precedentOf(subject: SlotInAction, value: Json, fitting: ValueLocation[]) {
    const text = asText(value);
    const isNumber = /^\d+$/.test(text) && !isUnlikelyCoincidence(text);
    return this.#precedents.get(text)?.findLast(({ slot, action }) => {
      if (action.problem) return false;
      if (!isNumber) return true;
      return slotName(slot, action) === slotName(subject.slot, subject.action) &&
        !fitting.some(({ document }) => document.order >= action.order);
    });
  }

  /**
   * Chooses among origins: first one in an element that a parameter names, then one that the
   * agent's own query showed.
   */
  #choose(best: ValueLocation[]): ValueLocation | undefined {
    const { parameters, loops } = this.#setting;
    const raw = best.filter(({ document }) => document.query === undefined);
    const named = raw.filter((one) =>
      pickOf(loops.lift(one), parameters).by.at(-1) === "parameter"
    );
    if (named.length === 1) return named[0];
    const made = raw.find(({ document, path }) => document.action.write && String(path) === "id");
    if (made && best.every(({ document }) => document.order >= made.document.order)) return made;
    const shown = best.filter(({ document }) => document.query !== undefined && !document.isPeek);
    const rules = shown.filter(({ path }) => path.length === 0).map(({ document }) =>
      document.prefix
    );
    if (new Set(rules).size > 1) return undefined;
    const latest = Math.max(...shown.map(({ document }) => document.query!));
    const chosen = shown.length > 0
      ? shown.filter(({ document }) => document.query === latest)
      : raw.filter((one) => !raw.some((other) => isReadAgain(one, other)));
    return chosen.length === 1 ? chosen[0] : undefined;
  }
}

/** A choice that the contract lists, or the size or number of a page, is in a response only by chance. */
function isSetting({ slot, action }: SlotInAction): boolean {
  const choices = action.operation?.arguments.find(({ key }) => key === slot.path[0])?.choices;
  return isSize(slot) || (isPlace(slot, action) && typeOf(slot.sent ?? null) === "number") ||
    choices !== undefined;
}

function looksLikeId(text: string): boolean {
  return /^(?=.*\d)[\w-]{6,}$/.test(text) && isUnlikelyCoincidence(text) && !text.match(DATE);
}

/**
 * Whether an action's request had this value, which its answer then only echoes. With `name`, only
 * that argument counts.
 */
function sends({ exchanges }: RecordedAction, text: string, name?: string): boolean {
  return exchanges.length === 1 &&
    [...leavesOf(exchanges[0]!.sent)].some(([path, value]) =>
      asText(value) === text && (name === undefined || path.includes(name))
    );
}

/** Whether `later` is the same field of the same thing, which was then fetched by its id. */
function isReadAgain(earlier: ValueLocation, later: ValueLocation): boolean {
  const id = valueAt(earlier.document.value, [...earlier.path.slice(0, -1), "id"]);
  return later.document.order > earlier.document.order && id !== undefined &&
    String(later.path) === earlier.path.at(-1) && valueAt(later.document.value, ["id"]) === id &&
    sends(later.document.action, asText(id));
}

/** Whether the value, if no number, is all that a process or query printed, and so the origin. */
function isLoneOutput({ document, path }: ValueLocation): boolean {
  return path.length === 0 && (document.prefix !== "" && !/^\d+$/.test(asText(document.value)));
}

/** Whether a literal that equals a parameter's value is better taken for that parameter. */
export function suitsParameter(
  { slot, action }: SlotInAction,
  name: string,
  origins: ValueIndex,
): boolean {
  const text = asText(slot.sent ?? literalOf(slot) ?? null);
  if (!/^\d{1,3}$/.test(text) || sharesWord(slotName(slot, action), name)) return true;
  return !origins.before(action, text).some((one) => affinity({ slot, action }, one) >= FITS) ||
    !action.slots.concat(origins.documents.flatMap((one) => one.action.slots))
      .some((other) =>
        asText(other.sent ?? null) === text && sharesWord(String(other.path.at(-1)), name)
      );
}

export function replaced(parts: (string | number)[], pieces: SlotPiece[][]): SlotPiece[] {
  return tidy(parts.flatMap((part) => typeof part === "string" ? constant(part) : pieces[part]!));
}
