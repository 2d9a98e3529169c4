/** What a Play's browser steps refer to and may reach, and how they read in a consent. */
import type { Locator } from "../../../sdk/ts/browser.ts";
import { asText, type Json, type JsonObject, stringifyJson } from "../../base/json.ts";
import { describeLocator } from "../../actions/browser/snapshot/elements.ts";
import type { PageOrigins } from "../../actions/browser/messages.ts";
import type { BrowserStep, Step } from "./play.ts";

/** Code is never scanned for references: it gets its values as variables. */
export function browserTemplates(
  { arguments: { code: _code, ...rest } }: Pick<BrowserStep, "arguments">,
): Json {
  return rest;
}

/** A Play that declares no origins stays on those that its steps spell out. */
export function readOrigins(
  declared: Partial<PageOrigins> | undefined,
  steps: Step[],
): PageOrigins | undefined {
  const browsing = steps.filter((step) => step.kind === "browser");
  if (browsing.length === 0) return undefined;
  if (browsing[0]!.op !== "navigate") {
    throw new Error(
      `steps.${browsing[0]!.name} has no page: the first browser step must be browser.navigate`,
    );
  }
  const spelled = browsing.filter(({ op }) => op === "navigate")
    .flatMap(({ arguments: { url } }) =>
      /^https?:\/\/[^/?#$@]+(?=[/?#]|$)/i.exec(asText(url))?.[0] ?? []
    );
  const read = (
    key: keyof PageOrigins,
    texts: string[] = [],
  ) => [...new Set(texts.map((one) => originIn(one, `browser.${key}`)))];
  return {
    origins: read("origins", declared?.origins ?? spelled),
    resources: read("resources", declared?.resources),
  };
}

export function originIn(text: string, subject: string): string {
  const url = URL.parse(text);
  if (url && /^https?:\/\/[^$*]+$/.test(url.href) && url.href === `${url.origin}/`) {
    return url.origin;
  }
  throw new Error(`${subject}: ${JSON.stringify(text)} is no origin, such as https://example.com`);
}

export function browserAction(
  { op, arguments: given, profile }: Pick<BrowserStep, "op" | "arguments" | "profile">,
): string {
  const { target, ref, secret, ...rest } = given as JsonObject & { target?: Locator };
  const element = [
    target && describeLocator({ ...target, name: target.name && asText(target.name) }),
    ref,
  ];
  return [
    `browser ${op}`,
    ...element,
    secret !== undefined && `the secret ${asText(secret)}`,
    op === "navigate" ? asText(rest.url) : Object.keys(rest).length > 0 && stringifyJson(rest),
    profile && `as ${profile}`,
  ].filter(Boolean).join(" ");
}
