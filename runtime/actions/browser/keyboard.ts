/** Typing and keys. */
import { RoteError } from "../../base/errors.ts";
import { plural } from "../../base/text.ts";
import { elementLabel } from "./snapshot/elements.ts";
import { serverOrigin } from "./origin_guard.ts";
import { inPage, IS_EMPTY_PICKER, ROOM_IF_FULL } from "./in_page.ts";
import {
  type ActionContext,
  type ActionEffect,
  elementHandle,
  timeoutOf,
  unusableElementError,
  WaitTimedOut,
} from "./action_context.ts";

export async function typeText(context: ActionContext): Promise<ActionEffect> {
  const { action, secret, element } = context;
  const handle = elementHandle(context);
  // One handle stays with its document, so the origin that was checked is the one that is typed at.
  await using field = await handle.elementHandle({ timeout: timeoutOf(context) });
  const typedAt = secret && serverOrigin((await field!.ownerFrame())!.url());
  if (secret && (!typedAt || (secret.origin ?? typedAt) !== typedAt)) {
    throw new RoteError(
      "credential_missing",
      `the credential ${action.secret} is for ${
        secret.origin ?? "a web page"
      }, and this field is on ${typedAt ?? "none"}`,
      {
        hint: `store one for it under another name: rote token set NAME --origin ${
          typedAt ?? "URL"
        } < FILE`,
      },
    );
  }
  if (secret) await field!.evaluate(inPage('it.style.webkitTextSecurity = "disc"'));
  await field!.fill(secret?.value ?? action.text!, { timeout: timeoutOf(context) })
    .catch((error) => Promise.reject(unusableElementError(context, error)));
  context.deliver();
  if (action.text && await field!.evaluate(inPage(IS_EMPTY_PICKER)).catch(() => false)) {
    throw unusableElementError(context, "Malformed value");
  }
  const room = await field!.evaluate(inPage<number | null>(ROOM_IF_FULL)).catch(() => null);
  if (room !== null && (action.text ?? "").replaceAll("\r\n", "\n").length > room) {
    throw new WaitTimedOut(
      `cannot type into ${elementLabel(element!)}: it takes at most ${plural(room, "character")}`,
    );
  }
  // Filling presses no key, and many search boxes listen only for one.
  await field!.dispatchEvent("keyup", { key: "Unidentified" }).catch(() => {});
  if (action.submit) await context.instance.page.keyboard.press("Enter");
  return { typedAt };
}

export async function pressKeys(context: ActionContext): Promise<void> {
  const { action, instance: { page }, element } = context;
  const key = spelledKey(action.key!);
  if (element) {
    await elementHandle(context).focus({ timeout: timeoutOf(context) })
      .catch((error) => Promise.reject(unusableElementError(context, error)));
  }
  try {
    // Playwright's keyboard is an American one.
    await (/^[^\0-\x7f]$/u.test(key) ? page.keyboard.type(key) : page.keyboard.press(key));
  } catch (error) {
    if (!String(error).includes("Unknown key")) {
      context.deliver();
      throw error;
    }
    // The keys before the unknown one would stay down for every later action.
    for (const held of key.split("+").slice(0, -1)) await page.keyboard.up(held).catch(() => {});
    throw new RoteError("usage", `there is no key ${action.key}`, {
      hint: "keys have names such as Enter, Tab, Escape, ArrowDown and Control+a",
    });
  }
  context.deliver();
}

/** Playwright knows each key in one spelling. */
function spelledKey(typed: string): string {
  const short: Record<string, string> = {
    ctrl: "Control",
    cmd: "Meta",
    esc: "Escape",
    return: "Enter",
  };
  return typed.replace(/[A-Za-z]\w+/g, (name) => {
    const lower = name.toLowerCase();
    if (Object.hasOwn(short, lower)) return short[lower]!;
    if (name !== lower && name !== name.toUpperCase()) return name;
    return lower.replace(/^(up|down|left|right)$/, "arrow$1")
      .replace(/^.|(?<=^arrow|^page)./g, (letter) => letter.toUpperCase());
  });
}
