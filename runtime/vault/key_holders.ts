/** The places where the vault's key can be kept. */
import type { Entry } from "@napi-rs/keyring";
import { reasonOf, RoteError, unlessMissing } from "../base/errors.ts";
import { randomHex } from "../base/hash.ts";
import type { Home } from "../base/home.ts";
import { deriveKey, randomBytes, seal, unseal } from "./cipher.ts";

type Bytes = Uint8Array<ArrayBuffer>;

/** How to get the key back. It is stored in the vault, and is no secret. */
export type KeyTicket =
  | { holder: "file"; file: string }
  | { holder: "keyring"; account: string }
  | { holder: "passphrase"; salt: string; iterations: number; sealed: string };

export type KeyHolder = KeyTicket["holder"];

export const KEY_HOLDERS: readonly KeyHolder[] = ["file", "keyring", "passphrase"];

export const KEY_BYTES = 32;

const PBKDF2_ITERATIONS = 600_000;
const LABEL = "vault key";

export function defaultHolder(): KeyHolder {
  return Deno.env.get("ROTE_VAULT_PASSPHRASE") ? "passphrase" : "file";
}

/** Hands a key to a holder. It replaces nothing there, so a crash or a race cannot lose a key. */
export async function depositKey(home: Home, holder: KeyHolder, key: Bytes): Promise<KeyTicket> {
  switch (holder) {
    case "file": {
      const file = `rote/keys/${randomHex(8)}.key`;
      Deno.writeFileSync(home.prepare(file), key, { createNew: true, mode: 0o600 });
      using handle = Deno.openSync(home.path(file), { write: true });
      handle.syncSync();
      return { holder, file };
    }
    case "keyring": {
      const account = `vault-${randomHex(8)}`;
      await withKeyring(account, (entry) => entry.setPassword(key.toBase64()));
      return { holder, account };
    }
    case "passphrase": {
      const options = { salt: randomBytes(16), iterations: PBKDF2_ITERATIONS };
      const sealed = await seal(await deriveKey(passphrase(), options), LABEL, key);
      return { holder, ...options, salt: options.salt.toBase64(), sealed: sealed.toBase64() };
    }
  }
}

export async function fetchKey(home: Home, ticket: KeyTicket): Promise<Bytes> {
  switch (ticket.holder) {
    case "file": {
      const path = home.path(ticket.file);
      const key = unlessMissing(() => Deno.readFileSync(path));
      if (key?.length === KEY_BYTES) return key;
      return lostKeyError(home, `its key file ${path} is ${key ? "damaged" : "gone"}`);
    }
    case "keyring": {
      const text = await withKeyring(ticket.account, (entry) => entry.getPassword());
      return text
        ? Uint8Array.fromBase64(text)
        : lostKeyError(home, "its key is not in the keyring");
    }
    case "passphrase": {
      const options = { salt: Uint8Array.fromBase64(ticket.salt), iterations: ticket.iterations };
      const key = await deriveKey(passphrase(), options);
      return unseal(key, LABEL, Uint8Array.fromBase64(ticket.sealed)).catch(() => {
        throw new RoteError("vault_locked", "ROTE_VAULT_PASSPHRASE does not open the vault");
      });
    }
  }
}

export async function discardKey(home: Home, ticket: KeyTicket): Promise<void> {
  if (ticket.holder === "file") Deno.removeSync(home.path(ticket.file));
  if (ticket.holder === "keyring") {
    await withKeyring(ticket.account, (entry) => entry.deletePassword());
  }
}

export function lostKeyError(home: Home, reason: string): never {
  throw new RoteError("vault_locked", `cannot open the vault: ${reason}`, {
    hint: `restore it, or move ${home.path("rote/vault.db")} aside and set the tokens again`,
  });
}

function passphrase(): string {
  const text = Deno.env.get("ROTE_VAULT_PASSPHRASE");
  if (text) return text;
  throw new RoteError("vault_locked", "the vault needs its passphrase", {
    hint: "set ROTE_VAULT_PASSPHRASE",
  });
}

/**
 * The keyring's package is imported in a file of its own, which is loaded only here: Deno resolves
 * every package that a loaded file names, which would slow each command.
 */
async function withKeyring<T>(account: string, use: (entry: Entry) => T): Promise<T> {
  try {
    return use((await import("./keyring.ts")).keyringEntry(account));
  } catch (error) {
    throw new RoteError("vault_locked", `cannot use the OS keyring: ${reasonOf(error)}`, {
      hint: "start and unlock the keyring; on Linux that is a Secret Service such as gnome-keyring",
    });
  }
}
