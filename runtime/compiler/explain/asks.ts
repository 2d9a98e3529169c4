/** Makes the node that asks the caller for what needs judgment. */
import { type Json, stringifyJson } from "../../base/json.ts";
import { clip } from "../../base/text.ts";
import { pathText } from "../../query/paths.ts";
import { followPath } from "../ir/evaluate.ts";
import { ELEMENT, EVERY, type Expr, pathOf } from "../ir/expression.ts";
import type { OpenRule, TreeNode, TreeQuestion, TurnScope } from "../ir/tree.ts";
import type { RecordedAction } from "../normalize/actions.ts";
import type { ExplainContext } from "./context.ts";
import type { AskWhich } from "./loops.ts";
import { dataAtHand } from "./values/judgment.ts";

/** It comes before `asker`, in the same loop and branch. `answers` are what the agent answered by what it did. */
export function askNode(
  asker: TreeNode,
  ask: TreeQuestion,
  answers: Map<TurnScope, Json>,
  context: ExplainContext,
): Expr {
  const { model, demo, loop, branch } = asker;
  const turns = new Map([...answers].map(([scope, value]): [TurnScope, RecordedAction] => [scope, {
    ...asker.turns.get(scope) ?? model,
    write: false,
    slots: [],
    notes: [],
    value,
    order: model.order - 0.01,
    operation: undefined,
    pages: undefined,
    until: undefined,
    okStatus: undefined,
    buildsOn: undefined,
    record: {
      kind: "step",
      type: "ask",
      status: "completed",
      write: false,
      template: {},
      arguments: {},
      reads: { variables: {}, selections: [] },
    },
    exchanges: [{ sent: {}, payload: stringifyJson(value) }],
  }]));
  const groups = new Map([...asker.groups.keys()].map((one) => [one, [] as RecordedAction[]]));
  for (const [scope, action] of turns) groups.getOrInsert(scope.demo, []).push(action);
  const [first] = turns.values();
  const node: TreeNode = {
    id: context.newId(),
    model: first!,
    demo,
    groups,
    turns,
    loop,
    branch,
    slots: [],
    ask,
    expectations: [],
  };
  context.add(node);
  return { kind: "result", node };
}

/** For work on some items of a list, where no rule says which. */
export function askWhich(asker: TreeNode, context: ExplainContext): AskWhich {
  return (list, cases, field) => {
    const answers = new Map(
      cases.map(({ scope, list, chosen }) => [
        scope,
        chosen.map((at) => followPath(list[at]!, field)),
      ]),
    );
    const example = clip(
      stringifyJson([...answers.values()].find(({ length }) => length > 0)),
      200,
    );
    const text = `Which items is this to be done for? Give a JSON list of their ${
      pathText(field)
    }, such as ${example}; no rule says why it was those.`;
    const rules: OpenRule[] = [{ kind: "for_each", node: asker, reads: [list] }];
    // What was read for nothing else is what the agent chose by.
    const evidence = dataAtHand(undefined, context).filter((value) =>
      context.nodesIn([value]).every((node) =>
        !context.used.has(node) && !context.nodesIn([list]).includes(node)
      )
    );
    const answer = askNode(
      asker,
      { text, type: "json", data: [list, ...evidence], rules },
      answers,
      context,
    );
    asker.expectations.push({
      test: {
        kind: "every",
        list: answer,
        test: { kind: "member", value: ELEMENT, list: pathOf(list, [EVERY, ...field]) },
      },
      shown: ["each that was named was in the list"],
      found: answer,
      answers: [],
      isRoutine: true,
    });
    return { kind: "member", value: pathOf(ELEMENT, field), list: answer };
  };
}
