/** The step after finding an operation: the call itself, if the workspace has all that it needs. */
import type { Argument } from "../../../adapters/arguments.ts";
import { shellQuote } from "../../../base/text.ts";
import type { Match } from "../../../actions/call/probe.ts";
import type { Workspace } from "../../../workspace/workspace.ts";
import { callCommand } from "../shared/call_command.ts";
import type { Advice } from "../command.ts";

export interface Found {
  adapter: string;
  match: Match;
  /** The arguments that a call must have. */
  required: Argument[];
}

export function adviceOn({ adapter, match, required }: Found, workspace?: Workspace): Advice {
  const target = { adapter, operation: match.name };
  const details = match.arguments ? [] : [`rote ${adapter}_probe ${shellQuote(match.name)}`];
  if (!workspace) {
    return { note: "a call needs a workspace", hints: [`rote init ${adapter}`, ...details] };
  }
  const given = required.map(({ key, file, types }) => {
    const value = workspace.binding(key) ? `$${key}` : "…";
    if (!file) return [key, value];
    return [key, types.includes("array") ? [{ path: value }] : { path: value }];
  });
  const call = callCommand(target, Object.fromEntries(given));
  if (call && required.every(({ key }) => workspace.binding(key))) {
    return { hints: [match.write ? `${call} --dry-run` : call] };
  }
  return { note: call && `with its values: ${call}`, hints: details };
}
