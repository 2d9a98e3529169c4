import { RoteError } from "../../base/errors.ts";
import { table } from "../../base/format.ts";
import { absolutePath, type Home } from "../../base/home.ts";
import { oneLine, plural } from "../../base/text.ts";
import type { Tokens } from "../../registry/server/tokens.ts";
import { type Command, command } from "./command.ts";
import { wholeNumber } from "./input.ts";
import { interruptible } from "./interrupt.ts";
import { log } from "./terminal.ts";

const DEFAULTS = { host: "127.0.0.1", port: 7684, rateLimit: 3000 };
const DATA = { value: "DIR", help: "The registry's folder (registry/ in rote's home)" } as const;
const URL_FLAG = { value: "URL", help: "Its public address, for cards and pages" } as const;

export const commands: Command[] = [
  command({
    name: "registry serve",
    summary: "Run a registry of Plays and adapters",
    flags: {
      port: { value: "N", help: `The port (${DEFAULTS.port}), or 0 for any free one` },
      data: DATA,
      host: { value: "ADDRESS", help: `The address to listen on (${DEFAULTS.host})` },
      url: URL_FLAG,
      "rate-limit": {
        value: "N",
        help: `Requests a minute for each token or address (${DEFAULTS.rateLimit}), or 0 for any`,
      },
      "trust-proxy": { help: "Take a caller's address from the end of X-Forwarded-For" },
    },
    examples: ["rote registry serve --port 8080 --data ./registry"],
    async run(_words, flags, { home, warn }) {
      const options = {
        host: flags.host?.replace(/^\[(.*)\]$/, "$1") ?? DEFAULTS.host,
        port: wholeNumber("port", flags.port, [0, 65535]) ?? DEFAULTS.port,
        url: publicUrl(flags.url),
        rateLimit: wholeNumber("rate-limit", flags["rate-limit"], [0]) ?? DEFAULTS.rateLimit,
        trustProxy: flags["trust-proxy"],
        onListen: (url: string) => log(`serving the registry at ${url}\n`),
        warn,
      };
      const { serve } = await import("../../registry/server/serve.ts");
      await interruptible((signal) => serve(folderOf(flags, home), { ...options, signal }));
      return { data: {} };
    },
  }),
  command({
    name: "registry token create",
    takes: "OWNER",
    summary: "Make a token for an owner, and print it this once",
    flags: {
      data: DATA,
      "read-only": { help: "It reads the owner's private entries, and cannot push or yank" },
      label: { value: "TEXT", help: "What it is for, as the list shows it" },
    },
    examples: ["rote registry token create acme --read-only --label ci"],
    async run([word], flags, { home }) {
      const owner = (await import("../../registry/server/tokens.ts")).checkOwner(word!);
      const wanted = { owner, read_only: flags["read-only"], label: flags.label ?? null };
      const data = await withTokens(folderOf(flags, home), true, (all) => all.create(wanted));
      return { data, text: data.token };
    },
  }),
  command({
    name: "registry token list",
    summary: "List a registry's tokens by id, owner and label",
    flags: { data: DATA },
    examples: ["rote registry token list"],
    async run(_words, flags, { home }) {
      const tokens = await withTokens(folderOf(flags, home), false, (all) => all.list());
      const rows = tokens.map(({ id, owner, read_only, label, created_at, revoked_at }) => [
        id,
        owner,
        revoked_at ? "revoked" : read_only ? "read-only" : "read-write",
        created_at,
        oneLine(label ?? ""),
      ]);
      return { data: { tokens }, text: rows.length > 0 ? table(rows) : "no tokens" };
    },
  }),
  command({
    name: "registry token revoke",
    takes: "ID",
    summary: "End a token, at once and for good",
    flags: { data: DATA },
    examples: ["rote registry token revoke 3f9a1c07b2e4"],
    async run([id], flags, { home }) {
      const data = await withTokens(folderOf(flags, home), false, (all) => all.revoke(id!));
      return { data, text: `revoked ${data.id}, a token of ${data.owner}` };
    },
  }),
  command({
    name: "registry export",
    takes: "OUT",
    summary: "Write a registry's public part as files for any web server",
    flags: { data: DATA, url: URL_FLAG },
    examples: ["rote registry export ./site --url https://example.com/plays"],
    async run([word], flags, { home, warn }) {
      if (word === "") throw new RoteError("usage", "registry export needs OUT");
      const [out, url] = [absolutePath(word!), publicUrl(flags.url)];
      const { exportSite } = await import("../../registry/server/export.ts");
      const done = await exportSite(folderOf(flags, home), { out, url });
      for (const path of done.kept) {
        warn(`${out}/${path} is no longer public, but was changed by hand, so it is still there`);
      }
      const changes = `${done.written} written, ${done.removed} removed`;
      return {
        data: { out, ...done },
        text: `${plural(done.files, "file")} in ${out}: ${changes}`,
      };
    },
  }),
];

function folderOf({ data }: { data: string | undefined }, home: Home): string {
  return data === undefined ? home.path("registry") : absolutePath(data);
}

function publicUrl(text: string | undefined): string | undefined {
  if (text === undefined) return undefined;
  const url = URL.parse(text);
  if (url && /^https?:$/.test(url.protocol) && url.href === url.origin + url.pathname) {
    return url.href.replace(/\/+$/, "");
  }
  throw new RoteError("usage", "--url must be an http or https address, with no user or query");
}

async function withTokens<T>(
  folder: string,
  create: boolean,
  work: (tokens: Tokens) => T | Promise<T>,
): Promise<T> {
  const { openStore } = await import("../../registry/server/store.ts");
  const { Tokens } = await import("../../registry/server/tokens.ts");
  const store = openStore(folder, { create });
  try {
    return await work(new Tokens(store));
  } finally {
    store.close();
  }
}
