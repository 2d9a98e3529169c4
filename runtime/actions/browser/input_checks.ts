/** What no page is given, as far as that shows before the action starts. */
import type { Page } from "playwright-core";
import type { PageElement } from "../../../sdk/ts/browser.ts";
import { RoteError } from "../../base/errors.ts";
import { elementLabel } from "./snapshot/elements.ts";
import type { BrowserRequest } from "./messages.ts";

const CHARACTER_KEY = /^(Shift\+)?(.|Key[A-Z]|Digit\d)$/iu;

/** Changes nothing on the page. */
export async function refuseUnfit(
  { action, secret }: BrowserRequest,
  { page, element }: { page: Page; element?: PageElement },
): Promise<void> {
  const { op, text, key, options = [] } = action;
  if (op === "type" && element!.password && !secret && text !== "") throw plainPassword();
  if (op === "press" && CHARACTER_KEY.test(key!)) {
    if (element ? element.password : await isAtPassword(page)) throw plainPassword();
  }
  if (op === "select" && options.length > 1 && element!.role === "combobox") {
    const message = `${elementLabel(element!)} takes one option, got ${options.length}`;
    const hint = "an option of several words goes in single quotes";
    throw new RoteError("usage", message, { hint });
  }
}

async function isAtPassword(page: Page): Promise<boolean> {
  const counts = await Promise.all(
    page.frames().filter((frame) => frame.url() !== "")
      .map((frame) => frame.locator('input[type="password" i]:focus').count().catch(() => 0)),
  );
  return counts.some((count) => count > 0);
}

function plainPassword(): RoteError {
  return new RoteError("usage", "a password is typed from the vault, so that no trace holds it", {
    hint: "rote token set NAME < FILE, then rote browse type REF --secret NAME",
  });
}
