import { addAdapter, type NewAdapter } from "../../../adapter_admin/manage.ts";
import type { ServerLaunch } from "../../../adapters/adapter.ts";
import { AUTH_FORMS, isHttpToken } from "../../../adapters/auth.ts";
import { addressOfCommand } from "../../../adapters/mcp/request.ts";
import { RoteError } from "../../../base/errors.ts";
import { checkName } from "../../../base/home.ts";
import { plural } from "../../../base/text.ts";
import { command, IGNORED_YES, usageError } from "../command.ts";
import { afterInstall } from "../shared/next_steps.ts";

export default command({
  takes: "ID [URL] [COMMAND...]",
  summary: "Add an MCP server: one at a URL, or the local one that the command after -- starts",
  flags: {
    auth: { value: "KIND", help: `For a URL: ${AUTH_FORMS}` },
    env: { value: "NAME=VALUE", repeats: true, help: "A variable for the command" },
    secret: {
      value: "NAME=CREDENTIAL",
      repeats: true,
      help: "A variable for the command, with its value from the vault",
    },
    "no-sandbox": { help: "For a command that needs sudo, snap or podman: let it see rote's home" },
    yes: IGNORED_YES,
  },
  examples: [
    "rote adapter new-from-mcp docs https://mcp.example.com/mcp",
    "rote adapter new-from-mcp notes --secret NOTES_TOKEN=notes -- node server.js",
  ],
  async run(words, flags, { home, warn, afterDashes }) {
    const info = await addAdapter(home, newAdapter(words, flags, afterDashes), warn);
    const text = `${info.id}: ${plural(info.operations, "tool")} at ${info.base_url}`;
    return { data: info, text, ...afterInstall(info) };
  },
});

type ServerFlags = { auth?: string; env: string[]; secret: string[]; "no-sandbox": boolean };

function newAdapter(words: string[], flags: ServerFlags, argv: string[]): NewAdapter {
  const [id, url, ...extra] = words.slice(0, words.length - argv.length);
  const isLocal = argv.length > 0;
  const isRemote = /^https?:\/\//i.test(url ?? "") && extra.length === 0;
  if (id === undefined || (isLocal ? url !== undefined : !isRemote)) {
    throw misuse("give a name, and then either an http or https URL, or -- and a command");
  }
  if (!isLocal) {
    if (flags.env.length + flags.secret.length === 0) {
      return { id, spec: `mcp+${url}`, settings: { auth: flags.auth } };
    }
    throw misuse("--env and --secret are for a command; a server at a URL takes --auth");
  }
  if (flags.auth !== undefined) throw misuse("--auth is for a URL; a command takes --secret");
  return { id, spec: `mcp+${addressOfCommand(argv)}`, launch: launchOf(argv, flags) };
}

function launchOf(argv: string[], flags: ServerFlags): ServerLaunch {
  const env = assignments(flags.env, "--env takes NAME=VALUE");
  const secrets = assignments(flags.secret, "--secret takes NAME=CREDENTIAL");
  for (const name of Object.values(secrets)) checkName("credential", name);
  for (const name of Object.keys(env)) {
    if (Object.hasOwn(secrets, name)) throw misuse(`${name} is given by both --env and --secret`);
  }
  return { argv, cwd: Deno.cwd(), env, secrets, ...flags["no-sandbox"] && { unconfined: true } };
}

function assignments(typed: string[], form: string): Record<string, string> {
  return Object.fromEntries(typed.map((text) => {
    const [, name = "", value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
    if (isHttpToken(name)) return [name, value!];
    throw misuse(form);
  }));
}

function misuse(reason: string): RoteError {
  const hint = "rote adapter new-from-mcp ID URL, or rote adapter new-from-mcp ID -- COMMAND";
  return usageError(`cannot add the MCP server: ${reason}`, hint);
}
