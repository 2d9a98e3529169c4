import { Entry } from "@napi-rs/keyring";

export function keyringEntry(account: string): Entry {
  // By default the library falls back on the kernel's keyring, which a reboot empties.
  return new Entry("rote", account, { linux: { store: "secret-service" } });
}
