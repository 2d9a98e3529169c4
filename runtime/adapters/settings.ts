/** The keys of `rote adapter set`: what each one means, and which values it takes. */
import { orUndefined, RoteError } from "../base/errors.ts";
import { checkName } from "../base/home.ts";
import { isObject } from "../base/json.ts";
import { didYouMean } from "../base/nearest.ts";
import type { Settings } from "./adapter.ts";
import { AUTH_FORMS, formatAuth, isHttpToken, parseAuth } from "./auth.ts";
import { parsePaging } from "./paging_setting.ts";
import { checkedUrl, locationOf } from "./source.ts";

/** A launch is set when the adapter is made, and changed by making it again. */
type SettingKey = Exclude<keyof Settings, "launch">;

export const SETTINGS: {
  [Key in SettingKey]: { help: string; parse(text: string): Settings[Key] };
} = {
  base_url: { help: "Where calls go, path prefix included", parse: parseBaseUrl },
  auth: {
    help: `How the credential is sent: ${AUTH_FORMS}`,
    parse: (text) => formatAuth(parseAuth(text)),
  },
  credential: {
    help: "The name of the secret in the vault",
    parse: (text) => checkName("credential", text),
  },
  write_guard: {
    help: "confirm: a write in a workspace needs a token; audit: it is only recorded",
    parse(text) {
      const mode = text.toLowerCase();
      if (mode === "confirm" || mode === "audit") return mode;
      throw new RoteError("usage", `write_guard must be confirm or audit, got "${text}"`);
    },
  },
  spec: { help: "The file or URL that each run checks for drift", parse: locationOf },
  description: { help: "A note of your own", parse: (text) => text },
  timeout: {
    help: "The longest wait for an answer, in seconds; empty for the home's request_timeout",
    parse(text) {
      if (text === "") return null;
      if (/^\d{1,6}(\.\d+)?$/.test(text) && Number(text) > 0) return Number(text);
      throw new RoteError("usage", `timeout must be a number of seconds, got "${text}"`);
    },
  },
  read_only: {
    help:
      "Operations that only read although the spec does not say so: names with commas, * allowed",
    parse: parseNames,
  },
  error_when: {
    help: "A jq query that is true of a failure sent as a success, such as .ok == false",
    parse: (text) => text.trim(),
  },
  paging: {
    help: "A JSON object that states, for an operation or a pattern, how its list goes on",
    parse: parsePaging,
  },
  headers: {
    help: "A JSON object of headers for every request; never a secret",
    parse: parseHeaders,
  },
  secret_fields: {
    help:
      "Fields to seal as credentials, besides those that rote knows: names with commas, * allowed",
    parse: parseNames,
  },
  plain_fields: { help: "Fields never to seal: names with commas, * allowed", parse: parseNames },
};

/** Checks settings as typed. A key may be spelled with `-` for `_`, and in any case. */
export function parseSettings(typed: Record<string, string | undefined>): Partial<Settings> {
  return Object.fromEntries(
    Object.entries(typed).filter(([, text]) => text !== undefined).map(([name, text]) => {
      const key = name.toLowerCase().replaceAll("-", "_");
      if (Object.hasOwn(SETTINGS, key)) return [key, SETTINGS[key as SettingKey].parse(text!)];
      const suggestion = didYouMean(key, Object.keys(SETTINGS));
      throw new RoteError("usage", `an adapter has no setting ${name}${suggestion}`, {
        hint: `the settings are ${Object.keys(SETTINGS).join(", ")}`,
      });
    }),
  );
}

function parseNames(text: string): string[] {
  return text.split(/[\s,]+/).filter(Boolean);
}

function parseBaseUrl(text: string): string {
  const url = /^https?:\/\//i.test(text) ? checkedUrl(text, "the base URL") : undefined;
  if (url && url.search === "" && url.hash === "") {
    return url.pathname === "/" ? url.origin : url.href;
  }
  const rule = "the base URL must start with http:// or https:// and have no query";
  throw new RoteError("usage", rule, { hint: "for instance https://api.example.com/v1" });
}

function parseHeaders(text: string): Record<string, string> {
  const headers: unknown = orUndefined(() => JSON.parse(text || "{}"));
  const isPlain = ([name, value]: [string, unknown]) =>
    isHttpToken(name) && typeof value === "string" && /^[\x20-\x7e]*$/.test(value);
  if (!isObject(headers) || !Object.entries(headers).every(isPlain)) {
    const rule = 'headers must be a JSON object of ASCII strings, such as {"X-Version": "2"}';
    throw new RoteError("usage", rule);
  }
  if (Object.keys(headers).some((name) => /^(authorization|cookie)$/i.test(name))) {
    throw new RoteError("usage", "a secret does not belong in headers", {
      hint: "set auth to header:NAME, and store the value with rote token set",
    });
  }
  return Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value as string]),
  );
}
