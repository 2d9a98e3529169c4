import { browse } from "../../../api/browser.ts";
import type { InputOf } from "../../../api/operation.ts";
import type { Context, FlagValues, Outcome } from "../command.ts";
import { inputOf } from "../flag_input.ts";
import { askInterruptibly } from "../interrupt.ts";
import { pageOutcome } from "./outcome.ts";

export const COMMON = {
  "timeout-ms": { value: "N", help: "Timeout (the setting browser_timeout)" },
  literal: { help: "Take $name and @N{…} as typed" },
} as const;

export const ACTING = {
  "accept-dialog": { help: "Say yes if the page asks for confirmation" },
  ...COMMON,
} as const;

export async function act(
  action: InputOf<typeof browse>,
  flags: FlagValues<typeof COMMON>,
  context: Context,
): Promise<Outcome> {
  const input = { ...action, ...inputOf(ACTING, { "accept-dialog": false, ...flags }) };
  const browsed = await askInterruptibly(browse, input, context, { mayOnlyRead: true });
  return pageOutcome(browsed, context);
}
