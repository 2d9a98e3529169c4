/** Drives a workspace's browser, and reads the pages that it has stored. */
import { dirname } from "node:path";
import * as recording from "../actions/browser/recording.ts";
import { isRef } from "../actions/browser/snapshot/elements.ts";
import { RoteError } from "../base/errors.ts";
import { asText, type JsonObject } from "../base/json.ts";
import { substitute } from "../query/evaluate.ts";
import { workspaceScope } from "../workspace/scope.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { operation, type SchemaKit } from "./operation.ts";

const USERS = { cli: "all", library: "all", script: "all" } as const;

function actionInput({ z, text, count }: SchemaKit) {
  const [flag, optional] = [z.boolean().optional(), z.string().optional()];
  const common = z.strictObject({ timeoutMs: count.optional(), literal: flag });
  const acting = common.extend({ acceptDialog: flag });
  const ms = z.union([z.int().min(0), text]).optional();
  return z.discriminatedUnion("op", [
    common.extend({ op: z.literal("navigate"), url: text, profile: optional, headed: flag }),
    acting.extend({ op: z.literal("click"), ref: text }),
    acting.extend({
      op: z.literal("type"),
      ref: text,
      text: optional,
      secret: optional,
      submit: flag,
    }),
    acting.extend({ op: z.literal("select"), ref: text, options: z.array(z.string()).min(1) }),
    acting.extend({ op: z.literal("press"), key: text, ref: optional }),
    acting.extend({ op: z.literal("code"), code: text }),
    common.extend({ op: z.literal("wait"), text: optional, gone: optional, url: optional, ms }),
    common.extend({ op: z.literal("screenshot"), fullPage: flag, file: optional }),
    common.extend({ op: z.enum(["back", "snapshot"]) }),
  ]);
}

/** Does one action, and keeps the page after it as the next `@N`. */
export const browse = operation({
  name: "browse",
  callers: USERS,
  workspace: "required",
  input: actionInput,
  async run(input, { workspace, onStored }) {
    if (input.op === "type" && (input.text === undefined) === (input.secret === undefined)) {
      throw new RoteError("usage", "browse type needs either TEXT or --secret NAME");
    }
    const unset = { profile: undefined, headed: undefined, file: undefined };
    const { op, timeoutMs, literal, profile, headed, file, ...given } = { ...unset, ...input };
    const template = templateOf(given, literal ? undefined : workspace);
    const options = { literal, profile, headed, timeoutMs, onStored };
    const done = await recording.browse(workspace, { op, template }, options);
    if (file !== undefined && done.page?.file) {
      const path = literal ? file : asText(await substitute(file, workspaceScope(workspace)));
      Deno.mkdirSync(dirname(path), { recursive: true });
      Deno.copyFileSync(done.page.file, path);
    }
    return done;
  },
});

/** Keeps a part of a stored page as the next `@N`. */
export const extract = operation({
  name: "extract",
  callers: USERS,
  workspace: "required",
  input: ({ z, text }) =>
    z.strictObject({
      id: z.int().min(0),
      what: text,
      within: text.optional(),
      columns: z.array(z.string()).optional(),
      literal: z.boolean().optional(),
    }),
  run: ({ id, literal, ...given }, { workspace }) =>
    recording.extractFrom(workspace, { id, template: templateOf(given) }, { literal }),
});

export const closeBrowser = operation({
  name: "closeBrowser",
  callers: USERS,
  workspace: "required",
  input: ({ z }) => z.strictObject({}),
  run: async (_input, { workspace }) => ({ closed: await recording.closeBrowser(workspace) }),
});

/** The arguments under the names that they have in a step. Code gets the variables that it names. */
function templateOf(
  { acceptDialog, fullPage, ...given }: Record<string, unknown> & { ref?: string; code?: string },
  workspace?: Workspace,
): JsonObject {
  const names = [...given.code?.matchAll(/(?<![\w$.])\$([A-Za-z_]\w*)/g) ?? []]
    .map(([, name]) => name!).filter((name) => workspace?.binding(name));
  const entries = Object.entries({
    ...given,
    ref: given.ref && refIn(given.ref),
    values: names.length > 0 && Object.fromEntries(names.map((name) => [name, `$${name}`])),
    full_page: fullPage,
    accept_dialog: acceptDialog,
  });
  const stated = entries.filter(([, value]) => value !== undefined && value !== false);
  return Object.fromEntries(stated) as JsonObject;
}

/** Takes `e12` as agents copy it: `[ref=e12]`, `@e12` or `E12`. A reference stays as it is. */
function refIn(word: string): string {
  const ref = word.trim().replace(/^\[?ref=(\w+)\]?$|^@(?=[ef]\d)/i, "$1");
  if (isRef(ref.toLowerCase())) return ref.toLowerCase();
  if (/^[$@]/.test(ref)) return ref;
  throw new RoteError("usage", "an element is named by its ref, such as e12", {
    hint: "rote browser-find @N --text TEXT shows the refs of a snapshot",
  });
}
