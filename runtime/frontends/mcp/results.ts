/** Formats the results of tools for a model, which has no shell and pays for each token. */
import { parseJson, stringifyJson } from "../../base/json.ts";
import { byteLength } from "../../base/text.ts";
import { previewShape, queryToTry } from "../../query/preview.ts";
import type { Failed } from "./tool.ts";

/** Hints name commands. These are the tools that take their place. */
const TOOL_WORDS: [RegExp, string][] = [
  [/rote ([\w.-]+)_probe/g, "find_operations with adapter $1 and query"],
  [/rote ID_call(?: and rote proc run)?/g, "call_operation"],
  [/rote init\b/g, "open_workspace"],
  [/rote set\b/g, "open_workspace with variables"],
  [/rote (?:ls|workspace health [\w.-]+)(?!\w)/g, "show_trace"],
  [/rote skip --undo\b/g, "skip_responses with undo"],
  [/rote skip\b/g, "skip_responses"],
  [/rote (?:-w [\w.-]+ )?rule\b/g, "state_rule"],
  [/rote (@\d+)/g, "query_response on $1"],
  [/rote play (run|release)\b(?![^;\n]*--(?:resume|allow))/g, "$1_play"],
  [/(?<!can run )rote play learn\b/g, "learn_play"],
  [/, with -w [\w.-]+/g, ""],
  [/rote play list\b/g, "search_plays"],
  [/rote note list\b/g, "list_notes"],
  [/rote note create\b/g, "create_note"],
  [/rote note set\b/g, "set_note_content"],
  [/rote task delegate\b/g, "delegate_task_to_agent"],
];
const ARGUMENT_FLAGS =
  /--(all-pages|items|max-pages|for-each|if|until|literal|params?|const|bind|keep|result|force|name|rehearse|remove|nothing-to-do)(?![\w-])/g;
const LEFT_TO_USER = /\brote (adapter|token|play|run|proc|aggregate|doctor|deps)\b|(^|\s)--[a-z]/;

/** `rote skip --undo` becomes `skip_responses with undo`. A command with no tool gets a note. */
export function withoutShell(advice: string): string {
  const text = TOOL_WORDS.reduce((rest, [command, tool]) => rest.replace(command, tool), advice)
    .replace(ARGUMENT_FLAGS, (_flag, name) => `\`${name.replaceAll("-", "_")}\``);
  if (!LEFT_TO_USER.test(text) || text.includes("terminal")) return text;
  return `${text} (only the user can give rote commands and flags, in a terminal)`;
}

export function resultText(result: object & Failed, warnings: string[]): string {
  const { error } = result;
  if (!error && warnings.length === 0) return stringifyJson(result);
  // An array cannot have the fields `error` and `warnings`.
  const members = Array.isArray(result) ? { items: result } : result;
  const hint = error?.hint ? withoutShell(error.hint) : null;
  return stringifyJson({
    ...members,
    error: error &&
      { code: error.code, message: error.message, hint, workspace: error.details.workspace },
    warnings: warnings.length > 0 ? warnings : undefined,
  });
}

/** JSON text as its `value`, or beyond the limit as its size, its shape and a query to try. */
export function wholeOrOutline(json: string, limit: number): object {
  const [value, bytes] = [parseJson(json), byteLength(json)];
  if (bytes <= limit) return { value };
  return { bytes, shape: previewShape(value), try_query: queryToTry(value) };
}
