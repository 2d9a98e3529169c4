/** Turns recorded browser actions into steps: refs into locators, and each browser into one chain. */
import type { Locator } from "../../../sdk/ts/browser.ts";
import { asText, type JsonObject } from "../../base/json.ts";
import { describeLocator } from "../../actions/browser/snapshot/elements.ts";
import type { PageOrigins as Reached } from "../../actions/browser/messages.ts";
import type { BrowserRecord, Response } from "../../workspace/trace.ts";
import {
  constant,
  leavesOf,
  literalOf,
  type RecordedAction,
  type Slot,
  type SlotPiece,
  tidy,
} from "./actions.ts";
import { compileError } from "../decisions.ts";
import { isUnlikelyCoincidence, type ValueIndex } from "./value_index.ts";
import type { ParameterSet } from "../parameters.ts";
import { queryPath } from "../../query/paths.ts";
import { splitAtWords } from "./words.ts";

export type RecordedBrowserAction = RecordedAction & { record: BrowserRecord };

type BrowsingContext = { parameters: ParameterSet; origins: ValueIndex; constants: string[] };

/** These leave the page as it is. */
const LOOKS = ["snapshot", "screenshot", "extract"];
/** Arguments that say how something is done, and are no values of the task. */
const MANNERS = "ref submit accept_dialog full_page key ms what within columns".split(" ");
/** Roles of elements that are data, and so may rightly be chosen by their place in a list. */
const LISTED = [
  "link",
  "option",
  "row",
  "cell",
  "listitem",
  "treeitem",
  "article",
  "heading",
  "generic",
];

export function isBrowsing<A extends RecordedAction>(
  action: A,
): action is A & RecordedBrowserAction {
  return action.record.kind === "browser";
}

export function isLook(action: RecordedAction): boolean {
  return isBrowsing(action) && LOOKS.includes(action.record.op);
}

/** A step reads the page that is open, so an extraction moves to just after the page that it read. */
export function placeExtractions(actions: RecordedAction[]): RecordedAction[] {
  for (const action of actions.filter(isBrowsing)) {
    if (action.record.page !== undefined) {
      action.order = action.record.page + 0.5 - 1 / (action.at + 2);
    }
  }
  return actions.toSorted((a, b) => a.order - b.order);
}

/** Gives each action its element and what it builds on, before values are traced to their origins. */
export function prepareBrowsing(
  actions: RecordedAction[],
  setting: BrowsingContext & { responses: Response[] },
): void {
  const last = new Map<string, RecordedBrowserAction>();
  const byId = new Map(setting.responses.map((one) => [one.id, one]));
  for (const action of actions.filter(isBrowsing)) {
    const { record } = action;
    const previous = last.get(record.session);
    if (previous) action.buildsOn = previous.id;
    action.problem ??= gapBefore(action, previous, byId);
    if (!isLook(action)) last.set(record.session, action);
    for (const slot of action.slots) slot.isSettled ||= isManner(slot, action);
    if (record.locators) locate(action, setting);
    if (record.usesCss) {
      action.notes.push("reads by CSS, which a restyling can break; a role outlasts one");
    }
    const page = byId.get(record.page ?? action.at) as BrowserRecord;
    if (page.hadChanged && LOOKS.includes(page.op)) {
      action.notes.push(
        "reads a page that had changed by itself; record rote browse wait TEXT before it, or a run may read too early",
      );
    }
  }
}

/** A literal that says how a browser does something. */
export function isManner(slot: Slot, action: RecordedAction): boolean {
  return isBrowsing(action) &&
    (action.record.op === "wait" || MANNERS.includes(slot.path[0] as string)) &&
    literalOf(slot) !== undefined;
}

/** An action on a page that only a dropped action led to would meet another page in a run. */
function gapBefore(
  { at, record }: RecordedBrowserAction,
  previous: RecordedBrowserAction | undefined,
  responses: Map<number, Response>,
) {
  if (record.op === "navigate") return undefined;
  const page = responses.get(record.page ?? at) as Response & BrowserRecord;
  const from = record.page === undefined ? record.from : page.to;
  const isKept = ({ skipped, status }: Response) => !skipped && status === "completed";
  if (previous && previous.record.to === from && isKept(page)) return undefined;
  for (let id = page.id; id > (previous?.at ?? 0); id--) {
    const one = responses.get(id);
    const isDropped = one?.kind === "browser" && one.session === record.session &&
      !LOOKS.includes(one.op) && !isKept(one) && (one.to !== one.from || id === page.id);
    if (!isDropped) continue;
    const fate = one.skipped ? "is skipped" : "failed";
    const undo = one.skipped ? `; rote skip --undo @${id} brings the way there back` : "";
    const hint = `rote skip @${at} drops it too${undo}`;
    return compileError(`@${at} is on a page that @${id} led to, which ${fate}`, hint);
  }
}

function locate(action: RecordedBrowserAction, setting: BrowsingContext): void {
  const { parameters, origins, constants } = setting;
  const { locators, role } = action.record;
  const ref = action.slots.find(({ path }) => path[0] === "ref")!;
  const { ref: _ref, ...sent } = action.exchanges[0]!.sent;
  const [rule] = ref.pieces;
  // The order of a page's buttons and fields says nothing about what they do.
  if (rule?.kind === "selection" && (LISTED.includes(role!) || !queryPath(rule.query))) {
    const pieces = [constant(role!)];
    action.slots.push({ path: ["target", "role"], pieces, sent: role, isSettled: true });
    action.exchanges[0]!.sent = { ...action.exchanges[0]!.sent, target: { role: role! } };
    return;
  }
  const piecesOf = (text: string) =>
    constants.includes(text) ? [constant(text)] : withParameters(text, parameters);
  const isCalled = (text: string) =>
    isUnlikelyCoincidence(text) && !constants.includes(text) &&
    origins.before(action, text).some(({ document }) => !isBrowsing(document.action));
  const isByParameter = ({ role: _role, name: _name, ...fallback }: Locator) =>
    [...leavesOf(fallback)].some(([path, value]) =>
      isWording(path) && piecesOf(asText(value)).some(({ kind }) => kind === "parameter")
    );
  // A number that came from a parameter or a call is no count.
  const isNamedByTask = ({ name = "" }: Locator) =>
    piecesOf(name).some(({ kind }) => kind === "parameter") || isCalled(name);
  const fitting = locators!.filter((one) => !one.any_count || !isNamedByTask(one));
  const target = fitting.find(isByParameter) ?? fitting[0];
  if (!target) {
    action.problem ??= compileError(
      `nothing tells the ${role} of @${action.at} from others of its name, so a run would have to guess`,
      `repeat it with a ref that a query chooses, as in '@N{map(select(…))[0].ref}', then rote skip @${action.at}`,
    );
    return;
  }
  const slots = [...leavesOf(target, ["target"])].map(([path, value]): Slot => {
    const pieces = isWording(path) ? piecesOf(asText(value)) : [constant(value)];
    const isFromCall = isWording(path) && pieces.every(({ kind }) => kind === "constant") &&
      isCalled(asText(value));
    return { path, pieces, sent: value, isSettled: !isFromCall };
  });
  action.slots = [...slots, ...action.slots.filter((slot) => slot !== ref)];
  action.exchanges[0]!.sent = { target, ...sent };
  const used = slots.flatMap(({ pieces }) => pieces).filter((one) => one.kind === "parameter");
  const names = new Set(used.map(({ name }) => `$${name}`));
  if (names.size > 0) {
    action.notes.push(`finds ${describeLocator(target)} by ${[...names].join(" and ")}`);
  } else if (Object.keys(target).length > 2 || rule?.kind === "selection") {
    action.notes.push(`always acts on ${describeLocator(target)}`);
  }
}

function isWording(path: Slot["path"]): boolean {
  return !["role", "levels", "any_count"].includes(path.at(-1) as string) &&
    !(path.at(-2) === "attributes" && ["name", "type"].includes(path.at(-1) as string));
}

/** A parameter stands for a whole name, and for a word of one if chance is unlikely. */
function withParameters(text: string, parameters: ParameterSet): SlotPiece[] {
  const fitting = parameters.given()
    .filter(({ recorded }) =>
      asText(recorded) !== "" &&
      (asText(recorded) === text || /\D{3}|\d{4}/.test(asText(recorded)))
    )
    .sort((a, b) => asText(b.recorded).length - asText(a.recorded).length);
  if (text === "" || fitting.length === 0) return [constant(text)];
  const whole = fitting.find(({ recorded }) => asText(recorded) === text);
  if (whole) return [{ kind: "parameter", name: whole.name }];
  const parts = splitAtWords(text, fitting.map(({ recorded }) => asText(recorded)));
  return tidy(
    parts.map((part) =>
      typeof part === "string" ? constant(part) : { kind: "parameter", name: fitting[part]!.name }
    ),
  );
}

/** The origins that the steps reached, those of pages that were skipped left out. */
export function originsOf(steps: RecordedAction[]): Partial<Reached> | undefined {
  const records = steps.filter(isBrowsing).map(({ record }) => record);
  if (records.length === 0) return undefined;
  const origins = new Set(records.flatMap((one) => one.origins ?? []));
  const resources = new Set(records.flatMap((one) => one.resources ?? [])).difference(origins);
  const others = resources.size > 0 ? [...resources].sort() : undefined;
  return { origins: [...origins].sort(), resources: others };
}

/** The keys of a step that say which browser it is in. */
export function browserKeys(
  record: BrowserRecord,
  previous: BrowserRecord | undefined,
): Partial<JsonObject> {
  const opens = previous?.session !== record.session;
  const fresh = opens && previous ? true : undefined;
  return { fresh, profile: opens ? record.profile : undefined };
}

/** What a step is called: its verb, and the name of what it acts on. */
export function purposeOfBrowsing({ op, arguments: given, locators, role }: BrowserRecord): string {
  if (op === "navigate") {
    const words = URL.parse(asText(given.url), "http://page")?.pathname.match(/[A-Za-z][\w-]+/g);
    return `open ${words?.at(-1) ?? "page"}`;
  }
  const acted = op === "press" ? given.key : locators?.[0]?.name || role;
  const object = op === "extract" ? given.what : acted;
  return [op, ...asText(object ?? "").match(/\p{L}+/gu)?.slice(0, 3) ?? []].join(" ");
}
