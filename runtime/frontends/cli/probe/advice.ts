/** The step after finding an operation: the call itself, if the workspace has all that it needs. */
import { shellQuote } from "../../../base/text.ts";
import type { Match } from "../../../actions/call/probe.ts";
import type { Workspace } from "../../../workspace/workspace.ts";
import { callCommand } from "../shared/call_command.ts";
import type { Advice } from "../command.ts";

export interface Found {
  adapter: string;
  match: Match;
  /** The keys of the arguments that a call must have. */
  required: string[];
}

export function adviceOn({ adapter, match, required }: Found, workspace?: Workspace): Advice {
  const target = { adapter, operation: match.name };
  const details = match.arguments ? [] : [`rote ${adapter}_probe ${shellQuote(match.name)}`];
  if (!workspace) {
    return { note: "a call needs a workspace", hints: [`rote init ${adapter}`, ...details] };
  }
  const given = required.map((key) => [key, workspace.binding(key) ? `$${key}` : "…"]);
  const call = callCommand(target, Object.fromEntries(given));
  if (call && given.every(([, value]) => value !== "…")) {
    return { hints: [match.write ? `${call} --dry-run` : call] };
  }
  return { note: call && `with its values: ${call}`, hints: details };
}
