/** The front end that puts a flow on the scheduler. A container is a node that expands. */
import { asRoteError } from "../../../base/errors.ts";
import type { JsonObject } from "../../../base/json.ts";
import type { NodeRunner } from "../../../engine/drive.ts";
import type { NodeFailure } from "../../../engine/play_scope.ts";
import {
  initialState,
  type NodeSpec,
  type NodeState,
  type SchedulerEvent,
  type StartCommand,
} from "../../../engine/scheduler.ts";
import type { Choose, Fanout, FlowEntry, Loop, Parallel, Stage } from "../format/assembly.ts";
import { asEnding, ending } from "../../endings.ts";
import { type AcceptedOutput, type InputFile, textInput } from "../../stage/brief.ts";
import type { FlowCall } from "./context.ts";
import { fanoutItems } from "./fanout.ts";
import {
  answerOf,
  type NodeOutputs,
  nodeOutputs,
  type OutputFile,
  renamed,
  requireSuccess,
} from "./handles.ts";

/** One of a fan-out's runs. */
export interface FanoutItem {
  type: "ITEM";
  name: string;
  identity: string;
  fanout: Fanout;
  request: InputFile;
}

/** A node's place in its flow. */
export interface NodePosition<Kind = FlowEntry | FanoutItem> {
  entry: Kind;
  path: string;
  /** Its place in the flow's own sequence, from 1. */
  step: number;
  repeat?: number;
  question?: string;
  inputs(): InputFile[];
  /** The paths of the branches of its PARALLEL. It does not start once one of them has failed. */
  siblings?: string[];
}

/** Does the work that is not the graph's own. */
export interface NodeRunners {
  agent(place: NodePosition<Stage | Choose>): Promise<AcceptedOutput>;
  item(place: NodePosition<FanoutItem>): Promise<AcceptedOutput>;
}

type Step = NodeOutputs | { expand: NodeSpec[]; chose?: string };

export class FlowGraph implements NodeRunner {
  readonly state = initialState();
  readonly #places = new Map<string, NodePosition>();
  readonly #children = new Map<string, string[]>();
  readonly #began = new Map<string, number>();
  readonly #working = new Set<Promise<unknown>>();

  constructor(private readonly call: FlowCall, private readonly runners: NodeRunners) {}

  nodes(): NodeSpec[] {
    const { flow: { entries }, request } = this.call;
    const nodes = this.#chain(entries, { path: "", step: 0, inputs: () => [request] });
    nodes.forEach(({ path }, at) => this.#places.get(path)!.step = at + 1);
    this.#children.set("", nodes.map(({ path }) => path));
    return nodes;
  }

  /** Once the graph has finished. Throws if it failed. */
  output(): InputFile {
    return this.#sources(this.#outcomeOf(""))[0]!;
  }

  /** Waits for the work that was under way when the run was stopped. */
  settled(): Promise<unknown> {
    return Promise.allSettled(this.#working);
  }

  journal(event: SchedulerEvent): void {
    this.call.record.append(event);
  }

  work(start: StartCommand): Promise<SchedulerEvent> {
    const working = this.#work(start).finally(() => this.#working.delete(working));
    this.#working.add(working);
    return working;
  }

  async #work({ node, round }: StartCommand): Promise<SchedulerEvent> {
    const [kept, place] = [this.call.past?.completed.get(node.path), this.#places.get(node.path)!];
    if (kept) return { type: "completed", node, handle: { ...kept, restored: true } };
    if (round === 0 && place.siblings?.some((path) => this.#node(path).status === "failed")) {
      return { type: "skipped", node, handle: { reason: "a branch beside it failed" } };
    }
    const began = this.#began.getOrInsert(node.path, Date.now());
    try {
      const step = await this.#step(place, round);
      if ("outputs" in step) {
        const [only, other] = step.outputs;
        const body: JsonObject = other
          ? { items: step.outputs.map(({ response }) => response) }
          : { response: only!.response };
        const handle = { duration: Date.now() - began, ...body, ...step };
        return { type: "completed", node, handle };
      }
      const { expand: nodes, ...handle } = step;
      this.#children.set(node.path, nodes.map(({ path }) => path));
      return { type: "expanded", node, nodes, handle };
    } catch (error) {
      this.call.signal.throwIfAborted();
      const { code, message, hint = null, details: more } = asEnding(asRoteError(error));
      const { entry: { identity: stage }, repeat } = place;
      const details = { stage, ...repeat && { repeat }, ...more };
      const handle: NodeFailure = { duration: Date.now() - began, code, message, hint, details };
      return { type: "failed", node, handle };
    }
  }

  async #step(place: NodePosition, round: number): Promise<Step> {
    const { entry, path } = place;
    switch (entry.type) {
      case "STAGE":
        return this.#seal(place, await this.runners.agent({ ...place, entry }));
      case "ITEM":
        return this.#seal(place, await this.runners.item({ ...place, entry }));
      case "SEQUENCE":
        if (round === 0) return { expand: this.#chain(entry.entries, place) };
        return { outputs: renamed(this.#outcomeOf(path), entry.name) };
      case "PARALLEL":
        return round === 0 ? this.#spread(entry, place) : this.#gather(path);
      case "FANOUT":
        return round === 0 ? this.#fanOut(entry, place) : this.#gather(path);
      case "LOOP":
        return this.#repeat(entry, place, round);
      case "CHOOSE":
        return round === 0 ? this.#choose(entry, place) : { outputs: this.#outcomeOf(path) };
    }
  }

  #seal({ entry, path }: NodePosition, { output, answer, facts }: AcceptedOutput): NodeOutputs {
    const { extension, text } = output!;
    const { record } = this.call;
    const response = record.addResponse({ kind: "result", node: path }, JSON.stringify(text));
    const outputs = [{ name: `${entry.name}.${extension}`, response }];
    return { ...facts, ...answer && { answer }, outputs };
  }

  #spread({ branches, width }: Parallel, place: NodePosition): Step {
    const siblings = branches.map((branch) => pathOf(branch, place));
    return this.#pool(branches.map((entry) => ({ ...place, entry, siblings })), place, width);
  }

  #fanOut(fanout: Fanout, place: NodePosition): Step {
    const places = fanoutItems(fanout, place.inputs()[0]!).map(({ id, request }): NodePosition => ({
      ...place,
      entry: { type: "ITEM", name: id, identity: `${fanout.identity}/${id}`, fanout, request },
    }));
    return this.#pool(places, place, fanout.width);
  }

  #pool(places: NodePosition[], parent: NodePosition, limit: number): Step {
    const locks = [{ name: parent.path, limit, throughout: true }];
    return { expand: places.map((one) => ({ path: this.#add(one, parent), needs: [], locks })) };
  }

  #gather(path: string): NodeOutputs {
    const nodes = this.#childrenOf(path);
    requireSuccess(nodes);
    const nameOf = (node: NodeState) => this.#places.get(node.path)!.entry.name;
    return { outputs: nodes.flatMap((node) => renamed(nodeOutputs(node), nameOf(node))) };
  }

  #repeat(loop: Loop, place: NodePosition, done: number): Step {
    const { name, entries, question, repeat: limit } = loop;
    const last = done === 0 ? [] : this.#outcomeOf(place.path);
    const answer = done === 0 ? undefined : answerOf(this.#childrenOf(place.path).at(-1)!);
    if (done === limit && answer?.decision === "continue") {
      const reason = `its agent asked for another repeat after the last of ${limit}`;
      throw ending("rejected", `${reason}: ${answer.reason}`);
    }
    if (done === limit || answer?.decision === "stop") {
      return { outputs: renamed(last, name), repeats: done, ended_by: answer ? "stop" : "limit" };
    }
    const inputs = () => [...place.inputs(), ...this.#sources(last)];
    const repeat = done + 1;
    const path = `${place.path}/${repeat}`;
    const nodes = this.#chain(entries, { ...place, path, repeat, inputs });
    this.#places.get(nodes.at(-1)!.path)!.question = question;
    return { expand: nodes };
  }

  async #choose(entry: Choose, place: NodePosition): Promise<Step> {
    const chose = this.call.past?.choices.get(place.path) ??
      (await this.runners.agent({ ...place, entry })).choice!.name;
    const chosen = entry.alternatives.filter(({ name }) => name === chose);
    return { expand: this.#chain(chosen, place), chose };
  }

  /** Each gets the outputs of the one before it. */
  #chain(
    entries: FlowEntry[],
    around: Pick<NodePosition, "path" | "step" | "repeat" | "inputs">,
  ): NodeSpec[] {
    const { step, repeat } = around;
    return entries.map((entry, at) => {
      const before = at === 0 ? undefined : pathOf(entries[at - 1]!, around);
      const inputs = before ? () => this.#sources(nodeOutputs(this.#node(before))) : around.inputs;
      const path = this.#add({ entry, step, repeat, inputs }, around);
      return { path, needs: before ? [before] : [] };
    });
  }

  #add(place: Omit<NodePosition, "path">, parent: { path: string }): string {
    const path = pathOf(place.entry, parent);
    this.#places.set(path, { ...place, path });
    return path;
  }

  /** The outputs of the last child of a node. */
  #outcomeOf(path: string): OutputFile[] {
    const nodes = this.#childrenOf(path);
    requireSuccess(nodes);
    return nodeOutputs(nodes.at(-1)!);
  }

  #childrenOf(path: string): NodeState[] {
    return this.#children.get(path)!.map((child) => this.#node(child));
  }

  #node(path: string): NodeState {
    return this.state.nodes[path]!;
  }

  #sources(outputs: OutputFile[]): InputFile[] {
    const textOf = (response: number) => JSON.parse(this.call.record.payload(response));
    return outputs.map(({ name, response }) => textInput(name, textOf(response)));
  }
}

/** Its identity, with the number of the repeat after that of a loop. */
function pathOf({ identity }: FlowEntry | FanoutItem, parent: { path: string }): string {
  return `${parent.path}/${identity.split("/").at(-1)}`;
}
