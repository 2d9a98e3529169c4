/** What an entry inherits from the folders around it. */
import type { Layer, Options } from "../../options.ts";
import type { Flow, Reach } from "./assembly.ts";
import type { Report } from "./faults.ts";
import { optionsIn } from "./keys.ts";
import { compareBytes } from "./tree.ts";

export interface Scope {
  report: Report;
  /** What the assembly itself offers, which is where each flow starts again. */
  outermost: Reach;
  reach: Reach;
  flow: Flow;
  inLoop: boolean;
}

export function layerOf(from: Layer["from"], keys: Options): Layer {
  return { from, options: optionsIn(keys) };
}

export function narrow(outer: Reach, { layers = [], skills, subflows }: Partial<Reach>): Reach {
  return {
    layers: [...layers, ...outer.layers],
    skills: merged(outer.skills, skills),
    subflows: merged(outer.subflows, subflows),
  };
}

export function merged<T extends { name: string }>(outer: T[], inner: T[] = []): T[] {
  if (inner.length === 0) return outer;
  const byName = new Map([...outer, ...inner].map((one) => [one.name, one]));
  return [...byName.values()].sort((a, b) => compareBytes(a.name, b.name));
}

export function identityOf(path: string, { flow }: Scope): string {
  return path.slice(flow.path.length + 1);
}
