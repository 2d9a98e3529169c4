/** Explains the literals within a query that the agent typed: inputs, and values that it pasted or worked out. */
import { parseNumber } from "../../base/json.ts";
import { shellQuote } from "../../base/text.ts";
import { blankStringsAndComments, variablesIn } from "../../query/syntax.ts";
import { compileError } from "../decisions.ts";
import { EVERY, type Expr, keyOf, literal, type TypedQuery } from "../ir/expression.ts";
import type { TreeExpectation } from "../ir/tree.ts";
import { termsIn } from "../ir/walk.ts";
import { constant, type RecordedAction } from "../normalize/actions.ts";
import { isName, isNaming, isState } from "../normalize/affinity.ts";
import type { Demonstration } from "../normalize/demonstration.ts";
import type { CompiledParameter } from "../parameters.ts";
import type { ExplainContext, Hole } from "./context.ts";
import { figuresIn } from "./values/figures.ts";
import { looksLikeId } from "./values/judgment.ts";
import { expectListedNames } from "./listed_names.ts";
import { isOwn, originsOf } from "./values/origins.ts";
import { withParameters } from "./query_inputs.ts";
import { COST } from "./ranks.ts";
import { expectAsTypedOut, hasTyped, roleOfLiteral } from "./typed_out.ts";
import { bestOf } from "./values/values.ts";

/** A literal that is compared with, or a number that is calculated with, and the field before it. */
const OPERAND =
  /(?:(?<=\.)(\w+)\W{0,3}?)?\s*([=!<>]=|[<>]|\s[-+*/]|\/|(?<=[A-Za-z_"]):(?=\s))\s*(?:"([^"\\]+)"|(\d+(?:\.\d+)?)(?![\w.]))/dg;
/** Such a number equals some figure by chance. */
const SMALL = /^(\d\d?|\d+[05])$/;
const UNIT = /^(0|1|2|7|10|12|24|30|60|100|365|1000|1024|3600|86400|1000000)$/;

interface QueryPlace {
  demo: Demonstration;
  /** The action whose answer it reads. */
  action: RecordedAction;
  /** When it was typed. */
  order: number;
  /** It is a rule or a reference within a call. */
  isInCall?: boolean;
  /** It decides whether something is done. */
  isCondition?: boolean;
}

type OriginTest = (origin: Expr) => boolean;

export function explainQuery(
  typed: string,
  place: QueryPlace,
  context: ExplainContext,
): TypedQuery {
  const { demo } = place;
  const roleOf = (input: CompiledParameter) => roleOfLiteral(input, { typed, ...place }, context);
  const mayBeMeant = (input: CompiledParameter) => roleOf(input) !== "constant";
  const query = withParameters(typed, demo, { isIdle: (name) => context.isIdle(name), mayBeMeant });
  const code = blankStringsAndComments(query);
  const holes: Expr[] = [];
  const isCircular = circularIn(typed, place, context);
  const expectations = new Map<string, TreeExpectation>();
  let [text, done, problem] = ["", 0, undefined as TypedQuery["problem"]];
  for (const match of query.matchAll(OPERAND)) {
    const [whole, field = "", operator, quoted, digits] = match;
    const spelled = quoted ?? digits!;
    const isInCode = code[match.indices![2]![1] - 1] !== " ";
    if (!isInCode || demo.recording.decisions.constants.includes(spelled)) continue;
    const isEquality = /[=!]=/.test(operator!);
    const value = quoted ?? parseNumber(digits!);
    const slot = { path: [field], pieces: [constant(value)], sent: value };
    const action = { ...place.action, order: Math.ceil(place.order), write: true };
    const hole: Hole = { slot, action, observations: [{ scope: demo.root, action, value }] };
    const isCompared = /[=<>]/.test(operator!) && SMALL.test(digits ?? "") && !isNaming(field);
    const isNoOrigin = (origin: Expr) =>
      isCircular(origin) || (isCompared && !isOfField(origin, field));
    const input = isEquality && quoted && demo.parameters.withValue(quoted).find(mayBeMeant);
    const found = input
      ? { kind: "param", name: input.name } as const
      : isEquality
      ? comparedValue(hole, { isNoOrigin, source: place.action }, context)
      : quoted === undefined &&
        (!UNIT.test(spelled) || (/[-+:]/.test(operator!) && Number(spelled) > 1)) &&
        figureOf(hole, { isNoOrigin, isBound: /[<>]/.test(operator!) }, context);
    const listed = !found && isEquality && quoted && expectListedNames(quoted, place, context);
    if (listed) expectations.set(keyOf(listed.test), listed);
    if (found === "unruled") problem ??= pastedId(spelled);
    if (!found || found === "unruled") continue;
    const end = match.index + whole.length;
    text += query.slice(done, end - spelled.length - (quoted ? 2 : 0));
    text += `(\0${holes.push(found) - 1}\0 | ${quoted ? "tostring" : "tonumber"})`;
    done = end;
  }
  const used = [
    ...variablesIn(query),
    ...holes.flatMap((hole) => hole.kind === "param" ? hole.name : []),
  ];
  const doubts = demo.parameters.given().filter((input) =>
    used.includes(input.name) && roleOf(input) === "either"
  );
  return {
    text: text + query.slice(done),
    holes,
    demo,
    problem,
    expectations: [...expectations.values(), ...doubts.map(expectAsTypedOut)],
  };
}

/**
 * Whether a literal with this origin would be compared with itself, and the test be always true.
 * After `length` showed 3, the 3 of `length >= 3` is the agent's own, and so is all that a
 * condition compares its answer with. The 3 of `map(select(.open)) | length / 3` may be pasted.
 */
function circularIn(
  typed: string,
  { action, isCondition }: QueryPlace,
  context: ExplainContext,
): OriginTest {
  const bare = (query: string) => query.replace(/[\s()]/g, "");
  const isComparedWith = (key: string) =>
    key === typed ||
    new RegExp(`(^|and|or|if)${RegExp.escape(bare(key))}([=!]=|[<>])`).test(bare(typed));
  return (origin) =>
    [...termsIn(origin)].some((term) =>
      term.kind === "result" && term.node === context.nodeOf(action) &&
      (isCondition || (term.view !== undefined && isComparedWith(term.view.key)))
    );
}

/** The 3 of `.comments >= 3` may be from `map(.comments) | max`, and is not from `length`. */
function isOfField(origin: Expr, field: string): boolean {
  return field !== "" &&
    [...termsIn(origin)].some((term) =>
      term.kind === "path" ? term.path.at(-1) === field : term.kind === "result" &&
        new RegExp(`\\.${field}\\b.*\\b(min|max|avg|add|sort)`, "s").test(term.view?.key ?? "")
    );
}

/** `select(.name == "bug")` names what it looks for. An id, or the name that another answer gave, was pasted. */
function comparedValue(
  hole: Hole,
  { isNoOrigin, source }: { isNoOrigin: OriginTest; source: RecordedAction },
  context: ExplainContext,
) {
  const { scope: { demo }, value } = hole.observations[0]!;
  const text = String(value);
  const isSmall = /^\d{1,3}$/.test(text);
  if (typeof value === "string" && demo.parameters.withValue(text).length > 0) return undefined;
  const precedent = context.precedents.get(text)?.findLast(({ node }) => !node.problem)?.value;
  if (precedent && precedent.kind !== "const" && !isSmall) return precedent;
  if (value === 0) return undefined;
  if (isOwn(text, demo, context) || (isSmall && demo.parameters.withValue(text).length > 0)) {
    return undefined;
  }
  const isId = looksLikeId(text) || /^\d{4,}$/.test(text) ||
    (isSmall && /^(id|number|iid)$/.test(String(hole.slot.path[0])));
  const { found, unruled } = originsOf(hole, context);
  const field = String(hole.slot.path[0]);
  const evident = isState(field) ? [] : found.filter(({ value, cost, orConstant }) => {
    const terms = [...termsIn(value)];
    if (orConstant || isNoOrigin(value)) return false;
    if (
      isId ||
      terms.some((term) =>
        term.kind === "result" && term.view && term.node.model.record.kind === "call"
      )
    ) return true;
    const isElsewhere = !context.nodesIn([value]).some(({ model }) => model === source);
    const isChosen = terms.every((term) => term.kind !== "pick" || term.reading.tests.length > 0);
    return isElsewhere && isChosen && cost < COST.position && isName(String(hole.slot.path[0])) &&
      !terms.some((term) => term.kind === "path" && term.path.includes(EVERY));
  });
  if (evident.length > 0) return bestOf(evident);
  const winners = found.filter((one) => typeof value === "string" && !isNoOrigin(one.value))
    .flatMap(({ value, cost }) => asWinner(value, field).map((value) => ({ value, cost })));
  if (winners.length > 0) {
    const orConstant = context.demos.every((one) => hasTyped(one, text) || one === demo);
    return bestOf(winners.map((one) => ({ ...one, orConstant })), literal(value));
  }
  return isId && unruled.length > 0 ? "unruled" as const : undefined;
}

/**
 * An origin in which a query of the agent's gave just this word, or counted most for it. That most
 * items are open is no reason why a query asks for the open ones.
 */
function asWinner(origin: Expr, field: string): Expr[] {
  if (origin.kind === "result") return origin.view ? [origin] : [];
  if (origin.kind !== "path" || origin.of.kind !== "pick" || /^(state|status)$/i.test(field)) {
    return [];
  }
  const { of: pick, of: { list } } = origin;
  const reading = [pick.reading, ...pick.rivals].find(({ order }) => order?.by === "greatest");
  return reading && list.kind === "result" && /\bgroup_by\b/.test(list.view?.key ?? "")
    ? [{ ...origin, of: { ...pick, reading, rivals: [] } }]
    : [];
}

/** The 35 of `length / 35 * 100`, if an earlier query showed it or an answer has that many. */
function figureOf(
  hole: Hole,
  { isNoOrigin, isBound }: { isNoOrigin: OriginTest; isBound: boolean },
  context: ExplainContext,
) {
  const named = { ...hole, slot: { ...hole.slot, path: ["amount"] } };
  const found = figuresIn(named, context, { isWhole: true }).filter(({ value, cost }) =>
    cost <= (isBound ? COST.shownFigure : COST.shownFigure + COST.arithmetic) &&
    !isNoOrigin(value)
  );
  return found.length > 0 && bestOf(found, literal(hole.observations[0]!.value));
}

function pastedId(text: string) {
  const value = shellQuote(text);
  return compileError(
    `a query compares with ${value}, which was pasted from a list, and nothing says why that item`,
    `repeat the query with a reference in its place; --const ${value} keeps it; --param NAME=${value} makes it an input`,
  );
}
