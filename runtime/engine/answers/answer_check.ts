/**
 * Checks the answers of one Play's calls against what the Play reads from them. What it is sure to
 * read is checked as each answer arrives, so that no later write starts. The rest is checked when
 * it is read.
 */
import { countedIn, queriesIn } from "../../answers/code_reads.ts";
import { mismatchesIn } from "../../answers/mismatches.ts";
import { EACH, readsIn, ReadTree } from "../../answers/reads.ts";
import { knows } from "../../answers/shape.ts";
import { type Json, type JsonObject, parseJson } from "../../base/json.ts";
import { bodyFileOf, type Play, type Step } from "../../plays/format/play.ts";
import { readShapes } from "../../plays/format/shapes.ts";
import type { ReferenceScope } from "../../query/evaluate.ts";
import type { NodeSuccess, PlayScope } from "../play_scope.ts";
import { parsedPayload } from "../parsed_payload.ts";
import type { PreparedPlay } from "../prepare.ts";
import type { RunLog } from "../runs/record.ts";
import { ReplyWatcher } from "./reply_watcher.ts";
import { BodyTraps } from "./body_traps.ts";
import { type CheckedStep, Expectations } from "./expectations.ts";
import type { requireWholeLists } from "./grown_lists.ts";
import { mismatchError } from "./messages.ts";
import { isErrorAnswer, type StepAnswer } from "./step_input.ts";
import { StepReads } from "./step_reads.ts";

const FIRST_CALL_SENT_MS = 10;

export class AnswerCheck {
  readonly traps: BodyTraps;
  readonly replies = new ReplyWatcher();
  readonly #prepared: PreparedPlay;
  readonly #play: Play;
  readonly #expectations: Expectations;
  readonly #skippable: Set<string>;
  readonly #certain: StepReads;
  readonly #certainQueries: { step: string; query: string }[];
  readonly #itemFields = new Map<string, string[]>();
  #requireWholeLists?: typeof requireWholeLists;

  private constructor(prepared: PreparedPlay, shapes: JsonObject) {
    const play = this.#play = prepared.setting.play;
    const code = codeOf(play);
    this.#prepared = prepared;
    this.#expectations = new Expectations(prepared, shapes);
    this.traps = new BodyTraps(play, code, this.#expectations);
    this.#skippable = skippableIn(play);
    this.#certainQueries = queriesIn(code);
    const certain = this.#certain = new StepReads(play);
    for (const step of play.steps) {
      certain.until(step);
      if (!this.#skippable.has(step.name)) certain.work(step);
      const left = step.condition && "compare" in step.condition && step.condition.compare.left;
      const isAsked = !step.needs.some((need) => this.#skippable.has(need));
      if (isAsked && left && "step" in left) certain.query(left.step, left.path ?? ".");
    }
    for (const { step, query } of this.#certainQueries) certain.query(step, query);
    for (const name of countedIn(code)) {
      if (this.#expectations.calls.get(name)?.forEach) certain.query(name, "length");
    }
  }

  static async open(prepared: PreparedPlay): Promise<AnswerCheck> {
    const check = new AnswerCheck(prepared, await readShapes(prepared.setting.play));
    const expectations = check.#expectations;
    if (expectations.calls.values().some((step) => expectations.listsOf(step).length > 0)) {
      check.#requireWholeLists = (await import("./grown_lists.ts")).requireWholeLists;
    }
    // Not setTimeout, whose first use costs more than this saves.
    AbortSignal.timeout(FIRST_CALL_SENT_MS).onabort = () => check.traps.prepare();
    return check;
  }

  /** Checks the answer to a step, or to one item of it. */
  arrived({ name }: Step, response: number, frame: PlayScope): void {
    const arrival = this.replies.take(response);
    const [step, whole] = [this.#expectations.calls.get(name), this.#certain.of.get(name)];
    if (step && isErrorAnswer(step, response, frame.run.record)) return;
    const lists = step ? this.#expectations.listsOf(step) : [];
    if (step?.kind === "adapter" && lists.length > 0) {
      const answer = parsedPayload(frame.run.record, response);
      this.#requireWholeLists!(step, lists, { answer, response, beside: arrival?.beside });
    }
    if (!step || !whole) return;
    // A Play that only lists or counts a fan-out's answers takes each for a success, so errors are
    // checked.
    const isOnlyListed = step.forEach && whole.children.size === 0;
    const reads = isOnlyListed ? new ReadTree() : step.forEach ? whole.children.get(EACH) : whole;
    if (!reads) return;
    const writes = this.#writes(step);
    const subject = { reads, expected: this.#expectations.ofAnswer(step) };
    const [mismatch] = mismatchesIn(parsedPayload(frame.run.record, response), subject, {
      answersAt: 0,
      isPart: Boolean(step.forEach),
      isEmpty: arrival?.isEmpty,
      mayBeNull: (writes && !arrival) || (isOnlyListed && whole.isCollection),
    });
    if (!mismatch || (isOnlyListed && whole.isCollection && !mismatch.isFailure)) return;
    const isInDoubt = writes && mismatch.isFailure && arrival;
    if (isInDoubt) arrival.doubt("an answer of the wrong shape");
    const sent = writes ? "sent" : undefined;
    throw mismatchError(step, mismatch, { response, write: isInDoubt ? "in doubt" : sent });
  }

  /** Checks the answers to all items of a fan-out together. */
  gathered({ name }: Step, responses: number[], { run: { record } }: PlayScope): void {
    const [step, reads] = [this.#expectations.calls.get(name), this.#certain.of.get(name)];
    if (!step || !reads?.children.size) return;
    this.#judge(step, dataOf(step, responses, record), reads);
  }

  /**
   * Checks what a step will read, if that was not checked on arrival: the step could have been
   * skipped, or the run was resumed.
   */
  beforeWork(step: Step, frame: PlayScope): void {
    if (!this.#skippable.has(step.name) && frame.run.past.completed.size === 0) return;
    const reads = new StepReads(this.#play);
    reads.work(step);
    this.#judgeAll(reads, frame);
  }

  /** Checks what a query of a condition or of the body will read. */
  beforeQuery(step: string, query: string, frame: PlayScope): void {
    const wasJudged = frame.run.past.completed.size === 0 &&
      this.#certainQueries.some((one) => one.step === step && one.query === query);
    if (wasJudged) return;
    const reads = new StepReads(this.#play);
    reads.query(step, query);
    this.#judgeAll(reads, frame);
  }

  /** A scope that judges what each query reads before it runs. */
  checking(frame: PlayScope): ReferenceScope {
    const scope = frame.scope();
    return {
      ...scope,
      open: (source, query) => {
        this.beforeQuery(source, query, frame);
        return scope.open(source, query);
      },
    };
  }

  /** The `$names` in a loop's step that are fields of its items, even if no item has them this time. */
  fieldsOf(step: Step): string[] {
    return this.#itemFields.getOrInsertComputed(step.name, () => {
      const all = new StepReads(this.#play);
      return readsIn(all.work(step)).flatMap((item) =>
        item.fields.filter((name) => knows(this.#expectations.at(item, all), name))
      );
    });
  }

  #judgeAll({ of }: StepReads, frame: PlayScope): void {
    for (const [name, reads] of of) {
      const step = this.#expectations.calls.get(name);
      const node = step && frame.node(name);
      if (node?.status !== "completed" || "withheld" in (node.handle as NodeSuccess)) continue;
      const [handle, { record }] = [node.handle as StepAnswer, frame.run];
      if ("response" in handle && isErrorAnswer(step!, handle.response, record)) continue;
      const body = "response" in handle
        ? parsedPayload(record, handle.response)
        : dataOf(step!, handle.items, record);
      this.#judge(step!, body, reads);
    }
  }

  #judge(step: CheckedStep, body: Json, reads: ReadTree): void {
    const subject = { reads, expected: this.#expectations.ofBody(step) };
    const writes = this.#writes(step);
    const terms = { answersAt: step.forEach ? 1 : 0, mayBeNull: writes };
    const [mismatch] = mismatchesIn(body, subject, terms);
    if (mismatch) throw mismatchError(step, mismatch, { write: writes ? "sent" : undefined });
  }

  #writes(step: CheckedStep): boolean {
    return step.kind !== "play" && this.#prepared.kinds.get(step.kind)!.writeOf(step) !== undefined;
  }
}

/** The answers to a fan-out, without the errors among them, which have no shape to keep. */
function dataOf(step: Step, responses: number[], record: RunLog): Json[] {
  return responses.filter((response) => !isErrorAnswer(step, response, record))
    .map((response) => parseJson(record.payload(response)));
}

/** The body, with the modules under lib/ that it may hand an answer to. */
function codeOf(play: Play): string {
  const { body, folder, files } = play;
  if (body === undefined) return "";
  const modules = files.filter((file) => /^lib\/.*\.m?[jt]s$/.test(file));
  return [bodyFileOf(play), ...modules.map((file) => `${folder}/${file}`)]
    .map((path) => Deno.readTextFileSync(path).replace(/\/\*\*[^]*?\*\//, "")).join("\n");
}

/** The steps that have a condition, and those that are skipped along with one of them. */
export function skippableIn({ steps }: Play): Set<string> {
  const found = new Set(steps.filter(({ condition }) => condition).map(({ name }) => name));
  for (const skipped of found) {
    for (const { name, needs, after } of steps) {
      if (needs.includes(skipped) && !after?.includes(skipped)) found.add(name);
    }
  }
  return found;
}
