/** What a Play's body imports as `__ROTE_PRESENTATION_SDK__`. */
import { ask, send, started, stopForMismatch } from "./host.ts";
import { asText, type Json, type JsonObject, refuseNonJson } from "./json.ts";
import type { PresentationInput, StepOutput, StepView, WritesReport } from "./messages.ts";
import type { ProcessBody } from "./process.ts";
import { headline, readable } from "./readable.ts";
import { guardBinaryOutput, setTrap } from "./traps.ts";

const { words = [] } = await started;

/** Prints for each output mode. The runner shows the one that `--output` asks for. */
export class FlowOutput {
  /** The words after the Play's name, without the runner's own flags. */
  static readonly args: readonly string[] = words;

  /** Adds a line for people. A value that is not a string is shown as indented JSON. */
  human(value: unknown = ""): void {
    send({ type: "human", text: asText(value, 2) });
  }

  /** Adds a line for `--output=summary`. */
  summary(value: unknown): void {
    send({ type: "summary", text: asText(value) });
  }

  /** Sets the result: what `--output=json` prints and programs receive. */
  result(value: unknown): void {
    refuseNonJson(value);
    send({ type: "result", value: (value ?? null) as Json });
  }

  /** The same as {@link FlowOutput.result}. */
  json(value: unknown): void {
    this.result(value);
  }

  /** Serves all three modes at once. The result is `data`, or without that the whole answer. */
  answer(answer: { summary: string; details?: unknown; data?: unknown }): void {
    const { summary, details, data = answer } = answer;
    for (const line of [summary, details ?? []].flat()) this.human(line);
    this.summary(summary);
    this.result(data);
  }

  /**
   * Serves all three modes too. To people, a Play that can write says what it wrote, or why it wrote
   * nothing. If the result is the answer to a step, name that step, and it is shown as well.
   */
  async report(result: unknown, step?: string): Promise<void> {
    const wrote = await ask<WritesReport | null>({ type: "report" });
    this.human(wrote?.human ?? readable(result));
    // The answers to a loop of writes would bury the list.
    if (wrote && step && !wrote.loops.includes(step) && isAnswer(result)) {
      this.human(`\n${readable(result)}`);
    }
    this.summary(wrote?.summary ?? headline(result));
    this.result(result);
  }

  /** Takes any of `human`, `summary` and `result` (or `json`). Another value serves as the result. */
  emit(value?: unknown): void {
    const modes = ["human", "summary", "result", "json"] as const;
    const parts = Object.entries(typeof value === "object" && value || {});
    const byMode = parts.length > 0 && parts.every(([key]) => modes.some((mode) => mode === key));
    if (byMode) { for (const [mode, part] of parts) this[mode as typeof modes[number]](part); }
    else if (value !== undefined) this.result(value);
  }

  /** Marks the run as `partial` or `failed`. Nothing turns a run that failed into a success. */
  setRunStatus(status: string): void {
    send({ type: "status", text: String(status) });
  }
}

function isAnswer(value: unknown): boolean {
  return !["", "null", "{}", "[]"].includes(asText(value));
}

/** The run so far: its parameters, and how each step ended. */
export interface PresentationContext extends Omit<PresentationInput, "steps" | "params"> {
  params: Readonly<JsonObject>;
  step(name: string): StepView;
  /** The output of a step. Throws unless it completed, now or before a resume. */
  requireCompleted(name: string): StepOutput;
  requireAvailable(name: string): StepOutput;
  /** The one value that a jq query finds in a step's body. Parameters are its `$variables`. */
  query(name: string, query: string): Promise<Json>;
  /** The arguments of a step's call that wrote, a list of them for a loop, and else null. */
  sent(name: string): Promise<Json>;
}

let guarded: Promise<PresentationInput> | undefined;

async function guardedInput(): Promise<PresentationInput> {
  const { input, traps = {} } = await started;
  for (const [name, { outcome }] of Object.entries(input.steps)) {
    if (outcome.status !== "completed" && outcome.status !== "restored") continue;
    const { body, items = [] } = outcome.output;
    for (const one of [body, ...items.map((item) => item.body)].flat()) guardBinaryOutput(one);
    for (const trap of Object.hasOwn(traps, name) ? traps[name]! : []) {
      const [at, ...rest] = trap.path;
      setTrap(outcome.output, { ...trap, path: ["body", ...trap.path] }, stopForMismatch);
      const item = items[at as number];
      if (item) setTrap(item, { ...trap, path: ["body", ...rest] }, stopForMismatch);
    }
  }
  return input;
}

export async function loadPresentationContext(): Promise<PresentationContext> {
  const { flow, run, params, steps } = await (guarded ??= guardedInput());

  function step(name: string): StepView {
    if (Object.hasOwn(steps, name)) return steps[name]!;
    throw new Error(`there is no step ${name}; the steps are ${Object.keys(steps).join(", ")}`);
  }

  function requireCompleted(name: string): StepOutput {
    const { outcome } = step(name);
    if (outcome.status === "completed" || outcome.status === "restored") return outcome.output;
    throw new Error(`cannot read the step ${name}: it is ${outcome.status}`);
  }

  return {
    flow,
    run,
    params: Object.freeze(params),
    step,
    requireCompleted,
    requireAvailable: requireCompleted,
    query: (name, query) => ask<Json>({ type: "query", step: name, query }).then(guardBinaryOutput),
    sent: (name) => ask<Json>({ type: "sent", step: name }),
  };
}

/** Marks a literal as the name of a step. */
export function stepName<Name extends string>(name: Name): Name {
  return name;
}

/** Whether a step's body is that of a process. */
export function isProcessExecBody(body: unknown): body is ProcessBody {
  return (body as Partial<ProcessBody> | null)?.kind === "process.exec";
}

/** Whether a step's body is that of a browser action, which is tagged with its `op`. */
export function isBrowserBody(body: unknown): body is JsonObject & { op: string } {
  const op = (body as { op?: unknown } | null)?.op;
  return typeof op === "string" &&
    /^(browser\.)?(navigate|extract|click|type|select|press|wait|back|snapshot|screenshot|code)$/
      .test(op);
}

export { headline, readable };
