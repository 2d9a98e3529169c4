/** Tells whether an action has failed, and whether a server may have done its work all the same. */
import { withTimeout } from "../../base/time/delay.ts";
import { RoteError } from "../../base/errors.ts";
import { clip, oneLine } from "../../base/text.ts";
import type { BrowserInstance } from "./instance.ts";
import type { BrowserProblem } from "./messages.ts";
import type { OpenWrite } from "./tunnel/writes.ts";

export function refuseFailure(instance: BrowserInstance): void {
  const { activity: { arrival }, interruptions: { obstacle }, tunnel } = instance;
  refuseEscape(instance);
  if (obstacle) throw new RoteError("call_failed", obstacle.message, { hint: obstacle.hint });
  refuseDropped(instance);
  if (arrival?.failure) {
    const reason = tunnel.failureAt(arrival.url) ?? arrival.failure;
    throw new UncertainOutcome(`cannot load ${arrival.url}: ${reason}`);
  }
  // Chromium's viewer would pass for a page with no text.
  if (arrival?.isPdf) {
    throw new RoteError("call_failed", `${arrival.url} is a PDF, and not a page`);
  }
  if (!arrival?.status || arrival.status < 400) return;
  const message = `HTTP ${arrival.status} from ${arrival.url}`;
  if (arrival.status >= 500) throw new UncertainOutcome(message);
  throw new RoteError("call_failed", message);
}

export function refuseDropped({ tunnel }: BrowserInstance): void {
  const dropped = tunnel.writes.takeDropped();
  if (!dropped) return;
  const hint = "it was not sent again, and may have been done: look before you go on";
  throw new UncertainOutcome(`the connection dropped before ${dropped} was answered`, hint);
}

export function refuseEscape(instance: BrowserInstance): void {
  const [origin] = instance.originGuard?.refused.pages ?? [];
  if (origin === undefined) return;
  const message = `the browser may not go to ${origin}, which the Play does not declare`;
  throw new RoteError("not_granted", message, {
    hint:
      `--allow-origin ${origin} allows it for one run, and browser.origins in the frontmatter for all`,
  });
}

/** A failure after which a server may have done the work all the same. */
export class UncertainOutcome extends RoteError {
  constructor(message: string, hint?: string) {
    super("call_failed", message, { hint });
  }
}

/** Waits for the answers to these writes, since a run must not end on one that may yet fail. */
export async function untilAnswered(writes: OpenWrite[], deadline: number): Promise<void> {
  for (const { label, ended } of writes) {
    if (await withTimeout(ended, Math.max(0, deadline - Date.now()), "late") !== "late") continue;
    throw new UncertainOutcome(
      `${label} was not answered in time`,
      "it may have been done: look before you go on; --timeout-ms, or timeout_ms in a step, " +
        "waits longer",
    );
  }
}

export function toBrowserProblem(error: unknown, delivered: boolean): BrowserProblem {
  if (error instanceof RoteError) {
    return { code: error.code, message: error.message, hint: error.hint, delivered };
  }
  // The lines after the first are Playwright's log, which can quote what was typed.
  const said = String((error as Error).message ?? error).split("\n")[0]!;
  if (/closed|crashed/.test(said)) return toBrowserProblem(browserLost(), delivered);
  const message = `the browser failed: ${clip(oneLine(said), 300)}`;
  return { code: "call_failed", message, delivered };
}

export function browserLost(message = "the browser crashed, or was closed"): RoteError {
  return new RoteError("call_failed", message, {
    hint: "rote browse URL, or the next run, starts another",
  });
}
