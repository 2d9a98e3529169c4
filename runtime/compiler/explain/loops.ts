/** Finds calls or processes that were repeated over the elements of a list, and makes one loop of them. */
import { asText, canonicalJson, type Json } from "../../base/json.ts";
import {
  actionKind,
  constant,
  hasRule,
  literalOf,
  type PlaySelection,
  type RecordedAction,
  type Slot,
  type SlotPiece,
  tidy,
  valueAt,
} from "../normalize/actions.ts";
import { affinity, FITS } from "./affinity.ts";
import { compileError } from "../decisions.ts";
import {
  type IndexedDocument,
  isQuotable,
  type ValueIndex,
  type ValueLocation,
} from "./value_index.ts";
import type { ParameterSet } from "../parameters.ts";
import { type PathKey, piped } from "../../query/paths.ts";
import { comparison, elementFields, EVERY, notesOn, pickOf } from "./picks.ts";
import {
  aligned,
  explainValues,
  type IterationSource,
  type IterationSources,
} from "./iterations.ts";

/** The elements that a loop goes over. */
interface Domain {
  document: IndexedDocument;
  /** The path of an element, with `EVERY` where they differ. */
  pattern: PathKey[];
  elements: { path: PathKey[]; value: Json }[];
  /** A test that picks those which were visited, if that is not all of them. */
  filter?: string;
}

export class Loops {
  readonly #origins: ValueIndex;
  readonly #parameters: ParameterSet;
  #lastId: number;
  readonly #turns = new Map<number, RecordedAction>();
  readonly #loopOf = new Map<RecordedAction, RecordedAction>();
  readonly #documents = new Map<RecordedAction, IndexedDocument>();
  readonly #roots = new Map<RecordedAction, IterationSources>();
  readonly #byList = new Map<string, IterationSources>();

  /** `lastId` is the highest that any action has. */
  constructor(origins: ValueIndex, parameters: ParameterSet, lastId: number) {
    this.#lastId = lastId;
    this.#origins = origins;
    this.#parameters = parameters;
  }

  /** Gives the actions with each loop in the place of its first turn. */
  gather(actions: RecordedAction[]): RecordedAction[] {
    const candidates = actions.filter((action) => !hasRule(action) && !action.problem);
    const peers = Map.groupBy(
      candidates,
      (action) => canonicalJson([actionKind(action), action.slots.map(({ path }) => path)]),
    );
    const peersOf = new Map(
      [...peers.values()].flatMap((group) => group.map((action) => [action, group])),
    );
    return actions.flatMap((action) => {
      if (this.#loopOf.has(action)) return [];
      const free = (peersOf.get(action) ?? []).filter((peer) =>
        peer.order >= action.order && !this.#loopOf.has(peer)
      );
      return (free.length > 1 && this.#loopFrom(action, free, actions)) || action;
    });
  }

  /** The same place as seen from outside a loop, whose answer lists those of its turns. */
  lift(location: ValueLocation): ValueLocation {
    const { action, query } = location.document;
    const loop = query === undefined ? this.#loopOf.get(action) : undefined;
    if (!loop) return location;
    const path = [loop.members!.indexOf(action), ...location.path];
    return { document: this.#documents.get(loop)!, path };
  }

  #loopFrom(first: RecordedAction, peers: RecordedAction[], all: RecordedAction[]) {
    const found = first.slots.flatMap((_, at) => this.#domainsOf(first, at, peers))
      .sort((a, b) => b.members.length - a.members.length || b.rank - a.rank);
    for (const { domain, members } of found) {
      const loop = this.#build(domain, members);
      if (!loop) continue;
      for (const member of members) {
        this.#loopOf.set(member, loop);
        this.#turns.set(member.id, member);
      }
      loop.problem ??= interruption(loop, all, this.#loopOf);
      return loop;
    }
  }

  /** The lists that this slot goes through, from the first action on. */
  #domainsOf(first: RecordedAction, at: number, peers: RecordedAction[]) {
    const slot = first.slots[at]!;
    if (
      peers.every((peer) => canonicalJson(peer.slots[at]!.pieces) === canonicalJson(slot.pieces))
    ) return [];
    const places = (peer: RecordedAction) =>
      this.#placesOf(peer.slots[at]!, peer).map((one) => this.lift(one));
    const known = new Map(peers.map((peer) => [peer, places(peer)]));
    return known.get(first)!.flatMap((start) =>
      patternsOf(start).flatMap((pattern) => {
        const { document } = start;
        const field = start.path.slice(pattern.length);
        const byElement = new Map<string, RecordedAction>();
        const isOfField = (one: ValueLocation) =>
          one.document === document && fits(one.path, [...pattern, ...field]);
        const claims = peers.map((peer) => ({
          peer,
          keys: known.get(peer)!.filter(isOfField).map(({ path }) =>
            String(path.slice(0, pattern.length))
          ),
        })).sort((a, b) => a.keys.length - b.keys.length);
        // Elements can share a value, and then a turn looks like the repeat of an earlier one.
        const again = claims.flatMap((claim) =>
          Array.from({ length: claim.peer.repeats }, () => claim)
        );
        for (const { peer, keys } of [...claims, ...again]) {
          const key = keys.find((one) => !byElement.has(one));
          if (key !== undefined) byElement.set(key, peer);
        }
        const domain = byElement.size > 1 &&
          this.#domain(document, pattern, new Set(byElement.keys()));
        if (!domain || ![...byElement.values()].includes(first)) return [];
        const members = domain.elements.map(({ path }) => byElement.get(String(path))!);
        const fit = affinity({ slot, action: first }, start);
        const isEvident = literalOf(slot) === undefined || fit > 0 || members.length > 2 ||
          !/^\d{1,3}$/.test(asText(slot.sent));
        const arePicked = members.every((member) =>
          known.get(member)!.some((one) =>
            isOfField(one) &&
            pickOf(one, this.#parameters).by.at(-1) === "parameter"
          )
        );
        const rank = Math.min(fit, FITS) * 4 +
          (document.query === undefined ? 0 : document.isPeek ? -2 : 2) +
          (domain.filter ? 0 : 1) + document.order / 1e9;
        return isEvident && !(arePicked && !domain.filter) ? [{ domain, members, rank }] : [];
      })
    );
  }

  #placesOf(slot: Slot, action: RecordedAction): ValueLocation[] {
    const literal = literalOf(slot);
    if (slot.isSettled && literal !== undefined) return [];
    if (literal === undefined) {
      return slot.pieces.flatMap((piece) =>
        piece.kind === "selection" && this.#placeOf(piece) || []
      );
    }
    const whole = this.#origins.before(action, literal);
    const parts = whole.length > 0 || typeof literal !== "string" ? [] : [
      ...this.#origins.within(action, literal, isQuotable),
      ...literal.match(/[\w-]+/g)?.slice(0, 12) ?? [],
    ];
    return [...whole, ...parts.flatMap((part) => this.#origins.before(action, part))];
  }

  /** A query on the answer to one turn of a loop reads that turn, whatever the query is. */
  #placeOf(selection: PlaySelection): ValueLocation | undefined {
    const turn = this.#turns.get(selection.source);
    return this.#origins.locate(selection) ??
      (turn && { document: this.#origins.of(turn), path: [] });
  }

  /** Nothing unless the visited elements are all of them, or all that have a parameter's value. */
  #domain(document: IndexedDocument, pattern: PathKey[], visited: Set<string>): Domain | undefined {
    const all = expand(document.value, pattern);
    const elements = all.filter(({ path }) => visited.has(String(path)));
    if (elements.length === all.length) return { document, pattern, elements };
    for (const [path, value] of elementFields(elements[0]!.value)) {
      const [parameter] = this.#parameters.withValue(value);
      const has = (element: { value: Json }) =>
        asText(valueAt(element.value, path) ?? null) === asText(value);
      if (
        !parameter || !all.every((element) => has(element) === visited.has(String(element.path)))
      ) continue;
      return { document, pattern, elements, filter: comparison({ path, value, parameter }) };
    }
  }

  #build(domain: Domain, members: RecordedAction[]): RecordedAction | undefined {
    const { document, pattern, elements, filter } = domain;
    const pick = pickOf({ document, path: pattern }, this.#parameters);
    if (pick.by.includes("position")) return undefined;
    const query = piped(pick.query, filter ? `select(${filter})` : "");
    const forEach = { kind: "selection", source: document.action.id, query } as const;
    const listKey = canonicalJson(forEach);
    const isOverLoop = pattern.length === 1 && !filter &&
      document === this.#documents.get(document.action);
    const shared = (isOverLoop ? this.#roots.get(document.action) : this.#byList.get(listKey)) ??
      [];
    const values = elements.map(({ value }) => value);
    const item: IterationSource = { document, values, piece: (path) => ({ kind: "item", path }) };
    const roots = [item, ...shared.filter((root) => root.document !== document)];
    const first = members.reduce((a, b) => a.order < b.order ? a : b);
    const slots = first.slots.map((_, at) => this.#explain(members, at, roots));
    if (slots.includes(undefined)) return undefined;
    const loop: RecordedAction = {
      ...first,
      id: ++this.#lastId,
      slots: slots as Slot[],
      value: members.map(({ value }) => value),
      exchanges: members.flatMap(({ exchanges }) => exchanges),
      forEach,
      members,
      notes: notesOn(pick, document),
    };
    const answers = members.map((member) => this.#origins.of(member));
    const prefix = answers[0]!.prefix && `map(${answers[0]!.prefix})`;
    const value = answers.map((answer) => answer.value);
    const own: IndexedDocument = { action: loop, order: loop.order, prefix, value };
    this.#documents.set(loop, own);
    if (shared.length === 0) {
      shared.push(aligned(item, piped(`[${forEach.query}]`).replace(/^\[(\.[\w.]*)\[\]\]$/, "$1")));
    }
    shared.push(aligned({ ...item, document: own, values: value }, prefix));
    this.#roots.set(loop, shared);
    this.#byList.set(listKey, shared);
    return loop;
  }

  /** One slot for all the turns, or nothing if no rule gives each turn its value. */
  #explain(members: RecordedAction[], at: number, roots: IterationSources): Slot | undefined {
    const given = members.map((member) => member.slots[at]!);
    // If some iterations used a reference and others pasted the value, the reference names the
    // field for all.
    const named = given.map(({ pieces: [only, more] }) =>
      !more && only!.kind === "selection" && this.#origins.locate(only!)
    );
    const isMixed = given.some((slot) => literalOf(slot) !== undefined) && named.some(Boolean);
    const slots = isMixed
      ? given.map((slot, turn) => named[turn] ? { ...slot, pieces: [constant(slot.sent!)] } : slot)
      : given;
    const key = (named.find(Boolean) as ValueLocation | undefined)?.path.at(-1);
    const model = { slot: slots[0]!, action: members[0]!, key };
    if (slots.some(({ pieces }) => pieces.length !== model.slot.pieces.length)) return undefined;
    const parts = model.slot.pieces.map((piece, place) => {
      const pieces = slots.map((slot) => slot.pieces[place]!);
      if (pieces.every((other) => canonicalJson(other) === canonicalJson(piece))) return [piece];
      if (pieces.every((other) => other.kind === "constant")) {
        return explainValues(pieces.map(({ value }) => value), roots, model);
      }
      return pieces.every((other) => other.kind === "selection")
        ? this.#explainQueries(pieces, roots)
        : undefined;
    });
    return parts.includes(undefined)
      ? undefined
      : { ...model.slot, pieces: tidy(parts.flat() as SlotPiece[]) };
  }

  #explainQueries(selections: PlaySelection[], roots: IterationSources): SlotPiece[] | undefined {
    const values = selections.map((one) => this.#origins.locate(one));
    for (const root of roots) {
      const { action: source, prefix } = root.document;
      const turns = source.members;
      const { query } = selections[0]!;
      const readsItsTurn = root.document === this.#documents.get(source) &&
        turns!.length === selections.length &&
        selections.every((one, at) => one.source === turns![at]!.id && one.query === query);
      if (readsItsTurn && root.isAligned) {
        return [{ kind: "selection", source: source.id, query: piped(".[$item_index]", query) }];
      }
      if (readsItsTurn && (prefix !== "" || !values[0])) {
        return [{ kind: "selection", source: source.id, query: piped("$item", query) }];
      }
      const path = values[0]?.path ?? [];
      for (let start = 0; start <= path.length && !values.includes(undefined); start++) {
        const isOwn = (one: ValueLocation, at: number) =>
          this.lift(one).document.action.id === source.id &&
          String(one.path.slice(start)) === String(path.slice(start)) &&
          valueAt(one.document.value, one.path.slice(0, start)) === root.values[at];
        if (values.every((one, at) => isOwn(one!, at))) return [root.piece(path.slice(start))];
      }
    }
  }
}

/** A loop is one step, so nothing that it could affect or depend on may lie among its turns. */
function interruption(
  loop: RecordedAction,
  all: RecordedAction[],
  loopOf: Map<RecordedAction, RecordedAction>,
) {
  const last = Math.max(...loop.members!.map(({ order }) => order));
  const between = all.filter((action) =>
    action.order > loop.order && action.order < last && !loopOf.has(action)
  );
  const kinds = Map.groupBy(between, actionKind);
  const stranger = between.find((action) =>
    action.write && kinds.get(actionKind(action))!.length < loop.members!.length - 1
  );
  return stranger && compileError(
    `the write @${stranger.at} lies among the turns of the loop that starts at @${loop.at}`,
    "record the loop with --for-each, before or after that write",
  );
}

/** Each way to see the place as one element of a list: by one position, or within a loop by two. */
function patternsOf({ document, path }: ValueLocation): PathKey[][] {
  const positions = path.flatMap((key, at) => typeof key === "number" ? at : []);
  const over = (...varying: number[]) =>
    path.slice(0, varying.at(-1)! + 1).map((key, at) => varying.includes(at) ? EVERY : key);
  const isLooped = document.action.forEach && document.query === undefined;
  return positions.flatMap((at) => isLooped && at > 0 ? [over(0, at), over(at)] : [over(at)]);
}

function fits(path: PathKey[], pattern: PathKey[]): boolean {
  return path.length === pattern.length &&
    pattern.every((key, at) => key === EVERY ? typeof path[at] === "number" : key === path[at]);
}

function expand(
  value: Json | undefined,
  [key, ...rest]: PathKey[],
  path: PathKey[] = [],
): Domain["elements"] {
  if (key === undefined) return value === undefined ? [] : [{ path, value }];
  const keys = key !== EVERY ? [key] : Array.isArray(value) ? [...value.keys()] : [];
  return keys.flatMap((one) => expand(valueAt(value, [one]), rest, [...path, one]));
}
