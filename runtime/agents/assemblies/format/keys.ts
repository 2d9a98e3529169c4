/** The keys that each kind of file takes. */
import { Ajv2020 } from "ajv/dist/2020.js";
import { faultsOf } from "../../../adapters/validate.ts";
import type { JsonObject } from "../../../base/json.ts";
import { didYouMean } from "../../../base/nearest.ts";
import { clip, listOf as inWords } from "../../../base/text.ts";
import { closed, count, GRANT, listOf, mapOf, text } from "../../../plays/format/schema_parts.ts";
import type { Grant } from "../../../sandbox/grant.ts";
import { OPTION_SCHEMAS, type Options } from "../../options.ts";
import type { FaultCollector } from "./faults.ts";

interface FlowKeys extends Options {
  description?: string;
  tmp?: "stage" | "flow";
  "max-depth"?: number;
}

/** Even a required key may be absent, since one at fault is left out. */
export interface Keys {
  ASSEMBLY: Options & {
    slots?: Record<string, string> | null;
    "tmp-max-bytes"?: number;
    strict?: boolean;
    folders?: string[] | null;
    adapters?: string[] | null;
    write_permissions?: { adapter: string; tool: string }[] | null;
    plays?: string[] | null;
    permissions?: Partial<Grant>;
  };
  FLOW: FlowKeys;
  DESCEND: FlowKeys;
  STAGE: Options & { workdir?: string; play?: string };
  LOOP: Options & { repeat?: number };
  PARALLEL: Options & { width?: number };
  CHOOSE: Options;
  FANOUT: { items?: string; subflow?: string; width?: number; "max-items"?: number };
  request: Options;
}

export const MOST_WIDTH = 32;

const width = { ...count, maximum: MOST_WIDTH };
const FLOW = { description: { type: "string", pattern: "\\S" }, tmp: { enum: ["stage", "flow"] } };
const FANOUT = { items: text, subflow: text, width, "max-items": width };
const RETIRED = ["model", "provider", "reasoning", "profile", "tier"];

const shared = (own: object, required: string[] = []) =>
  closed({ ...own, ...OPTION_SCHEMAS }, required);

const SCHEMAS: Record<keyof Keys, ReturnType<typeof closed>> = {
  ASSEMBLY: shared({
    slots: mapOf(text),
    "tmp-max-bytes": { ...count, maximum: Number.MAX_SAFE_INTEGER },
    strict: { type: "boolean" },
    folders: listOf(text),
    adapters: listOf(text),
    write_permissions: listOf(closed({ adapter: text, tool: text }, ["adapter", "tool"])),
    plays: listOf(text),
    permissions: GRANT,
  }),
  FLOW: shared(FLOW, ["description"]),
  DESCEND: shared({ ...FLOW, "max-depth": { ...count, maximum: 11 } }, [
    "description",
    "max-depth",
  ]),
  STAGE: shared({ workdir: text, play: text }),
  LOOP: shared({ repeat: count }, ["repeat"]),
  PARALLEL: shared({ width }),
  CHOOSE: shared({}),
  FANOUT: closed(FANOUT, Object.keys(FANOUT)),
  request: shared({}),
};

let ajv: Ajv2020 | undefined;

/** Reports the keys at fault, and gives the others. */
export function soundKeys<Kind extends keyof Keys>(
  kind: Kind,
  keys: JsonObject,
  { path, report }: { path: string; report: FaultCollector },
): Keys[Kind] {
  ajv ??= new Ajv2020({ allErrors: true, strict: false, meta: false, validateSchema: false });
  const validate = ajv.compile(SCHEMAS[kind]);
  const known = Object.keys(SCHEMAS[kind].properties);
  const sound = new Map(Object.entries(keys));
  for (const fault of validate(keys) ? [] : faultsOf(validate.errors!, keys)) {
    const key = fault.path[0]!;
    const sentence = `${fault.path.join(".")} ${fault.problem}`;
    sound.delete(key);
    if (!known.includes(key)) report.add("key-unknown", path, unknownKey(key, known));
    else report.add(Object.hasOwn(keys, key) ? "value-invalid" : "key-missing", path, sentence);
  }
  return Object.fromEntries(sound) as Keys[Kind];
}

function unknownKey(key: string, known: string[]): string {
  const advice = RETIRED.includes(key)
    ? "; set intelligence to a row of the home's config.yaml"
    : didYouMean(key, known) || `; it takes ${inWords(known, "and")}`;
  return `there is no key ${clip(key, 80)} here${advice}`;
}

export function optionsIn(keys: Options): Options {
  return Object.fromEntries(
    Object.entries(keys).filter(([key]) => Object.hasOwn(OPTION_SCHEMAS, key)),
  );
}
