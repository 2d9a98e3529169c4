/** What is expected of each step's answers: as its contract states them, and as they were recorded. */
import { DECODED, type ReadTree } from "../../answers/reads.ts";
import { recordedShape } from "../../answers/recorded_shape.ts";
import {
  type Expected,
  expectedOfDecoded,
  expectedOfField,
  expectedOfList,
  expectedOfMembers,
  type Shape,
} from "../../answers/shape.ts";
import { statedShape } from "../../answers/stated_shape.ts";
import { type Json, type JsonObject, objectAt, own } from "../../base/json.ts";
import type { AdapterStep, PlayStep, ProcessStep } from "../../plays/format/play.ts";
import type { PreparedPlay } from "../prepare.ts";
import type { StepReads } from "./step_reads.ts";

/** A step whose answers are judged. */
export type CheckedStep = AdapterStep | PlayStep | ProcessStep;

export class Expectations {
  readonly calls = new Map<string, CheckedStep>();
  readonly #prepared: PreparedPlay;
  readonly #shapes: JsonObject;
  readonly #byStep = new Map<string, Expected>();
  readonly #byOperation = new Map<string, Shape | undefined>();

  constructor(prepared: PreparedPlay, shapes: JsonObject) {
    this.#prepared = prepared;
    this.#shapes = shapes;
    for (const step of prepared.setting.play.steps) {
      const isCall = step.kind === "adapter" || step.kind === "play" ||
        (step.kind === "process.exec" && Object.hasOwn(shapes, step.name));
      if (isCall && !step.isUnchecked) this.calls.set(step.name, step);
    }
  }

  /** What is expected of one answer. A fan-out has one for each item. */
  ofAnswer(step: CheckedStep): Expected {
    return this.#byStep.getOrInsertComputed(step.name, () => ({
      recorded: this.#recorded(step),
      stated: step.kind === "adapter" ? this.#stated(step) : undefined,
    }));
  }

  ofBody(step: CheckedStep): Expected {
    return step.forEach ? expectedOfList(this.ofAnswer(step)) : this.ofAnswer(step);
  }

  /** The lists that were whole in the recording, unless the step follows pages or checks them. */
  listsOf(step: CheckedStep): Json[] {
    const { operation, lists } = objectAt(own(this.#shapes, step.name));
    const isAsCompiled = step.kind === "adapter" && operation === step.operation && !step.paging &&
      !step.wholeList;
    return isAsCompiled && Array.isArray(lists) ? lists : [];
  }

  /** What is expected at one of the places that are read. */
  at(place: ReadTree, all: StepReads): Expected {
    if (!place.parent) {
      const step = this.calls.get([...all.of].find(([, reads]) => reads === place)![0]);
      return step ? this.ofBody(step) : {};
    }
    const { reads, link } = place.parent;
    const outer = this.at(reads, all);
    if (link === DECODED) return expectedOfDecoded(outer);
    return typeof link === "string" ? expectedOfField(outer, link) : expectedOfMembers(outer);
  }

  /** Nothing for a step that was since edited to call something else, or to follow pages. */
  #recorded(step: CheckedStep): Shape | undefined {
    const { operation, answer } = objectAt(own(this.#shapes, step.name));
    const shape = recordedShape(answer);
    if (step.kind === "process.exec") return operation === null ? shape : undefined;
    if (step.kind === "play") return operation === step.play ? shape : undefined;
    const isPage = step.paging && !shape?.types.includes("array");
    return operation === step.operation && !isPage ? shape : undefined;
  }

  #stated(step: AdapterStep): Shape | undefined {
    const key = JSON.stringify([step.adapter, step.operation, step.paging]);
    return this.#byOperation.getOrInsertComputed(key, () => {
      const contract = this.#prepared.kinds.get(step.kind)!.contractOf?.(step);
      return contract === undefined ? undefined : statedShape(JSON.parse(contract), step.paging);
    });
  }
}
