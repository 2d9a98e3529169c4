/** Gives each literal its meaning: a parameter, a value from a response, or a constant. */
import { RoteError } from "../../base/errors.ts";
import { asText, type Json } from "../../base/json.ts";
import { clip, shellQuote } from "../../base/text.ts";
import { inlineCodeAt } from "../../sandbox/scripts.ts";
import {
  argumentOf,
  constant,
  literalOf,
  type PlaySelection,
  type RecordedAction,
  type Slot,
  slotName,
  type SlotPiece,
  tidy,
} from "../normalize/actions.ts";
import { sharesWord } from "./affinity.ts";
import { DATE, dateDetails, SPELLED_DATE, SPELLED_DATE_ADVICE } from "./dates.ts";
import { compileError } from "../decisions.ts";
import { bindReference } from "./doubts.ts";
import { referenceTo } from "../expressions.ts";
import { isUnlikelyCoincidence } from "./value_index.ts";
import type { CompiledParameter } from "../parameters.ts";
import { withParameters } from "./query_literals.ts";
import { quotedIn } from "./quotations.ts";
import {
  OriginRecovery,
  type RecoveryContext,
  replaced,
  type SlotInAction,
  suitsParameter,
} from "./recover.ts";
import { splitAtWords } from "./words.ts";

const COMPARISON = /([=!]=\s*)(?:"([^"\\]+)"|(\d+)(?![\w.]))/g;

export class LiteralResolver {
  readonly recovery: OriginRecovery;
  readonly #setting: RecoveryContext;
  readonly #constants: string[];
  readonly #sentTexts: Set<string>;

  constructor(
    setting: RecoveryContext,
    { actions, constants }: { actions: RecordedAction[]; constants: string[] },
  ) {
    this.#setting = setting;
    this.#constants = constants;
    this.recovery = new OriginRecovery(setting);
    this.#sentTexts = new Set(
      actions.flatMap(({ slots }) => slots.map(({ sent }) => asText(sent ?? null))),
    );
  }

  /** Resolves an action's literals. A failure is its `problem`, raised if the Play needs it. */
  resolve(action: RecordedAction): void {
    try {
      action.slots = this.#withLists(action);
      for (const slot of action.slots) {
        if (!slot.isSettled) slot.pieces = this.#piecesOf({ slot, action });
      }
      action.forEach &&= this.selection(action.forEach, action);
      action.condition &&= this.selection(action.condition, action);
      if (action.until) action.until.query = this.query(action.until.query, action.createdAt);
    } catch (error) {
      if (!(error instanceof RoteError)) throw error;
      action.problem ??= error;
    }
    this.recovery.remember(action);
  }

  query(query: string, recordedAt: string): string {
    const { parameters } = this.#setting;
    const reified = withParameters(query, parameters, { recordedAt, constants: this.#constants });
    return reified.replace(COMPARISON, (whole, operator, quoted, digits) => {
      const text = quoted ?? digits;
      if (this.#constants.includes(text)) return whole;
      const [variable] = quoted || isUnlikelyCoincidence(text) ? parameters.withValue(text) : [];
      const origin = variable ? undefined : this.recovery.comparedValue(text);
      const value = variable ? `$${variable.name}` : origin && referenceTo(origin);
      return value ? `${operator}(${value} | ${quoted ? "tostring" : "tonumber"})` : whole;
    });
  }

  selection(selection: PlaySelection, { createdAt }: RecordedAction): PlaySelection {
    return { ...selection, query: this.query(selection.query, createdAt) };
  }

  /** Makes one slot of each list whose values were all pasted from one earlier list. */
  #withLists(action: RecordedAction): Slot[] {
    if (action.record.kind === "process") return action.slots;
    const groups = Map.groupBy(
      action.slots,
      ({ path }) => String(typeof path.at(-1) === "number" ? [...path.slice(0, -1), "[]"] : path),
    );
    return [...groups.values()].flatMap((slots) => {
      const isOpen = slots.length > 1 &&
        slots.every((slot) => literalOf(slot) !== undefined && !slot.isSettled);
      const origin = isOpen && this.recovery.listOriginOf(action, slots);
      if (!origin) return slots;
      const pieces = [this.selection(origin, action)];
      return { path: slots[0]!.path.slice(0, -1), sent: slots.map(({ sent }) => sent!), pieces };
    });
  }

  #piecesOf(subject: SlotInAction): SlotPiece[] {
    const { slot, action } = subject;
    const literal = literalOf(slot);
    if (literal !== undefined) return this.#literal(subject, literal);
    const isIdle = (name: string) =>
      !this.#sentTexts.has(asText(this.#setting.parameters.named(name).recorded));
    return tidy(slot.pieces.flatMap((piece) => {
      if (piece.kind === "selection") {
        return this.selection(this.recovery.improve(piece, subject, isIdle), action);
      }
      if (piece.kind === "parameter") {
        this.#unfreeze(this.#setting.parameters.named(piece.name), subject);
      }
      return piece.kind === "constant" ? this.#text(subject, asText(piece.value)) : piece;
    }));
  }

  #literal(subject: SlotInAction, value: Json): SlotPiece[] {
    const { slot, action } = subject;
    const parameter = this.#parameterFor(subject, value);
    if (parameter) {
      if (action.record.kind !== "process" && typeof value !== "string") parameter.recorded = value;
      this.#unfreeze(parameter, subject);
      return [{ kind: "parameter", name: parameter.name }];
    }
    const isCommand = action.record.kind === "process" && slot.path[0] === "argv" &&
      (slot.path[1] === 0 || slot.path[1] === action.record.script?.at);
    if (isCommand) return [constant(value)];
    const origin = this.recovery.originOf(subject, value);
    if (origin) {
      return origin.map((piece) =>
        piece.kind === "selection" ? this.selection(piece, action) : piece
      );
    }
    const date = dateDetails(value, { name: slotName(slot, action), recordedAt: action.createdAt });
    if (date) return [this.#added(slotName(slot, action) || "date", { recorded: value, ...date })];
    if (typeof value !== "string") return [constant(value)];
    const advice = this.#quotation(subject, value) ??
      (SPELLED_DATE.test(value) ? SPELLED_DATE_ADVICE : undefined);
    if (advice) return [this.#added(slotName(slot, action) || "text", { recorded: value, advice })];
    const pieces = this.#text(subject, value);
    return pieces.every(({ kind }) => kind === "constant") ? [constant(value)] : pieces;
  }

  #parameterFor(subject: SlotInAction, value: Json): CompiledParameter | undefined {
    const { parameters, origins } = this.#setting;
    const name = slotName(subject.slot, subject.action);
    // A stage's input counts as the origin of an equal value, unless that is so short that it may
    // be chance.
    const isPasted = (one: CompiledParameter) =>
      one.isInput &&
      (sharesWord(one.name, name) ||
        (typeof value !== "boolean" && /\D{3}|\d{4}/.test(asText(value))));
    const all = parameters.withValue(value)
      .filter((one) =>
        (one.from === "literal" || isPasted(one)) && suitsParameter(subject, one.name, origins)
      );
    const [only, other] = all.length > 1 ? all.filter((one) => sharesWord(one.name, name)) : all;
    if (all.length === 0 || (only && !other)) return only;
    const target = `@${subject.action.at}.${argumentOf(subject.slot)}`;
    const names = all.map((one) => one.name).join(" and ");
    const hint = `--bind '${target}=$${all[0]!.name}' chooses`;
    throw compileError(`${names} have the same value, and ${target} could be either`, hint);
  }

  /** Parameters, dates, and in text that is no prose the values of responses, wherever they stand as words. */
  #text(subject: SlotInAction, text: string): SlotPiece[] {
    const { slot, action } = subject;
    const { parameters, origins } = this.#setting;
    const meanings = new Map<string, () => SlotPiece[] | undefined>();
    for (const { name, recorded, from } of parameters.all) {
      const isWithin = from === "variable" && text !== asText(recorded) &&
        /\D{3}|\d{4}/.test(asText(recorded)) && splitAtWords(text, [asText(recorded)]).length > 1;
      if (isWithin) meanings.set(asText(recorded), () => [{ kind: "parameter", name }]);
    }
    for (const { name, recorded } of parameters.literals().toReversed()) {
      meanings.set(
        asText(recorded),
        () => (this.#unfreeze(parameters.named(name), subject), [{ kind: "parameter", name }]),
      );
    }
    for (const value of this.#isProse(subject, text) ? [] : origins.within(action, text)) {
      if (!meanings.has(value) && !this.recovery.isOwn(value)) {
        meanings.set(value, () => this.recovery.originOf(subject, value));
      }
    }
    for (const date of text.match(DATE) ?? []) {
      if (meanings.has(date) || this.#constants.includes(date)) continue;
      const details = dateDetails(date, { name: "", recordedAt: action.createdAt });
      const name = action.record.kind === "process" && slotName(slot, action) || "date";
      if (details) meanings.set(date, () => [this.#added(name, { recorded: date, ...details })]);
    }
    const words = [...meanings.keys()].sort((a, b) => b.length - a.length);
    const parts = splitAtWords(text, words);
    return replaced(
      parts,
      words.map((word, at) => parts.includes(at) && meanings.get(word)!() || [constant(word)]),
    );
  }

  /** Text that someone wrote for people, as opposed to a search expression, a path or code. */
  #isProse({ slot, action }: SlotInAction, text: string): boolean {
    const isCode = action.record.kind === "process" && slot.path[0] === "argv" &&
      slot.path[1] === inlineCodeAt(action.record.argv);
    return action.write && !isCode && /\S\s+\S/.test(text) && literalOf(slot) !== undefined;
  }

  /** Says how to build written text, if it quotes what a response held. */
  #quotation(subject: SlotInAction, text: string): string | undefined {
    const { slot, action } = subject;
    if (!this.#isProse({ action, slot: { ...slot, pieces: [constant(text)] } }, text)) {
      return undefined;
    }
    const { origins, parameters } = this.#setting;
    const isNews = (value: string) =>
      !this.recovery.isOwn(value) && parameters.withValue(value).length === 0;
    const quoted = new Map([...quotedIn(text, action, origins)].filter(([value]) => isNews(value)));
    const [words, parts] = [[...quoted.keys()], splitAtWords(text, [...quoted.keys()])];
    if (parts.length === 1) return undefined;
    for (const location of quoted.values()) {
      this.recovery.noteUse(location, action);
      (action.quotes ??= []).push(location.document.action.id);
    }
    const template = parts.map((part) =>
      typeof part === "string" ? part : bindReference(quoted.get(words[part]!)!, parameters)
    );
    const flag = `--bind ${shellQuote(`@${action.at}.${argumentOf(slot)}=${template.join("")}`)}`;
    const shown = clip(flag, 1000);
    return `its text quotes a response; to have it built in each run, compile with ${shown}`;
  }

  /** A parameter that the author named keeps no date or quotation as its default either. */
  #unfreeze(parameter: CompiledParameter, subject: SlotInAction): void {
    const { name, recorded } = parameter;
    const fullName = `${name} ${slotName(subject.slot, subject.action)}`;
    const date = dateDetails(recorded, { name: fullName, recordedAt: subject.action.createdAt });
    if (date) Object.assign(parameter, date);
    else if (typeof recorded === "string" && recorded === subject.slot.sent) {
      parameter.advice ??= this.#quotation(subject, recorded);
    }
  }

  #added(name: string, details: Omit<CompiledParameter, "name" | "from">): SlotPiece {
    return { kind: "parameter", name: this.#setting.parameters.add(name, details).name };
  }
}
