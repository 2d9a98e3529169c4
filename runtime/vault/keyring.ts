import { Entry } from "@napi-rs/keyring";

export function keyringEntry(account: string): Entry {
  // Left to choose, the library falls back on a store that a reboot empties.
  return new Entry("rote", account, { linux: { store: "secret-service" } });
}
