/** What the Play must do on the answers of each demonstration, and which demonstrations it cannot replay. */
import { asText, type JsonObject, mapScalars } from "../../base/json.ts";
import { listOf } from "../../base/text.ts";
import type { RecordedExchange } from "../../plays/format/fixture.ts";
import { exchangesOf } from "../emit/exchanges.ts";
import type { TypedParameter } from "../emit/typing.ts";
import type { ExplainContext } from "../explain/context.ts";
import { valueOf } from "../ir/evaluate.ts";
import { timeOf } from "../ir/scalars.ts";
import type { TreeNode } from "../ir/tree.ts";
import { type RecordedAction, valueAt } from "../normalize/actions.ts";
import type { Demonstration } from "../normalize/demonstration.ts";
import { isPlace } from "../normalize/pages.ts";
import type { ExpectedResult } from "../result.ts";

/** What a fixture test takes, and must come to. */
export interface Proof {
  /** The position of its recording among those given. */
  recording: number;
  parameters: JsonObject;
  exchanges: RecordedExchange[];
  clock: string;
  /** Nothing if the result is that of the replayed Play, or if this trace does not show it. */
  expected?: ExpectedResult;
}

/** Why the Play would make other requests than this demonstration did, if it would. */
export function deviationOf(
  demo: Demonstration,
  nodes: TreeNode[],
  context: ExplainContext,
): string | undefined {
  const reasons = nodes.filter(({ ask }) => !ask).map(({ groups, model, branch, demo: home }) => {
    const [own] = groups.get(demo) ?? [];
    const subject = model.operation?.operation ?? `@${model.at} of ${home.recording.workspace}`;
    if (!groups.has(demo)) return branch || model.write ? undefined : `it did not call ${subject}`;
    if (!own || home === demo) return undefined;
    if (own.record.kind === "call" && (own.record.uploads || own.record.localFiles)) {
      return "it uploaded a file of its own";
    }
    const [mine, theirs] = [own, model].map((one) =>
      new Set(one.slots.filter((slot) => !isPlace(slot, one)).map(({ path }) => String(path[0])))
    );
    const odd = [...mine!.symmetricDifference(theirs!)];
    return odd.length > 0 && !model.write && !model.forEach
      ? `@${own.at} differs in whether it gives ${listOf(odd, "and")}`
      : undefined;
  });
  return context.deviations.get(demo) ?? reasons.find(Boolean);
}

export function proofOf(
  demo: Demonstration,
  play: {
    nodes: TreeNode[];
    steps: RecordedAction[];
    names: Map<number, string>;
    source: string;
    parameters: TypedParameter[];
  },
  { isPrimary, expected }: { isPrimary: boolean; expected?: ExpectedResult },
): Proof {
  const { nodes, names, source } = play;
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const steps = play.steps.map((step) => ({ ...step, members: turnsOf(byId.get(step.id)!, demo) }));
  const values = play.parameters.flatMap(({ name, recorded, required }) => {
    const own = demo.parameters.valueOf(name);
    const value = isPrimary && !demo.parameters.lacks(name)
      ? recorded
      : own ?? (required || !demo.parameters.lacks(name) ? recorded : undefined);
    return value === undefined ? [] : [[name, value]];
  });
  const exchanges = exchangesOf(steps, names, source);
  return {
    recording: demo.position,
    parameters: Object.fromEntries(values),
    exchanges,
    clock: demo.clock,
    expected,
  };
}

/** An input that was typed in another letter case is sent as it is given, and one moment serves all turns. */
function turnsOf(node: TreeNode, demo: Demonstration): RecordedAction[] {
  const scopes = new Map([...node.turns].map(([scope, action]) => [action, scope]));
  return (node.groups.get(demo) ?? []).map((action) => {
    const scope = scopes.get(action);
    const respelled = node.slots.flatMap(({ path, value }) => {
      const [sent, meant] = [
        valueAt(action.exchanges[0]?.sent, path),
        scope && valueOf(value, scope),
      ];
      return typeof meant === "string" && meant !== sent &&
          (meant.toLowerCase() === asText(sent ?? "").toLowerCase() ||
            (value.kind === "input" && timeOf(meant) !== undefined))
        ? [[sent, meant] as const]
        : [];
    });
    if (respelled.length === 0) return action;
    const spellings = new Map(respelled);
    const sent = mapScalars(
      action.exchanges[0]!.sent,
      (one) => spellings.get(one) ?? one,
    ) as JsonObject;
    return { ...action, exchanges: [{ ...action.exchanges[0]!, sent }] };
  });
}
