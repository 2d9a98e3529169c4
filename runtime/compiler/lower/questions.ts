/** Writes the command by which the author answers a question of the compiler's, in the terms of the workspace. */
import { asText, stringifyJson } from "../../base/json.ts";
import { shellQuote } from "../../base/text.ts";
import { referenceTo } from "../expressions.ts";
import type { ExplainContext } from "../explain/context.ts";
import { holds, valueOf } from "../ir/evaluate.ts";
import type { Expr } from "../ir/expression.ts";
import type { Answer, OpenRule, TreeNode } from "../ir/tree.ts";
import { type Term, termsIn } from "../ir/walk.ts";
import { type CommandForm, NO_SOURCE } from "../normalize/actions.ts";
import type { Demonstration } from "../normalize/demonstration.ts";
import { listCoverage } from "../normalize/pages.ts";
import { JqPrinter } from "./jq.ts";

/** None where the workspace has no words for it, as for the answers of a loop that only the Play has. */
export function commandsFor(answer: Answer, context: ExplainContext): string[] {
  const { node } = answer;
  const { demo } = node;
  const targets = answer.kind === "if"
    ? (answer.also ?? [node]).filter((one) => !one.branch || one === node).flatMap((one) =>
      targetsOf(one, demo)
    )
    : targetsOf(node, demo);
  const workspace = `-w ${shellQuote(demo.recording.workspace)}`;
  const rule = (flag: string, word: string) => [ruleCommand(targets, { flag, word, demo })];
  if (targets.length === 0 || isUnprovable(answer)) return [];
  if (answer.kind === "skip") return [`rote skip ${requestsOf(node).join(" ")} ${workspace}`];
  if (answer.kind === "result") return [`rote ${targets.at(-1)} . ${workspace}`];
  if (answer.kind === "const") {
    return node.loop &&
        new Set(
            node.groups.get(demo)!.map(({ slots }) =>
              stringifyJson(slots.find(({ path }) => path.join(".") === answer.argument)?.sent)
            ),
          ).size > 1
      ? []
      : rule("const", answer.argument);
  }
  const swap = answer.kind === "bind" ? answer.swap : undefined;
  const term = answer.kind === "bind"
    ? answer.value
    : answer.kind === "if"
    ? answer.test
    : answer.list;
  const sources = context.nodesIn([term, ...swap ?? []]);
  if (!isSayable([term, ...swap ?? []], sources, demo)) return [];
  // The compiler would refuse a rule that takes a page which the server cut for the whole list.
  const whole = answer.kind === "for_each"
    ? [...sources, node]
    : hasExtreme(swap?.[1] ?? term)
    ? sources
    : [];
  if (whole.some(({ model }) => model.pages && listCoverage(model) === "cut")) return [];
  const printer = new JqPrinter({
    source: ({ groups }) => groups.get(demo)![0]!.at,
    parameter: (expr) =>
      expr.kind === "param" && demo.recording.bindings.some(({ name }) => name === expr.name)
        ? `$${expr.name}`
        : stringifyJson(valueOf(expr, demo.root) ?? null),
    typed: (source, { text }) => ({ kind: "selection", source, query: text }),
    swap,
  });
  const hostOf = (one: Term) => {
    const own = context.nodesIn([one === swap?.[0] ? swap[1] : one]).map(({ groups }) =>
      groups.get(demo)![0]!.at
    );
    return own.length > 0 ? Math.max(...own) : undefined;
  };
  const host = hostOf(term);
  if (answer.kind === "for_each") {
    return host ? rule("for-each", `@${host} ${printer.stream(answer.list, host).query}`) : [];
  }
  if (answer.kind === "if") {
    const isTrue = holds(answer.test, demo.root) !== false;
    return host && isTrue
      ? rule("if", `@${host} ${printer.selection(answer.test, { host }).query}`)
      : [];
  }
  const pieces = (given: Expr): (string | undefined)[] => {
    const expr = given === swap?.[0] ? swap[1] : given;
    if (expr.kind === "agreed") return pieces(expr.value);
    if (expr.kind === "concat") return expr.parts.flatMap(pieces);
    if (expr.kind === "const") {
      return [/[$@]/.test(asText(expr.value)) ? undefined : asText(expr.value)];
    }
    const selection = printer.selection(expr, { host: hostOf(expr) });
    if (selection.source !== NO_SOURCE) return [referenceTo(selection)];
    if (expr.kind !== "param") return [undefined];
    return [selection.query.startsWith("$") ? selection.query : asText(valueOf(expr, demo.root))];
  };
  const parts = pieces(answer.value);
  return parts.includes(undefined) || !/[$@]/.test(parts.join(""))
    ? []
    : rule("bind", `${answer.argument}=${parts.join("")}`);
}

export function asOpenRule(answer: Answer): OpenRule[] {
  if (answer.kind === "bind") return [{ ...answer, reads: [answer.value] }];
  if (answer.kind === "if") return [{ ...answer, reads: [answer.test] }];
  return answer.kind === "for_each" ? [{ ...answer, reads: [answer.list] }] : [];
}

export function formsFor(rule: OpenRule, context: ExplainContext): CommandForm[] {
  const { node, node: { demo } } = rule;
  const targets = targetsOf(node, demo);
  const own = node.groups.get(demo)?.[0]?.at ?? 0;
  const read = context.nodesIn(rule.reads).filter(({ ask }) => !ask)
    .flatMap(({ groups }) => groups.get(demo)?.[0]?.at ?? []).filter((at) => at < own);
  const source = `@${read.length > 0 ? Math.max(...read) : "N"}`;
  const form = (when: string, flag: string, word: string) =>
    targets.length > 0 && !isUnprovable(rule)
      ? [{ when, command: ruleCommand(targets, { flag, word, demo }) }]
      : [];
  switch (rule.kind) {
    case "for_each":
      return form("a query gives the items", "for-each", `${source} QUERY`);
    case "if":
      return form("a query says when", "if", `${source} QUERY`);
    case "bind":
      return form("a query gives the value", "bind", `${rule.argument}=${source} QUERY`);
    case "const":
      return form("the value is always the same", "const", rule.argument);
  }
}

/** `rote rule` proves a value against what was sent, and a call that its condition skipped sent nothing. */
function isUnprovable({ kind, node }: Answer | OpenRule): boolean {
  return (kind === "bind" || kind === "const") && node.model.exchanges.length === 0;
}

/** With their later pages and their repeats, any of which would else stand in for them. */
function requestsOf({ groups, demo }: TreeNode): string[] {
  const own = groups.get(demo)!;
  const others = demo.recording.responses.filter(({ id }) => own.includes(demo.actionOf(id)!));
  const ids = new Set([...own.map(({ at }) => at), ...others.map(({ id }) => id)]);
  return [...ids].sort((a, b) => a - b).map((id) => `@${id}`);
}

/** Three or more in a row are a range. */
function targetsOf({ groups }: TreeNode, demo: Demonstration): string[] {
  const ids = [...new Set(groups.get(demo)?.map(({ at }) => at))].sort((a, b) => a - b);
  return [...Map.groupBy(ids, (id, place) => id - place).values()].flatMap((run) =>
    run.length < 3 ? run.map((id) => `@${id}`) : `@${run[0]}..@${run.at(-1)}`
  );
}

function ruleCommand(
  targets: string[],
  { flag, word, demo }: { flag: string; word: string; demo: Demonstration },
): string {
  const workspace = shellQuote(demo.recording.workspace);
  return `rote rule ${targets.join(" ")} --${flag} ${shellQuote(word)} -w ${workspace}`;
}

function hasExtreme(root: Term): boolean {
  return [...termsIn(root, false)].some((term) =>
    term.kind === "pick" && "field" in (term.reading.order ?? {})
  );
}

function isSayable(terms: Term[], sources: TreeNode[], demo: Demonstration): boolean {
  const isPlain = ({ groups, loop, ask }: TreeNode) => {
    const [action] = groups.get(demo) ?? [];
    return action !== undefined && !loop && !ask && action.inBatch === undefined &&
      (action.pages?.fetched.length ?? 1) === 1;
  };
  const all = terms.flatMap((term) => [...termsIn(term, false)]);
  const isForeign = (term: Term) =>
    (term.kind === "typed" && term.query.demo !== demo) ||
    (term.kind === "result" && term.view && term.view.query.demo !== demo);
  const hasLoop = all.some(({ kind }) => kind === "map");
  return sources.every(isPlain) &&
    !all.some((term) =>
      term.kind === "piece" || (term.kind === "item" && !hasLoop) || isForeign(term)
    );
}
