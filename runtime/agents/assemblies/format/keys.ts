/** The keys that each kind of file takes. */
import * as z from "zod";
import type { JsonObject } from "../../../base/json.ts";
import { didYouMean } from "../../../base/nearest.ts";
import { count, describeFaults, nonBlank, schemaFaults, text } from "../../../base/schema.ts";
import { clip, listOf } from "../../../base/text.ts";
import { PERMISSIONS } from "../../../sandbox/grant_schema.ts";
import { OPTIONS } from "../../options_schema.ts";
import type { FaultCollector } from "./faults.ts";

export const MAX_WIDTH = 32;

const RETIRED = ["model", "provider", "reasoning", "profile", "tier"];

const width = z.int().min(1).max(MAX_WIDTH);
const names = z.array(text).nullish();
const flow = { description: nonBlank, tmp: z.enum(["stage", "flow"]).optional() };
const options = OPTIONS.shape;

const SHAPES = {
  ASSEMBLY: {
    slots: z.record(z.string(), text).nullish(),
    "tmp-max-bytes": z.int().min(1).optional(),
    strict: z.boolean().optional(),
    folders: names,
    adapters: names,
    write_permissions: z.array(z.strictObject({ adapter: text, tool: text })).nullish(),
    plays: names,
    permissions: PERMISSIONS.optional(),
    ...options,
  },
  FLOW: { ...flow, ...options },
  DESCEND: { ...flow, "max-depth": z.int().min(1).max(11), ...options },
  STAGE: { workdir: text.optional(), play: text.optional(), ...options },
  LOOP: { repeat: count, ...options },
  PARALLEL: { width: width.optional(), ...options },
  CHOOSE: options,
  FANOUT: { items: text, subflow: text, width, "max-items": width },
  request: options,
};

/** Even a required key may be absent, since one at fault is left out. */
export type Keys = {
  [Kind in keyof typeof SHAPES]: Partial<z.input<z.ZodObject<typeof SHAPES[Kind]>>>;
};

/** Reports the keys at fault, and gives the others. */
export function validKeys<Kind extends keyof Keys>(
  kind: Kind,
  keys: JsonObject,
  { path, report }: { path: string; report: FaultCollector },
): Keys[Kind] {
  const known = Object.keys(SHAPES[kind]);
  const sound = new Map(Object.entries(keys).filter(([key]) => known.includes(key)));
  for (const key of Object.keys(keys).filter((key) => !sound.has(key))) {
    report.add("key-unknown", path, unknownKey(key, known));
  }
  for (const fault of schemaFaults(z.object(SHAPES[kind]), keys)) {
    const key = fault.path[0]!;
    sound.delete(key);
    const code = Object.hasOwn(keys, key) ? "value-invalid" : "key-missing";
    report.add(code, path, describeFaults([fault]));
  }
  return Object.fromEntries(sound) as Keys[Kind];
}

function unknownKey(key: string, known: string[]): string {
  const advice = RETIRED.includes(key)
    ? "; set intelligence to a row of the home's config.yaml"
    : didYouMean(key, known) || `; it takes ${listOf(known, "and")}`;
  return `there is no key ${clip(key, 80)} here${advice}`;
}
