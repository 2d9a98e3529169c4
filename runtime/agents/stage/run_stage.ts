/** One stage, from its slots to its accepted output. */
import { asRoteError, type RoteError } from "../../base/errors.ts";
import { sha256 } from "../../base/hash.ts";
import { mapValues } from "../../base/json.ts";
import { sealKnown } from "../../actions/process/sealed_output.ts";
import { CheckCycle, type OutputCheck, rejectedIf } from "../checks/check.ts";
import { compileSchema } from "../checks/schema.ts";
import { asEnding, ending } from "../endings.ts";
import { type Agent, createAgent } from "./agents.ts";
import type { AcceptedOutput, Brief, StageHost } from "./brief.ts";
import { openBroker } from "./broker.ts";
import { Clock } from "./clock.ts";
import { Controls } from "./controls.ts";
import { StageDirectories } from "./directories.ts";
import { FileMarks } from "./file_marks.ts";
import { localContext } from "./local_context.ts";
import { tryPlay } from "./play_first.ts";
import { paragraphs, promptOf, questionOf } from "./prompt.ts";
import { Scripts } from "./scripts.ts";
import { subflowTool } from "./subflow_tool.ts";
import { StageTrace } from "./trace.ts";
import { workTools } from "./work_tools.ts";

const TMP_POLL_MILLISECONDS = 2000;

type Local = Awaited<ReturnType<typeof localContext>>;

/** Throws a `RoteError` whose details name the cause, or the reason of the host's signal. */
export async function runStage(brief: Brief, host: StageHost): Promise<AcceptedOutput> {
  const local = await localContext(brief, host.warn);
  const { sealer } = host.gateway.vault;
  const inputs = await Promise.all(brief.inputs.map(async (input) => ({
    ...input,
    bytes: await sealer.restoreBytes(input.bytes as Uint8Array<ArrayBuffer>),
  })));
  using directories = new StageDirectories({ ...brief, inputs }, local.skills);
  return await new StageRun(brief, directories, host).run(local);
}

class StageRun {
  readonly #brief: Brief;
  readonly #directories: StageDirectories;
  readonly #host: StageHost;
  readonly #cycle: CheckCycle;
  readonly #clock: Clock;
  readonly #controls: Controls;
  readonly #scripts: Scripts;
  /** Ends what the stage has under way. */
  readonly #over = new AbortController();
  readonly #signal: AbortSignal;
  #trace: StageTrace | undefined;
  #agent: Agent | undefined;
  #isByPlay = false;
  #wasReminded = false;

  constructor(brief: Brief, directories: StageDirectories, host: StageHost) {
    const { redactor } = host.gateway.vault;
    this.#brief = brief;
    this.#directories = directories;
    this.#host = {
      ...host,
      note: (note) => host.note(redactor.value({ ...note, attempt: this.#cycle.attempt })),
    };
    this.#cycle = new CheckCycle(brief.options.retries.value, this.#host.note);
    this.#clock = new Clock(brief.options.timeout.value);
    this.#controls = new Controls(brief);
    this.#scripts = new Scripts(brief, directories, this.#host);
    this.#signal = AbortSignal.any([
      host.signal,
      this.#clock.signal,
      this.#controls.givenUp,
      this.#over.signal,
    ]);
  }

  async run(local: Local): Promise<AcceptedOutput> {
    const { note, signal } = this.#host;
    const options = mapValues(this.#brief.options, ({ value }) => value);
    note({
      type: "stage_start",
      received: this.#directories.inputNames(),
      options,
      skills: local.skills.map(({ name }) => name),
    });
    const watch = setInterval(() => this.#watchTmp(), TMP_POLL_MILLISECONDS);
    try {
      const output = await this.#produce(local);
      const facts = this.#facts(output?.text);
      note({
        type: "stage_end",
        cause: "success",
        ...facts,
        sha256: output && await sha256(output.text),
      });
      return { output, choice: this.#controls.choice, answer: this.#controls.answer, facts };
    } catch (thrown) {
      signal.throwIfAborted();
      const error = asEnding(asRoteError(thrown));
      await this.#reportFailure(error);
      note({
        type: "stage_end",
        cause: error.details.cause,
        reason: error.message,
        ...this.#facts(),
      });
      throw error;
    } finally {
      clearInterval(watch);
    }
  }

  async #produce(local: Local): Promise<AcceptedOutput["output"]> {
    const [brief, directories] = [this.#brief, this.#directories];
    const [host, signal] = [this.#host, this.#signal];
    await this.#scripts.hook("before");
    const trace = this.#trace = await StageTrace.open(brief, directories, host);
    const tools = [
      ...workTools(directories, { trace, vault: host.gateway.vault, signal }),
      ...brief.subflows.length > 0
        ? [subflowTool(brief, { directories, host, signal, clock: this.#clock })]
        : [],
      ...this.#controls.tools(),
    ];
    await using broker = openBroker({ brief, directories, host, trace, tools, signal });
    using _ending = { [Symbol.dispose]: () => this.#over.abort() };
    const agent = this.#agent = createAgent({
      brief,
      directories,
      host,
      tools,
      signal,
      prompt: promptOf(brief, directories, local),
    });
    const marks = new FileMarks(directories, host.gateway.vault);
    const round = async (message?: string) => {
      await this.#clock.running(() => agent.work(message).then(broker.settled))
        .finally(() => host.signal.aborted || marks.restore());
      this.#watchTmp();
      signal.throwIfAborted();
    };
    if (brief.alternatives) {
      return void await this.#cycle.until([this.#controls.choiceCheck()], round);
    }
    const text = await this.#accept(round);
    if (brief.question !== undefined) {
      this.#controls.isAsked = true;
      const question = questionOf(brief);
      await this.#cycle.until(
        [this.#controls.answerCheck()],
        (feedback) => round(paragraphs([question, feedback])),
      );
    }
    await this.#scripts.hook("success");
    if (this.#output() !== text) throw ending("fault", "the output changed after it was accepted");
    return { extension: directories.extension, text: await sealKnown(text, host.gateway.vault) };
  }

  /** Gives the text that the checks have seen. */
  async #accept(round: (message?: string) => Promise<void>): Promise<string> {
    const [{ play, schema }, directories, host] = [this.#brief, this.#directories, this.#host];
    let text = "";
    const present: OutputCheck = {
      kind: "output",
      judge() {
        const read = directories.readOutput();
        if ("problem" in read) {
          return rejectedIf(`The file $OUTPUT ${read.problem}. Write your result to it.`);
        }
        text = read.text;
        return rejectedIf(
          host.gateway.vault.namedRedactor.text(text) !== text &&
            "$OUTPUT holds a secret. Take it out.",
        );
      },
    };
    const faultsIn = schema && compileSchema(schema);
    const fitting: OutputCheck[] = !faultsIn ? [] : [{
      kind: "schema",
      judge() {
        const faults = faultsIn(text);
        return rejectedIf(
          faults.length > 0 && ["The output does not fit its schema:", ...faults].join("\n- "),
        );
      },
    }];
    const judging = [
      ...fitting,
      ...this.#brief.checksOf?.(() => text) ?? [],
      ...this.#scripts.gates(),
    ];
    const setting = { directories, host, trace: this.#trace!, signal: this.#signal };
    const tried = play === undefined
      ? undefined
      : await tryPlay(play, { ...setting, checks: [present, ...judging] });
    this.#isByPlay = tried?.isAccepted ?? false;
    if (this.#isByPlay) return text;
    await this.#cycle.until(
      [present, ...this.#controls.checklistCheck(), ...judging],
      async (feedback) => {
        await round(feedback ?? tried?.caution);
        if (this.#brief.isOutputOptional && directories.outputStamp() === undefined) {
          directories.replaceOutput("");
        }
        const reminder = this.#tmpReminder();
        if (reminder) await round(reminder);
      },
    );
    return text;
  }

  #output(): string | undefined {
    const read = this.#directories.readOutput();
    return "text" in read ? read.text : undefined;
  }

  /** Only an agent with a session is reminded: any other would have to do its whole task again. */
  #tmpReminder(): string | undefined {
    const names = this.#directories.tmpNames();
    if (
      this.#wasReminded || names.length === 0 || !this.#agent!.hasSession || this.#brief.tmp.shared
    ) return undefined;
    this.#wasReminded = true;
    return `$TMP is deleted when this stage ends, and still holds ${
      names.slice(0, 20).join(", ")
    }. Move what must be kept, and then stop.`;
  }

  #watchTmp(): void {
    const { limit } = this.#brief.tmp;
    if (this.#directories.tmpSize() <= limit) return;
    this.#over.abort(
      ending("fault", `$TMP holds more than ${limit} bytes`, {
        hint: "tmp-max-bytes in ASSEMBLY.md raises the limit",
      }),
    );
  }

  /** Runs the failure hook. The stage's outcome stays the same, whatever the hook does. */
  async #reportFailure({ message, details }: RoteError): Promise<void> {
    if (!this.#brief.hooks.failure) return;
    const REASON = this.#directories.show(
      "reason.txt",
      `${this.#host.gateway.vault.redactor.text(message)}\n`,
    );
    await this.#scripts.hook("failure", { CAUSE: String(details.cause), REASON }).catch(() =>
      this.#host.signal.throwIfAborted()
    );
  }

  #facts(output?: string): AcceptedOutput["facts"] {
    const by = this.#isByPlay && { play: this.#brief.play! };
    return {
      attempts: this.#cycle.attempt,
      tokens: this.#agent?.tokens ?? 0,
      ...by,
      ...this.#trace?.close(output),
    };
  }
}
