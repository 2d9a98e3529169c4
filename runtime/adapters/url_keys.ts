/** The keys that the address of a spec or a server may hold. */
import { SEALED } from "../query/sealed_marks.ts";
import { KNOWN_SHAPE, looksRandom } from "../vault/detect/credential_names.ts";
import type { FoundCredential } from "../vault/detect/find_credentials.ts";
import { isKey } from "../vault/detect/secret_settings.ts";

/** What signed links and Azure's functions call theirs. */
const SIGNATURE = /^(code|sig|.*signature)$/i;

/**
 * Each as the address spells it. `?ref=9fe2…` is a commit, and so may a long name in a path be,
 * except in that of an MCP server, where it is how many services know their user.
 */
export function keysIn(location: string): FoundCredential[] {
  const [, isMcp, path = "", query = ""] =
    /^(?:(mcp)\+|graphql\+)?https?:\/\/[^/?#]*([^?#]*)(?:\?([^#]*))?/.exec(location) ?? [];
  const inPath = path.split("/").filter((part) =>
    part.search(KNOWN_SHAPE) === 0 || (isMcp && part.length >= 24 && looksRandom(part))
  );
  const inQuery = query.split("&").flatMap((pair) => {
    const [, name = "", value = ""] = /^([^=]+)=(.+)$/.exec(pair) ?? [];
    return isKey(name, value) || (SIGNATURE.test(name) && looksRandom(value))
      ? { name, value }
      : [];
  });
  return [...inPath.map((value) => ({ name: "key", value })), ...inQuery]
    .filter(({ value }) => !value.includes(SEALED));
}

/** The address without its keys, fit to share. Null if a key is a part of its path. */
export function withoutKeys(location: string): string | null {
  const keys = keysIn(location).map(({ value }) => value);
  const isPrivate = (part: string) => part.includes(SEALED) || keys.includes(part);
  const [, address = "", query = ""] = /^([^?]*)\??(.*)$/s.exec(location)!;
  if (address.split("/").some(isPrivate)) return null;
  const rest = query.split("&").filter((pair) => !isPrivate(pair.replace(/^[^=]*=/, ""))).join("&");
  return rest === query ? location : address + (rest && `?${rest}`);
}
