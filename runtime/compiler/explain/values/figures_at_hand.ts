/** Finds the numbers that an agent could see or count when it wrote a value. */
import { asText, type Json, typeOf } from "../../../base/json.ts";
import { followPath, holds, valueOf } from "../../ir/evaluate.ts";
import { ELEMENT, EVERY, type Expr, lengthOf, pathOf } from "../../ir/expression.ts";
import { numberOf } from "../../ir/scalars.ts";
import { loopsAround } from "../../ir/tree.ts";
import { termsIn } from "../../ir/walk.ts";
import { isNaming, sharesWord } from "../../normalize/affinity.ts";
import { type ExplainContext, fieldsOf, type Hole, listsIn, nameOfList } from "../context.ts";
import type { ValueCandidate } from "./origins.ts";
import { COST } from "../ranks.ts";
import { isPositive, testSetting, testsOn } from "../tests.ts";

export interface Figure extends ValueCandidate {
  number: number;
  name: string;
  /** The agent's own query showed it. */
  isShown?: boolean;
}

export function figuresAtHand(
  { loop, observations: [first] }: Hole,
  context: ExplainContext,
): Figure[] {
  const { scope } = first!;
  const figure = (value: Expr, name: string, cost: number, isShown?: boolean): Figure[] => {
    const number = valueOf(value, scope);
    return typeof number === "number" ? [{ value, number, name, cost, isShown }] : [];
  };
  function ofList(list: Expr, name: string): Figure[] {
    const elements = valueOf(list, scope) as Json[];
    const sample = elements.slice(0, 100);
    const sums = fieldsOf(sample).filter((path) =>
      sample.length > 1 && !isNaming(String(path.at(-1) ?? "")) &&
      sample.every((one) => typeOf(followPath(one, path)) === "number")
    ).flatMap((path) =>
      figure(
        { kind: "summary", of: pathOf(list, [EVERY, ...path]), by: "sum" },
        String(path.at(-1)),
        COST.sum,
      )
    );
    const cases = sample.map((value) => ({ scope, value, isWanted: true }));
    const tests = testsOn(ELEMENT, cases, testSetting(list, { loop, scope }, context));
    const counts = tests
      .filter(({ basis, cost }) => basis !== "clock" && cost <= COST.sharedValue)
      .flatMap(({ value: test, field, basis, cost }) => {
        const words = [...termsIn(test)].flatMap((term) =>
          term.kind === "const" && typeof term.value === "string" ? term.value : []
        );
        const word = words[0] ?? String(field[0]);
        const isNested = [...termsIn(test)].some(({ kind }) => kind === "any");
        const isLikely = (basis === "state" && !isNested) ||
          cost === COST.emptiness && basis === "other" ||
          (basis === "input" && cost < COST.mentionsInput);
        const isOpposite = words.length > 0 &&
          (test.kind === "not" || (test.kind === "compare" && test.operator === "!="));
        const isNamed = sharesWord(word, asText(first!.value));
        return figure(
          lengthOf({ kind: "select", list, reading: { tests: [test] } }),
          word,
          isNamed && !isOpposite ? COST.figure + cost - COST.state : COST.count + 0.5,
        )
          .filter(({ number }) =>
            (isNamed && !isOpposite) || (isLikely && number > 0 && number < elements.length)
          );
      });
    // "Spring: 3 of 5 done" is about the milestone that `$milestone` names, not about all of them.
    const named = tests.filter((test) =>
      isPositive(test) && test.field.length === 1 && isNaming(String(test.field[0]))
    )
      .filter(({ value }) => elements.filter((one) => holds(value, scope, one)).length === 1).slice(
        0,
        1,
      )
      .flatMap(({ value }) => {
        const pick: Expr = { kind: "pick", list, reading: { tests: [value] }, rivals: [] };
        return fieldsOf([valueOf(pick, scope)!], 1).filter(([key]) => !isNaming(String(key)))
          .flatMap((path) => figure(pathOf(pick, path), String(path[0]), COST.shownFigure, true));
      });
    return [...named, ...figure(lengthOf(list), name, COST.figure), ...sums, ...counts];
  }
  function ofValue(root: Expr, isShown?: boolean): Figure[] {
    const fields = fieldsOf([valueOf(root, scope) ?? null]).filter((path) =>
      !isNaming(String(path.at(-1) ?? ""))
    );
    return [
      ...fields.flatMap((path) =>
        figure(
          pathOf(root, path),
          String(path.at(-1) ?? ""),
          isShown ? COST.shownFigure : COST.figure + (path.length - 1) / 2,
          isShown,
        )
      ),
      ...listsIn(root, scope).flatMap((list) => ofList(list, nameOfList(list, context))),
    ];
  }
  const around = loopsAround(loop);
  const answers = context.recent().filter(({ node }) =>
    !node.model.write || (node.loop && !around.includes(node.loop))
  );
  return [
    ...answers.flatMap(({ value, look }) => {
      if (!look || look.decides) return ofValue(value, look && !look.isPeek);
      // A query such as `{open, closed}` only says which fields of the answer were seen.
      return [];
    }).map((one) => {
      const isSeen = one.value.kind === "path" &&
        answers.some(({ look }) => look && !look.decides && look.prefix.includes(one.name));
      return isSeen ? { ...one, cost: COST.shownFigure, isShown: true } : one;
    }),
    ...context.itemsIn(loop).flatMap((item) => ofValue(item)),
    ...context.inputs().flatMap((value) => {
      const number = numberOf(valueOf(value, scope));
      return number === undefined || isNaming(value.name) || !context.isIdle(value.name)
        ? []
        : { value, number, name: "", cost: 0, isShown: true };
    }),
  ];
}
