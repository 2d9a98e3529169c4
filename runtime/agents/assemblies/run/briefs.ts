/** Turns a stage or a choice of an assembly into the brief of its agent. */
import { sha256 } from "../../../base/hash.ts";
import { isWithin, realPathOf } from "../../../sandbox/paths.ts";
import type { Choose, Flow, Stage } from "../format/assembly.ts";
import { ending } from "../../endings.ts";
import { resolveOptions } from "../../options.ts";
import type { Brief, InputFile, Script, SubflowResult } from "../../stage/brief.ts";
import { paragraphs } from "../../stage/prompt.ts";
import type { AssemblyContext, FlowCall } from "./context.ts";
import type { NodePosition } from "./graph.ts";

const DEEPEST_CALL = 10;

interface StagePlace extends Omit<NodePosition<Stage | Choose>, "inputs"> {
  inputs: InputFile[];
  /** The folder that the flow's stages share as `$TMP`. */
  tmp?: string;
  callFlow(flow: Flow, request: InputFile, signal: AbortSignal): Promise<SubflowResult>;
}

export async function briefOf(
  context: AssemblyContext,
  call: FlowCall,
  { entry, step, repeat, question, inputs, tmp, callFlow }: StagePlace,
): Promise<Brief> {
  const [{ assembly, copy, slots, sandbox }, { flow }] = [context, call];
  const options = resolveOptions([...call.overrides, ...entry.layers], context.config.options);
  const isFlowless = flow === assembly.flowless;
  const label = repeat ?? call.item;
  const names = [`${flow.name}/${entry.identity}`, entry.identity];
  return {
    name: entry.name,
    sessionNames: [...label === undefined ? [] : names.map((name) => `${name}#${label}`), ...names],
    agent: await context.agentFor(options.intelligence.value),
    options,
    context: { outer: assembly.body, inner: flow.body },
    task: isFlowless
      ? "Do what the request asks."
      : paragraphs([`This is step ${step} of ${flow.entries.length}.`, entry.body]),
    inputs,
    question,
    skills: entry.skills.map((skill) => ({ ...skill, path: `${copy}/${skill.path}` })),
    subflows: subflowsOf(entry, call).map((one) => ({
      name: one.name,
      description: one.description,
      run: (request, signal) => callFlow(one, request, signal),
    })),
    declared: assembly.declared,
    slots,
    scriptFolders: [copy],
    tmp: { limit: assembly.tmpMaxBytes, shared: tmp },
    sandbox,
    ...entry.type === "STAGE" ? await stageParts(entry, context) : {
      alternatives: entry.alternatives.map(({ name }) => name),
      checklist: [],
      gates: [],
      hooks: {},
    },
  };
}

function subflowsOf({ subflows }: Stage | Choose, { flow, depth, descent }: FlowCall): Flow[] {
  if (depth >= DEEPEST_CALL) return [];
  const mayDescend = descent < (flow.maxDepth ?? 0) &&
    !subflows.some(({ name }) => name === flow.name);
  return mayDescend ? [...subflows, flow] : subflows;
}

async function stageParts(
  { checklist, schema, play, workdir, ...stage }: Stage,
  { assembly, copy, sandbox }: AssemblyContext,
) {
  const scriptOf = async (name: string): Promise<Script> => ({
    name,
    path: `${copy}/${name}`,
    sha256: await sha256(assembly.files.get(name)!.bytes),
  });
  const hooks = Object.entries(stage.hooks)
    .map(async ([hook, name]) => [hook, name && await scriptOf(name)]);
  const root = sandbox.plan.folder;
  // An earlier stage may have removed it, or put a link in its place.
  const folder = realPathOf(`${root}/${workdir ?? "."}`);
  if (!folder || !isWithin(folder, root)) {
    throw ending("fault", `its workdir ${workdir} is no longer a folder in ${root}`);
  }
  return {
    checklist,
    schema,
    play,
    gates: await Promise.all(stage.gates.map(scriptOf)),
    hooks: Object.fromEntries(await Promise.all(hooks)),
    sandbox: sandbox.setting({ folder }),
  };
}
