/** Ties secrets to origins. A secret changes its origin only when the user says so. */
import { type AdapterState, baseUrlOf, findAdapter, listAdapters } from "../adapters/adapter.ts";
import { checkedUrl } from "../adapters/source.ts";
import { RoteError } from "../base/errors.ts";
import { checkName, type Home } from "../base/home.ts";
import { didYouMean } from "../base/nearest.ts";
import { SHORTEST_REDACTED } from "../vault/redaction.ts";
import { Vault } from "../vault/vault.ts";
import { credentialOrigin } from "../actions/call/credentials.ts";

const LONGEST_SECRET = 16_384;

export type Warn = (message: string) => void;

/** Stores a secret for the origin of the adapter that uses it. */
export async function setToken(
  home: Home,
  request: { name: string; secret: string; origin?: string },
  warn: Warn,
): Promise<{ name: string; origin: string | null }> {
  const name = checkName("credential", request.name);
  const adapters = [...[findAdapter(home, name) ?? []].flat(), ...listAdapters(home)]
    .map((adapter) => adapter.state());
  const user = adapters.find((adapter) => usesCredential(adapter, name));
  const secret = checkSecret(request.secret, user);
  const ownOrigin = user ? credentialOrigin(user) : null;
  const origin = request.origin === undefined ? ownOrigin : originIn(request.origin);
  await new Vault(home).set(name, secret, origin);
  if (user && origin !== ownOrigin) {
    warn(`${user.id} is at ${ownOrigin}, and will not be sent this secret`);
  } else if (!user) {
    const suggestion = didYouMean(name, adapters.map(({ settings }) => settings.credential));
    if (origin === null) warn(`no adapter uses the credential ${name} yet${suggestion}`);
  } else if (user.settings.auth === "none") {
    warn(`${user.id} sends no credential until you run rote adapter set ${user.id} auth bearer`);
  }
  if (secret.length < SHORTEST_REDACTED) {
    warn(`a secret of fewer than ${SHORTEST_REDACTED} characters is not redacted from responses`);
  }
  return { name, origin };
}

function originIn(url: string): string {
  if (/^https?:\/\//i.test(url)) return checkedUrl(url, "the origin").origin;
  throw new RoteError("usage", "the origin must start with http:// or https://");
}

function usesCredential({ settings }: AdapterState, name: string): boolean {
  return settings.credential.toLowerCase() === name.toLowerCase();
}

function checkSecret(typed: string, user: AdapterState | undefined): string {
  const secret = typed.trim();
  const refuse = (reason: string) => new RoteError("usage", `cannot store the secret: ${reason}`);
  if (secret === "") throw refuse("it is empty");
  if (secret.length > LONGEST_SECRET) throw refuse(`it is over ${LONGEST_SECRET} characters`);
  if (!user) return secret;
  if (/[\r\n]/.test(secret)) throw refuse("it has several lines; give the secret alone");
  const isEncoded = /^(basic|query)/.test(user.settings.auth);
  if (/\p{Cc}/u.test(secret) || (!isEncoded && /[^\x20-\x7e]/.test(secret))) {
    throw refuse(
      "it has characters that a header cannot carry, such as a control code or an accent",
    );
  }
  return secret;
}

/** Binds an adapter's secret to its origin if it has none. Only `move` takes it from another. */
export async function bindCredential(
  home: Home,
  adapter: AdapterState,
  options: { move?: boolean; warn: Warn },
): Promise<void> {
  const vault = new Vault(home);
  const secret = vault.find(adapter.settings.credential);
  const origin = credentialOrigin(adapter);
  if (!secret || origin === null || secret.origin === origin) return;
  if (secret.origin === null || options.move) {
    refuseShared(home, { id: adapter.id, credential: secret.name, origin });
    return await vault.bind(secret.name, origin);
  }
  const move = `rote adapter set ${adapter.id} base_url ${baseUrlOf(adapter)} --move-credential`;
  options.warn(
    `the credential ${secret.name} is for ${secret.origin} and will not be sent to ${origin}; ` +
      `set another, or run ${move}`,
  );
}

/** A credential has one origin, so giving it another would take it from an adapter that uses it. */
export function refuseShared(
  home: Home,
  { id, credential, origin }: { id: string; credential: string; origin: string },
): void {
  const held = new Vault(home).find(credential)?.origin;
  if (!held || held === origin) return;
  const sharer = listAdapters(home).map((adapter) => adapter.state())
    .find((other) =>
      other.id !== id && usesCredential(other, credential) && credentialOrigin(other) === held
    );
  if (!sharer) return;
  throw new RoteError("usage", `${sharer.id} uses the credential ${credential} at ${held}`, {
    hint: findAdapter(home, id)
      ? `give ${id} one of its own: rote adapter set ${id} credential NAME`
      : "choose another ID",
  });
}
