/** The settings that a stage can get from many places, of which the nearest wins. */
import type * as z from "zod";
import type { OPTIONS } from "./options_schema.ts";

export type Options = z.input<typeof OPTIONS>;

/** Timers overflow above this. */
export const MAX_SECONDS = 2_147_483;
export const LOCAL_CONTEXTS = ["ignore", "announce", "use"] as const;

export interface Layer {
  from: "command" | "task" | "stage" | "container" | "flow" | "assembly" | "home" | "default";
  options: Options;
}

export type ResolvedOptions = {
  [Key in keyof Options]-?: { value: NonNullable<Options[Key]>; from: Layer["from"] };
};

const FALLBACKS: ResolvedOptions = {
  intelligence: { value: "default", from: "home" },
  timeout: { value: 3600, from: "default" },
  retries: { value: 2, from: "default" },
  "local-context": { value: "ignore", from: "default" },
};

/** The `nearer` layers are in order of precedence, and all go before the options of the home. */
export function resolveOptions(nearer: Layer[], home: Options): ResolvedOptions {
  const layers: Layer[] = [...nearer, { from: "home", options: home }];
  return Object.fromEntries((Object.keys(FALLBACKS) as (keyof Options)[]).map((key) => {
    const layer = layers.find(({ options }) => options[key] !== undefined);
    return [key, layer ? { value: layer.options[key], from: layer.from } : FALLBACKS[key]];
  })) as ResolvedOptions;
}
