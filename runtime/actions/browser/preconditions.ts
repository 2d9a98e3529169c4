/** Says what a step finds on a page, or why the page is not one that the step may act on. */
import type { PageElement, Precondition, ReadyState } from "../../../sdk/ts/browser.ts";
import { RoteError } from "../../base/errors.ts";
import type { Json } from "../../base/json.ts";
import { nearest } from "../../base/nearest.ts";
import { plural } from "../../base/text.ts";
import { READY_STATES } from "./activity.ts";
import { describeLocator, elementLabel } from "./snapshot/elements.ts";
import { Locators } from "./locators.ts";
import type { PageCommand } from "./messages.ts";
import type { PageSnapshot } from "./snapshot/observe.ts";

const MAX_SHOWN = 8;

export interface PreconditionResult {
  element?: PageElement;
  extracted?: Json;
}

export function isReady(state: ReadyState | undefined, { ready = "interactive" }: Precondition) {
  return READY_STATES.indexOf(state!) >= READY_STATES.indexOf(ready);
}

export function asksForPassword({ elements }: PageSnapshot): boolean {
  return elements.some(({ password }) => password);
}

/** Throws `not_found` for what the page lacks, and `credential_rejected` if it wants a login. */
export async function findOn(
  page: PageSnapshot,
  action: PageCommand,
  precondition: Precondition,
): Promise<PreconditionResult> {
  const { signed_in: isSignedIn, checked, at_least: least = 0, columns } = precondition;
  if (isSignedIn && asksForPassword(page)) {
    const message = `${page.url} asks for a password, so the login has expired or was refused`;
    throw new RoteError("credential_rejected", message, {
      hint:
        "store the right password with rote token set NAME, or log in and run rote browse profile save NAME",
    });
  }
  if (action.op === "extract") {
    const { extract } = await import("./snapshot/extract.ts");
    const wanted = [...new Set([...action.columns ?? [], ...columns ?? []])];
    const { value } = extract(page, { ...action, columns: wanted.length > 0 ? wanted : undefined });
    const count = (value as Json[] | string).length;
    if (count >= least) return { extracted: value };
    throw lacking(
      `${action.what} gives ${plural(count, "element")}, and the step needs ${least}`,
      "if fewer are an answer too, lower at_least in the step's precondition",
    );
  }
  const element = elementFor(page, action);
  if (checked === undefined || element?.checked === checked) return { element };
  const state = checked ? "not checked" : "checked already";
  throw lacking(`${elementLabel(element!)} is ${state}, so a click would do the opposite`);
}

function elementFor(page: PageSnapshot, { ref, target }: PageCommand): PageElement | undefined {
  if (ref !== undefined) {
    const element = page.elements.find((one) => one.ref === ref);
    if (!element) {
      const message = `${ref} is not on the page now; a ref lasts while its element stays the same`;
      throw lacking(message, "rote browse snapshot");
    }
    const { role, name } = element;
    if (!target || (target.role === role && (target.name ?? name) === name)) return element;
    throw lacking(
      `${ref} is ${elementLabel(element)}, and the step is for ${describeLocator(target)}`,
    );
  }
  if (!target) return undefined;
  const found = new Locators(page).find(target);
  if (found.length === 1) return found[0];
  if (found.length > 1) {
    throw lacking(`the page has ${found.length} matches for ${describeLocator(target)}`);
  }
  const alike = page.elements.filter(({ role, name }) => role === target.role && name !== "");
  const others = new Set(alike.map(({ name }) => name));
  const near = nearest(target.name ?? "", others);
  const shown = [...new Set([near ?? [], ...others].flat())].slice(0, MAX_SHOWN)
    .map((name) => elementLabel({ role: "", name }, 40).trim());
  const more = others.size > MAX_SHOWN ? " and more" : "";
  const offer = others.size > 0 ? `; of that role it has ${shown.join(", ")}${more}` : "";
  throw lacking(`the page has no ${describeLocator(target)}${offer}`);
}

function lacking(message: string, hint?: string): RoteError {
  return new RoteError("not_found", message, { hint });
}
