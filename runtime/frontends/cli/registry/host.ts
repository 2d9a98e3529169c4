import { absolutePath, type Home } from "../../../base/home.ts";
import { openStore } from "../../../registry/server/store.ts";
import { TokenStore } from "../../../registry/server/tokens.ts";
import { usageError } from "../command.ts";

export const DATA = {
  value: "DIR",
  help: "The registry's folder (registry/ in rote's home)",
} as const;
export const URL_FLAG = { value: "URL", help: "Its public address, for cards and pages" } as const;

export function folderOf({ data }: { data: string | undefined }, home: Home): string {
  return data === undefined ? home.path("registry") : absolutePath(data);
}

export function publicUrl(text: string | undefined): string | undefined {
  if (text === undefined) return undefined;
  const url = URL.parse(text);
  if (url && /^https?:$/.test(url.protocol) && url.href === url.origin + url.pathname) {
    return url.href.replace(/\/+$/, "");
  }
  throw usageError("--url must be an http or https address, with no user or query");
}

export async function withTokens<T>(
  folder: string,
  create: boolean,
  work: (tokens: TokenStore) => T | Promise<T>,
): Promise<T> {
  const store = openStore(folder, { create });
  try {
    return await work(new TokenStore(store));
  } finally {
    store.close();
  }
}
