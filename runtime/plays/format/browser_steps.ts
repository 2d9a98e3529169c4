/** What a browser step may hold, and how it reads in a consent. */
import type { BrowserOp, Locator, Precondition } from "../../../sdk/ts/browser.ts";
import { asText, type Json, type JsonObject, stringifyJson } from "../../base/json.ts";
import { describeLocator } from "../../actions/browser/snapshot/elements.ts";
import type { PageOrigins } from "../../actions/browser/messages.ts";
import type { BrowserStep, Step } from "./play.ts";
import { closed, count, text } from "./schema_parts.ts";

export interface BrowserEntry {
  type: `browser.${BrowserOp}`;
  precondition?: Precondition;
  profile?: string;
  fresh?: boolean;
  timeout_ms?: number;
}

const word = { type: ["string", "number", "boolean"] };
const words = { type: ["array", "string"], items: word };
const flag = { type: "boolean" };

const element = {
  ref: { description: "A reference to a ref that an earlier step found", ...text },
  target: closed({
    role: text,
    name: word,
    url: text,
    any_count: flag,
    within: closed({ role: text, name: word, has: word, column: word, levels: count }, ["role"]),
    attributes: { type: "object", additionalProperties: word },
  }, ["role"]),
};
const acting = { ...element, accept_dialog: flag };

const ARGUMENTS: Record<BrowserOp, object> = {
  navigate: { url: text },
  click: acting,
  type: { ...acting, text: word, secret: text, submit: flag },
  select: { ...acting, options: words },
  press: { ...acting, key: word },
  wait: { text: word, gone: word, url: text, ms: { type: ["integer", "string"], minimum: 0 } },
  back: {},
  snapshot: {},
  screenshot: { full_page: flag },
  code: {
    code: text,
    values: { type: "object", propertyNames: { pattern: "^[A-Za-z_]\\w*$" } },
    accept_dialog: flag,
  },
  extract: { what: text, slice: text, within: text, columns: words },
};

/** A step needs one key of each list. */
const NEEDED: Partial<Record<BrowserOp, string[][]>> = {
  navigate: [["url"]],
  click: [["target", "ref"]],
  type: [["target", "ref"], ["text", "secret"]],
  select: [["target", "ref"], ["options"]],
  press: [["key"]],
  code: [["code"]],
  extract: [["what", "slice"]],
};

export const PRECONDITION = closed({
  ready: { enum: ["interactive", "loaded", "idle"] },
  signed_in: flag,
  checked: flag,
  at_least: { ...count, minimum: 0 },
  columns: { type: "array", items: word },
});

/** The keys of each type of step, beside those that all steps have. */
export const BROWSER_KEYS: [string, object][] = Object.entries(ARGUMENTS).map(([op, keys]) => [
  `browser.${op}`,
  {
    ...keys,
    precondition: { $ref: "#/$defs/precondition" },
    ...op === "navigate" && {
      profile: { description: "The saved login to start from", ...text },
      fresh: { description: "Starts in a new browser", ...flag },
    },
  },
]);

export function isBrowserEntry(entry: { type?: string }): entry is BrowserEntry {
  return entry.type?.startsWith("browser.") ?? false;
}

/** Throws a plain error that names the key at fault. */
export function browserWork(
  name: string,
  entry: BrowserEntry,
): Omit<BrowserStep, "name" | "needs"> {
  const op = entry.type.slice("browser.".length) as BrowserOp;
  const given = Object.entries(entry).filter(([key]) => key in ARGUMENTS[op]);
  for (const keys of NEEDED[op] ?? []) {
    const present = given.filter(([key]) => keys.includes(key)).length;
    if (present === 0 || (present > 1 && !keys.includes("ref"))) {
      throw new Error(
        `steps.${name} needs ${keys.length > 1 ? "either " : ""}${keys.join(" or ")}`,
      );
    }
  }
  const { precondition: { columns, ...precondition } = {}, profile, fresh, timeout_ms: timeoutMs } =
    entry;
  const ref = given.find(([key]) => key === "ref")?.[1];
  if (ref !== undefined && !/^[@$]/.test(ref)) {
    throw new Error(
      `steps.${name}.ref means nothing on a page loaded anew; give target: {role, name}`,
    );
  }
  return {
    kind: "browser",
    op,
    arguments: Object.fromEntries(
      given.map(([key, value]) => [key === "slice" ? "what" : key, value]),
    ),
    precondition: { ...precondition, ...columns && { columns: columns.map((one) => asText(one)) } },
    profile,
    fresh,
    timeoutMs,
  };
}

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
