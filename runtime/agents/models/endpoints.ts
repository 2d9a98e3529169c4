/** Where a provider is, what it speaks, and which of the vault's secrets is its key. */
import { RoteError } from "../../base/errors.ts";
import { own } from "../../base/json.ts";
import { didYouMean } from "../../base/nearest.ts";
import type { ModelConfig, ModelProtocolName } from "./config.ts";

export interface Endpoint {
  provider: string;
  url: string;
  protocol: ModelProtocolName;
  credential?: { name: string; isRequired: boolean };
}

const BUILT_IN: Record<string, Pick<Endpoint, "url" | "protocol">> = {
  anthropic: { url: "https://api.anthropic.com/v1", protocol: "anthropic" },
  openai: { url: "https://api.openai.com/v1", protocol: "openai-responses" },
  google: { url: "https://generativelanguage.googleapis.com/v1beta", protocol: "google" },
};

export function providerEndpoint(provider: string, config: ModelConfig): Endpoint {
  const builtIn = own(BUILT_IN, provider);
  const entry = own(config.providers, provider);
  if (!entry) {
    if (!builtIn) throw unknown(provider, config);
    return { provider, ...builtIn, credential: { name: provider, isRequired: true } };
  }
  // Servers that stand in for OpenAI have its chat completions far more often than its responses.
  const inherited = provider === "openai" ? undefined : builtIn?.protocol;
  return {
    provider,
    url: new URL(entry.base_url).href,
    protocol: entry.protocol ?? inherited ?? "openai-chat",
    credential: entry.credential
      ? { name: entry.credential, isRequired: true }
      : builtIn && { name: provider, isRequired: false },
  };
}

export function isProviderKey(name: string, config: ModelConfig): boolean {
  return providersIn(config).some((provider) =>
    providerEndpoint(provider, config).credential?.name.toLowerCase() === name.toLowerCase()
  );
}

function providersIn(config: ModelConfig): string[] {
  return Object.keys({ ...BUILT_IN, ...config.providers });
}

function unknown(provider: string, config: ModelConfig): RoteError {
  const advice = didYouMean(provider, providersIn(config));
  return new RoteError("invalid_config", `there is no model provider ${provider}${advice}`, {
    hint: `give its address in config.yaml, as providers: {${provider}: {base_url: URL}}`,
  });
}
