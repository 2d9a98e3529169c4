import type { Home } from "../base/home.ts";

/** Throws if text that is about to be stored as typed holds a secret. Only this loads the vault. */
export async function refuseSecret(home: Home, text: string, what: string): Promise<void> {
  await new (await import("./vault.ts")).Vault(home).refuseSecret(text, what);
}
