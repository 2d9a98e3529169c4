/** Finds, within one trace, the actions that are turns of one loop. */
import { asText, canonicalJson } from "../../base/json.ts";
import { mentions } from "../ir/scalars.ts";
import {
  actionKind,
  hasRule,
  leavesOf,
  type RecordedAction,
  valueAt,
} from "../normalize/actions.ts";
import { affinity } from "../normalize/affinity.ts";
import type { Demonstration } from "../normalize/demonstration.ts";
import { patternOf, sightingsOf } from "../normalize/sightings.ts";
import type { ValueLocation } from "../normalize/value_index.ts";

/** An action whose slot has the value that stands in this place. */
interface Claim {
  action: RecordedAction;
  location: ValueLocation;
  text: string;
  /** The same for all that take this field, in this slot, of any element. */
  role: string;
  /** A small number under a name that does not fit, which may well be there by chance. */
  isWeak: boolean;
}

/**
 * Gives the actions in groups, each at the place of its first. Actions of one kind are a group if
 * they take the same field of different elements of a list, or of the answers of an earlier group.
 */
export function fold(demo: Demonstration): RecordedAction[][] {
  const groupOf = new Map<RecordedAction, RecordedAction[]>();
  for (const { actions } of demo.statedLoops) for (const one of actions) groupOf.set(one, actions);
  const free = demo.actions.filter((one) => !hasRule(one) && !one.problem && !groupOf.has(one));
  const claims = [...Map.groupBy(free, classOf)].filter(([, peers]) => peers.length > 1)
    .flatMap(([name, peers]) => peers.flatMap((action) => claimsOf(demo, action, name)));
  const byAction = Map.groupBy(claims, ({ action }) => action);
  const byRole = Map.groupBy(
    claims,
    ({ role, location }) => `${role} ${location.document.action.id}`,
  );
  for (const first of demo.actions) {
    if (groupOf.has(first)) continue;
    const starts = new Map(
      byAction.get(first)?.map((one) => [`${one.role} ${one.location.document.action.id}`, one]),
    );
    const [members = [first]] = [...starts.values()].map(({ role, location }) => {
      const source = location.document.action;
      const all = (groupOf.get(source) ?? [source]).flatMap(({ id }) =>
        byRole.get(`${role} ${id}`) ?? []
      );
      return turnsAmong(all.filter(({ action }) => !groupOf.has(action)), first, demo);
    }).filter((turns) => turns.length > 1).sort((a, b) => b.length - a.length);
    for (const member of members) groupOf.set(member, members);
  }
  return [...new Set(demo.actions.map((action) => groupOf.get(action)!))];
}

/** A list among the arguments of a call may be longer in one turn than in another. */
function classOf(action: RecordedAction): string {
  const paths = action.slots.map(({ path }) =>
    action.record.kind === "process" ? String(path) : path[0]
  );
  return canonicalJson([actionKind(action), [...new Set(paths)].sort(), action.condition ?? null]);
}

function claimsOf(demo: Demonstration, action: RecordedAction, name: string): Claim[] {
  return action.slots.flatMap((slot) => {
    const text = asText(slot.sent ?? null);
    if (demo.parameters.withValue(text).length > 0 && !/^\d{1,3}$/.test(text)) return [];
    return sightingsOf(demo, { slot, action }).map((location) => ({
      action,
      location,
      text,
      role: `${name} ${slot.path} ${location.document.prefix} ${patternOf(location.path)}`,
      isWeak: /^\d{1,3}$/.test(text) && slot.pieces[0]!.kind === "constant" &&
        affinity({ slot, action }, location) === 0,
    }));
  });
}

/** One action for each element. Of two that take the same element, the one that is more like the first. */
function turnsAmong(claims: Claim[], first: RecordedAction, demo: Demonstration): RecordedAction[] {
  const sent = new Set(first.slots.map(({ path, pieces }) => canonicalJson([path, pieces])));
  const likeness = (action: RecordedAction) =>
    action.slots.filter(({ path, pieces }) => sent.has(canonicalJson([path, pieces]))).length;
  const ranked = [...Map.groupBy(claims, ({ action }) => action)]
    .map(([action, own]) => ({ own, order: action.order, likeness: likeness(action) }))
    .sort((a, b) => b.likeness - a.likeness || a.order - b.order);
  const taken = new Map<string, Claim>();
  const keyOf = ({ location }: Claim) => `${location.document.action.id} ${location.path}`;
  // A pasted value may fit several elements, and leaves the one that a reference names.
  const named = new Set(ranked.flatMap(({ own }) => own.length === 1 ? keyOf(own[0]!) : []));
  for (const { own } of ranked) {
    const free = own.filter((one) => !taken.has(keyOf(one)));
    const claim = free.find((one) => !named.has(keyOf(one))) ?? free[0];
    if (claim) taken.set(keyOf(claim), claim);
  }
  const turns = [...taken.values()];
  const isChance = turns.length === 2 && turns.some(({ isWeak }) => isWeak);
  const isOneValue = new Set(turns.map(({ text }) => text)).size < 2 &&
    new Set(turns.map(({ action }) => canonicalJson(action.exchanges[0]!.sent))).size < 2;
  const isSameItem = new Set(turns.map(({ text }) => text)).size < 2 &&
    new Set(turns.map(({ location }) => location.document)).size < 2;
  if (isChance || isOneValue || isSameItem || areNamed(turns, demo)) return [];
  const actions = turns.map(({ action }) => action).sort((a, b) => a.order - b.order);
  return actions.includes(first) ? actions : [];
}

/** Two items that two inputs name, such as a source and a target, are two picks and no loop. */
function areNamed(turns: Claim[], { parameters }: Demonstration): boolean {
  const inputs = parameters.given().filter(({ recorded }) => !/^\d{1,3}$/.test(asText(recorded)));
  if (turns.length > inputs.length) return false;
  const names = turns.map(({ location: { document, path } }) => {
    const at = path.findLastIndex((key) => typeof key === "number");
    const values = [...leavesOf(valueAt(document.value, path.slice(0, at + 1))!)]
      .filter(([inner, value]) => at >= 0 && inner.length <= 1 && asText(value).length < 100);
    return inputs.filter(({ recorded }) => values.some(([, value]) => mentions(value, recorded)));
  });
  return names.every((own) =>
    own.some((input) => names.filter((all) => all.includes(input)).length === 1)
  );
}
