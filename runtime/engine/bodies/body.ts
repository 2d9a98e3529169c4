/** Runs the code below a Play's frontmatter. */
import type {
  BodyRequest,
  BodyStart,
  OutputMode,
  PresentationInput,
} from "../../../sdk/ts/messages.ts";
import { RoteError } from "../../base/errors.ts";
import { fileUrlOf } from "../../base/home.ts";
import { parseJson, stringifyJson } from "../../base/json.ts";
import { bodyFileOf, packageEntries } from "../../plays/format/play.ts";
import { evaluateOne, scopeOn } from "../../query/evaluate.ts";
import { hasMark } from "../../query/sealed_marks.ts";
import {
  DenoSandbox,
  type DenoSandboxOptions,
  type SandboxListener,
} from "../../sandbox/deno_sandbox.ts";
import { resealed } from "../secret_values.ts";
import { answerCheckOf } from "../answers/mod.ts";
import { type BodyOutput, Broker, WithTraps } from "./broker.ts";
import { Exchanges } from "./exchanges.ts";
import type { NodeSuccess, PlayScope } from "../play_scope.ts";
import { presentationInput, redactorFor, redactParameter } from "./presentation_input.ts";
import { isHalted } from "../runs/halts.ts";
import { sentByStep, writesText } from "../runs/writes.ts";
import type { ScriptEnd } from "./script.ts";
import type { RunSetting } from "../step_kind.ts";

export interface BodyOptions {
  /** The words of the command line. */
  words?: string[];
  /** The arguments that a script gets, with its parameters in their declared order. */
  positionals: string[];
  mode?: OutputMode;
  /** Whether `onLog` writes to a terminal. */
  animate?: boolean;
  onLog(text: string): void;
}

export interface BodyRun {
  /** Undefined if no code ran. */
  output?: BodyOutput;
  error?: RoteError;
  /** A rehearsal withheld a write, so there is no true result. */
  wasWithheld: boolean;
}

export class Body implements AsyncDisposable {
  readonly #options: BodyOptions;
  readonly #sandbox: DenoSandbox | undefined;
  readonly #seconds: number;
  readonly #sandboxOptions: DenoSandboxOptions | undefined;

  /** The sandbox starts now and is told what to load later, so that its start-up overlaps the steps. */
  constructor({ play, gateway, unconfined, signal }: RunSetting, options: BodyOptions) {
    this.#options = options;
    this.#seconds = play.bodyTimeoutMs ? play.bodyTimeoutMs / 1000 : gateway.config.body_timeout;
    if (play.body !== "presentation" && play.body !== "typescript") return;
    const words = play.body === "typescript" ? options.positionals : options.words ?? [];
    this.#sandboxOptions = {
      ...options,
      folder: play.folder,
      readable: packageEntries(play),
      words: redactorFor({ play, gateway }).value(words),
      seconds: this.#seconds,
      memoryMiB: gateway.config.body_memory,
      unconfined,
      signal,
    };
    this.#sandbox = new DenoSandbox(gateway.home, this.#sandboxOptions);
  }

  static async runOnce(frame: PlayScope): Promise<BodyRun> {
    const { inputs: { positionals }, run: { onLog } } = frame;
    const options = { words: positionals, positionals, mode: "json", onLog } as const;
    await using body = new Body(frame.setting, options);
    return await body.run(frame);
  }

  /** Why a body in TypeScript cannot be parsed or linked, if it cannot. */
  static async loadFault(setting: RunSetting): Promise<string | undefined> {
    await using body = new Body(setting, { positionals: [], onLog() {} });
    const broker = new Broker(() => Promise.resolve(null));
    const entry = fileUrlOf(bodyFileOf(setting.play));
    await body.#sandbox!.run({ entry, input: {} as PresentationInput, checkOnly: true }, broker);
    return broker.thrown?.replaceAll(entry, bodyFileOf(setting.play).split("/").at(-1)!);
  }

  /** The output is redacted, since a secret may be in the code's own text or in its arguments. */
  async run(frame: PlayScope): Promise<BodyRun> {
    const { output: printed, ...rest } = await this.#run(frame);
    const { redactor } = frame.setting.gateway.vault;
    const output = printed && await resealed({ ...printed }, frame.setting);
    const holdsSecret = output && redactor.find(stringifyJson(output)) !== undefined;
    return { ...rest, output: holdsSecret ? redactor.forData.value({ ...output }) : output };
  }

  async #run(frame: PlayScope): Promise<BodyRun> {
    const { play } = frame;
    const stop = await frame.stopAtStart();
    const isStopped = frame.run.isStopped && frame.prefix === "";
    if (stop || isStopped || play.steps.some(({ name }) => isHalted(frame.node(name)))) {
      return { error: stop, wasWithheld: false };
    }
    if (play.body !== undefined && play.body !== "presentation") {
      return await this.#runScriptPlay(frame);
    }
    const wasWithheld = play.steps.map(({ name }) => frame.node(name))
      .some((node) => node.status === "completed" && "withheld" in (node.handle as NodeSuccess));
    // A presentation would throw for the answers that a rehearsal does not have.
    if (play.body === undefined || wasWithheld) return { wasWithheld };
    const broker = new Broker((request) => answerPresentation(frame, request));
    const hint = play.steps.length === 0
      ? undefined
      : "its steps have run: once it is mended, --resume latest --force-resume repeats none of them";
    using exchanges = new Exchanges(broker);
    const start = await this.#startOf(frame);
    const error = await broker.settle(play.name, await this.#sandbox!.run(start, exchanges), hint);
    const misuse = error ? undefined : await this.#checkMarks(frame, exchanges, start);
    if (misuse) return { error: misuse, wasWithheld };
    return { output: broker.output, error, wasWithheld };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#sandbox?.[Symbol.asyncDispose]();
  }

  async #runScriptPlay(frame: PlayScope): Promise<BodyRun> {
    const start = this.#sandbox && await this.#startOf(frame);
    let [writes, misuse] = [0, Promise.resolve<RoteError | undefined>(undefined)];
    const check = () =>
      misuse = misuse.then((found) => found ?? this.#checkMarks(frame, exchanges, start));
    const services = new (await import("./script_services.ts")).ScriptServices(frame, async () => {
      // Each check runs the script from its start, so only the writes 1, 2, 4, 8 and so on wait for one.
      if (exchanges.haveMarks && Number.isInteger(Math.log2(++writes))) check();
      const found = await misuse;
      if (found) throw found;
      if (frame.run.isStopped) {
        throw new RoteError("step_failed", "the run has stopped, so it may not write");
      }
    });
    const broker = new Broker((request) => services.answer(request));
    using exchanges: Exchanges = new Exchanges(broker);
    const { problem, hint } = await this.#execute(frame, start, { broker, exchanges }).finally(() =>
      services.close()
    );
    const error = await broker.settle(frame.play.name, problem, hint);
    const found = await (error ? misuse : check());
    const { wasWithheld } = services;
    if (found) return { error: found, wasWithheld };
    if (!wasWithheld || error?.code !== "body_failed") {
      return { output: broker.output, error, wasWithheld };
    }
    const { warn } = frame.setting;
    warn(`the rehearsal ends early, for want of the answer to a write: ${error.message}`);
    return { output: broker.output, wasWithheld };
  }

  /** A script in TypeScript has a `start`, and runs in the sandbox. Any other is a process. */
  async #execute(
    frame: PlayScope,
    start: BodyStart | undefined,
    { broker, exchanges }: { broker: Broker; exchanges: Exchanges },
  ): Promise<ScriptEnd> {
    if (start) return { problem: await this.#sandbox!.run(start, exchanges) };
    const { runScript } = await import("./script.ts");
    const listener = frame.play.body === "python" ? exchanges : broker;
    return runScript(frame, broker, { ...this.#options, seconds: this.#seconds, listener });
  }

  async #startOf(frame: PlayScope): Promise<BodyStart> {
    const input = presentationInput(frame);
    return {
      entry: fileUrlOf(bodyFileOf(frame.play)),
      input,
      traps: (await answerCheckOf(frame.prepared))?.traps.inSteps(input),
      words: redactorFor(frame.setting).value(this.#options.words ?? []),
      animate: this.#options.animate,
    };
  }

  /** Gives an error if the body computes with a credential's mark. Python has no `start`. */
  async #checkMarks(
    frame: PlayScope,
    exchanges: Exchanges,
    start: BodyStart | undefined,
  ): Promise<RoteError | undefined> {
    if (!exchanges.haveMarks && !holdsMark(start?.input)) return undefined;
    const [now, seconds] = [Date.now(), this.#seconds];
    const rerun = async (text: string, listener: SandboxListener) => {
      if (!start) {
        return (await import("./script.ts")).rerunPython(frame, listener, { now, seconds });
      }
      const options = { ...this.#sandboxOptions!, unconfined: false, onLog() {} };
      await using sandbox = new DenoSandbox(frame.setting.gateway.home, options);
      return await sandbox.run(parseJson(text) as unknown as BodyStart, listener);
    };
    const { checkMarks } = await import("./mark_check.ts");
    const text = stringifyJson({ ...start, rerunAt: now });
    return await checkMarks(frame, { start: text, exchanges: exchanges.all(), rerun });
  }
}

function holdsMark(value: unknown): boolean {
  if (typeof value === "string") return hasMark(value);
  return typeof value === "object" && value !== null && Object.values(value).some(holdsMark);
}

async function answerPresentation(frame: PlayScope, request: BodyRequest): Promise<WithTraps> {
  if (request.type === "report") return new WithTraps(writesText(frame));
  if (request.type === "sent") return new WithTraps(sentByStep(frame, request.step));
  if (request.type !== "query") {
    throw new RoteError("not_granted", "a presentation can only read its steps", {
      hint: "do the work in a step, or set metadata.execution_model to legacy",
    });
  }
  const { step, query } = request;
  const answers = await answerCheckOf(frame.prepared);
  answers?.beforeQuery(step, query, frame);
  const { redactor } = frame.setting.gateway.vault;
  const scope = scopeOn(step, frame.scope());
  // The whole of an answer can be shown whatever it is, as it is no field that passes for data.
  if (query.trim() === ".") scope.input = undefined;
  // A query can encode what it reads, so a secret must be gone before it runs.
  const variable = (name: string) => redactParameter(scope.variable(name), redactor);
  const options = { scope: { ...scope, variable }, label: `@${step}{${query}}`, allowGaps: true };
  const found = await evaluateOne(frame.body(step), query, options);
  const result = parseJson(redactor.forData.json(found));
  return new WithTraps(result, answers?.traps.inResult(step, query, result));
}
