/** Checks a valid assembly against the home, the slots and the folder that a run would have. */
import { own } from "../../../base/json.ts";
import { didYouMean } from "../../../base/nearest.ts";
import { isWithin, realPathOf } from "../../../sandbox/paths.ts";
import type { ModelConfig } from "../../models/config.ts";
import { type Layer, resolveOptions } from "../../options.ts";
import type { Assembly, Choose, Flow, FlowEntry, Stage } from "./assembly.ts";
import { type AssemblyFault, FaultCollector, invalidAssembly } from "./faults.ts";
import { place } from "./handoffs.ts";
import { MANIFEST, refuseSlotName } from "./slots.ts";

export interface OptionSources {
  config: ModelConfig;
  /** The command and task layers. */
  overrides: Layer[];
}

export function resolveOptionsIn(layers: Layer[], { config, overrides }: OptionSources) {
  return resolveOptions([...overrides, ...layers], config.options);
}

/** Every stage and chooser that a run of the flow can come to, its own first. */
export function reachable(flow: Flow): (Stage | Choose)[] {
  return [...new Set([flow, ...calledBy(flow)])].flatMap(agentsOf);
}

/** The flows that can be called from a flow at any depth, which may include itself. */
export function calledBy(flow: Flow): Flow[] {
  const called = new Set(calleesOf(flow));
  for (const one of called) calleesOf(one).forEach((callee) => called.add(callee));
  return [...called];
}

function calleesOf(flow: Flow): Flow[] {
  const offered = entriesOf(flow).flatMap((entry) =>
    entry.type === "FANOUT" ? entry.subflow : "subflows" in entry ? entry.subflows : []
  );
  return (flow.maxDepth ?? 1) > 1 ? [...offered, flow] : offered;
}

function entriesOf(flow: Flow): FlowEntry[] {
  return place(flow.entries).map(({ entry }) => entry);
}

function agentsOf(flow: Flow): (Stage | Choose)[] {
  return entriesOf(flow).filter((entry) => entry.type === "STAGE" || entry.type === "CHOOSE");
}

/** The intelligence of each agent that a run of the flow can come to. No override reaches a subflow. */
export function intelligencesUsed(flow: Flow, sources: OptionSources) {
  const usedIn = (one: Flow, overrides: Layer[]) =>
    agentsOf(one).map(({ path, layers }) => ({
      path,
      ...resolveOptionsIn(layers, { ...sources, overrides }).intelligence,
    }));
  return [...usedIn(flow, sources.overrides), ...calledBy(flow).flatMap((one) => usedIn(one, []))];
}

export function intelligenceFaults(flow: Flow, sources: OptionSources): AssemblyFault[] {
  const names = Object.keys(sources.config.intelligences);
  const unknown = intelligencesUsed(flow, sources).filter(({ value }) => !names.includes(value));
  return unknown.map(({ path, value, from }) => {
    const origin = from === "home" ? "applies when none is named" : `the ${from} names`;
    const advice = didYouMean(value, names) || "; add it under intelligences";
    const message = `the home's config.yaml has no intelligence ${value}, which ${origin}${advice}`;
    return { code: "intelligence-unresolved", path, message };
  });
}

/** From each slot's variable to the real path that was given for it. */
export function bindSlots(
  assembly: Assembly,
  given: Record<string, string>,
): Record<string, string> {
  const names = Object.keys(assembly.slots);
  const report = new FaultCollector();
  for (const [name, description] of Object.entries(assembly.slots)) {
    const [variable, path] = [name.toUpperCase(), own(given, name)];
    if (Deno.env.has(variable)) {
      refuseSlotName(name, `$${variable} is set in your environment (or unset that)`, report);
    }
    if (!path) report.add("slot-missing", MANIFEST, `give --${name} PATH: ${description}`);
    else if (!realPathOf(path)) {
      report.add("path-missing", path, `--${name} names nothing that exists`);
    }
  }
  for (const name of Object.keys(given).filter((name) => !names.includes(name))) {
    const message = `it is neither a flag nor a slot of ${assembly.name}${didYouMean(name, names)}`;
    report.add("key-unknown", `--${name}`, message);
  }
  if (report.faults.length > 0) throw invalidAssembly(report.faults);
  return Object.fromEntries(names.map((name) => [name.toUpperCase(), realPathOf(given[name]!)!]));
}

/** `root` is what `--in` names. */
export function workdirFaults(flow: Flow, root: string): AssemblyFault[] {
  const real = realFolder(root);
  if (real === undefined) {
    return [{ code: "path-missing", path: root, message: "--in must name a folder that exists" }];
  }
  return reachable(flow).flatMap((agent): AssemblyFault[] => {
    if (agent.type !== "STAGE" || agent.workdir === undefined) return [];
    const { path, workdir } = agent;
    const found = realFolder(`${real}/${workdir}`);
    if (found === undefined) {
      const message = `its workdir ${workdir} is no folder in ${real}; create it, or change --in`;
      return [{ code: "path-missing", path, message }];
    }
    if (isWithin(found, real)) return [];
    const message = `its workdir ${workdir} is a link that leads out of ${real}`;
    return [{ code: "value-invalid", path, message }];
  });
}

function realFolder(path: string): string | undefined {
  const real = realPathOf(path);
  return real !== undefined && Deno.statSync(real).isDirectory ? real : undefined;
}
