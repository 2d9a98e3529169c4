import { dirname } from "node:path";
import type { BrowserOp } from "../../../../sdk/ts/browser.ts";
import { browse, type BrowseOptions } from "../../../actions/browser/recording.ts";
import { isRef } from "../../../actions/browser/snapshot/elements.ts";
import { RoteError } from "../../../base/errors.ts";
import { asText, type Json, type JsonObject } from "../../../base/json.ts";
import { substitute } from "../../../query/evaluate.ts";
import { currentWorkspace } from "../../../workspace/locate.ts";
import { workspaceScope } from "../../../workspace/scope.ts";
import { pageOutcome } from "./outcome.ts";
import type { Context, FlagValues } from "../command.ts";
import { wholeNumber } from "../input.ts";
import { interruptibleOnceWriting } from "../interrupt.ts";

export const COMMON = {
  "timeout-ms": { value: "N", help: "How long the page may take (browser_timeout)" },
  literal: { help: "Take $name and @N{…} as typed" },
} as const;

export const ACTING = {
  "accept-dialog": { help: "Say yes if the page asks for confirmation" },
  ...COMMON,
} as const;

type Flags = Partial<FlagValues<typeof ACTING>> & Pick<BrowseOptions, "profile" | "headed">;

export async function act(
  op: BrowserOp,
  given: Record<string, Json | undefined>,
  { flags, context, copy }: { flags: Flags; context: Context; copy?: string },
) {
  const entries = Object.entries({ ...given, accept_dialog: flags["accept-dialog"] });
  const template = Object.fromEntries(
    entries.filter(([, value]) => value !== undefined && value !== false),
  );
  const workspace = await currentWorkspace(context.home, context.workspace);
  const { literal, profile, headed } = flags;
  const timeoutMs = wholeNumber("timeout-ms", flags["timeout-ms"]);
  const browsed = await interruptibleOnceWriting(
    workspace,
    ({ onStored }) =>
      browse(workspace, { op, template: template as JsonObject }, {
        literal,
        profile,
        headed,
        timeoutMs,
        onStored,
      }),
  );
  if (copy !== undefined && browsed.page?.file) {
    const path = literal ? copy : asText(await substitute(copy, workspaceScope(workspace)));
    Deno.mkdirSync(dirname(path), { recursive: true });
    Deno.copyFileSync(browsed.page.file, path);
  }
  return pageOutcome(browsed, context);
}

export function refIn(word: string): string {
  const ref = word.trim().replace(/^\[?ref=(\w+)\]?$|^@(?=[ef]\d)/i, "$1");
  if (isRef(ref.toLowerCase())) return ref.toLowerCase();
  if (/^[$@]/.test(ref)) return ref;
  throw new RoteError("usage", "an element is named by its ref, such as e12", {
    hint: "rote browser-find @N --text TEXT shows the refs of a snapshot",
  });
}
