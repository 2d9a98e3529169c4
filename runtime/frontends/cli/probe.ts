import { baseUrlOf, listAdapters, openAdapter } from "../../adapters/adapter.ts";
import { describeType } from "../../adapters/search/signature.ts";
import { RoteError } from "../../base/errors.ts";
import { plural, shellQuote } from "../../base/text.ts";
import {
  explore,
  type Findings,
  type Heading,
  headingsOf,
  type Match,
  probe,
} from "../../actions/call/probe.ts";
import { currentWorkspaceName, openWorkspace } from "../../workspace/locate.ts";
import { command } from "./command.ts";
import { table } from "../../base/format.ts";
import { wholeNumber } from "./input.ts";
import { adviceOn } from "./probe_advice.ts";

/** To list more operations than this costs an agent more than it helps. */
const LONGEST_LISTING = 60;
const SESSION = { short: "s", help: "Accepted and without effect" } as const;

export const commands = [
  command({
    name: "ID_probe",
    takes: "ID [QUERY...]",
    summary: "Find operations by what they do; an operation's name shows all its arguments",
    flags: {
      limit: { value: "N", help: "How many to show (5, or 20 with no query)" },
      session: SESSION,
    },
    examples: [
      'rote gitea_probe "list the issues of a repository"',
      "rote gitea_probe issueListIssues",
    ],
    async run([adapter, ...words], flags, { home, workspace: asked }) {
      const [query, limit] = [words.join(" ").trim(), wholeNumber("limit", flags.limit)];
      const name = currentWorkspaceName(home, asked);
      const workspace = name === undefined ? undefined : await openWorkspace(home, name);
      const request = { adapter: adapter!, query, limit, workspace };
      const { required, ...data } = await probe(home, request);
      const { total, matches: [match] } = data;
      const text = probeText(data, query);
      if (!match || !query) {
        const note = `rote ${adapter}_probe WORDS searches the ${plural(total, "operation")}`;
        return {
          data,
          text,
          note,
          hints: total <= LONGEST_LISTING ? [`rote tools adapter/${adapter}`] : [],
        };
      }
      return { data, text, ...adviceOn({ adapter: adapter!, match, required }, workspace) };
    },
  }),
  command({
    name: "explore",
    takes: "QUERY...",
    summary: "Find operations in all the installed adapters",
    flags: { limit: { value: "N", help: "How many matches to show (5)" } },
    examples: ['rote explore "create a calendar event"'],
    run(words, flags, { home }) {
      const query = words.join(" ").trim();
      if (query === "") {
        throw new RoteError("usage", "explore needs words to look for", {
          hint: "rote inventory lists what is installed",
        });
      }
      const matches = explore(home, { query, limit: wholeNumber("limit", flags.limit) });
      const blocks = matches.map((one) =>
        `${one.score.toFixed(2)} ${one.adapter} ${describe(one)}`
      );
      const catalog = `rote adapter catalog search ${shellQuote(query)}`;
      return {
        data: { matches },
        text: [countOf(matches), ...blocks].join("\n"),
        hints: matches[0]
          ? [`rote ${matches[0].adapter}_probe ${shellQuote(matches[0].name)}`, catalog]
          : [catalog],
      };
    },
  }),
  command({
    name: "tools",
    takes: "adapter/ID",
    summary: "List all the operations of an adapter, a line each",
    flags: { session: SESSION },
    examples: ["rote tools adapter/gitea"],
    async run([endpoint], _flags, { home }) {
      const adapter = await openAdapter(home, endpoint!.replace(/^\//, ""));
      const tools = headingsOf(adapter);
      const lines = tools.map((tool) => `${headline(tool)}  ${tool.summary}`.trimEnd());
      return {
        data: { adapter: adapter.id, tools },
        text: lines.join("\n") || "no operations",
        hints: tools.slice(0, 1).map(({ name }) => `rote ${adapter.id}_probe ${shellQuote(name)}`),
      };
    },
  }),
  command({
    name: "inventory",
    summary: "List every endpoint that can be called, as adapter/ID",
    examples: ["rote inventory"],
    run(_words, _flags, { home }) {
      const endpoints = listAdapters(home).map((adapter) => adapter.state()).map((state) => ({
        endpoint: `adapter/${state.id}`,
        adapter: state.id,
        protocol: state.protocol,
        title: state.spec.title,
        operations: state.spec.operations,
        base_url: baseUrlOf(state),
      }));
      const rows = endpoints.map((one) => [
        one.endpoint,
        one.protocol,
        plural(one.operations, "operation"),
        one.base_url ?? "no base URL",
      ]);
      return {
        data: { endpoints },
        text: table(rows) || "no endpoints",
        hints: [
          endpoints[0] ? `rote ${endpoints[0].adapter}_probe` : "rote adapter catalog search",
        ],
      };
    },
  }),
];

export function probeText(
  { id, total, matches }: Findings,
  query: string,
): string {
  const count = query ? countOf(matches) : `${matches.length} of ${plural(total, "operation")}`;
  return [id === null ? count : `@${id} ${count}`, ...matches.map(describe)].join("\n");
}

function countOf({ length }: Match[]): string {
  return length === 1 ? "1 match" : `${length || "no"} matches`;
}

function headline({ name, method, path, write }: Heading): string {
  return `${name}  ${`${method} ${path}`.trim()}${write ? "  (write)" : ""}`;
}

function describe(match: Match): string {
  const rows = match.arguments?.map((argument) => [
    `${argument.key}${argument.required ? "" : "?"}`,
    describeType(argument, 60),
    argument.in,
    [argument.description, argument.fields].filter(Boolean).join(" "),
  ]);
  const details = rows?.length ? table(rows, "  ") : `  (${match.signature})`;
  return [headline(match), match.summary && `  ${match.summary}`, details].filter(Boolean).join(
    "\n",
  );
}
