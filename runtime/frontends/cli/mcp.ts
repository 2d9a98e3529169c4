import { type AdapterState, baseUrlOf, type Launch, openAdapter } from "../../adapters/adapter.ts";
import { AUTH_FORMS, isToken } from "../../adapters/auth.ts";
import { SERVICE } from "../../adapters/mcp/messages.ts";
import { addressOfCommand, openSession } from "../../adapters/mcp/request.ts";
import { RoteError } from "../../base/errors.ts";
import { checkName } from "../../base/home.ts";
import { plural } from "../../base/text.ts";
import { type DaemonStatus, daemonStatus, otherDaemons, stopDaemon } from "../../daemon/client.ts";
import { addAdapter, type NewAdapter } from "../../adapter_admin/manage.ts";
import { Gateway } from "../../actions/call/gateway.ts";
import { sessionOf } from "../../actions/call/workspace_call.ts";
import { currentWorkspace } from "../../workspace/locate.ts";
import { command, type Context, type Outcome } from "./command.ts";
import { table } from "../../base/format.ts";
import { afterInstall } from "./next_steps.ts";

const YES = { short: "y", help: "Accepted for scripts; the command asks nothing" } as const;
const SESSION = { session: { short: "s", help: "Accepted and without effect" } } as const;

export const commands = [
  command({
    name: "adapter new-from-mcp",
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
      "no-sandbox": {
        help: "For a command that needs sudo, snap or podman: let it see rote's home",
      },
      yes: YES,
    },
    examples: [
      "rote adapter new-from-mcp docs https://mcp.example.com/mcp",
      "rote adapter new-from-mcp notes --secret NOTES_TOKEN=notes -- node server.js",
    ],
    async run(words, flags, context) {
      const info = await addAdapter(context.home, newAdapter(words, flags, context), context.warn);

      return {
        data: info,
        text: `${info.id}: ${plural(info.operations, "tool")} at ${info.base_url}`,
        ...afterInstall(info),
      };
    },
  }),
  command({
    name: "adapter import",
    takes: "FILE",
    summary: "Add the MCP servers of another client's config; their secrets go into the vault",
    flags: { yes: YES },
    examples: ["rote adapter import .mcp.json"],
    run: async ([file], _flags, context) =>
      (await import("./mcp_import.ts")).importServers(file!, context),
  }),
  command({
    name: "init-session",
    takes: "ADAPTER",
    summary: "Start the workspace's session with an MCP server; the first call would do so too",
    flags: SESSION,
    examples: ["rote init-session adapter/notes"],
    async run([name], _flags, { home, workspace, warn }) {
      const adapter = (await openAdapter(home, name!)).state();
      if (adapter.protocol !== "mcp") return needsNoSession(adapter);
      const session = sessionOf(await currentWorkspace(home, workspace));
      await using gateway = await Gateway.open(home, { session, warn });
      await openSession(baseUrlOf(adapter)!, gateway.connection(adapter));
      return sessionState(adapter, session, true);
    },
  }),
  command({
    name: "has-session",
    takes: "ADAPTER",
    summary: "Exit 0 if the workspace has a session with the adapter or needs none, else 1",
    flags: SESSION,
    examples: ["rote has-session adapter/notes"],
    async run([name], _flags, { home, workspace }) {
      const adapter = (await openAdapter(home, name!)).state();
      if (adapter.protocol !== "mcp") return needsNoSession(adapter);
      const session = sessionOf(await currentWorkspace(home, workspace));
      const isReady = (await daemonStatus(home))?.sessions.some((one) =>
        one.service === SERVICE && one.subject === adapter.id && one.session === session
      );
      return sessionState(adapter, session, isReady ?? false);
    },
  }),
  command({
    name: "ps",
    summary: "Show the daemon and the sessions that it keeps",
    examples: ["rote ps"],
    async run(_words, _flags, { home }) {
      const [status, others] = [await daemonStatus(home), await otherDaemons(home)];
      const { sessions = [], ...daemon } = status ?? {};
      const parts = [
        ...status ? [describeDaemon("daemon", status)] : [],
        ...others.map((other) => describeDaemon(`daemon of rote ${other.version}`, other)),
      ];
      return {
        data: { daemon: status ? daemon : null, sessions, ...others.length > 0 && { others } },
        text: parts.join("\n") || "no daemon is running",
      };
    },
  }),
  command({
    name: "daemon stop",
    summary: "End every session, the servers that were started for them, and the daemon",
    examples: ["rote daemon stop"],
    async run(_words, _flags, { home }) {
      const stopped = await stopDaemon(home);
      return { data: { stopped }, text: stopped ? "stopped the daemon" : "no daemon is running" };
    },
  }),
  command({
    name: "daemon serve",
    summary: "Run the daemon in the foreground; rote starts it by itself when it needs it",
    examples: ["rote daemon serve"],
    async run(_words, _flags, { home }) {
      const [{ Daemon }, { daemonServices }] = await Promise.all([
        import("../../daemon/server.ts"),
        import("../../api/wiring.ts"),
      ]);
      const daemon = await Daemon.start(home, await daemonServices());
      for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
        Deno.addSignalListener(signal, () => daemon.stop());
      }
      // One connection's stray failure must not leave the servers of all others without an owner.
      addEventListener("unhandledrejection", (event) => event.preventDefault());
      await daemon.finished;
      return { data: { stopped: true } };
    },
  }),
];

function newAdapter(
  words: string[],
  flags: { auth: string | undefined; env: string[]; secret: string[]; "no-sandbox": boolean },
  { afterDashes: argv }: Context,
): NewAdapter {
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

function launchOf(
  argv: string[],
  flags: { env: string[]; secret: string[]; "no-sandbox": boolean },
): Launch {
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
    if (isToken(name)) return [name, value!];
    throw misuse(form);
  }));
}

function misuse(reason: string): RoteError {
  return new RoteError("usage", `cannot add the MCP server: ${reason}`, {
    hint: "rote adapter new-from-mcp ID URL, or rote adapter new-from-mcp ID -- COMMAND",
  });
}

function needsNoSession({ id }: AdapterState): Outcome {
  return { data: { adapter: id, session: null, ready: true }, text: `${id} needs no session` };
}

function sessionState({ id }: AdapterState, session: string, ready: boolean): Outcome {
  return {
    data: { adapter: id, session, ready },
    text: `${id} has ${ready ? "a" : "no"} session for ${session}`,
    status: ready ? 0 : 1,
  };
}

function describeDaemon(title: string, { pid, sessions }: DaemonStatus): string {
  const rows = sessions.map(({ service, subject, session, pid, idle_seconds }) => [
    service,
    subject,
    session,
    pid === null ? "remote" : `process ${pid}`,
    `idle ${idle_seconds} s`,
  ]);
  const head = `${title}: process ${pid}, ${plural(rows.length, "session")}`;
  return `${head}\n${table(rows, "  ")}`.trimEnd();
}
