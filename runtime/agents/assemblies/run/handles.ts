/** What the nodes of a flow leave in the scheduler's state. The texts are in the run's record. */
import { extname } from "node:path";
import type { JsonObject } from "../../../base/json.ts";
import { failureToError } from "../../../engine/control/loop.ts";
import type { NodeFailure } from "../../../engine/play_scope.ts";
import type { NodeState } from "../../../engine/scheduler.ts";
import type { AcceptedOutput } from "../../stage/brief.ts";

/** A file that is passed on, and the response that holds its text. */
export type OutputFile = { name: string; response: number };

export type NodeOutputs = { outputs: OutputFile[] } & JsonObject;

export function nodeOutputs(node: NodeState): OutputFile[] {
  return (node.handle as NodeOutputs).outputs;
}

export function answerOf(node: NodeState): AcceptedOutput["answer"] {
  return (node.handle as NodeOutputs).answer as AcceptedOutput["answer"];
}

export function renamed(outputs: OutputFile[], stem: string): OutputFile[] {
  return outputs.map(({ name, response }) => ({ name: stem + extname(name), response }));
}

/** A container fails as its first child that did. */
export function requireSuccess(nodes: NodeState[]): void {
  const failed = nodes.find(({ status }) => status === "failed");
  if (failed?.handle) throw failureToError(failed.handle as NodeFailure);
}
