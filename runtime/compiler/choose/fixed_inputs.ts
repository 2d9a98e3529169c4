/** Finds the inputs whose effect the demonstrations do not show, so that only the values that they had are safe. */
import { asText, type Json } from "../../base/json.ts";
import { listOf, wordsOf } from "../../base/text.ts";
import type { PathKey } from "../../query/paths.ts";
import { variablesIn } from "../../query/syntax.ts";
import { type ExplainContext, foundNothing } from "../explain/context.ts";
import type { Expr } from "../ir/expression.ts";
import { mentions, timeOf } from "../ir/scalars.ts";
import type { TreeExpectation, TreeNode } from "../ir/tree.ts";
import { type Term, termsIn, termsOf, typedQueryOf } from "../ir/walk.ts";
import { sharesWord } from "../normalize/affinity.ts";
import { type CompiledParameter, unusedParameter } from "../parameters.ts";
import { actionKind, literalOf } from "../normalize/actions.ts";
import type { Demonstration } from "../normalize/demonstration.ts";
import { deviationOf } from "../verify/proofs.ts";
import { oneOf, spelled } from "./seen_values.ts";

export function inputExpectations(
  nodes: TreeNode[],
  shown: Term[],
  context: ExplainContext,
): TreeExpectation[] {
  const [primary] = context.demos;
  const terms = [
    ...nodes.flatMap((node) => [
      ...termsOf(node, false),
      ...node.expectations.map(({ test }) => test),
    ]),
    ...shown,
  ];
  const idle = idleInputs(terms, context);
  // Another value is safe only if the Play does all that its demonstration did.
  const demos = context.demos.filter((demo) =>
    demo === primary || isFollowed(demo, nodes, context)
  );
  const stray = idle.find(({ name }) =>
    !context.demos.some(({ recording }) => recording.bindings.some((one) => one.name === name))
  );
  if (stray) throw unusedParameter(stray);
  const partly = primary!.parameters.given().filter((one) => !idle.includes(one)).flatMap(
    (parameter) => {
      const reason = nodes.map((node) => hiddenUse(parameter, node)).find(Boolean);
      return reason ? fixedInputs([parameter], reason, demos) : [];
    },
  );
  return [
    ...idle.length > 0
      ? [fixedInputs(idle, "nothing in the demonstrations shows what that changes", demos)]
      : [],
    ...partly,
  ];
}

export function idleInputs(
  terms: Term[],
  { demos: [primary] }: ExplainContext,
): CompiledParameter[] {
  const used = new Set(terms.flatMap(inputsIn));
  return primary!.parameters.given().filter(({ name, isInput, isFolder }) =>
    !used.has(name) && !isInput && !isFolder &&
    !Object.hasOwn(primary!.recording.replayed?.values ?? {}, name)
  );
}

/** The one input, or a list of them. */
export function inputList(parameters: CompiledParameter[]): Expr {
  const items = parameters.map(({ name }): Expr => ({ kind: "param", name }));
  return items.length === 1 ? items[0]! : { kind: "list", items };
}

export function valuesOf(parameters: CompiledParameter[], demo: Demonstration): Json {
  const values = parameters.map(({ name, recorded }) => demo.parameters.valueOf(name) ?? recorded);
  return values.length === 1 ? values[0]! : values;
}

function isFollowed(demo: Demonstration, nodes: TreeNode[], context: ExplainContext): boolean {
  return !deviationOf(demo, nodes, context) && demo.actions.every((action) => {
    const node = context.nodeOf(action);
    return node !== undefined &&
      (nodes.includes(node) || node.groups.has(context.demos[0]!) ||
        nodes.some(({ model }) => actionKind(model) === actionKind(action)));
  });
}

/** An input that is only compared with the values that it had says nothing about any other. */
function inputsIn(root: Term): string[] {
  const terms = [...termsIn(root, false)];
  const tested = new Set(
    terms.flatMap((term) =>
      term.kind === "compare" && term.right.kind === "const" ? [term.left] : []
    ),
  );
  return terms.flatMap((term) => {
    if (term.kind === "param") return tested.has(term) ? [] : term.name;
    if (term.kind === "piece") return term.piece.kind === "parameter" ? term.piece.name : [];
    const query = typedQueryOf(term);
    return query ? variablesIn(query.text) : [];
  });
}

/** The ways in which a step may depend on an input without a rule that says how. */
function hiddenUse({ name, recorded }: CompiledParameter, node: TreeNode): string | undefined {
  const { model, slots, turns } = node;
  const text = asText(recorded);
  if (typeof recorded !== "string" || timeOf(recorded) !== undefined || model.copied) {
    return undefined;
  }
  const has = (value: Expr) => inputsIn(value).includes(name);
  const address = slots.find(({ value, isSettled }) =>
    !isSettled && value.kind === "const" && /^\S+@\S+$/.test(asText(value.value)) &&
    mentions(value.value, recorded)
  );
  if (address) {
    return `@${model.at} sent ${
      asText(address.sent)
    }, and no answer says where that address is from`;
  }
  const wasTypedOut = (path: PathKey[]) =>
    model.slots.some((one) => String(one.path) === String(path) && literalOf(one) !== undefined);
  const built = slots.find(({ value, path }) =>
    value.kind === "concat" && has(value) && wasTypedOut(path)
  );
  const asked = built && asText(built.sent);
  if (asked && !node.loop && [...turns.values()].every(foundNothing) && !/[:=]/.test(asked)) {
    return `@${model.at} never found anything for ${asked}, so it is not known that this is the right way to ask`;
  }
  const operation = model.operation?.operation ?? "";
  const words = wordsOf(text);
  const namesIt = words.length > 1 &&
    words.filter((word) => sharesWord(word, operation)).length > 1 &&
    !/\s/.test(text);
  return namesIt && !slots.some(({ value }) => has(value))
    ? `it may be why ${operation} was called, and not another operation`
    : undefined;
}

export function fixedInputs(
  parameters: CompiledParameter[],
  reason: string,
  demos: Demonstration[],
): TreeExpectation {
  const [value, seen] = [inputList(parameters), demos.map((demo) => valuesOf(parameters, demo))];
  const names = listOf(parameters.map(({ name }) => name), "and");
  const shown = [
    `${names} ${parameters.length === 1 ? "was" : "were"} ${spelled(seen)}, and ${reason}`,
  ];
  return { test: oneOf(value, seen), shown, found: value, answers: [] };
}
