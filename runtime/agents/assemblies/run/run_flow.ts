/** One run of one flow: that which was asked for, or a subflow with a record of its own. */
import { extname } from "node:path";
import { RoteError } from "../../../base/errors.ts";
import { duration } from "../../../base/format.ts";
import { stringifyJson } from "../../../base/json.ts";
import { drive } from "../../../engine/drive.ts";
import type { NodeFailure } from "../../../engine/play_scope.ts";
import { journalAt, RunRecord } from "../../../engine/runs/record.ts";
import type { RunSubject } from "../../../engine/runs/store.ts";
import type { SchedulerState } from "../../../engine/scheduler.ts";
import type { Assembly, Choose, Flow, Stage } from "../format/assembly.ts";
import type { AcceptedOutput, InputFile, StageHost, SubflowResult } from "../../stage/brief.ts";
import { removeTree } from "../../../sandbox/folders.ts";
import { makeScratch } from "../../stage/directories.ts";
import { runStage } from "../../stage/run_stage.ts";
import { briefOf } from "./briefs.ts";
import {
  type FanoutItem,
  FlowGraph,
  type FlowPast,
  type NodePosition,
  type NodeRunners,
} from "./graph.ts";
import type { AssemblyContext, FlowCall } from "./context.ts";

const PRIOR_FAILURE = "rote-resume-prior-failure.json";

export type FlowResumeState = FlowPast & { failures: Map<string, NodeFailure> };

export type FlowResult =
  & { id: string; state: SchedulerState }
  & ({ output: { extension: string; text: string }; error?: undefined } | {
    output?: undefined;
    error: RoteError;
  });

export function subjectOf(assembly: Assembly, flow: Flow): RunSubject {
  const name = flow === assembly.flowless ? assembly.name : `${assembly.name}/${flow.name}`;
  return { name, entry: assembly.root, digest: assembly.digest };
}

/** A failure of the work is part of what it gives. It throws if it is interrupted. */
export async function runFlow(
  assemblyContext: AssemblyContext,
  call: FlowCall,
  { record, past }: { record: RunRecord; past?: FlowResumeState },
): Promise<FlowResult> {
  const { flow, request } = call;
  const stopped = new AbortController();
  const signal = AbortSignal.any([call.signal, stopped.signal]);
  using runners = new FlowNodeRunners(assemblyContext, { ...call, signal }, { record, past });
  const graph = new FlowGraph(record, { runners, past, signal });
  try {
    await drive(graph.nodes(flow.entries, request), graph, { state: graph.state, signal });
  } catch (error) {
    stopped.abort(error);
    record.finish(call.signal.aborted ? "interrupted" : "failed");
    await graph.settled();
    throw error;
  }
  const run = { id: record.id, state: graph.state };
  try {
    const { name, bytes } = graph.output();
    const text = new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
    record.finish("succeeded", { output: { human: text, summary: "", console: "", result: text } });
    return { ...run, output: { extension: extname(name).slice(1), text } };
  } catch (thrown) {
    if (!(thrown instanceof RoteError)) throw thrown;
    const error = located(thrown);
    record.finish("failed", { error: { code: error.code, message: error.message } });
    return { ...run, error };
  }
}

function located({ code, message, hint, details }: RoteError): RoteError {
  const { stage, repeat, cause } = details;
  const place = repeat ? `${stage} (repeat ${repeat})` : stage;
  return new RoteError(code, `${place} ended as ${cause}: ${message.replaceAll("\n", "\n  ")}`, {
    hint,
    details,
  });
}

class FlowNodeRunners implements NodeRunners, Disposable {
  readonly #assemblyContext: AssemblyContext;
  readonly #call: FlowCall;
  readonly #record: RunRecord;
  readonly #past: FlowResumeState | undefined;
  readonly #tmp: string | undefined;

  constructor(
    assemblyContext: AssemblyContext,
    call: FlowCall,
    { record, past }: { record: RunRecord; past?: FlowResumeState },
  ) {
    this.#assemblyContext = assemblyContext;
    this.#call = call;
    this.#record = record;
    this.#past = past;
    this.#tmp = call.flow.tmp === "flow" ? makeScratch() : undefined;
  }

  async agent(place: NodePosition<Stage | Choose>): Promise<AcceptedOutput> {
    const { entry, step, repeat, question } = place;
    const brief = await briefOf(entry, {
      inputs: [...place.inputs(), ...this.#priorFailure(place)],
      step,
      repeat,
      question,
      tmp: this.#tmp,
      callFlow: (flow, request, signal) =>
        this.#child({ flow, request, signal }, place).then(endedOf),
    }, { assemblyContext: this.#assemblyContext, call: this.#call });
    const [host, began] = [this.#hostOf(place), Date.now()];
    this.#say(place, "begins");
    const accepted = await runStage(brief, host);
    this.#say(place, `is accepted, after ${duration(Date.now() - began)}`);
    if (accepted.choice) {
      host.note({ type: "chose", chose: accepted.choice.name, reason: accepted.choice.reason });
    }
    return accepted;
  }

  async item(place: NodePosition<FanoutItem>): Promise<AcceptedOutput> {
    const { name: item, fanout: { subflow: flow }, request } = place.entry;
    const { id, output, error } = await this.#child({
      flow,
      request,
      item,
      signal: this.#call.signal,
    }, place);
    this.#hostOf(place).note({
      type: "subflow_call",
      flow: flow.name,
      cause: error?.details.cause ?? "success",
      child: id,
    });
    if (!error) return { output, facts: { child: id } };
    throw new RoteError(error.code, error.message, {
      hint: error.hint,
      details: { cause: error.details.cause!, child: id },
    });
  }

  [Symbol.dispose](): void {
    if (this.#tmp) removeTree(this.#tmp);
  }

  async #child(
    asked: Pick<FlowCall, "flow" | "request" | "item" | "signal">,
    { path }: NodePosition,
  ): Promise<FlowResult> {
    const [{ assembly, gateway }, { flow, depth, descent, owner = path }] = [
      this.#assemblyContext,
      this.#call,
    ];
    using record = RunRecord.create(gateway.home, subjectOf(assembly, asked.flow), {
      kind: "subflow",
      startedAt: new Date(),
      parameters: {},
      given: { labels: { parent: this.#record.id } },
    });
    const call = {
      ...asked,
      overrides: [],
      depth: depth + 1,
      descent: asked.flow === flow ? descent + 1 : 1,
      owner,
    };
    return await runFlow(this.#assemblyContext, call, { record });
  }

  #hostOf({ entry, path, repeat }: NodePosition): StageHost {
    const [{ gateway, kinds, tokenBudget, warn, record: first }, record] = [
      this.#assemblyContext,
      this.#record,
    ];
    const { signal, owner: node = path } = this.#call;
    return {
      gateway,
      kinds,
      runId: record.id,
      signal,
      tokenBudget,
      warn: (message) => warn(`${entry.identity}: ${message}`),
      note: (note) => record.note({ ...note, stage: entry.identity, repeat }),
      spend(tokens) {
        if (record !== first) record.spend(tokens);
        return first.spend(tokens);
      },
      writes: {
        record: (entry, id) => journalAt(first, node).record({ ...entry, payload: "null" }, id),
        sync: () => first.sync(),
      },
    };
  }

  #priorFailure({ path }: NodePosition): InputFile[] {
    const failure = this.#past?.failures.get(path);
    if (!failure) return [];
    const told = stringifyJson({
      cause: failure.details?.cause,
      reason: failure.message.slice(0, 3000).toWellFormed(),
    });
    return [{ name: PRIOR_FAILURE, bytes: new TextEncoder().encode(told) }];
  }

  #say({ entry, repeat }: NodePosition, what: string): void {
    const { flow, depth } = this.#call;
    const name = depth > 0 ? `${flow.name}/${entry.identity}` : entry.identity;
    this.#assemblyContext.onProgress?.(
      `${"  ".repeat(depth)}${name}${repeat ? ` (repeat ${repeat})` : ""} ${what}`,
    );
  }
}

function endedOf({ id, output, error }: FlowResult): SubflowResult {
  return output
    ? { run: id, cause: "success", ...output }
    : { run: id, cause: String(error.details.cause), text: error.message };
}
