/** The tests that could have told some values from the rest. They serve as filters and as branches. */
import type { Json } from "../../base/json.ts";
import type { PathKey } from "../../query/paths.ts";
import { followPath, valueOf } from "../ir/evaluate.ts";
import {
  allOf,
  compare,
  ELEMENT,
  type Expr,
  keyOf,
  lengthOf,
  literal,
  negated,
  pathOf,
  type Predicate,
} from "../ir/expression.ts";
import type { Binder, TreeNode, TurnScope } from "../ir/tree.ts";
import { isName } from "../normalize/affinity.ts";
import { dataFieldsOf, type ExplainContext, fieldsOf, listsIn } from "./context.ts";
import {
  againstBounds,
  againstConstants,
  type FieldTest,
  onAffixes,
  onMarkers,
  onPresence,
  type TestedField,
} from "./field_tests.ts";
import { COST, type Ranked } from "./ranks.ts";
import { againstClock, againstKnowns, inOtherLists } from "./relative_tests.ts";
import { type FieldVisibility, visibilityOf } from "./visibility.ts";

export interface TestCase {
  scope: TurnScope;
  value: Json;
  isWanted: boolean;
}

export interface RankedTest extends Ranked<Predicate> {
  field: PathKey[];
  basis: "input" | "state" | "clock" | "constant" | "other";
  /** A query of the agent's named its field. */
  isNamed: boolean;
  /** The parameter that it compares with. */
  input?: string;
}

/** What a field can be compared with. */
export interface TestSetting {
  /** Inputs, and the ids and names of the items at hand. */
  knowns: { value: Expr; name: string; wasAsked?: boolean; isIdle?: boolean; isId?: boolean }[];
  /** Other lists, in which an item may or may not be. */
  lists: Expr[];
  markers: ExplainContext["markers"];
  /** The nodes whose answers the values are from. */
  sources: TreeNode[];
  /** For the items of a list within an item, the field that holds it, and what the agent saw. */
  within?: { path: PathKey[]; visibility: FieldVisibility };
  /** The values are whole answers. That one has a certain name says nothing about the others. */
  isBranch?: boolean;
  isNested?: boolean;
}

const SAMPLE = 100;

export function testSetting(
  subject: Expr,
  at: { loop?: Binder; scope: TurnScope },
  context: ExplainContext,
): TestSetting {
  const { loop, scope } = at;
  const sources = context.nodesIn([subject.kind === "item" ? subject.loop.list! : subject]);
  // To find an item by another of the same list fits too much by chance.
  const ofItems = context.itemsIn(loop).filter((item) =>
    item.kind !== "pick" || keyOf(item.list) !== keyOf(subject)
  ).flatMap((item) =>
    fieldsOf([valueOf(item, scope) ?? null], 1).filter(([key]) =>
      key === undefined || isName(String(key))
    )
      .map((path) => ({ value: pathOf(item, path), name: String(path[0] ?? "") }))
  );
  return {
    knowns: [
      ...context.inputs().map((value) => {
        const wasAsked = sources.some(({ model, demo }) => context.sends(model, value.name, demo));
        const isId = context.isId(value.name);
        return { value, name: value.name, wasAsked, isId, isIdle: context.isIdle(value.name) };
      }),
      ...subject.kind === "item" ? [] : ofItems,
    ],
    lists: context.recent().filter(({ node, look }) =>
      !look && !node.loop && !sources.includes(node)
    )
      .flatMap(({ value }) => listsIn(value, scope)),
    markers: context.markers,
    sources,
  };
}

/** Many of them do not fit the cases. The caller keeps those that do. */
export function testsOn(subject: Expr, all: TestCase[], setting: TestSetting): RankedTest[] {
  const cases = [true, false].flatMap((side) =>
    all.filter((one) => one.isWanted === side).slice(0, SAMPLE)
  );
  // A key such as a day or an id is data, and the next answer has other ones.
  const paths = (setting.isBranch ? dataFieldsOf : fieldsOf)(cases.map(({ value }) => value))
    .filter((path) => !path.some((key) => /^\d/.test(String(key))));
  const { path: outer = [], visibility = visibilityOf(setting.sources, paths) } = setting.within ??
    {};
  return paths.flatMap((path) => {
    const field = {
      of: pathOf(subject, path),
      path,
      name: String(path.at(-1) ?? ""),
      visibility,
      isNullWithParent: path.length > 1 &&
        cases.every(({ value }) =>
          followPath(value, path) !== null || followPath(value, path.slice(0, -1)) === null
        ),
      cases: cases.map((one) => ({ ...one, value: followPath(one.value, path) })),
    };
    const generators = field.cases.some(({ value }) => Array.isArray(value)) ? [onList] : [
      onPresence,
      againstKnowns,
      againstClock,
      againstConstants,
      onAffixes,
      onMarkers,
      againstBounds,
      inOtherLists,
    ];
    const whole = [...outer, ...path];
    const [extra, isNamed] = [visibility.costOf(whole), visibility.isNamed(whole)];
    return generators.flatMap((generate) => generate(field, setting))
      .map((test) => ({ isNamed, ...test, field: path, cost: test.cost + extra }));
  });
}

/** `.labels | length == 0`, and `any(.labels[]; .name == "bug")`. */
function onList(field: TestedField, setting: TestSetting): FieldTest[] {
  const lists = field.cases.map((one) => ({
    ...one,
    value: Array.isArray(one.value) ? one.value : [],
  }));
  const length = lengthOf(field.of);
  const emptiness = (["==", ">"] as const).map((operator): FieldTest => (
    { value: compare(length, operator, literal(0)), cost: COST.emptiness, basis: "other" }
  ));
  if (setting.isNested) return emptiness;
  const lengths = {
    ...field,
    of: length,
    name: "count",
    cases: lists.map((one) => ({ ...one, value: one.value.length })),
  };
  const elements = lists.flatMap((one) => one.value.map((value) => ({ ...one, value })));
  const inner = testsOn(ELEMENT, elements, { ...setting, lists: [], within: field, isNested: true })
    .filter(({ cost }) => cost < COST.severalValues);
  return [
    ...emptiness,
    ...againstKnowns(lengths, setting).filter(({ cost }) => cost === COST.comparesWithInput),
    ...againstBounds(lengths, setting).filter(({ cost }) => cost === COST.threshold),
    ...inner.flatMap((test) => {
      const any: Predicate = { kind: "any", list: field.of, test: test.value };
      // That no check has failed is not that all have passed, nor is that there are none.
      const every: Predicate = { ...any, kind: "every" };
      const all = test.basis === "state" ? [every, allOf([emptiness[1]!.value, every])] : [];
      return [any, ...all].flatMap((one) => [one, negated(one)]).map((value) => ({
        ...test,
        value,
        cost: test.cost + COST.nested,
      }));
    }),
  ];
}

/** Whether a test says that an item has an input's value. */
export function isPositive({ input, value }: RankedTest): boolean {
  const test = value.kind === "any" ? value.test : value;
  return input !== undefined &&
    (test.kind === "mentions" || test.kind === "affix" ||
      (test.kind === "compare" && test.operator === "=="));
}
