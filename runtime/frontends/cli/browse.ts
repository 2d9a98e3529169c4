/** Driving a workspace's browser. */
import { dirname } from "node:path";
import type { BrowserOp } from "../../../sdk/ts/browser.ts";
import { RoteError } from "../../base/errors.ts";
import { asText, type Json, type JsonObject } from "../../base/json.ts";
import { isRef } from "../../actions/browser/snapshot/elements.ts";
import { browse, type BrowseOptions, closeBrowser } from "../../actions/browser/recording.ts";
import { substitute } from "../../query/evaluate.ts";
import { currentWorkspace } from "../../workspace/locate.ts";
import { workspaceScope } from "../../workspace/scope.ts";
import { pageOutcome } from "./browse_outcome.ts";
import { profileCommands } from "./browse_profiles.ts";
import { type Command, command, type Context, type FlagValues } from "./command.ts";
import { readText, wholeNumber } from "./input.ts";
import { interruptibleOnceWriting } from "./interrupt.ts";

const COMMON = {
  "timeout-ms": { value: "N", help: "How long the page may take (browser_timeout)" },
  literal: { help: "Take $name and @N{…} as typed" },
} as const;

const ACTING = {
  "accept-dialog": { help: "Say yes if the page asks for confirmation" },
  ...COMMON,
} as const;

type Flags = Partial<FlagValues<typeof ACTING>> & Pick<BrowseOptions, "profile" | "headed">;

export const commands: Command[] = [
  command({
    name: "browse",
    aliases: ["browse open"],
    takes: "URL [WORD...]",
    summary: "Open a page in the workspace's browser, and keep its snapshot as @N",
    flags: {
      profile: { value: "NAME", help: "Start from this saved login" },
      headed: { help: "Show the window, so that a person can log in" },
      ...COMMON,
    },
    examples: [
      "rote browse https://example.com",
      "rote browse '$site/issues?q=$word' --profile work",
    ],
    async run([url, ...extra], flags, context) {
      if (extra.length > 0 || /^[a-z]+$/i.test(url!) && url !== "localhost") await refuseVerb(url!);
      return act("navigate", { url }, { flags, context });
    },
  }),
  command({
    name: "browse click",
    takes: "REF",
    summary: "Click an element, by the ref that a snapshot gives it",
    flags: ACTING,
    examples: ["rote browse click e12", "rote browse click '@4{.[0].ref}'"],
    run: ([ref], flags, context) => act("click", { ref: refIn(ref!) }, { flags, context }),
  }),
  command({
    name: "browse type",
    takes: "REF [TEXT]",
    tooMany: "the text is one word: put it in single quotes",
    summary: "Put text into a field, in place of what it holds",
    flags: {
      secret: { value: "NAME", help: "Type this secret of the vault, and record only its name" },
      submit: { help: "Press Enter afterwards" },
      ...ACTING,
    },
    examples: [
      "rote browse type e7 '$city' --submit",
      "rote browse type e9 --secret shop-password",
    ],
    run([ref, text], { secret, submit, ...flags }, context) {
      if ((text === undefined) === (secret === undefined)) {
        throw new RoteError("usage", "browse type needs either TEXT or --secret NAME");
      }
      return act("type", { ref: refIn(ref!), text, secret, submit }, { flags, context });
    },
  }),
  command({
    name: "browse select",
    takes: "REF OPTION...",
    summary: "Choose options of a list, by their labels or values",
    flags: ACTING,
    examples: ["rote browse select e5 Norway"],
    run: ([ref, ...options], flags, context) =>
      act("select", { ref: refIn(ref!), options }, { flags, context }),
  }),
  command({
    name: "browse press",
    takes: "KEY [REF]",
    summary: "Press a key, on an element or where the focus is",
    flags: ACTING,
    examples: ["rote browse press Enter", "rote browse press Control+a e7"],
    run(words, flags, context) {
      const [key, ref] = words.length === 2 && isRef(words[0]!) ? words.toReversed() : words;
      return act("press", { key, ref: ref && refIn(ref) }, { flags, context });
    },
  }),
  command({
    name: "browse wait",
    takes: "[TEXT]",
    tooMany: "the text is one word: put it in single quotes",
    summary: "Wait until the page shows a text; a bare number is milliseconds",
    flags: {
      text: { value: "TEXT", help: "Until it shows this" },
      gone: { value: "TEXT", help: "Until it no longer shows this" },
      url: { value: "TEXT", help: "Until its address holds this" },
      ms: { value: "N", help: "For this long" },
      ...COMMON,
    },
    examples: ["rote browse wait 'Report ready'", "rote browse wait --gone Loading"],
    run([word], { text, gone, url, ms, ...flags }, context) {
      const given = { text, gone, url, ms };
      const key = /^\d+$/.test(word ?? "") ? "ms" : "text";
      if (word !== undefined && given[key] !== undefined) {
        throw new RoteError("usage", `give the word or --${key}, and not both`);
      }
      given[key] ??= word;
      const pause = /^\d{1,7}$/.test(given.ms ?? "") ? Number(given.ms) : given.ms;
      return act("wait", { ...given, ms: pause }, { flags, context });
    },
  }),
  command({
    name: "browse back",
    summary: "Go back one page, or close a tab that a link opened",
    flags: COMMON,
    examples: ["rote browse back"],
    run: (_words, flags, context) => act("back", {}, { flags, context }),
  }),
  command({
    name: "browse snapshot",
    summary: "Keep the page as it is now",
    flags: COMMON,
    examples: ["rote browse snapshot"],
    run: (_words, flags, context) => act("snapshot", {}, { flags, context }),
  }),
  command({
    name: "browse screenshot",
    takes: "[FILE]",
    summary: "Keep the page with a PNG of it in the workspace, and copy that to a file",
    flags: { "full-page": { help: "All of the page, and not only the window" }, ...COMMON },
    examples: ["rote browse screenshot page.png --full-page"],
    run: ([copy], flags, context) =>
      act("screenshot", { full_page: flags["full-page"] }, { flags, context, copy }),
  }),
  command({
    name: "browse code",
    takes: "CODE",
    tooMany: "the code is one word: put it in single quotes, or give - and pipe it in",
    summary:
      "As a last resort, run JavaScript in the page; $name is a variable, and - reads the code",
    flags: ACTING,
    examples: ["rote browse code 'document.querySelector($field).dataset.total'"],
    async run([word], flags, context) {
      const code = word === "-" ? await readText("-") : word!;
      const workspace = await currentWorkspace(context.home, context.workspace);
      const names = [...code.matchAll(/(?<![\w$.])\$([A-Za-z_]\w*)/g)].map(([, name]) => name!)
        .filter((name) => !flags.literal && workspace.binding(name));
      const values = names.length > 0 &&
        Object.fromEntries(names.map((name) => [name, `$${name}`]));
      return act("code", { code, values }, { flags, context });
    },
  }),
  command({
    name: "browse close",
    summary: "Close the workspace's browser, which forgets every login that was not saved",
    examples: ["rote browse close"],
    async run(_words, _flags, { home, workspace }) {
      const closed = await closeBrowser(await currentWorkspace(home, workspace));
      return { data: { closed }, text: closed ? "closed the browser" : "no browser is open" };
    },
  }),
  ...profileCommands,
];

async function act(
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

function refIn(word: string): string {
  const ref = word.trim().replace(/^\[?ref=(\w+)\]?$|^@(?=[ef]\d)/i, "$1");
  if (isRef(ref.toLowerCase())) return ref.toLowerCase();
  if (/^[$@]/.test(ref)) return ref;
  throw new RoteError("usage", "an element is named by its ref, such as e12", {
    hint: "rote browser-find @N --text TEXT shows the refs of a snapshot",
  });
}

async function refuseVerb(word: string): Promise<never> {
  const { didYouMean } = await import("../../base/nearest.ts");
  const verbs = [...new Set(commands.flatMap(({ name }) => name.split(" ")[1] ?? []))];
  throw new RoteError(
    "usage",
    `browse takes one URL, or one of ${verbs.join(", ")}${didYouMean(word, verbs)}`,
    {
      hint: "rote help browse",
    },
  );
}
