/** What an entry inherits from the folders around it. */
import { filterValues } from "../../../base/json.ts";
import type { Layer, Options } from "../../options.ts";
import { OPTIONS } from "../../options_schema.ts";
import type { Flow, Inherited } from "./assembly.ts";
import type { FaultCollector } from "./faults.ts";
import { compareBytes } from "./tree.ts";

export interface AssemblyScope {
  report: FaultCollector;
  /** What the assembly itself offers, which is where each flow starts again. */
  outermost: Inherited;
  reach: Inherited;
  flow: Flow;
  inLoop: boolean;
}

export function layerOf(from: Layer["from"], keys: Options): Layer {
  return { from, options: filterValues(keys, (_, key) => Object.hasOwn(OPTIONS.shape, key)) };
}

export function narrow(outer: Inherited, inner: Partial<Inherited>): Inherited {
  const layers = [...inner.layers ?? [], ...outer.layers];
  const skills = merged(outer.skills, inner.skills);
  return { layers, skills, subflows: merged(outer.subflows, inner.subflows) };
}

export function merged<T extends { name: string }>(outer: T[], inner: T[] = []): T[] {
  if (inner.length === 0) return outer;
  const byName = new Map([...outer, ...inner].map((one) => [one.name, one]));
  return [...byName.values()].sort((a, b) => compareBytes(a.name, b.name));
}

export function identityOf(path: string, { flow }: AssemblyScope): string {
  return path.slice(flow.path.length + 1);
}
