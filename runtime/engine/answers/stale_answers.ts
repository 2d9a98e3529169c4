/** A run that stopped for the shape of an answer would stop again if its resume kept that answer. */
import type { ResumeState } from "../play_scope.ts";
import { type PlayOutline, stepAt } from "../prepare.ts";

/** Forgets the reads that no later step has begun to use, so that a resume makes them again. */
export function forgetUnusedReads(outline: PlayOutline, past: ResumeState): void {
  const withoutItem = (path: string) =>
    stepAt(outline, path).isItem ? path.replace(/\/\d+$/, "") : path;
  const begun = new Set([...past.completed.keys(), ...past.expanded.keys(), ...past.saved.keys()]);
  const isOfStep = (path: string) => !path.includes("/@flow/") && stepAt(outline, path).step;
  const steps = new Set([...begun].filter(isOfStep).map(withoutItem));
  for (const [path, { write }] of past.saved) {
    if (write || !isOfStep(path)) continue;
    const { part, prefix, step } = stepAt(outline, path);
    const isUsed = past.completed.has(prefix) ||
      part.setting.play.steps.some(({ name, needs }) =>
        needs.includes(step.name) && steps.has(`${prefix}/${name}`)
      );
    if (isUsed || (step.kind !== "adapter" && step.kind !== "process.exec")) continue;
    for (const done of [path, withoutItem(path)]) past.completed.delete(done);
    past.saved.delete(path);
  }
}
