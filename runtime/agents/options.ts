/** The settings that a stage can get from many places, of which the nearest wins. */
import { count, text } from "../plays/format/schema_parts.ts";

export interface Options {
  intelligence?: string;
  /** In seconds. */
  timeout?: number;
  retries?: number;
  "local-context"?: "ignore" | "announce" | "use";
}

export const OPTION_SCHEMAS = {
  intelligence: text,
  // Timers overflow above this.
  timeout: { ...count, maximum: 2_147_483 },
  retries: { ...count, minimum: 0 },
  "local-context": { enum: ["ignore", "announce", "use"] },
};

export interface Layer {
  from: "command" | "task" | "stage" | "container" | "flow" | "assembly" | "home" | "default";
  options: Options;
}

export type ResolvedOptions = {
  [Key in keyof Options]-?: { value: NonNullable<Options[Key]>; from: Layer["from"] };
};

const FALLBACKS: Layer[] = [
  { from: "home", options: { intelligence: "default" } },
  { from: "default", options: { timeout: 3600, retries: 2, "local-context": "ignore" } },
];

/** `layers` are in order of precedence. */
export function settle(layers: Layer[]): ResolvedOptions {
  return Object.fromEntries((Object.keys(OPTION_SCHEMAS) as (keyof Options)[]).map((key) => {
    const { from, options } = [...layers, ...FALLBACKS].find((one) =>
      one.options[key] !== undefined
    )!;
    return [key, { value: options[key], from }];
  })) as ResolvedOptions;
}
