import type { Json } from "../base/json.ts";
import { shellQuote } from "../base/text.ts";
import type { Literal } from "../plays/format/literals.ts";
import {
  assemble,
  type CommandForm,
  literalOf,
  type PlaySelection,
  type StepExpectation,
} from "./normalize/actions.ts";
import type { Omission } from "./decisions.ts";
import type { PlayDesign } from "./emit/generate.ts";
import { actionSubject } from "./emit/step_entries.ts";
import type { ExplainContext } from "./explain/context.ts";
import type { TreeNode } from "./ir/tree.ts";
import { mapSelections } from "./sources.ts";

/** What the compiler made of a trace. Each `id` is an `@N` of the workspace. */
export interface CompileReport {
  /** One that must not freeze has no default, and `advice` says how to build its value. */
  parameters: { name: string; type: string; default: Json; advice?: string }[];
  /** A process or a Play has no adapter, and its program or name for an operation. */
  steps: {
    name: string;
    id: number;
    adapter: string;
    operation: string;
    write: boolean;
    /** How many values it sends. */
    arguments: number;
    /** It asks the caller for a value, and sends nothing. */
    asks?: true;
    /** The query of its loop, over the `@N` of `over`. */
    for_each?: { over: number; query: string };
    all_pages?: true;
    /** It is a step of the replayed Play, as that wrote it. */
    copied?: true;
  }[];
  result: {
    id: number;
    query: string;
    /** Whether TypeScript is applied to what the query gives. */
    transformed: boolean;
    /** The replayed Play whose body gives it, in which case there is no query. */
    body_of?: string;
    /** It lists the writes that were made, in which case there is no query. */
    writes?: true;
  };
  omitted: Omission[];
  /** What became of each workspace. One that is used partly or not at all has the reason. */
  demonstrations: { workspace: string; used: "whole" | "partly" | "no"; reason?: string }[];
  /** The arguments of calls that every run will send as they were recorded. */
  constants: Literal[];
  /** The literals that a release waits for a decision on. */
  undecided: Literal[];
  /**
   * What the demonstrations leave open, so that a run may stop or ask. Each of the commands settles
   * it in one way. Where the trace suggests none, there are forms. One with no step is about the inputs.
   */
  questions: { step?: string; shown: string; commands: string[]; forms: CommandForm[] }[];
  /** What it took on weak evidence, for the author to check. */
  notes: { step: string; message: string }[];
}

export function compileReport(
  design: PlayDesign,
  { name, context, nodes, at, demonstrations }: {
    name: string;
    context: ExplainContext;
    nodes: TreeNode[];
    /** The `@N` of the result. */
    at?: number;
  } & Pick<CompileReport, "demonstrations">,
): CompileReport {
  const { steps, names, results: [result], undecided } = design;
  const atOf = (id: number) => steps.find((step) => step.id === id)?.at ?? id;
  // The user knows a step by the `@N` of its first turn.
  const asTyped = (selection: PlaySelection) =>
    mapSelections(selection, (one) => ({ ...one, source: atOf(one.source) })).query;
  const [primary] = context.demos;
  const unused = context.nodes.filter((node) => !nodes.includes(node)).flatMap(({ groups }) =>
    groups.get(primary!) ?? []
  )
    .flatMap(({ at, pages }) => pages && pages.fetched.length > 1 ? pages.fetched : at);
  const omitted = [
    ...primary!.filtered.omitted,
    ...[...new Set(unused)].map((id): Omission => ({ id, reason: "unused" })),
  ]
    .sort((a, b) => a.id - b.id);
  return {
    parameters: design.parameters
      .map(({ name, type, default: value = null, advice }) => ({
        name,
        type,
        default: value,
        ...advice && { advice },
      })),
    steps: steps.map(({ id, at, write, record, forEach, pages, copied, ask, slots }) => ({
      name: names.get(id)!,
      id: at,
      adapter: record.kind === "call" ? record.adapter : "",
      operation: actionSubject(record),
      write,
      arguments: slots.length,
      ...ask && { asks: true },
      ...copied && { copied: true },
      ...forEach && { for_each: { over: atOf(forEach.source), query: asTyped(forEach) } },
      ...(pages?.isFollowed || (record.kind === "call" && record.paging)) && { all_pages: true },
    })),
    result: {
      id: at ?? steps.at(-1)!.at,
      query: result ? asTyped(result) : "",
      ...design.writes && { writes: true },
      transformed: design.transform !== undefined,
      ...!result && !design.writes && { body_of: design.replayed!.name },
    },
    omitted,
    demonstrations,
    constants: steps.filter(({ record }) => record.kind === "call" || record.kind === "play")
      .flatMap(({ id, slots }) =>
        [...Map.groupBy(slots, ({ path }) => String(path[0]))]
          .filter(([, group]) => group.every((slot) => literalOf(slot) !== undefined))
          .map(([argument, group]) => ({
            step: names.get(id)!,
            argument,
            value: assemble(group.map((slot) => [slot.path, literalOf(slot)!]))[argument]!,
          }))
      ),
    undecided,
    questions: questionsOf(design, shellQuote(name)),
    notes: steps.flatMap(({ id, notes }) =>
      [...new Set(notes)].map((message) => ({ step: names.get(id)!, message }))
    ),
  };
}

function questionsOf(
  { steps, names, expectations }: PlayDesign,
  play: string,
): CompileReport["questions"] {
  const learn = {
    when: "a workspace shows another case",
    command: `rote play learn ${play} WORKSPACE`,
  };
  const asQuestion = ({ shown, commands, forms }: StepExpectation) => (
    { shown, commands, forms: commands.length > 0 ? [] : [...forms, learn] }
  );
  const ofSteps = steps.flatMap(({ id, expectations = [], ask, forEach }) => {
    const step = names.get(id)!;
    const run = {
      when: "it needs judgment",
      command: `rote play run ${play} --answer ${step}${forEach ? ".INDEX" : ""}=VALUE`,
    };
    return [
      ...ask
        ? [{ shown: `each run asks: ${ask.question}`, commands: [], forms: [...ask.forms, run] }]
        : [],
      ...expectations.filter(({ isRoutine }) => !isRoutine).map(asQuestion),
    ].map((question) => ({ step, ...question }));
  });
  return [...expectations.map(asQuestion), ...ofSteps];
}
