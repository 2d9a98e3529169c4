/** What a Play's browser steps may reach, and how they read in a consent. */
import type { Locator } from "../../../sdk/ts/browser.ts";
import { asText, type JsonObject, stringifyJson } from "../../base/json.ts";
import { describeLocator } from "../../actions/browser/snapshot/elements.ts";
import type { PageOrigins } from "../../actions/browser/messages.ts";
import type { BrowserStep, Step } from "./play.ts";

const SPELLED_ORIGIN = /^https?:\/\/[^/?#$@]+(?=[/?#]|$)/i;

/** A Play that declares no origins stays on those that its steps spell out. */
export function readOrigins(declared: Partial<PageOrigins> | undefined, steps: Step[]) {
  const browsing = steps.filter((step) => step.kind === "browser");
  const [first] = browsing;
  if (!first) return undefined;
  if (first.op !== "navigate") {
    const rule = "the first browser step must be browser.navigate";
    throw new Error(`steps.${first.name} has no page: ${rule}`);
  }
  const urls = browsing.filter(({ op }) => op === "navigate").map((step) => step.arguments.url);
  const spelled = urls.flatMap((url) => SPELLED_ORIGIN.exec(asText(url))?.[0] ?? []);
  function read(key: keyof PageOrigins, texts: string[] = []): string[] {
    return [...new Set(texts.map((one) => originIn(one, `browser.${key}`)))];
  }
  const origins = read("origins", declared?.origins ?? spelled);
  return { origins, resources: read("resources", declared?.resources) };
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
  return [
    `browser ${op}`,
    target && describeLocator({ ...target, name: target.name && asText(target.name) }),
    ref,
    secret !== undefined && `the secret ${asText(secret)}`,
    op === "navigate" ? asText(rest.url) : Object.keys(rest).length > 0 && stringifyJson(rest),
    profile && `as ${profile}`,
  ].filter(Boolean).join(" ");
}
