/** The keys that each browser step takes, and the step that they stand for. */
import * as z from "zod";
import type { BrowserOp } from "../../../sdk/ts/browser.ts";
import { asText, type JsonObject } from "../../base/json.ts";
import { anyJson, count, countOrZero, scalar, text, variableName } from "../../base/schema.ts";
import type { BrowserStep } from "./play.ts";
import type { BrowserEntry } from "./step_schema.ts";

const words = z.union([z.array(scalar), z.string()]);
const flag = z.boolean();

const acting = {
  ref: text.describe("A reference to a ref that an earlier step found"),
  target: z.strictObject({
    name: scalar,
    url: text,
    any_count: flag,
    within: z.strictObject({ name: scalar, has: scalar, column: scalar, levels: count })
      .partial().extend({ role: text }),
    attributes: z.record(z.string(), scalar),
  }).partial().extend({ role: text }).meta({ id: "target" }),
  accept_dialog: flag,
};

const ARGUMENTS: Record<BrowserOp, z.ZodRawShape> = {
  navigate: { url: text },
  click: acting,
  type: { ...acting, text: scalar, secret: text, submit: flag },
  select: { ...acting, options: words },
  press: { ...acting, key: scalar },
  wait: { text: scalar, gone: scalar, url: text, ms: z.union([z.int().min(0), z.string()]) },
  back: {},
  snapshot: {},
  screenshot: { full_page: flag },
  code: { code: text, values: z.record(variableName, anyJson), accept_dialog: flag },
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

const precondition = z.strictObject({
  ready: z.enum(["interactive", "loaded", "idle"]),
  signed_in: flag,
  checked: flag,
  at_least: countOrZero,
  columns: z.array(scalar),
}).partial().meta({ id: "precondition" });

const opening = {
  profile: text.describe("The saved login to start from"),
  fresh: flag.describe("Starts in a new browser"),
};

/** The keys of each type of step, beside those that all steps have. */
export const BROWSER_KEYS = Object.entries(ARGUMENTS).map(([op, keys]) =>
  [
    `browser.${op as BrowserOp}`,
    { ...keys, precondition, ...(op === "navigate" ? opening : {}) as typeof opening },
  ] as const
);

export function isBrowserEntry(entry: { type?: string }): entry is BrowserEntry {
  return entry.type?.startsWith("browser.") ?? false;
}

/** Throws a plain error that names the key at fault. */
export function browserWork(
  name: string,
  entry: BrowserEntry,
): Omit<BrowserStep, "name" | "needs"> {
  const op = entry.type.slice("browser.".length) as BrowserOp;
  const given = Object.entries(entry as JsonObject).filter(([key]) => key in ARGUMENTS[op]);
  for (const keys of NEEDED[op] ?? []) {
    const present = given.filter(([key]) => keys.includes(key)).length;
    if (present === 0 || (present > 1 && !keys.includes("ref"))) {
      const either = keys.length > 1 ? "either " : "";
      throw new Error(`steps.${name} needs ${either}${keys.join(" or ")}`);
    }
  }
  const { profile, fresh, timeout_ms: timeoutMs } = entry;
  const { columns, ...rest } = entry.precondition ?? {};
  const ref = given.find(([key]) => key === "ref")?.[1];
  if (ref !== undefined && !/^[@$]/.test(asText(ref))) {
    const advice = "give target: {role, name}";
    throw new Error(`steps.${name}.ref means nothing on a page loaded anew; ${advice}`);
  }
  const renamed = given.map(([key, value]) => [key === "slice" ? "what" : key, value]);
  const sent = Object.fromEntries(renamed);
  const precondition = { ...rest, ...columns && { columns: columns.map((one) => asText(one)) } };
  return { kind: "browser", op, arguments: sent, precondition, profile, fresh, timeoutMs };
}
