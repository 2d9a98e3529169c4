/** The home's config.yaml: the intelligences that stages name, and the providers behind them. */
import { Ajv2020 } from "ajv/dist/2020.js";
import { faultsOf } from "../../adapters/validate.ts";
import { reasonOf, RoteError, unlessMissing } from "../../base/errors.ts";
import type { Home } from "../../base/home.ts";
import { savedText } from "../../base/utf8.ts";
import { parseYaml } from "../../base/yaml.ts";
import { closed, GRANT, mapOf, text } from "../../plays/format/schema_parts.ts";
import type { Grant } from "../../sandbox/grant.ts";
import { OPTION_SCHEMAS, type Options } from "../options.ts";

export const REASONINGS = ["minimal", "low", "medium", "high", "xhigh", "max"] as const;

const PROTOCOL_NAMES = ["openai-chat", "openai-responses", "anthropic", "google"] as const;

export type Reasoning = typeof REASONINGS[number];
export type ModelProtocolName = typeof PROTOCOL_NAMES[number];

export interface ModelRow {
  provider: string;
  model: string;
  reasoning?: Reasoning;
}

/** An installed agent program. Its `permissions` are added to those of the stage. */
export interface CommandRow {
  command: string[];
  permissions?: Partial<Grant>;
}

export type Intelligence = ModelRow | CommandRow;

export interface ProviderRow {
  base_url: string;
  /** The vault's name for its key. */
  credential?: string;
  protocol?: ModelProtocolName;
}

export interface ModelConfig {
  options: Options;
  intelligences: Record<string, Intelligence>;
  providers: Record<string, ProviderRow>;
}

const { intelligence: _named, ...DEFAULTS } = OPTION_SCHEMAS;

const SCHEMA = closed({
  ...DEFAULTS,
  intelligences: mapOf({
    if: { type: "object", required: ["command"] },
    then: closed({
      command: { type: "array", minItems: 1, items: { type: "string" } },
      permissions: GRANT,
    }),
    else: closed({ provider: text, model: text, reasoning: { enum: REASONINGS } }, [
      "provider",
      "model",
    ]),
  }),
  providers: mapOf(
    closed({ base_url: text, credential: text, protocol: { enum: PROTOCOL_NAMES } }, ["base_url"]),
  ),
});

/** With no file there are no intelligences. */
export function readModelConfig(home: Home): ModelConfig {
  const path = home.path("config.yaml");
  try {
    const bytes = unlessMissing(() => Deno.readFileSync(path));
    const read = (bytes && parseYaml(savedText(bytes))) ?? {};
    const validate = new Ajv2020({ strict: false, meta: false, validateSchema: false }).compile(
      SCHEMA,
    );
    if (!validate(read)) {
      const [fault] = faultsOf(validate.errors!, read);
      throw new Error(`${fault!.path.join(".") || "it"} ${fault!.problem}`);
    }
    const { intelligences, providers, ...options } = read as
      & Options
      & Partial<Omit<ModelConfig, "options">>;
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
