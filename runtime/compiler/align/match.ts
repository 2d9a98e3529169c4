/** Lays the traces side by side, so that what each did at the same point becomes one row. */
import { asText } from "../../base/json.ts";
import { mentions } from "../ir/scalars.ts";
import { actionKind, type RecordedAction, type Slot } from "../normalize/actions.ts";
import type { Demonstration } from "../normalize/demonstration.ts";
import { sightingsOf } from "../normalize/sightings.ts";
import { splitAtWords } from "../normalize/words.ts";
import { fold } from "./fold.ts";

/** What stands for one step in each demonstration that has it. The first entry is its model. */
export type AlignedRow = Map<Demonstration, RecordedAction[]>;

const MOST_SIGHTINGS = 50;

/** The first demonstration gives the order. What only another did goes after what that one did before it. */
export function align(demos: Demonstration[]): AlignedRow[] {
  const rows: AlignedRow[] = [];
  for (const demo of demos) {
    const groups = fold(demo);
    const matched = rows.length > 0 ? matchRows(groups, demo, rows) : new Map();
    let next = 0;
    for (const group of groups) {
      const row: AlignedRow | undefined = matched.get(group);
      if (row) next = Math.max(next, rows.indexOf(row.set(demo, group)) + 1);
      else rows.splice(next++, 0, new Map([[demo, group]]));
    }
  }
  return rows;
}

/**
 * Pairs the most alike first. Of two reads that are equally like a row the later one is taken,
 * since the earlier was most likely a first try.
 */
function matchRows(groups: RecordedAction[][], demo: Demonstration, rows: AlignedRow[]) {
  const known = Map.groupBy(rows, (row) => kindOf([...row.values()][0]![0]!));
  const traits = new Map(
    rows.map((row) => [row, [...row].map(([one, [first]]) => traitsOf(first!, one))]),
  );
  const pairs = [...Map.groupBy(groups, ([first]) => kindOf(first!))].flatMap(([kind, own]) =>
    own.flatMap((group, at) => {
      const mine = traitsOf(group[0]!, demo);
      const alike = known.get(kind) ?? [];
      return alike.map((row, place) => ({
        group,
        row,
        score: Math.max(...traits.get(row)!.map((theirs) => likeness(mine, theirs))),
        distance: Math.abs(at - place - (group[0]!.write ? 0 : own.length - alike.length)),
      }));
    })
  ).sort((a, b) => b.score - a.score || a.distance - b.distance);
  const [matched, taken] = [new Map<RecordedAction[], AlignedRow>(), new Set<AlignedRow>()];
  for (const { group, row } of pairs) {
    if (matched.has(group) || taken.has(row)) continue;
    matched.set(group, row);
    taken.add(row);
  }
  return matched;
}

function kindOf(action: RecordedAction): string {
  const { record } = action;
  if (record.kind === "browser") return `browser ${record.op}`;
  // Another demonstration may have run in another folder.
  return record.kind === "process" ? `${record.argv[0]} ${record.write}` : actionKind(action);
}

/** For each argument, all that could explain it: its value, an input, or a field of an answer. */
function traitsOf(action: RecordedAction, demo: Demonstration): Map<string, Set<string>> {
  const ofSlot = (slot: Slot) => [
    `= ${asText(slot.sent ?? null)}`,
    ...inputsIn([slot], demo),
    ...templateOf(slot, demo),
    ...sightingsOf(demo, { slot, action }).slice(0, MOST_SIGHTINGS).map(({ document, path }) => {
      const source = document.action;
      return `@ ${kindOf(source)} ${inputsIn(source.slots, demo)} ${
        path.findLast((key) => typeof key === "string")
      }`;
    }),
  ];
  return new Map(action.slots.map((slot) => [String(slot.path), new Set(ofSlot(slot))]));
}

function inputsIn(slots: Slot[], { parameters }: Demonstration): string[] {
  return parameters.given()
    .filter(({ recorded }) => slots.some(({ sent }) => mentions(asText(sent ?? ""), recorded)))
    .map(({ name }) => `$${name}`);
}

/** "Laptop for Ann" and "Laptop for Bob" are one text, if Ann and Bob were one input. */
function templateOf({ sent }: Slot, { parameters }: Demonstration): string[] {
  const inputs = parameters.given();
  const parts = typeof sent === "string"
    ? splitAtWords(sent, inputs.map(({ recorded }) => asText(recorded)))
    : [];
  const isTemplate = parts.some((part) => typeof part === "number") &&
    parts.some((part) => typeof part === "string" && part !== "");
  return isTemplate
    ? [
      `~ ${
        parts.map((part) => typeof part === "string" ? part : `$${inputs[part]!.name}`).join("")
      }`,
    ]
    : [];
}

/** An argument that the same input explains counts for more than one that only has the same value. */
function likeness(a: Map<string, Set<string>>, b: Map<string, Set<string>>): number {
  return [...new Set([...a.keys(), ...b.keys()])].reduce((sum, path) => {
    if (!a.has(path) || !b.has(path)) return sum - 0.25;
    const shared = [...a.get(path)!.intersection(b.get(path)!)];
    if (shared.some((one) => one.startsWith("~"))) return sum + 2;
    return sum + (shared.some((one) => !one.startsWith("=")) ? 1.5 : Math.min(shared.length, 1));
  }, 0);
}
