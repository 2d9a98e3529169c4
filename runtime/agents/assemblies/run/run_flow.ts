/** One run of one flow: that which was asked for, or a subflow with a record of its own. */
import { extname } from "node:path";
import { RoteError } from "../../../base/errors.ts";
import { duration } from "../../../base/format.ts";
import { stringifyJson } from "../../../base/json.ts";
import { drive } from "../../../engine/drive.ts";
import { journalAt, RunRecord } from "../../../engine/runs/record.ts";
import type { RunSubject } from "../../../engine/runs/store.ts";
import type { SchedulerState } from "../../../engine/scheduler.ts";
import type { Assembly, Choose, Flow, Stage } from "../format/assembly.ts";
import {
  type AcceptedOutput,
  type InputFile,
  type StageHost,
  textInput,
} from "../../stage/brief.ts";
import { removeTree } from "../../../sandbox/folders.ts";
import { makeScratch } from "../../stage/directories.ts";
import { runStage } from "../../stage/run_stage.ts";
import { briefOf } from "./briefs.ts";
import { type FanoutItem, FlowGraph, type NodePosition, type NodeRunners } from "./graph.ts";
import type { AssemblyContext, FlowCall } from "./context.ts";

const PRIOR_FAILURE = "rote-resume-prior-failure.json";

type FlowEnding =
  | { output: { extension: string; text: string }; error?: undefined }
  | { output?: undefined; error: RoteError };

export type FlowResult = { id: string; state: SchedulerState } & FlowEnding;

export function subjectOf(assembly: Assembly, flow: Flow): RunSubject {
  const name = flow === assembly.flowless ? assembly.name : `${assembly.name}/${flow.name}`;
  return { name, entry: assembly.root, digest: assembly.digest };
}

/** A failure of the work is part of what it gives. It throws if it is interrupted. */
export async function runFlow(context: AssemblyContext, call: FlowCall): Promise<FlowResult> {
  const { record } = call;
  const stopped = new AbortController();
  const signal = AbortSignal.any([call.signal, stopped.signal]);
  using runners = new FlowNodeRunners(context, { ...call, signal });
  const graph = new FlowGraph({ ...call, signal }, runners);
  try {
    await drive(graph.nodes(), graph, { state: graph.state, signal });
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
  const told = `${place} ended as ${cause}: ${message.replaceAll("\n", "\n  ")}`;
  return new RoteError(code, told, { hint, details });
}

class FlowNodeRunners implements NodeRunners, Disposable {
  readonly #tmp: string | undefined;

  constructor(private readonly context: AssemblyContext, private readonly call: FlowCall) {
    this.#tmp = call.flow.tmp === "flow" ? makeScratch() : undefined;
  }

  async agent(place: NodePosition<Stage | Choose>): Promise<AcceptedOutput> {
    const brief = await briefOf(this.context, this.call, {
      ...place,
      inputs: [...place.inputs(), ...this.#priorFailure(place)],
      tmp: this.#tmp,
      callFlow: async (flow, request, signal) => {
        const { id: run, output, error } = await this.#child({ flow, request, signal }, place);
        if (output) return { run, cause: "success", ...output };
        return { run, cause: String(error.details.cause), text: error.message };
      },
    });
    const [host, began] = [this.#hostOf(place), Date.now()];
    this.#say(place, "begins");
    const accepted = await runStage(brief, host);
    this.#say(place, `is accepted, after ${duration(Date.now() - began)}`);
    const { choice } = accepted;
    if (choice) host.note({ type: "chose", chose: choice.name, reason: choice.reason });
    return accepted;
  }

  async item(place: NodePosition<FanoutItem>): Promise<AcceptedOutput> {
    const { name: item, fanout: { subflow: flow }, request } = place.entry;
    const { signal } = this.call;
    const { id: child, output, error } = await this.#child({ flow, request, item, signal }, place);
    const cause = error?.details.cause ?? "success";
    this.#hostOf(place).note({ type: "subflow_call", flow: flow.name, cause, child });
    if (!error) return { output, facts: { child } };
    throw new RoteError(error.code, error.message, { hint: error.hint, details: { cause, child } });
  }

  [Symbol.dispose](): void {
    if (this.#tmp) removeTree(this.#tmp);
  }

  async #child(
    asked: Pick<FlowCall, "flow" | "request" | "item" | "signal">,
    { path }: NodePosition,
  ): Promise<FlowResult> {
    const { assembly, gateway } = this.context;
    const { flow, depth, descent, owner = path } = this.call;
    using record = RunRecord.create(gateway.home, subjectOf(assembly, asked.flow), {
      kind: "subflow",
      given: { labels: { parent: this.call.record.id } },
    });
    return await runFlow(this.context, {
      ...asked,
      record,
      overrides: [],
      depth: depth + 1,
      descent: asked.flow === flow ? descent + 1 : 1,
      owner,
    });
  }

  #hostOf({ entry, path, repeat }: NodePosition): StageHost {
    const { gateway, kinds, tokenBudget, warn, record: first } = this.context;
    const { record, signal, owner: node = path } = this.call;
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
    const failure = this.call.past?.failures.get(path);
    if (!failure) return [];
    const reason = failure.message.slice(0, 3000).toWellFormed();
    return [textInput(PRIOR_FAILURE, stringifyJson({ cause: failure.details?.cause, reason }))];
  }

  #say({ entry, repeat }: NodePosition, what: string): void {
    const { flow, depth } = this.call;
    const name = depth > 0 ? `${flow.name}/${entry.identity}` : entry.identity;
    const place = repeat ? `${name} (repeat ${repeat})` : name;
    this.context.onProgress?.(`${"  ".repeat(depth)}${place} ${what}`);
  }
}
