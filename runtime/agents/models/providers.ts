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
import { serviceKey } from "../../actions/call/service_key.ts";
import { PROTOCOLS } from "./protocols.ts";
import { STAND_IN_KEY, transport } from "./transport.ts";

const LONGEST_REASON = 500;

interface ModelContext {
  config: ModelConfig;
  gateway: Gateway;
  /** Waits between two tries. */
  pause?: typeof delay;
}

/** Sends nothing. Throws if the provider is unknown, or has no key that may go to it. */
export async function openModel(row: ModelRow, context: ModelContext): Promise<Model> {
  const { config, gateway, pause = delay } = context;
  const endpoint = providerEndpoint(row.provider, config);
  const label = `the provider ${row.provider}`;
  const key = await serviceKey({ ...endpoint, label, settings: "config.yaml" }, gateway);
  const protocol = PROTOCOLS[endpoint.protocol];
  const settings = { baseURL: endpoint.url, apiKey: STAND_IN_KEY, fetch: transport(protocol, key) };
  const model = await protocol.load(row.model, settings);

  function open({ system, tools, onRetry }: ConversationOptions): Conversation {
    const options = protocol.options(row, crypto.randomUUID());
    const session = { system, tools, model, protocol, options };
    let history: ModelMessage[] = [];
    return {
      async next(message, signal) {
        const { step } = await import("./step.ts");
        const messages = [...history, messageOf(message)];
        const { turn, reply } = await backOff(
          () => step(session, messages, signal),
          (failure, milliseconds) => {
            onRetry({ reason: shown(failure), milliseconds });
            return pause(milliseconds, signal);
          },
        ).catch((error) => {
          throw error instanceof ModelFailure ? errorOf(error) : error;
        });
        history = [...messages, reply];
        return turn;
      },
    };
  }

  function errorOf(failure: ModelFailure): RoteError {
    const reason = shown(failure);
    if (failure.kind !== "unauthorized") {
      return new RoteError("stage_fault", `${label} failed for ${row.model}: ${reason}`);
    }
    if (!key) {
      return new RoteError("credential_rejected", `${label} wants a key: ${reason}`, {
        hint: "give it credential: NAME in config.yaml, then run rote token set NAME < FILE",
      });
    }
    const { name: credential, hint } = key;
    const message = `${label} rejected the credential ${credential}: ${reason}`;
    return new RoteError("credential_rejected", message, { hint, details: { credential } });
  }

  /** Redacted before it is cut, or the start of a key could be left. */
  function shown({ message }: ModelFailure): string {
    return clip(oneLine(gateway.vault.redactor.text(message)), LONGEST_REASON);
  }

  return { provider: row.provider, model: row.model, open };
}
