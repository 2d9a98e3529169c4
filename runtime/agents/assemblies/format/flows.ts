/** Reads flows and subflows. */
import type { Flow } from "./assembly.ts";
import { readSequence, without } from "./entries.ts";
import { checkHandoffs } from "./handoffs.ts";
import type { Keys } from "./keys.ts";
import { type AssemblyScope, layerOf, narrow } from "./scope.ts";
import { findSentinel, FLOW_KINDS, readSentinel } from "./sentinels.ts";
import { membersOf, skillsIn } from "./skills.ts";
import { type Folder, folderIn } from "./tree.ts";

type FlowScope = Pick<AssemblyScope, "report" | "outermost">;

/** Root subflows can call each other, so each must exist before any is read. */
export function blankFlow({ name, path }: Pick<Folder, "name" | "path">): Flow {
  return { name, path, description: "", body: "", tmp: "stage", entries: [] };
}

export function subflowsIn(parent: Folder, scope: FlowScope): Flow[] {
  return membersOf(folderIn(parent, "subflows"), "subflow", scope.report)
    .map((folder) => fillFlow(blankFlow(folder), folder, scope));
}

export function fillFlow(flow: Flow, found: Folder, { report, outermost }: FlowScope): Flow {
  const folder = findSentinel(found, FLOW_KINDS, report);
  if (!folder) return flow;
  const { keys, body = "" } = readSentinel(folder.type, folder.sentinel, report);
  const { description = "", tmp = "stage", "max-depth": maxDepth }: Keys["DESCEND"] = keys;
  // To a DESCEND flow, its own name means itself.
  const others = outermost.subflows
    .filter((other) => folder.type === "DESCEND" ? other.name !== flow.name : other !== flow);
  const reach = narrow({ ...outermost, subflows: others }, {
    layers: [layerOf("flow", keys)],
    skills: skillsIn(folder, report),
    subflows: subflowsIn(folder, { report, outermost }),
  });
  const scope = { report, outermost, reach, flow, inLoop: false };
  const isEntryFlow = flow.path === `flows/${flow.name}`;
  const entries = readSequence(without(folder, "skills", "subflows"), scope, isEntryFlow);
  checkHandoffs(entries, report);
  return Object.assign(flow, { description: description.trim(), body, tmp, maxDepth, entries });
}
