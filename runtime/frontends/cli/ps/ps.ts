import { table } from "../../../base/format.ts";
import { plural } from "../../../base/text.ts";
import { type DaemonStatus, daemonStatus, otherDaemons } from "../../../daemon/client.ts";
import { command } from "../command.ts";

export default command({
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
});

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
