import type { Match, OperationHeading, ProbeResult } from "../../../actions/call/probe.ts";
import { describeType } from "../../../adapters/search/signature.ts";
import { probe } from "../../../api/probe.ts";
import { table } from "../../../base/format.ts";
import { plural } from "../../../base/text.ts";
import { command, IGNORED_SESSION } from "../command.ts";
import { adviceOn } from "./advice.ts";

/** To list more operations than this costs an agent more than it helps. */
const LONGEST_LISTING = 60;

const FILE_FORMS = '(a file: {"path": "FILE"}, {"text": "…"} or {"base64": "…"})';

export default command({
  takes: "ID [QUERY...]",
  summary: "Find operations by what they do; an operation's name shows all its arguments",
  flags: {
    limit: { value: "N", help: "How many to show (5, or 20 with no query)" },
    session: IGNORED_SESSION,
  },
  examples: [
    'rote gitea_probe "list the issues of a repository"',
    "rote gitea_probe issueListIssues",
  ],
  async run([adapter, ...words], { limit }, { ask, workspaceFor }) {
    const query = words.join(" ").trim();
    const { required, ...data } = await ask(probe, { adapter: adapter!, query, limit });
    const { total, matches: [match] } = data;
    const text = probeText(data, query);
    if (!match || !query) {
      const note = `rote ${adapter}_probe WORDS searches the ${plural(total, "operation")}`;
      const hints = total <= LONGEST_LISTING ? [`rote tools adapter/${adapter}`] : [];
      return { data, text, note, hints };
    }
    const workspace = await workspaceFor(probe);
    return { data, text, ...adviceOn({ adapter: adapter!, match, required }, workspace) };
  },
});

function probeText({ id, total, matches }: ProbeResult, query: string): string {
  const count = query ? countOf(matches) : `${matches.length} of ${plural(total, "operation")}`;
  return [id === null ? count : `@${id} ${count}`, ...matches.map(describeMatch)].join("\n");
}

export function countOf({ length }: Match[]): string {
  return length === 1 ? "1 match" : `${length || "no"} matches`;
}

export function operationLine({ name, method, path, write }: OperationHeading): string {
  return `${name}  ${`${method} ${path}`.trim()}${write ? "  (write)" : ""}`;
}

export function describeMatch(match: Match): string {
  const rows = match.arguments?.map((argument) => [
    `${argument.key}${argument.required ? "" : "?"}`,
    describeType(argument, 60),
    argument.in,
    [argument.description, argument.fields, argument.file && FILE_FORMS].filter(Boolean).join(" "),
  ]);
  const details = rows?.length ? table(rows, "  ") : `  (${match.signature})`;
  const summary = match.summary && `  ${match.summary}`;
  return [operationLine(match), summary, details].filter(Boolean).join("\n");
}
