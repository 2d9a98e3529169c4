/** Sends one request with its credential, and judges and redacts what comes back. */
import { OWN_CREDENTIAL } from "../../adapters/argument_names.ts";
import type { Outgoing, Reply } from "../../adapters/protocol.ts";
import { RoteError } from "../../base/errors.ts";
import { clip, oneLine } from "../../base/text.ts";
import type { OpenVault } from "../../vault/vault.ts";
import { credentialHint } from "./credentials.ts";
import { withHiddenFailure } from "./error_when.ts";
import type { CheckedCall } from "./checked_call.ts";
import type { Gateway } from "./gateway.ts";

export interface Delivery {
  reply: Reply;
  /** JSON text. It and the problem are redacted, and its own credentials are yet to be sealed. */
  payload: string;
  problem?: string;
  hadCredential: boolean;
}

export async function deliver(
  gateway: Gateway,
  { adapter, credential: own }: CheckedCall,
  outgoing: Outgoing,
): Promise<Delivery> {
  const credential = own ?? await gateway.credentials.find(adapter, outgoing.origin);
  let reply = await outgoing.send(credential);
  if (reply.unauthorized && credential && !own) {
    // A request that was turned away did nothing, so even a write can go again with a renewed token.
    const renewed = await gateway.credentials.find(adapter, outgoing.origin, credential.secret);
    if (renewed?.secret !== credential.secret) reply = await outgoing.send(renewed);
  }
  const { redactor } = gateway.vault;
  const payload = payloadOf(reply, gateway.vault);
  reply = await withHiddenFailure(reply, { home: gateway.home, adapter, payload });
  const problem = reply.problem && redactor.text(reply.problem);
  return { reply, payload, problem, hadCredential: credential !== undefined };
}

function payloadOf({ body }: Reply, { redactor, namedRedactor }: OpenVault): string {
  if ("json" in body) return namedRedactor.json(body.json);
  const bytes = redactor.bytes(body.bytes);
  const mediaType = redactor.text(body.mediaType);
  return JSON.stringify({ media_type: mediaType, size: bytes.length, base64: bytes.toBase64() });
}

export function callFailure(
  { adapter, operation, credential: own }: CheckedCall,
  { reply, payload, problem, hadCredential }: Delivery,
): RoteError {
  const said = payload === "null" || payload.includes(JSON.stringify(problem))
    ? ""
    : `: ${clip(oneLine(payload.slice(0, 2000)), 300)}`;
  const message = `${adapter.id} ${operation.name} failed with ${problem}${said}`;
  if (reply.unauthorized && own) {
    return new RoteError("credential_rejected", message, {
      hint: `it went with its own ${OWN_CREDENTIAL}, which may have expired`,
    });
  }
  if (reply.unauthorized) {
    return new RoteError(hadCredential ? "credential_rejected" : "credential_missing", message, {
      hint: credentialHint(adapter),
      details: { credential: adapter.settings.credential },
    });
  }
  if (operation.readOnly || !reply.uncertain) return new RoteError("call_failed", message);
  return new RoteError("call_failed", `${message}; outcome unknown`, {
    hint: "the write may have happened: read the API's state before you repeat it",
    details: { outcome_unknown: true },
  });
}
