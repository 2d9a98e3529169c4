/** Opens the model that a row of config.yaml names. */
import type { ModelMessage } from "ai";
import { delay } from "../../base/time/delay.ts";
import { RoteError } from "../../base/errors.ts";
import { clip, oneLine } from "../../base/text.ts";
import type { Gateway } from "../../actions/call/gateway.ts";
import { backOff } from "./backoff.ts";
import type { ModelConfig, ModelRow } from "./config.ts";
import type { Conversation, ConversationOptions, Model } from "./conversation.ts";
import { providerEndpoint } from "./endpoints.ts";
import { ModelFailure } from "./failures.ts";
import { messageOf } from "./history.ts";
import { type ServiceKey, serviceKey } from "../../actions/call/service_key.ts";
import { type ModelProtocol, PROTOCOLS, type SdkModel } from "./protocols.ts";
import { STAND_IN_KEY, transport } from "./transport.ts";

const LONGEST_REASON = 500;

export interface ModelContext {
  config: ModelConfig;
  gateway: Gateway;
  /** Waits between two tries. */
  pause?: typeof delay;
}

interface Provider extends ModelContext {
  row: ModelRow;
  key: ServiceKey | undefined;
  protocol: ModelProtocol;
  model: SdkModel;
}

/** Sends nothing. Throws if the provider is unknown, or has no key that may go to it. */
export async function openModel(row: ModelRow, context: ModelContext): Promise<Model> {
  const endpoint = providerEndpoint(row.provider, context.config);
  const key = await serviceKey({
    ...endpoint,
    label: `the provider ${endpoint.provider}`,
    settings: "config.yaml",
  }, context.gateway);
  const protocol = PROTOCOLS[endpoint.protocol];
  const model = await protocol.load(row.model, {
    baseURL: endpoint.url,
    apiKey: STAND_IN_KEY,
    fetch: transport(protocol, key),
  });
  const provider = { ...context, row, key, protocol, model };
  return {
    provider: row.provider,
    model: row.model,
    open: (opening) => converse(provider, opening),
  };
}

function converse(provider: Provider, opening: ConversationOptions): Conversation {
  const { row, model, protocol, pause = delay } = provider;
  const options = protocol.options(row, crypto.randomUUID());
  const session = { system: opening.system, tools: opening.tools, model, protocol, options };
  let history: ModelMessage[] = [];
  return {
    async next(message, signal) {
      const { step } = await import("./step.ts");
      const messages = [...history, messageOf(message)];
      const { turn, reply } = await backOff(
        () => step(session, messages, signal),
        (failure, milliseconds) => {
          opening.onRetry({ reason: shown(failure, provider), milliseconds });
          return pause(milliseconds, signal);
        },
      ).catch((error) => {
        throw error instanceof ModelFailure ? errorOf(error, provider) : error;
      });
      history = [...messages, reply];
      return turn;
    },
  };
}

function errorOf(failure: ModelFailure, provider: Provider): RoteError {
  const { row, key } = provider;
  const subject = `the provider ${row.provider}`;
  const reason = shown(failure, provider);
  if (failure.kind !== "unauthorized") {
    return new RoteError("stage_fault", `${subject} failed for ${row.model}: ${reason}`);
  }
  if (!key) {
    return new RoteError("credential_rejected", `${subject} wants a key: ${reason}`, {
      hint: "give it credential: NAME in config.yaml, then run rote token set NAME < FILE",
    });
  }
  return new RoteError(
    "credential_rejected",
    `${subject} rejected the credential ${key.name}: ${reason}`,
    { hint: key.hint, details: { credential: key.name } },
  );
}

/** Redacted before it is cut, or the start of a key could be left. */
function shown({ message }: ModelFailure, { gateway }: Provider): string {
  return clip(oneLine(gateway.vault.redactor.text(message)), LONGEST_REASON);
}
