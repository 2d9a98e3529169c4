/** Chooses the credential for a request. A secret goes only to the origin that it was set for. */
import {
  type AdapterState,
  baseUrlOf,
  findAdapter,
  isSameAdapter,
} from "../../adapters/adapter.ts";
import { type Auth, parseAuth } from "../../adapters/auth.ts";
import { OWN_CREDENTIAL } from "../../adapters/argument_names.ts";
import type { Credential } from "../../adapters/protocol.ts";
import { RoteError } from "../../base/errors.ts";
import type { Home } from "../../base/home.ts";
import type { Json } from "../../base/json.ts";
import { missingCredential, type OpenVault } from "../../vault/vault.ts";

/** The origin that an adapter's credential belongs to. A local process has none. */
export function credentialOrigin(adapter: AdapterState): string | null {
  return httpOrigin(baseUrlOf(adapter));
}

export function httpOrigin(address: string | null): string | null {
  return address !== null && /^https?:/.test(address) ? new URL(address).origin : null;
}

/**
 * The credential that a call brought. It is sent as the adapter's would be, unless it has a scheme
 * such as `Bearer`.
 */
export function ownCredential(
  secret: Json,
  { auth = { kind: "bearer" }, origin }: { auth: Auth | undefined; origin: string | null },
): Credential {
  if (origin === null) {
    throw new RoteError("invalid_arguments", `only a call over HTTP takes ${OWN_CREDENTIAL}`);
  }
  // Basic auth encodes the secret, so a password may have any letters.
  const form = auth.kind === "basic" ? /^\P{Cc}+$/u : /^[\x21-\x7e][\x20-\x7e]*$/;
  if (typeof secret !== "string" || !form.test(secret)) {
    throw new RoteError("invalid_arguments", `${OWN_CREDENTIAL} must be one line of ASCII`);
  }
  const hasScheme = /^[A-Za-z][\w-]* [\x21-\x7e]+$/.test(secret);
  return { auth: hasScheme ? { kind: "header", name: "authorization" } : auth, secret };
}

function lentSecret(home: Home, adapter: string): string | undefined {
  return [...home.lentSecrets].find(([id]) => isSameAdapter(id, adapter))
    ?.[1];
}

export class Credentials {
  readonly #home: Home;
  readonly #vault: OpenVault;

  constructor(home: Home, vault: OpenVault) {
    this.#home = home;
    this.#vault = vault;
  }

  /** `rejected` is a secret that the server has just turned down, so that it can be renewed. */
  async find(
    adapter: AdapterState,
    origin: string | null,
    rejected?: string,
  ): Promise<Credential | undefined> {
    const auth = parseAuth(adapter.settings.auth);
    if (!auth || !this.#has(adapter, origin)) return undefined;
    const lent = lentSecret(this.#home, adapter.id);
    if (lent === undefined) await this.#refuseMistyped(adapter.id);
    const secret = lent ?? await this.#vault.current(adapter.settings.credential, rejected);
    return { auth, secret };
  }

  /** Throws if a call to this origin needs a credential and there is none for it. */
  require(adapter: AdapterState, call: { origin: string | null; anonymous: boolean }): void {
    const { origin, anonymous } = call;
    if (origin === null) return;
    const hasAuth = adapter.settings.auth !== "none";
    if (!hasAuth && lentSecret(this.#home, adapter.id)) {
      throw new RoteError("usage", `a credential was given for ${adapter.id}, whose auth is none`, {
        hint: `rote adapter set ${adapter.id} auth bearer, or another kind, says how to send it`,
      });
    }
    if (anonymous || !hasAuth || this.#has(adapter, origin)) return;
    const name = adapter.settings.credential;
    const secret = this.#vault.secret(name);
    const bound = secret?.origin ?? "no origin";
    const reason = secret
      ? `the credential ${name} is for ${bound}, and this call goes to ${origin}`
      : `there is no credential ${name} in the vault`;
    throw new RoteError("credential_missing", `cannot call ${adapter.id}: ${reason}`, {
      hint: origin === credentialOrigin(adapter)
        ? credentialHint(adapter)
        : `this operation has its own host: add an adapter for it with --base-url ${origin}`,
      details: { credential: name },
    });
  }

  /** A secret for a local process, which the user has named for it. */
  async forProcess(name: string): Promise<string> {
    const lent = lentSecret(this.#home, name);
    if (lent !== undefined) return lent;
    if (this.#vault.secret(name)) return await this.#vault.current(name);
    throw missingCredential(name);
  }

  /** A mistyped adapter in `--credential` must not result in a call with the vault's credential. */
  async #refuseMistyped(id: string): Promise<void> {
    for (const name of this.#home.lentSecrets.keys()) {
      const { nearest } = await import("../../base/nearest.ts");
      if (findAdapter(this.#home, name) || !nearest(name, [id])) continue;
      const message =
        `a credential was given for ${name}, which is no adapter; did you mean ${id}?`;
      throw new RoteError("not_found", message);
    }
  }

  #has(adapter: AdapterState, origin: string | null): boolean {
    if (origin === null) return false;
    if (lentSecret(this.#home, adapter.id) !== undefined) {
      return origin === credentialOrigin(adapter);
    }
    return this.#vault.secret(adapter.settings.credential)?.origin === origin;
  }
}

export function credentialHint({ id, protocol, settings, spec }: AdapterState): string {
  const choose = settings.auth === "none" ? `rote adapter set ${id} auth bearer, then ` : "";
  const signIn = spec.oauth || protocol === "mcp"
    ? `, or sign in with rote adapter reauth ${id}`
    : "";
  return `${choose}rote token set ${settings.credential} < FILE${signIn}`;
}
