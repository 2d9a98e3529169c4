/** Does one action to a page. Finding its element and waiting for the result are the driver's. */
import type { BrowserOp } from "../../../sdk/ts/browser.ts";
import { delay } from "../../base/time/delay.ts";
import { RoteError } from "../../base/errors.ts";
import { stringifyJson } from "../../base/json.ts";
import { clip, listOf, oneLine } from "../../base/text.ts";
import { webAddress } from "./arguments.ts";
import { elementLabel, ElementTree } from "./snapshot/elements.ts";
import { serverOrigin } from "./origin_guard.ts";
import { COVERING_LABEL, inPage, OPTION_LABELS, PLAINLY } from "./in_page.ts";
import { pressKeys, typeText } from "./keyboard.ts";
import {
  type ActionContext,
  type ActionEffect,
  elementHandle,
  timeoutOf,
  unusableError,
  WaitTimedOut,
} from "./action_context.ts";

const POLL_MILLISECONDS = 100;

type PageAction = (context: ActionContext) => Promise<ActionEffect | void>;

/** The other operations only look at the page. */
export const PAGE_ACTIONS: Partial<Record<BrowserOp, PageAction>> = {
  navigate,
  back: goBack,
  click,
  type: typeText,
  select: choose,
  press: pressKeys,
  wait,
  code: runCode,
  async screenshot({ action, instance: { page }, timeoutMs: timeout }) {
    const png = await page.screenshot({ fullPage: action.full_page, timeout });
    return { screenshot: png.toString("base64") };
  },
};

async function navigate({ action, instance: { page }, timeoutMs, deliver }: ActionContext) {
  const url = webAddress(action.url!, page.url());
  deliver();
  await page.goto(url, { waitUntil: "commit", timeout: timeoutMs });
}

async function goBack({ instance, timeoutMs: timeout, deliver }: ActionContext): Promise<void> {
  const { page, context } = instance;
  const protocol = await context.newCDPSession(page);
  const { currentIndex, entries } = await protocol.send("Page.getNavigationHistory");
  await protocol.detach();
  const hasPast = serverOrigin(entries[currentIndex - 1]?.url ?? "") !== undefined;
  if (!hasPast && context.pages().length === 1) {
    throw new RoteError("usage", "there is no page to go back to");
  }
  deliver();
  await (hasPast ? page.goBack({ waitUntil: "commit", timeout }) : page.close());
}

async function click(context: ActionContext): Promise<void> {
  const { page } = context.instance;
  const { label, position } = await labelOver(context) ?? {};
  const timeout = timeoutOf(context);
  try {
    await (label ?? elementHandle(context)).click({ position, timeout, noWaitAfter: true });
  } catch (error) {
    // Playwright says that it is performing a click before it finds the element covered.
    const log = String(error).slice(String(error).lastIndexOf("attempting click action"));
    if (!log.includes("performing click action") || log.includes("intercepts pointer events")) {
      throw unusableError(context, error);
    }
    context.deliver();
    // A popup that the click closes may be gone before it has confirmed the click.
    const isClosedPopup = /has been closed/.test(String(error)) &&
      context.instance.context.pages().some((other) => other !== page);
    if (!isClosedPopup) throw error;
    if (!page.isClosed()) await page.waitForEvent("close", { timeout: context.timeoutMs });
  }
  context.deliver();
}

/** A styled checkbox lies hidden under its label, and it is the label that a person clicks. */
async function labelOver(context: ActionContext) {
  if (context.element!.checked === undefined) return undefined;
  const found = await elementHandle(context)
    .evaluateHandle(inPage(COVERING_LABEL), undefined, { timeout: timeoutOf(context) })
    .catch((error) => Promise.reject(unusableError(context, error)));
  const label = found.asElement();
  const box = await label?.boundingBox();
  // Left to itself, Playwright aims at the checkbox within the label.
  return box ? { label: label!, position: { x: box.width / 2, y: box.height / 2 } } : undefined;
}

async function choose(context: ActionContext): Promise<void> {
  const { action: { options = [] }, before, element } = context;
  try {
    const [handle, timeout] = [elementHandle(context), timeoutOf(context)];
    const labels = await handle.evaluate(inPage<string[]>(OPTION_LABELS), undefined, { timeout });
    // Given a bare word, Playwright takes the first option that has it as either label or value.
    const wanted = options.some((one) => labels.includes(one))
      ? options.map((one) => labels.includes(one) ? { label: one } : { value: one })
      : options;
    await handle.selectOption(wanted, { timeout });
  } catch (error) {
    if (!String(error).includes("did not find some options")) throw unusableError(context, error);
    const offered = new ElementTree(before!.elements).inside(element!)
      .filter(({ role }) => role === "option").map(({ name }) => name);
    const missing = options.filter((one) => !offered.includes(one)).map((one) =>
      JSON.stringify(one)
    );
    const lack = `${elementLabel(element!)} has no option ${listOf(missing, "or")}`;
    throw new RoteError("not_found", `${lack}; it has ${clip(oneLine(offered.join(", ")), 400)}`);
  }
  context.deliver();
}

async function wait({ action: { text, gone, url, ms }, timeoutMs, observe }: ActionContext) {
  if (ms !== undefined) await delay(ms);
  const deadline = Date.now() + timeoutMs;
  while ((text ?? gone ?? url) !== undefined) {
    const page = await observe();
    const shows = (words: string) =>
      [page.text, ...page.elements.map(({ name }) => name)].some((one) =>
        oneLine(one).toLowerCase().includes(oneLine(words).toLowerCase())
      );
    const lacking =
      (text !== undefined && !shows(text) && `does not show ${JSON.stringify(text)}`) ||
      (gone !== undefined && shows(gone) && `still shows ${JSON.stringify(gone)}`) ||
      (url !== undefined && !page.url.includes(url) &&
        `has no ${JSON.stringify(url)} in its address`);
    if (!lacking) return;
    if (Date.now() > deadline) throw new WaitTimedOut(`after ${timeoutMs} ms the page ${lacking}`);
    await delay(POLL_MILLISECONDS);
  }
}

/** The values are arguments of the code, and never a part of its text. */
async function runCode({ action, instance: { page }, deliver }: ActionContext) {
  const { code, values = {} } = action;
  const names = Object.keys(values).map((name) => `$${name}`).join(", ");
  const forms = [`(\n${code!.replace(/;\s*$/, "")}\n)`, `{\n${code}\n}`]
    .map((body) => `async (${names}) => ${body}`);
  const program = forms.find((form) => syntaxErrorIn(form) === undefined);
  if (!program) {
    throw new RoteError("usage", `the code is no JavaScript: ${syntaxErrorIn(forms[1]!)}`);
  }
  const given = JSON.stringify(stringifyJson(Object.values(values)));
  deliver();
  const answer = await page.evaluate<{ json?: string; thrown?: string }>(`(async () => {
    try {
      const value = await (${program})(...JSON.parse(${given}));
      return { json: JSON.stringify(typeof value === "function" ? await value() : value, ${PLAINLY}) };
    } catch (error) {
      return { thrown: String(error) };
    }
  })()`).catch((error) => {
    if (!String(error).includes("context was destroyed")) throw error;
    throw new RoteError("call_failed", "the page went on to another before the code had finished");
  });
  if (answer.thrown === undefined) return { result: JSON.parse(answer.json ?? "null") };
  throw new RoteError("call_failed", `the code threw ${clip(oneLine(answer.thrown), 400)}`);
}

/** Only compiles it. */
function syntaxErrorIn(source: string): string | undefined {
  try {
    new Function(source);
  } catch (error) {
    return (error as Error).message;
  }
}
