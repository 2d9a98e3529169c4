/**
 * The compiler: recordings go in and files come out, with no model, clock or I/O.
 *
 *     normalize → align → explain → choose → lower → emit → verify
 */
import { RoteError } from "../base/errors.ts";
import { align, type AlignedRow } from "./align/match.ts";
import { choose } from "./choose/choose.ts";
import type { Decisions, Recording } from "./decisions.ts";
import { filesOf } from "./emit/generate.ts";
import { ExplainContext } from "./explain/context.ts";
import { explain } from "./explain/explain.ts";
import { designOf } from "./lower/design.ts";
import { Lowering } from "./lower/lower.ts";
import { type Demonstration, normalize } from "./normalize/demonstration.ts";
import { type CompileReport, compileReport } from "./report.ts";
import { resultOf } from "./result.ts";
import { deviationOf, type Proof, proofOf } from "./verify/proofs.ts";
import { type Variation, variationsOf } from "./verify/variations.ts";

export interface CompileResult {
  files: Record<string, string>;
  report: CompileReport;
  /** One for each demonstration that the Play must replay. The first is kept as its fixture. */
  proofs: Proof[];
  variations: Variation[];
}

/** How many demonstrations are tried as the one that the Play follows. */
const MOST_PRIMARIES = 5;

/**
 * Gives the Plays that fit the recordings, the best first, and throws if there is none. Traces of
 * one job differ in their dead ends and detours, so each is tried as the one that gives the steps,
 * with the others as evidence.
 */
export function* compile(recordings: Recording[], decisions: Decisions): Generator<CompileResult> {
  const writes = ({ responses }: Recording) =>
    responses.some((one) =>
      !one.skipped &&
      (one.kind === "batch" ? one.calls : [one]).some((call) =>
        "write" in call && call.write && call.status === "completed"
      )
    );
  const eligible = [...recordings.keys()].filter((at) =>
    writes(recordings[at]!) || !recordings.some(writes)
  );
  const primaries = [...new Set([eligible[0]!, ...eligible.slice(1 - MOST_PRIMARIES)])];
  const refusals: RoteError[] = [];
  const candidates = primaries.flatMap((primary) => {
    try {
      return [compileAround(primary, recordings, decisions)];
    } catch (error) {
      if (!(error instanceof RoteError)) throw error;
      refusals.push(error);
      return [];
    }
  });
  if (candidates.length === 0) throw refusals[0];
  const scored = candidates.map((candidate) => ({ candidate, flaws: flawsOf(candidate) }));
  scored.sort((a, b) => a.flaws.map((flaw, at) => flaw - b.flaws[at]!).find(Boolean) ?? 0);
  yield* scored.map(({ candidate }) => candidate);
}

function compileAround(
  primary: number,
  recordings: Recording[],
  decisions: Decisions,
  judged = new Set<string>(),
): CompileResult {
  const known = judged.size;
  const all = normalize(recordings, decisions);
  const ordered = [all[primary]!, ...all.toSpliced(primary, 1)];
  const aligned = align(ordered);
  const unrelated = ordered.slice(1).filter((demo) => isUnrelated(demo, aligned, ordered[0]!));
  const demos = ordered.filter((demo) => !unrelated.includes(demo));
  const context = new ExplainContext(demos, judged);
  explain(unrelated.length > 0 ? align(demos) : aligned, context, decisions);
  // An item may have been explained by its place before another of its list was found to need judgment.
  if (known === 0 && judged.size > 0 && context.picks.length > 0) {
    return compileAround(primary, recordings, decisions, judged);
  }
  const { recording: { replayed, queries, decisions: said }, actions } = demos[0]!;
  const keepsBody = replayed?.result !== undefined && queries.length === 0 && !said.result &&
    actions.every(({ copied }) => copied);
  const result = keepsBody ? undefined : resultOf(context);
  const tree = choose(context, {
    shown: result ? [result.value, ...result.others] : [],
    wasQueried: result?.wasQueried ?? true,
  });
  const lowering = new Lowering(context);
  const design = designOf(tree, { context, lowering, result, decisions });
  const deviations = new Map(demos.map((demo) => [demo, deviationOf(demo, tree.nodes, context)]));
  const replayable = demos.filter((demo) => demo === demos[0] || !deviations.get(demo));
  const { files, proofs } = filesOf(
    design,
    decisions,
    (source) =>
      replayable.map((demo) =>
        proofOf(demo, { ...design, nodes: tree.nodes, source }, {
          isPrimary: demo === demos[0],
          expected: result?.expected.get(demo),
        })
      ),
  );
  const demonstrations = all.map((demo): CompileReport["demonstrations"][number] => {
    const { workspace } = demo.recording;
    if (unrelated.includes(demo)) {
      return {
        workspace,
        used: "no",
        reason:
          "it wrote nothing, and read none of what the others went by, so it may be right by luck",
      };
    }
    return replayable.includes(demo)
      ? { workspace, used: "whole" }
      : { workspace, used: "partly", reason: deviations.get(demo) };
  });
  return {
    files,
    proofs,
    variations: variationsOf(tree.nodes, lowering, context),
    report: compileReport(design, {
      name: decisions.name,
      context,
      nodes: tree.nodes,
      at: result?.at,
      demonstrations,
    }),
  };
}

/** One that wrote nothing, and shares no request with the primary, shows nothing about when to write. */
function isUnrelated(demo: Demonstration, rows: AlignedRow[], primary: Demonstration): boolean {
  return !demo.actions.some(({ write }) => write) &&
    !rows.some((row) => row.has(demo) && row.has(primary));
}

/** What makes one candidate worse than another, the gravest first. */
function flawsOf({ report }: CompileResult): number[] {
  const { steps, parameters, demonstrations, questions } = report;
  return [
    steps.filter(({ asks }) => asks).length + parameters.filter(({ advice }) => advice).length,
    demonstrations.filter(({ used }) => used === "no").length,
    questions.filter(({ step }) => step === undefined).length,
    -steps.filter(({ write }) => !write).reduce((sum, step) => sum + step.arguments, 0),
    demonstrations.filter(({ used }) => used !== "whole").length,
    questions.length,
  ];
}
