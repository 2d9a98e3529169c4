/** Finds a write that the next one overwrote, which is more likely a slip than a part of the job. */
import { canonicalJson } from "../../base/json.ts";
import { wordsOf } from "../../base/text.ts";
import type { TreeNode } from "../ir/tree.ts";
import { actionKind, type RecordedAction } from "../normalize/actions.ts";

const REPLACING = /^(edit|update|set|patch|put|replace)$/;

/** The step stays, since something may have seen the value in between. */
export function noteCorrections(nodes: TreeNode[]): void {
  const writes = nodes.filter(({ model }) => model.write);
  for (const [at, { model, loop, demo }] of writes.entries()) {
    const next = writes[at + 1];
    const target = !loop && next?.demo === demo && targetOf(model);
    if (!target || target !== targetOf(next.model)) continue;
    model.notes.push(
      `is overwritten by @${next.model.at}; if it was a slip, rote skip @${model.at} drops it`,
    );
  }
}

/** The thing that an update names in its address, and the fields that it sets. */
function targetOf(action: RecordedAction): string | undefined {
  const { operation, slots } = action;
  if (!wordsOf(operation?.operation ?? "").some((word) => REPLACING.test(word))) return undefined;
  const address = slots.filter(({ path }) => operation!.contract.includes(`{${path[0]}}`));
  const parts = [
    actionKind(action),
    address.map(({ sent }) => sent),
    slots.map(({ path }) => path),
  ];
  return address.length > 0 ? canonicalJson(parts) : undefined;
}
