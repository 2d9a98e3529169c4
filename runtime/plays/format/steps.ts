/** Brings the steps of a frontmatter to one spelling, and finds what each of them needs. */
import type { Json } from "../../base/json.ts";
import { dependencyOrder } from "./dependency_order.ts";
import { expectationQueries, readExpectations } from "./expectations.ts";
import { POLL } from "./polling.ts";
import { didYouMean } from "../../base/nearest.ts";
import { clip } from "../../base/text.ts";
import { edgesOf } from "../../query/edges.ts";
import { EXPRESSION } from "../../query/references.ts";
import { enclose } from "../../query/syntax.ts";
import { browserWork, isBrowserEntry } from "./browser_schema.ts";
import {
  adapterOf,
  type Condition,
  isResource,
  type Operand,
  resourcePath,
  type Step,
} from "./play.ts";
import type { AdapterEntry, AgentEntry, ProcessEntry, StepEntry } from "./step_schema.ts";

const PROCESS_MILLISECONDS = 30_000;
const RETRY = { delayMs: 500, backoff: 2 };

interface Known {
  steps: string[];
  parameters: string[];
  /** Collects what the steps hold that only a loader can check. */
  mentions: Mention[];
}

/** A file under resources/, or a query, with the step that it stands in, unless the Play expects it. */
export type Mention = { step?: string } & ({ resource: string } | { query: string });

/** Throws a plain error that names the key at fault. */
export function readSteps(
  entries: Record<string, StepEntry>,
  parameters: string[],
): { steps: Step[]; mentions: Mention[] } {
  const known = { steps: Object.keys(entries), parameters, mentions: [] };
  const steps = Object.entries(entries).map(([name, entry]) => readStep(name, entry, known));
  takeTurns(steps.filter(({ kind }) => kind === "browser"));
  const needs = new Map(steps.map((step) => [step.name, step.needs]));
  const [cycle] = dependencyOrder(known.steps, (name) => needs.get(name)!).cycles;
  if (cycle) throw new Error(`the steps form a cycle: ${cycle.join(" needs ")}`);
  return { steps, mentions: known.mentions };
}

/** Browser steps share one page, so they run one at a time and in the order that they are written. */
function takeTurns(steps: Step[]): void {
  for (const [at, step] of steps.entries()) {
    if (step.forEach) step.forEach.concurrency = 1;
    const previous = steps[at - 1]?.name;
    if (previous === undefined || step.needs.includes(previous)) continue;
    step.needs.push(previous);
    step.after = [...step.after ?? [], previous];
  }
}

function readStep(name: string, entry: StepEntry, known: Known): Step {
  if (!/^[\w-]+$/.test(name) || name === EXPRESSION) {
    throw fault(name, `a step's name is letters, digits, _ and -, and not "${EXPRESSION}"`);
  }
  const forEach = readForEach(name, entry);
  const [condition, until] = [entry.execution?.condition, readUntil(entry)];
  const comparisons = condition ? comparisonsIn(condition) : [];
  const everything = { hasVariable: () => forEach !== undefined, hasSource: () => false };
  const undeclared = comparisons.flatMap(({ left, right }) => {
    const { variables } = edgesOf(right, everything);
    return "param" in left ? [left.param, ...variables] : [...variables];
  }).find((param) => !known.parameters.includes(param));
  if (undeclared !== undefined) {
    const suggestion = didYouMean(undeclared, known.parameters) ||
      (forEach ? "; a condition is for the whole step, and select() in for_each picks items" : "");
    throw fault(`${name}.execution`, `there is no parameter ${undeclared}${suggestion}`);
  }
  const work = workOf(name, entry);
  const paths = comparisons.flatMap(({ left }) => "step" in left ? left.path ?? [] : []);
  const expect = readExpectations(entry.expect);
  const asReferences = (queries: string[]) =>
    queries.map((query) => enclose(`@${EXPRESSION}{`, query, "}"));
  const sources = sourcesIn(name, work.kind === "process.exec", known, [
    templatesOf(work),
    comparisons.map(({ right }) => right),
    asReferences([forEach?.query ?? [], until?.query ?? [], paths].flat()),
  ]);
  const expected = sourcesIn(name, false, known, [asReferences(expectationQueries(expect))]);
  const needs = [
    ...new Set([
      ...entry.depends_on ?? [],
      ...forEach && forEach.source !== EXPRESSION ? [forEach.source] : [],
      ...comparisons.flatMap(({ left }) =>
        "step" in left && left.step !== EXPRESSION ? left.step : []
      ),
      ...sources,
      ...[...expected].filter((other) => other !== name),
      ...entry.after ?? [],
    ]),
  ];
  const after = entry.after?.filter((other) => !entry.depends_on?.includes(other));
  const unknown = needs.find((other) => !known.steps.includes(other));
  if (unknown !== undefined) {
    throw fault(name, `there is no step ${unknown}${didYouMean(unknown, known.steps)}`);
  }
  return {
    name,
    needs,
    ...after && { after },
    ...expect && { expect },
    ...entry.check_shape === false && { isUnchecked: true },
    forEach,
    condition,
    retry: readRetry(entry),
    until,
    ...work,
  };
}

function fault(key: string, problem: string): Error {
  return new Error(`steps.${key}: ${problem}`);
}

function workOf(name: string, entry: StepEntry) {
  if (isBrowserEntry(entry)) return browserWork(name, entry);
  switch (entry.type) {
    case undefined:
      return adapterWork(entry);
    case "process.exec":
      return processWork(entry);
    case "agent":
      return agentWork(entry);
    case "ask": {
      const { type: kind, question, answer_type: answerType = "string" } = entry;
      return { kind, question, data: entry.data ?? {}, answerType };
    }
    case "play":
      return { kind: entry.type, play: entry.play, arguments: entry.params ?? {} };
    case "adapter.auth.ensure": {
      const authorize = (entry.on_missing ?? "authorize") === "authorize";
      return { kind: entry.type, adapter: adapterOf(entry.endpoint), authorize };
    }
  }
}

function adapterWork({ all_pages: paging = false, ...entry }: AdapterEntry) {
  return {
    kind: "adapter" as const,
    adapter: adapterOf(entry.endpoint),
    operation: entry.method,
    arguments: entry.params ?? {},
    timeoutMs: entry.timeout_ms,
    paging: typeof paging === "boolean"
      ? paging ? {} : undefined
      : { items: paging.items, maxPages: paging.max_pages },
    wholeList: entry.whole_list,
    okStatus: entry.ok_status === undefined ? undefined : [entry.ok_status].flat(),
  };
}

function processWork(entry: ProcessEntry) {
  return {
    kind: entry.type,
    argv: entry.argv,
    cwd: entry.cwd,
    env: entry.env ?? {},
    secrets: entry.secrets ?? {},
    stdin: entry.stdin,
    capture: entry.capture ?? {},
    okExit: [entry.ok_exit ?? 0].flat(),
    plainOutput: entry.plain_output,
    timeoutMs: entry.timeout_ms ?? PROCESS_MILLISECONDS,
    readOnly: entry.read_only ?? false,
  };
}

function agentWork(entry: AgentEntry) {
  const { prompt, inputs = {}, intelligence, schema, checklist = [], gates = [] } = entry;
  const { type: kind, retries, cwd, timeout_ms: timeoutMs } = entry;
  return { kind, prompt, inputs, intelligence, schema, checklist, gates, retries, cwd, timeoutMs };
}

/** The parts of a step whose strings can hold references. */
function templatesOf(work: ReturnType<typeof workOf>): Json {
  if (work.kind === "adapter.auth.ensure") return null;
  if (work.kind === "ask") return [work.question, work.data];
  if (work.kind === "agent") return [work.prompt, work.inputs, work.gates, work.cwd ?? ""];
  if (work.kind === "process.exec") {
    return [work.argv, work.cwd ?? "", work.env, work.stdin ?? "", work.capture] as Json;
  }
  // Code is never scanned for references: it gets its values as variables.
  return work.kind === "browser" ? { ...work.arguments, code: null } : work.arguments;
}

/** `@media{color: red}` is text, but `@lsit{.id}` is a mistyped step and must not be sent as text. */
function sourcesIn(name: string, isProcess: boolean, known: Known, templates: Json): Set<string> {
  // In a script, @name{$key} is more likely Perl than a step.
  const query = isProcess ? /^\s*(\.|\$\W)/ : /^\s*[.$]/;
  function hasSource(source: string, following: string, closed?: string): boolean {
    if (closed === undefined && ["resource", EXPRESSION, ...known.steps].includes(source)) {
      throw fault(name, `the brace of @${source}{${clip(following, 60)} is never closed`);
    }
    const inner = closed ?? "";
    if (isResource(source, inner, known.steps)) {
      if (/\$[A-Za-z_]/.test(inner)) {
        throw fault(name, `@resource{${inner}} cannot hold a parameter`);
      }
      known.mentions.push({ step: name, resource: resourcePath(inner) });
      return false;
    }
    const isSource = source === EXPRESSION || known.steps.includes(source) || query.test(following);
    if (isSource && closed !== undefined) known.mentions.push({ step: name, query: inner });
    return isSource;
  }
  const { sources } = edgesOf(templates, { hasVariable: () => false, hasSource });
  sources.delete(EXPRESSION);
  return sources;
}

function comparisonsIn(condition: Condition): { left: Operand; right: Json }[] {
  if ("compare" in condition) return [condition.compare];
  if ("not" in condition) return comparisonsIn(condition.not);
  return ("all" in condition ? condition.all : condition.any).flatMap(comparisonsIn);
}

function readForEach(name: string, entry: StepEntry): Step["forEach"] {
  const { for_each: query } = entry;
  // Questions come in the order of their items, at a terminal and from a fixture.
  const concurrency = entry.type === "ask" ? 1 : entry.max_concurrency;
  if (query === undefined) return undefined;
  const [only, ...others] = entry.depends_on ?? [];
  const namesItsList = /^\s*(\$[A-Za-z_]|@[\w-]+\{)/.test(query);
  const source = entry.for_each_source ?? (others.length === 0 ? only : undefined) ??
    (namesItsList ? EXPRESSION : undefined);
  if (source !== undefined) return { source, query, concurrency };
  throw new Error(`steps.${name}.for_each needs exactly one depends_on, or a for_each_source`);
}

function readRetry({ retry }: StepEntry): Step["retry"] {
  if (retry === undefined) return undefined;
  if (typeof retry === "number") return { ...RETRY, attempts: retry + 1 };
  const { attempts, delay_ms: delayMs = RETRY.delayMs, backoff = RETRY.backoff } = retry;
  return { attempts, delayMs, backoff: Number(backoff) };
}

function readUntil({ until }: StepEntry): Step["until"] {
  if (until === undefined) return undefined;
  if (typeof until === "string") return { ...POLL, query: until };
  const { query, interval_ms: intervalMs = POLL.intervalMs, timeout_ms: timeoutMs } = until;
  return { query, intervalMs, timeoutMs: timeoutMs ?? POLL.timeoutMs };
}
