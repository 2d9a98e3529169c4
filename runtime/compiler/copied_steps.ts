/**
 * The steps of a replayed Play are not inferred again. They are copied as that Play wrote them, with
 * its parameters, files and permissions, and the work that was recorded after them is added.
 */
import {
  asText,
  type Json,
  type JsonObject,
  mapScalars,
  objectAt,
  own,
  parseJson,
} from "../base/json.ts";
import { isNamedBy, type Literal } from "../plays/format/literals.ts";
import { type PlayParameter, SHAPES_FILE, type Step } from "../plays/format/play.ts";
import type { Grant } from "../sandbox/grant.ts";
import { compileError, type Decisions } from "./decisions.ts";
import type { Templates } from "./emit/templates.ts";
import type { TypedParameter } from "./emit/typing.ts";
import { splitAtWords } from "./normalize/words.ts";
import {
  argumentOf,
  constant,
  leavesOf,
  literalOf,
  type RecordedAction,
  type Slot,
  valueAt,
} from "./normalize/actions.ts";

export interface CopiedStep {
  /** Its `@N`. */
  id: number;
  step: Step;
  /** As the frontmatter has it. */
  entry: JsonObject;
}

/** A Play that was replayed into a workspace, where its steps are the first responses. */
export interface ReplayedPlay {
  name: string;
  steps: CopiedStep[];
  parameters: PlayParameter[];
  /** Those that the parameters had, and when the run began. */
  values: JsonObject;
  clock: string;
  permissions?: Partial<Grant>;
  undecided: Literal[];
  /** What the Play as a whole expects, as its frontmatter has it. */
  expect?: Json;
  /** The texts of its package, other than main.ts. */
  files: Record<string, string>;
  /** Its presentation, and the keys of the frontmatter that go with that. */
  body?: { code: string; keys: JsonObject };
  /** What the presentation gave, as JSON text. */
  result?: string;
}

/** Only a value that holds no reference has a slot, which `--param` and `--bind` can change. */
export function asCopy(
  action: RecordedAction,
  copied: CopiedStep,
  play: ReplayedPlay,
): RecordedAction {
  const { step, entry } = copied;
  const { argv, env, params } = entry;
  const values = step.kind === "process.exec" ? { argv: argv!, env: env ?? {} } : objectAt(params);
  const slots = [...leavesOf(values)]
    .filter(([path, value]) => path.length > 0 && !/[$@]/.test(asText(value)))
    .map(([path, value]): Slot => ({ path, pieces: [constant(value)], sent: value }));
  for (const slot of slots) {
    const name = `${step.name}.${argumentOf(slot)}`;
    slot.isSettled = !play.undecided.some((literal) => isNamedBy(name, literal));
  }
  const needs = play.steps.filter((other) => step.needs.includes(other.step.name));
  const isAfter = ({ step: { name } }: CopiedStep) => step.after?.includes(name);
  // A rule keeps it from being taken for a repeat, a page, or a turn of a loop.
  const record = { ...action.record, rule: action.record.rule ?? { held: true } };
  const inputs = needs.filter((other) => !isAfter(other)).map(({ id }) => id);
  return {
    ...action,
    record,
    slots,
    copied: { ...copied, needs: needs.map(({ id }) => id), inputs },
  };
}

/** `--param repo=alpha` replaces each whole value "alpha". Within a query or a text it cannot. */
export function replaceLiterals(action: RecordedAction, { param }: Decisions): void {
  const { step, entry } = action.copied!;
  for (const [name, text] of Object.entries(param)) {
    const whole = action.slots.filter((slot) => asText(literalOf(slot) ?? "") === text);
    const { type: _type, endpoint: _endpoint, method: _method, ...values } = entry;
    const mentions = [...leavesOf(values)].filter(([, value]) =>
      typeof value === "string" && splitAtWords(value, [text]).some((part) => part === 0)
    );
    if (mentions.length > whole.filter(({ sent }) => typeof sent === "string").length) {
      throw compileError(
        `the step ${step.name} is copied as it is written, and has ${text} within a value`,
        `leave --param ${name} out, and write $${name} into the step of the compiled Play`,
      );
    }
    for (const slot of whole) slot.pieces = [{ kind: "parameter", name }];
  }
}

export function copiedEntry(
  { copied, slots, listKey }: RecordedAction,
  templates: Templates,
): JsonObject {
  // A copy, since the same trace may be compiled again.
  const entry = mapScalars(copied!.entry, (value) => value) as JsonObject;
  const values = copied!.step.kind === "process.exec" ? entry : entry.params;
  for (const { path, pieces } of slots.filter((slot) => literalOf(slot) === undefined)) {
    const holder = valueAt(values, path.slice(0, -1)) as Record<string | number, Json>;
    holder[path.at(-1)!] = templates.pieces(pieces);
  }
  // Later work reads its list to the end. To fetch more pages would change what the other steps see.
  const isUnchecked = listKey && !entry.all_pages && !entry.whole_list;
  return isUnchecked ? { ...entry, whole_list: listKey === "up_to_size" ? listKey : true } : entry;
}

/** All of the replayed Play's parameters stay as it declared them. `--params` chooses the first ones. */
export function withDeclared(
  typed: TypedParameter[],
  play: ReplayedPlay,
  chosen: Decisions,
): TypedParameter[] {
  const declared = play.parameters.map((parameter): TypedParameter => {
    const { name, required } = parameter;
    const recorded = own(play.values, name)!;
    const isNew = recorded === undefined || Object.hasOwn(chosen.param, name);
    if (isNew && typed.some((one) => one.name === name)) {
      throw compileError(`${play.name} has a parameter ${name} already`, "use another name");
    }
    const isNeeded = required && parameter.default === undefined;
    return { ...parameter, recorded, advice: isNeeded ? `${play.name} asks for it` : undefined };
  });
  const all = new Map([...typed, ...declared].map((parameter) => [parameter.name, parameter]));
  const names = [...chosen.params, ...declared.map(({ name }) => name), ...all.keys()];
  return [...new Set(names)].flatMap((name) => all.get(name) ?? []);
}

/** The Play's own grant, and what the processes that were added need. */
export function widened(
  play: ReplayedPlay,
  added: Partial<Grant> | undefined,
): Partial<Grant> | undefined {
  const { permissions: own, steps, name } = play;
  if (!own && added && steps.some(({ step }) => ["process.exec", "agent"].includes(step.kind))) {
    throw compileError(
      `the new processes need permissions, and ${name} does not declare what its own need`,
      `add permissions to ${name} and fork it again, or rote skip the new processes`,
    );
  }
  if (!own || !added) return own ?? added;
  const union = (key: "read" | "write" | "env") =>
    (own[key] ?? added[key]) && [...new Set([...own[key] ?? [], ...added[key] ?? []])];
  const net = own.net || added.net;
  return { read: union("read"), write: union("write"), net, env: union("env") };
}

/** What the replay did not show, such as the answer of a skipped step, is as the Play had it. */
export function withKnownShapes(shapes: JsonObject, { files }: ReplayedPlay): JsonObject {
  const known = objectAt(parseJson(files[SHAPES_FILE] ?? "{}"));
  const merged = Object.entries(shapes)
    .map(([step, shape]) => [step, { ...objectAt(own(known, step)), ...objectAt(shape) }]);
  return { ...known, ...Object.fromEntries(merged) };
}
