/** Logins and keys. */
import { RoteError } from "../../base/errors.ts";
import { table } from "../../base/format.ts";
import { oneLine } from "../../base/text.ts";
import {
  checkedToken,
  chosenRegistry,
  forgetLogin,
  keepLogin,
  registryUrl,
} from "../../registry/client/logins.ts";
import { Remote } from "../../registry/client/remote.ts";
import { trustedKeys, trustKey } from "../../plays/library/publishers.ts";
import { publisher } from "../../registry/package/publisher.ts";
import { KEY_PATTERN } from "../../registry/package/signing.ts";
import { command, type Outcome } from "./command.ts";
import { readSecret } from "./prompts.ts";

export const REGISTRY_FLAG = {
  registry: { value: "URL", help: "By default, that of the last login" },
} as const;

export const commands = [
  command({
    name: "registry login",
    takes: "URL",
    tooMany: "a token is never taken from the command line, where other programs can see it",
    summary:
      "Keep a registry's token, read from standard input, and make that registry the usual one",
    flags: { anonymous: { help: "With no token, for what is public or a static copy" } },
    examples: ["rote registry login https://plays.example.com < token.txt"],
    async run([typed], { anonymous }, { home, warn }) {
      const url = registryUrl(typed!);
      const token = anonymous ? undefined : checkedToken(await readSecret(`Token for ${url}: `));
      if (token && !/^https:|^http:\/\/(127\.[\d.]+|localhost|\[::1\])([:/]|$)/.test(url)) {
        warn(`${url} is plain http, on which the token travels unencrypted`);
      }
      await (await Remote.open(home, url, {})).requireProtocol();
      const outcome = await identity(await Remote.open(home, url, { token }));
      await keepLogin(home, url, token);
      return outcome;
    },
  }),
  command({
    name: "registry logout",
    takes: "[URL]",
    summary: "Forget a registry and its token; what was pulled stays",
    examples: ["rote registry logout"],
    async run([typed], _flags, { home }) {
      const registry = chosenRegistry(home, typed);
      const was = await forgetLogin(home, registry);
      return {
        data: { registry, was_known: was },
        text: `${was ? "logged out of" : "there was no login to"} ${registry}`,
      };
    },
  }),
  command({
    name: "registry whoami",
    aliases: ["whoami"],
    summary: "Ask the registry whose token this is",
    flags: REGISTRY_FLAG,
    examples: ["rote registry whoami"],
    run: async (_words, flags, { home }) =>
      identity(await Remote.open(home, chosenRegistry(home, flags.registry))),
  }),
  command({
    name: "registry key",
    summary: "Print the public key that signs your packages",
    examples: ["rote registry key"],
    async run(_words, _flags, { home }) {
      const { key } = await publisher(home);
      return { data: { key }, text: key };
    },
  }),
  command({
    name: "registry trust",
    takes: "[PUBLISHER] [KEY]",
    summary: "Accept a key for an owner, its URL or file:NAME; with no key, list those that are",
    flags: { only: { help: "And no longer accept its other keys" }, ...REGISTRY_FLAG },
    examples: [
      "rote registry trust",
      "rote registry trust acme ed25519:11qYAYKxCrfVS_7TyWQHOg7hcvPapiMlrwIaaPcHURo",
    ],
    run([typed, key], { only, registry }, { home }) {
      const scope = typed === undefined || typed.startsWith("file:")
        ? typed
        : typed.includes("/")
        ? registryUrl(typed).replace(/[^/]+$/, (owner) => owner.toLowerCase())
        : `${chosenRegistry(home, registry)}/${typed.toLowerCase()}`;
      if (key !== undefined && !new RegExp(KEY_PATTERN).test(key)) {
        throw new RoteError(
          "usage",
          "a key is ed25519: and 43 characters, as rote registry key prints it",
        );
      }
      if (key !== undefined) trustKey(home, { scope: scope!, key, only });
      const keys = trustedKeys(home, scope);
      return { data: { keys }, text: table(keys.map((row) => [row.scope, row.key])) || "no keys" };
    },
  }),
];

async function identity(remote: Remote): Promise<Outcome> {
  const { owner, read_only } = remote.isAnonymous
    ? { owner: null, read_only: true }
    : await remote.whoami();
  return {
    data: { registry: remote.url, owner, read_only },
    text: `${oneLine(owner ?? "anonymous")} at ${remote.url}${read_only ? ", to read only" : ""}`,
  };
}
