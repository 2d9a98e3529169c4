/** Seals the credentials in a call's arguments and in its answer, and unseals those that it may send. */
import { OWN_CREDENTIAL } from "../../adapters/argument_names.ts";
import { type Json, type JsonObject, stringifyJson } from "../../base/json.ts";
import { SEALED } from "../../query/sealed_marks.ts";
import { isOnRecord } from "../../vault/detect/credential_names.ts";
import { hasSignOfCredential } from "../../vault/detect/credential_signs.ts";
import type { FoundCredential } from "../../vault/detect/find_credentials.ts";
import type { Sealed } from "../../vault/sealer.ts";
import type { OpenVault } from "../../vault/vault.ts";
import { httpOrigin } from "./credentials.ts";
import type { CallRequest } from "./checked_call.ts";
import { type CallTarget, requireBaseUrl } from "./target.ts";

/** Spares most calls the loading of `operationPurpose`. */
const ABOUT_CREDENTIALS = /token|key|secret|password|credential|log.?in|sign.?in|session|auth/i;

interface SealedRequest {
  /** As it may be stored, with marks for its credentials. */
  request: CallRequest;
  /** Its arguments as they are sent. */
  clear: JsonObject;
  /** The mark of each credential that it was given in clear. */
  marks: Map<string, string>;
  /** Takes its credentials out of what is shown of it. Nothing if it has none. */
  conceal?<T extends Json>(shown: T): T;
}

export interface SealingContext {
  vault: OpenVault;
  target: CallTarget;
  isPublic?(value: string): boolean;
}

export async function sealRequest(
  request: CallRequest,
  context: SealingContext,
): Promise<SealedRequest> {
  const { vault: { sealer }, target } = context;
  const { arguments: given, template } = request;
  const text = stringifyJson(given);
  const mayHold = Object.hasOwn(given, OWN_CREDENTIAL) || mayHoldOne(text, target);
  if (!mayHold && !text.includes(SEALED) && !sealer.redactor.mayChange(text)) {
    return { request, clear: given, marks: new Map() };
  }
  const stored = { arguments: given, ...template && { template } };
  const { value: sealed, marks } = await sealGiven(stored, context);
  const { value: clear, opened } = await sealer.unseal(given, {
    origin: sealingOrigin(target),
    label: `${target.adapter.id} ${target.operation.name}`,
  });
  const { concealer } = await import("../../vault/replace_credentials.ts");
  const all = new Map([...marks, ...opened]);
  const conceal = all.size > 0 ? concealer(all) : undefined;
  return { request: { ...request, ...sealed }, clear, marks, conceal };
}

/** Seals arguments that are stored without having been sent. */
export async function sealTemplate(template: JsonObject, context: SealingContext) {
  const isReference = (value: string) => /\$[A-Za-z_]|@\d+\{/.test(value);
  const isPublic = (value: string) => isReference(value) || Boolean(context.isPublic?.(value));
  return (await sealGiven({ arguments: template }, { ...context, isPublic })).value.arguments;
}

async function sealGiven<Given extends JsonObject & { arguments: JsonObject }>(
  given: Given,
  { vault: { sealer, namedRedactor }, target, isPublic }: SealingContext,
): Promise<Sealed<Given>> {
  const { credentialsInArguments } = await import("./credential_places.ts");
  // A secret of the vault's is not sealed: it is redacted when the call is stored.
  const found = credentialsInArguments(namedRedactor.value(given.arguments), target)
    .filter((one) => !isOnRecord(one, isPublic));
  const sealed = await sealer.seal(given, sealingOrigin(target), found);
  await sealer.watch(found, stringifyJson(sealed.value.arguments));
  return sealed;
}

/** Seals the credentials in a response, which is JSON text. */
export async function sealAnswer(payload: string, { vault: { sealer }, target }: SealingContext) {
  let found: FoundCredential[] = [];
  const mayHold = mayHoldOne(payload, target);
  if (mayHold || ABOUT_CREDENTIALS.test(`${target.operation.name} ${target.operation.path}`)) {
    const { credentialsInAnswer, operationPurpose } = await import("./credential_places.ts");
    if (mayHold || operationPurpose(target)) found = credentialsInAnswer(payload, target);
  }
  return await sealer.sealAnswer(payload, sealingOrigin(target), found);
}

/** Seals the credentials in a response's headers, which are JSON text. */
export async function sealHeaders(json: string, { vault: { sealer }, target }: SealingContext) {
  // Most answers have a header `connection`, which would make each call pay for the fuller search.
  const mayHold = target.adapter.settings.secret_fields.length > 0 ||
    hasSignOfCredential(json.replace('"connection":', ""));
  const found = mayHold
    ? (await import("./credential_places.ts")).credentialsInHeaders(json, target)
    : [];
  return await sealer.sealAnswer(json, sealingOrigin(target), found);
}

function mayHoldOne(json: string, { adapter, contract }: CallTarget): boolean {
  return adapter.settings.secret_fields.length > 0 ||
    contract.includes('"format":"password"') || hasSignOfCredential(json);
}

/** A program on this machine has no origin, so its adapter stands for one. */
function sealingOrigin(target: CallTarget): string {
  return httpOrigin(requireBaseUrl(target)) ?? `the adapter ${target.adapter.id}`;
}
