/** The home's config.yaml: the intelligences that stages name, and the providers behind them. */
import * as z from "zod";
import { reasonOf, RoteError, unlessMissing } from "../../base/errors.ts";
import type { Home } from "../../base/home.ts";
import { assertShape, text } from "../../base/schema.ts";
import { savedText } from "../../base/utf8.ts";
import { parseYaml } from "../../base/yaml.ts";
import { PERMISSIONS } from "../../sandbox/grant_schema.ts";
import type { Options } from "../options.ts";
import { OPTIONS } from "../options_schema.ts";

export const REASONINGS = ["minimal", "low", "medium", "high", "xhigh", "max"] as const;

const MODEL_ROW = z.strictObject({
  provider: text,
  model: text,
  reasoning: z.enum(REASONINGS).optional(),
});

/** An installed agent program. Its `permissions` are added to those of the stage. */
const COMMAND_ROW = z.strictObject({
  command: z.array(z.string()).min(1),
  permissions: PERMISSIONS.optional(),
});

const PROVIDER_ROW = z.strictObject({
  base_url: text,
  /** The vault's name for its key. */
  credential: text.optional(),
  protocol: z.enum(["openai-chat", "openai-responses", "anthropic", "google"]).optional(),
});

const CONFIG = OPTIONS.omit({ intelligence: true }).extend({
  intelligences: z.record(z.string(), z.union([MODEL_ROW, COMMAND_ROW])).nullish(),
  providers: z.record(z.string(), PROVIDER_ROW).nullish(),
});

export type ModelRow = z.input<typeof MODEL_ROW>;
export type CommandRow = z.input<typeof COMMAND_ROW>;
type ProviderRow = z.input<typeof PROVIDER_ROW>;
export type Intelligence = ModelRow | CommandRow;
export type Reasoning = typeof REASONINGS[number];
export type ModelProtocolName = NonNullable<ProviderRow["protocol"]>;

export interface ModelConfig {
  options: Options;
  intelligences: Record<string, Intelligence>;
  providers: Record<string, ProviderRow>;
}

/** With no file there are no intelligences. */
export function readModelConfig(home: Home): ModelConfig {
  const path = home.path("config.yaml");
  try {
    const bytes = unlessMissing(() => Deno.readFileSync(path));
    const read: unknown = (bytes && parseYaml(savedText(bytes))) ?? {};
    assertShape(CONFIG, read);
    const { intelligences, providers, ...options } = read;
    for (const [name, { base_url }] of Object.entries(providers ?? {})) {
      checkAddress(name, base_url);
    }
    return { options, intelligences: intelligences ?? {}, providers: providers ?? {} };
  } catch (error) {
    throw new RoteError("invalid_config", `cannot read ${path}: ${reasonOf(error)}`);
  }
}

/** The address is not quoted, since what is wrong with it may be a key in it. */
function checkAddress(provider: string, address: string): void {
  const url = URL.parse(address);
  const place = `providers.${provider}.base_url`;
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new Error(`${place} must be an address that starts with http:// or https://`);
  }
  if (url.username || url.password || url.search || url.hash) {
    throw new Error(`${place} must have no login, query or fragment; a key belongs in the vault`);
  }
}
