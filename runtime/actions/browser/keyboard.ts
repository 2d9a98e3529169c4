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
  unusableError,
  WaitTimedOut,
} from "./action_context.ts";

const ALIASES = { ctrl: "Control", cmd: "Meta", esc: "Escape", return: "Enter" };

export async function typeText(context: ActionContext): Promise<ActionEffect> {
  const { action, secret, element } = context;
  const timeout = timeoutOf(context);
  // One handle stays with its document, so the origin that was checked is the one that is typed at.
  await using field = await elementHandle(context).elementHandle({ timeout });
  const typedAt = secret && serverOrigin((await field!.ownerFrame())!.url());
  if (secret && (!typedAt || (secret.origin ?? typedAt) !== typedAt)) {
    const [meant, found] = [secret.origin ?? "a web page", typedAt ?? "none"];
    const message =
      `the credential ${action.secret} is for ${meant}, and this field is on ${found}`;
    const command = `rote token set NAME --origin ${typedAt ?? "URL"} < FILE`;
    throw new RoteError("credential_missing", message, {
      hint: `store one for it under another name: ${command}`,
    });
  }
  if (secret) await field!.evaluate(inPage('it.style.webkitTextSecurity = "disc"'));
  await field!.fill(secret?.value ?? action.text!, { timeout })
    .catch((error) => Promise.reject(unusableError(context, error)));
  context.deliver();
  if (action.text && await field!.evaluate(inPage(IS_EMPTY_PICKER)).catch(() => false)) {
    throw unusableError(context, "Malformed value");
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
      .catch((error) => Promise.reject(unusableError(context, error)));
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
  return typed.replace(/[A-Za-z]\w+/g, (name) => {
    const lower = name.toLowerCase();
    if (Object.hasOwn(ALIASES, lower)) return ALIASES[lower as keyof typeof ALIASES];
    if (name !== lower && name !== name.toUpperCase()) return name;
    return lower.replace(/^(up|down|left|right)$/, "arrow$1")
      .replace(/^.|(?<=^arrow|^page)./g, (letter) => letter.toUpperCase());
  });
}
