/** The registries that this home knows, and its token for each. */
import { checkedUrl } from "../../adapters/source.ts";
import { RoteError } from "../../base/errors.ts";
import { sha256 } from "../../base/hash.ts";
import type { Home } from "../../base/home.ts";
import { PULLS_STORE, pullsStore } from "../../plays/library/pulls.ts";
import { Vault } from "../../vault/vault.ts";

/** One spelling for each registry: no slash at the end. */
export function registryUrl(text: string): string {
  const url = /^https?:\/\//i.test(text.trim())
    ? checkedUrl(text.trim(), "the registry's URL")
    : undefined;
  if (url?.search === "" && url.hash === "") return url.href.replace(/\/+$/, "");
  const message = "a registry's URL starts with http:// or https://, and has no query";
  throw new RoteError("usage", message);
}

/** The default registry: `ROTE_REGISTRY`, or else that of the last login. */
export function usualRegistry(home: Home): string | undefined {
  const named = Deno.env.get("ROTE_REGISTRY");
  if (named) return registryUrl(named);
  if (!home.has(PULLS_STORE)) return undefined;
  return pullsStore(home).get<{ url: string }>("SELECT url FROM registries ORDER BY chosen_at DESC")
    ?.url;
}

export function chosenRegistry(home: Home, asked?: string): string {
  const url = asked === undefined ? usualRegistry(home) : registryUrl(asked);
  if (url !== undefined) return url;
  throw new RoteError("usage", "no registry is chosen", {
    hint:
      "rote registry login URL < TOKEN_FILE chooses one, and --registry URL does for one command",
  });
}

/** Makes a registry the default, and stores its token if it has one. */
export async function keepLogin(home: Home, url: string, token: string | undefined): Promise<void> {
  const [vault, name] = [new Vault(home), await secretNameFor(url)];
  // No adapter has such an origin, so no Play can spend the token, even at this registry.
  if (token === undefined) vault.remove(name);
  else await vault.set(name, token, `registry+${url}`);
  pullsStore(home).run("INSERT OR REPLACE INTO registries VALUES (?, ?)", url, Date.now());
}

export async function forgetLogin(home: Home, url: string): Promise<boolean> {
  const hadToken = new Vault(home).remove(await secretNameFor(url));
  return pullsStore(home).run("DELETE FROM registries WHERE url = ?", url).changes > 0 || hadToken;
}

/** `ROTE_REGISTRY_TOKEN` goes only to `ROTE_REGISTRY`. */
export async function tokenFor(home: Home, url: string): Promise<string | undefined> {
  const named = Deno.env.get("ROTE_REGISTRY");
  const token = Deno.env.get("ROTE_REGISTRY_TOKEN")?.trim();
  if (token && !named) {
    const message = "ROTE_REGISTRY_TOKEN needs ROTE_REGISTRY, to say where it may be sent";
    throw new RoteError("usage", message);
  }
  if (token && registryUrl(named!) === url) return checkedToken(token);
  const [vault, name] = [new Vault(home), await secretNameFor(url)];
  return vault.find(name) && await (await vault.open()).current(name);
}

export function checkedToken(text: string): string {
  if (/^[!-~]{1,1000}$/.test(text.trim())) return text.trim();
  const message = "a registry's token is one word, as rote registry token create prints it";
  throw new RoteError("usage", message, {
    hint: "give it on standard input; rote registry login URL --anonymous needs none",
  });
}

async function secretNameFor(url: string): Promise<string> {
  return `registry.${(await sha256(url)).slice(0, 16)}`;
}
