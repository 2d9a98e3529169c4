/** In a workspace, a write goes out only with a token that was issued for that very call. */
import { RoteError } from "../../base/errors.ts";
import { randomHex, sha256 } from "../../base/hash.ts";
import { asText, canonicalJson } from "../../base/json.ts";
import { clip, oneLine } from "../../base/text.ts";
import { SEALED } from "../../query/sealed_marks.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { CheckedCall } from "./checked_call.ts";

const WRITES_NAMED = 5;

type GuardedWork = { subject: string; hash: string; retry(token: string): string };
type TokenOptions = { token: string | undefined; seconds: number };

/** Throws with a fresh token unless the given one fits. Gives the function that uses it up. */
export async function requireConfirmation(
  workspace: Workspace,
  writes: CheckedCall[],
  options: TokenOptions,
): Promise<() => Promise<void>> {
  const retry = (token: string) => `repeat the call with --confirm ${token} -w ${workspace.name}`;
  const hash = await hashWrites(writes);
  return requireToken(workspace, { subject: describe(writes), hash, retry }, options);
}

/** The same for any work that `hash` stands for. `retry` says how to present a token. */
export async function requireToken(
  workspace: Workspace,
  { subject, hash: callHash, retry }: GuardedWork,
  { token, seconds }: TokenOptions,
): Promise<() => Promise<void>> {
  async function ask(reason: string): Promise<never> {
    const fresh = randomHex(8);
    workspace.addConfirmation(await sha256(fresh), callHash, Date.now() + seconds * 1000);
    throw new RoteError("confirmation_required", `${subject} and ${reason}`, {
      hint: `once the user agrees, ${retry(fresh)}`,
      details: {
        confirm_token: fresh,
        expires_in: seconds,
        workspace: workspace.name,
        workspace_path: workspace.path,
      },
    });
  }

  if (token === undefined) return ask("needs confirmation");
  const tokenHash = await sha256(token.trim().toLowerCase());
  const issued = workspace.confirmation(tokenHash);
  if (!issued) return ask("that token is used, expired or not from this workspace");
  if (issued.callHash !== callHash) return ask("that token is for a different call");
  if (issued.expiresAt <= Date.now()) return ask("that token has expired");
  return async () => {
    if (!workspace.spendConfirmation(tokenHash)) await ask("that token has been used");
  };
}

/** A hash that is equal only for the very same writes. */
export function hashWrites(writes: CheckedCall[]): Promise<string> {
  const calls = writes.map((one) => {
    const { adapter, operation, call, uploads, outgoing, request } = one;
    // A call with a credential is hashed in its sealed form: a password could be guessed from the
    // hash.
    const isSealed = canonicalJson(request.arguments).includes(SEALED);
    const sent = isSealed ? [call.baseUrl, request.arguments] : [call, one.credential];
    return [adapter.id, operation.fingerprint, sent, uploads, outgoing.preview().cwd];
  });
  return sha256(canonicalJson(calls));
}

function describe(writes: CheckedCall[]): string {
  const requests = writes.slice(0, WRITES_NAMED).map(({ outgoing }) => {
    const { request, cwd, body } = outgoing.preview();
    const content = (body ?? null) === null ? "" : ` ${clip(oneLine(asText(body)), 200)}`;
    return clip(request, 200) + (cwd ? ` in ${cwd}` : "") + content;
  });
  if (writes.length > WRITES_NAMED) requests.push(`and ${writes.length - WRITES_NAMED} more`);
  const names = new Set(writes.map(({ adapter, operation }) => `${adapter.id} ${operation.name}`));
  return `${clip([...names].join(", "), 200)} writes (${requests.join("; ")})`;
}
