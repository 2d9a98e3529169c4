/** Makes one call ready to send: finds its operation, verifies that, and validates and builds the request. */
import { openAdapter } from "../../adapters/adapter.ts";
import { parseAuth } from "../../adapters/auth.ts";
import { bindArguments } from "../../adapters/bind.ts";
import { OWN_CREDENTIAL } from "../../adapters/argument_names.ts";
import type { Credential, Outgoing, ValidatedCall } from "../../adapters/protocol.ts";
import { PROTOCOLS } from "../../adapters/protocols.ts";
import { RoteError } from "../../base/errors.ts";
import { sha256 } from "../../base/hash.ts";
import type { JsonObject } from "../../base/json.ts";
import { ownCredential } from "./credentials.ts";
import type { CallPolicy, Gateway } from "./gateway.ts";
import type { PagingOptions, WholeList } from "./paging/all_pages.ts";
import { sealRequest } from "./sealing.ts";
import { type CallTarget, type PinPolicy, requireBaseUrl, verifyOperation } from "./target.ts";

export interface CallRequest {
  adapter: string;
  operation: string;
  arguments: JsonObject;
  /** The arguments as they were typed, which are sealed along with them. */
  template?: JsonObject;
  /** Set to follow a list to its end, and take the items of all its pages as the payload. */
  paging?: PagingOptions;
  /** Without `paging`: fail unless the one page holds the whole list. */
  wholeList?: WholeList;
  /** The error statuses that are answers, and no failures. */
  okStatus?: number[];
  /** The local files that the arguments may name. By default, none. */
  files?: string[];
  /** Reads those files, if not with the user's own rights. */
  readFile?(path: string): Promise<Uint8Array<ArrayBuffer>>;
  /** Takes the place of the adapter's timeout. */
  seconds?: number;
}

/** A call that has passed the checks on its own form, and has not been sent. */
export interface CheckedCall extends CallTarget {
  /** The request, with marks in place of its credentials. */
  request: CallRequest;
  call: ValidatedCall;
  /** The call's own credential, which overrides the adapter's. */
  credential?: Credential;
  outgoing: Outgoing;
  /** The hash of each local file that went into it. */
  uploads: string[];
  /** The pins that it was checked against. Its later pages are too. */
  pins: PinPolicy;
}

export async function checkCall(
  gateway: Gateway,
  request: CallRequest,
  pins: PinPolicy & Pick<CallPolicy, "isPublic" | "onSealed">,
): Promise<CheckedCall> {
  const opened = await openAdapter(gateway.home, request.adapter);
  const target = await verifyOperation(opened, request.operation, pins);
  const { adapter, operation } = target;
  if ((request.paging || request.wholeList) && !operation.readOnly) {
    const message = `${operation.name} may write, so it is not repeated for more pages`;
    const names = [...adapter.settings.read_only, operation.name];
    const hint = `if it only reads: rote adapter set ${adapter.id} read_only ${names}`;
    throw new RoteError("usage", message, { hint });
  }
  const context = { vault: gateway.vault, target, isPublic: pins.isPublic };
  const { request: sealed, clear, marks, conceal } = await sealRequest(request, context);
  if (marks.size > 0) pins.onSealed?.(marks);
  try {
    const { outgoing, ...built } = await build(gateway, { ...request, arguments: clear }, target);
    const shown: Outgoing = conceal
      ? { ...outgoing, preview: (credential) => conceal(outgoing.preview(credential)) }
      : outgoing;
    return { ...target, ...built, request: sealed, outgoing: shown, pins };
  } catch (error) {
    if (conceal && error instanceof RoteError) error.message = conceal(error.message);
    throw error;
  }
}

async function build(gateway: Gateway, request: CallRequest, target: CallTarget) {
  const { adapter, operation } = target;
  const { name, method, path, accepts, readOnly, binding } = operation;
  const { [OWN_CREDENTIAL]: own, ...given } = request.arguments;
  const auth = parseAuth(adapter.settings.auth);
  const connection = gateway.connection(adapter);
  const { address: baseUrl, settings } = await connection.unseal(requireBaseUrl(target));
  const bound = await bindArguments(operation, given, { adapter: adapter.id, auth });
  const call = { operation: name, baseUrl, method, path, accepts, readOnly, binding, ...bound };
  const uploads: string[] = [];
  const outgoing = await PROTOCOLS[adapter.protocol].request(call, {
    ...connection,
    settings,
    seconds: request.seconds ?? connection.seconds,
    readFile: async (path) => {
      const { readUpload } = await import("./uploads.ts");
      const bytes = await readUpload(gateway.home, path, request);
      uploads.push(await sha256(bytes));
      return bytes;
    },
  });
  const credential = own === undefined ? undefined : ownCredential(own, { auth, ...outgoing });
  return { call, outgoing, uploads, credential };
}
