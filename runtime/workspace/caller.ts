/** Tells apart the agents and terminals that share a home. */
import { orUndefined } from "../base/errors.ts";

/** What Claude Code, Codex, Cursor, Copilot CLI and OpenCode set for the commands of one session. */
const AGENT_VARIABLES = [
  "CLAUDE_CODE_SESSION_ID",
  "CODEX_THREAD_ID",
  "CURSOR_CONVERSATION_ID",
  "COPILOT_AGENT_SESSION_ID",
  "OPENCODE_PID",
];

/** What names a tab or a pane where there is no /proc to ask, as on macOS. */
const TERMINAL_VARIABLES = [
  "TERM_SESSION_ID",
  "TMUX",
  "TMUX_PANE",
  "STY",
  "WINDOW",
  "KITTY_PID",
  "KITTY_WINDOW_ID",
  "WEZTERM_PANE",
  "ALACRITTY_WINDOW_ID",
  "SSH_CONNECTION",
  "SSH_TTY",
];

export interface CallerIdentity {
  /** Safe to use as a file name. */
  id: string;
  /** The start time of the process that `id` names, since process ids are reused. */
  since?: string;
}

/** The identities of whoever runs this command, the most exact first. */
export function callerIdentities(): CallerIdentity[] {
  // An agent that another has started inherits that one's variable, so all of them count.
  const agent = valuesOf(AGENT_VARIABLES);
  if (agent) return [{ id: `agent-${agent}` }];
  // Gemini CLI sets no session variable, and gives each command a terminal of its own.
  const app = Deno.env.get("GEMINI_CLI") && statusOf(statusOf("self")?.session)?.parent;
  if (app) return [{ id: `app-${app}`, since: statusOf(app)?.since }];
  const terminal = valuesOf(TERMINAL_VARIABLES);
  return [...loginSession(), ...terminal ? [{ id: `terminal-${terminal}` }] : []];
}

/** Whether the process in a caller's id is gone. */
export function hasEnded({ id, since }: CallerIdentity): boolean {
  const pid = /^(?:app|session)-(\d+)$/.exec(id)?.[1];
  return pid !== undefined && statusOf(pid)?.since !== since;
}

/**
 * The Unix session of this process. Each terminal, cron job and service has its own, which keeps
 * its id after its first process has ended.
 */
function loginSession(): CallerIdentity[] {
  const session = statusOf("self")?.session;
  // The session's id is 0 inside a sandbox that hides its leader.
  if (!session || session === "0" || session === String(Deno.pid)) return [];
  return [{ id: `session-${session}`, since: statusOf(session)?.since }];
}

function valuesOf(names: string[]): string {
  const values = names.flatMap((name) => Deno.env.get(name) || []);
  return encodeURIComponent(values.join(",")).slice(-200);
}

function statusOf(pid: string | undefined) {
  const line = pid && orUndefined(() => Deno.readTextFileSync(`/proc/${pid}/stat`));
  // The program's name comes before these fields, and may hold spaces and brackets.
  const fields = line ? line.slice(line.lastIndexOf(")") + 2).split(" ") : undefined;
  return fields && { parent: fields[1]!, session: fields[3]!, since: fields[19]! };
}
