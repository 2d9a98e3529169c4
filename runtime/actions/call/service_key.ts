/**
 * The key of a service that is no adapter, such as a model provider. It is sent only to the origin
 * that it was set for, or else was first used at.
 */
import { RoteError } from "../../base/errors.ts";
import { serialQueue } from "../../base/queue.ts";
import { Vault } from "../../vault/vault.ts";
import type { Gateway } from "./gateway.ts";

interface KeyedService {
  /** What a message calls it, as in "the provider openai". */
  label: string;
  url: string;
  credential?: { name: string; isRequired: boolean };
  /** The file that names its credential. */
  settings: string;
}

export interface ServiceKey {
  name: string;
  /** The command that stores another in its place. */
  hint: string;
  current(): Promise<string>;
}

/** Bindings are made one at a time, or two parallel stages could give one key two origins. */
const enqueue = serialQueue();

export async function serviceKey(
  service: KeyedService,
  gateway: Gateway,
): Promise<ServiceKey | undefined> {
  if (!service.credential) return undefined;
  const { name, isRequired } = service.credential;
  const { home, vault } = gateway;
  const { origin } = new URL(service.url);
  const hint = `rote token set ${name} < FILE`;
  const refusal = (reason: string, remedy = hint) =>
    new RoteError("credential_missing", `cannot use ${service.label}: ${reason}`, {
      hint: remedy,
      details: { credential: name },
    });

  const lent = home.lentSecret(name);
  const value = lent ?? vault.secret(name)?.value;
  if (value === undefined) {
    if (isRequired) throw refusal(`there is no credential ${name} in the vault`);
    return undefined;
  }
  if (/[^\x20-\x7e]/.test(value)) {
    throw refusal(`the credential ${name} has several lines, or characters that no key has`);
  }
  if (lent !== undefined) return { name, hint, current: () => Promise.resolve(lent) };

  const bound = vault.secret(name)!.origin ?? await bind(name, origin, gateway);
  if (bound !== origin) {
    throw refusal(
      `the credential ${name} is for ${bound ?? "no origin"}, and this is at ${origin}`,
      `name another credential for it in ${service.settings}, or run rote token set ${name} --origin ${origin} < FILE`,
    );
  }
  return {
    name,
    hint,
    // Checks the origin at each use, since the secret may be replaced during a long run.
    async current() {
      if (vault.secret(name)!.origin === origin) return await vault.current(name);
      throw refusal(`the credential ${name} was replaced while this ran`, "resume the run");
    },
  };
}

/** Gives the origin that the secret has afterwards, which is another if it got one meanwhile. */
function bind(name: string, origin: string, { home, vault }: Gateway): Promise<string | null> {
  return enqueue(async () => {
    const store = new Vault(home);
    if (store.find(name)?.origin === null) await store.bind(name, origin);
    vault.adopt(await store.open());
    return vault.secret(name)!.origin;
  });
}
