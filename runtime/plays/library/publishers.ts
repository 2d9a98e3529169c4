/** Trusts a publisher's key on first use, and no other until the user says so. */
import { RoteError } from "../../base/errors.ts";
import type { Home } from "../../base/home.ts";
import { shellQuote } from "../../base/text.ts";
import type { Packaged } from "./packaged.ts";
import { findPulls, pullsStore } from "./pulls.ts";

/** `scope` is an owner's URL, or `file:NAME` for the package files of that name. With `learns`, a first key is kept. */
export function requireKnownKey(
  home: Home,
  { scope, key, learns }: { scope: string; key: string; learns: boolean },
): void {
  const known = pullsStore(home).write(() => {
    const keys = trustedKeys(home, scope).map((row) => row.key);
    if (keys.length === 0 && learns) add(home, scope, key);
    return keys;
  });
  if (known.length === 0 || known.includes(key)) return;
  const keys = `it was ${known.join(", ")}\n  it is  ${key}`;
  const message = `the key of the publisher ${scope} has changed\n  ${keys}`;
  throw new RoteError("publisher_changed", message, {
    hint: `once the publisher has confirmed it by another way (rote registry key prints it): ` +
      `rote registry trust ${shellQuote(scope)} ${key}`,
    details: { scope, key, trusted: known },
  });
}

/** Checks the key of a package that is here already, since its key may have been dropped meanwhile. */
export function requireTrusted(home: Home, { digest, manifest }: Packaged, learns: boolean): void {
  const { name, key } = manifest;
  if (key === null) return;
  const pull = findPulls(home, { digest }).find(({ source }) => source.startsWith("http"));
  const scope = pull ? `${pull.source}/${pull.name.split("/")[0]}` : `file:${name}`;
  requireKnownKey(home, { scope, key, learns });
}

/** With `only`, it takes the place of the keys that were trusted there. */
export function trustKey(
  home: Home,
  { scope, key, only }: { scope: string; key: string; only: boolean },
): void {
  pullsStore(home).write(() => {
    if (only) pullsStore(home).run("DELETE FROM publishers WHERE scope = ?", scope);
    add(home, scope, key);
  });
}

export function trustedKeys(home: Home, scope?: string): { scope: string; key: string }[] {
  const sql =
    "SELECT scope, key FROM publishers WHERE scope = coalesce(?, scope) ORDER BY scope, trusted_at";
  return pullsStore(home).all(sql, scope ?? null);
}

function add(home: Home, scope: string, key: string): void {
  const sql = "INSERT OR IGNORE INTO publishers VALUES (?, ?, ?)";
  pullsStore(home).run(sql, scope, key, new Date().toISOString());
}
