import { RoteError } from "../base/errors.ts";

/** Where a credential goes in a request. */
export type Auth =
  | { kind: "bearer" | "basic" }
  | { kind: "header" | "query" | "cookie"; name: string };

export const AUTH_FORMS = "bearer, basic, header:NAME, query:NAME, cookie:NAME or none";

/** Reads the `auth` setting. `none` gives nothing. */
export function parseAuth(text: string): Auth | undefined {
  const [, word = "", name] = /^([A-Za-z]+)(?::(.+))?$/.exec(text.trim()) ?? [];
  const kind = word.toLowerCase();
  if (name === undefined) {
    if (kind === "none") return undefined;
    if (kind === "bearer" || kind === "basic") return { kind };
  } else if (kind === "query" || ((kind === "header" || kind === "cookie") && isHttpToken(name))) {
    return { kind, name };
  }
  throw new RoteError("usage", `auth must be ${AUTH_FORMS}, got ${JSON.stringify(text)}`);
}

export function formatAuth(auth: Auth | undefined): string {
  if (!auth) return "none";
  return "name" in auth ? `${auth.kind}:${auth.name}` : auth.kind;
}

/** Whether a credential is sent as this parameter, which the caller then need not give. */
export function isFilledBy(auth: Auth | undefined, parameter: { in: string; name: string }) {
  return auth !== undefined && "name" in auth && auth.kind === parameter.in &&
    auth.name.toLowerCase() === parameter.name.toLowerCase();
}

/** Whether HTTP allows the text as the name of a header or cookie. */
export function isHttpToken(name: string): boolean {
  return /^[\w!#$%&'*+.^`|~-]+$/.test(name);
}
