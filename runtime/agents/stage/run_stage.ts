/** One stage, from its slots to its accepted output. */
import { asRoteError, type RoteError } from "../../base/errors.ts";
import { sha256 } from "../../base/hash.ts";
import { mapValues } from "../../base/json.ts";
import { sealKnown } from "../../actions/process/sealed_output.ts";
import { CheckCycle, type OutputCheck, rejectedIf } from "../checks/check.ts";
import { schemaCheck } from "../checks/schema.ts";
import { asEnding, ending } from "../endings.ts";
import { type Agent, createAgent } from "./agents.ts";
import type { AcceptedOutput, Brief, StageContext, StageHost } from "./brief.ts";
import { openBroker } from "./broker.ts";
import { Clock } from "./clock.ts";
import { Controls } from "./controls.ts";
import { StageDirectories } from "./directories.ts";
import { markRestorer } from "./file_marks.ts";
import { type LocalContext, localContext } from "./local_context.ts";
import { tryPlay } from "./play_first.ts";
import { paragraphs, promptOf, questionOf } from "./prompt.ts";
import { gateChecks, runHook } from "./scripts.ts";
import { subflowTool } from "./subflow_tool.ts";
import { StageTrace } from "./trace.ts";
import { workTools } from "./work_tools.ts";

const TMP_POLL_MILLISECONDS = 2000;

/** Throws a `RoteError` whose details name the cause, or the reason of the host's signal. */
export async function runStage(brief: Brief, host: StageHost): Promise<AcceptedOutput> {
  const local = await localContext(brief, host.warn);
  const { sealer } = host.gateway.vault;
  const inputs = await Promise.all(brief.inputs.map(async (input) => ({
    ...input,
    bytes: await sealer.restoreBytes(input.bytes),
  })));
  using directories = new StageDirectories({ ...brief, inputs }, local.skills);
  return await new StageRun(brief, directories, host).run(local);
}

class StageRun {
  readonly #stage: StageContext;
  readonly #cycle: CheckCycle;
  readonly #clock: Clock;
  readonly #controls: Controls;
  /** Ends what the stage has under way. */
  readonly #over = new AbortController();
  #trace: StageTrace | undefined;
  #agent: Agent | undefined;
  #isByPlay = false;
  #hasPlayStopped = false;
  #wasReminded = false;

  constructor(brief: Brief, directories: StageDirectories, host: StageHost) {
    const { redactor } = host.gateway.vault;
    const note: StageHost["note"] = (note) =>
      host.note(redactor.value({ ...note, attempt: this.#cycle.attempt }));
    const signal = AbortSignal.any([host.signal, this.#over.signal]);
    this.#stage = { brief, directories, host: { ...host, note }, signal };
    this.#cycle = new CheckCycle(brief.options.retries.value, note);
    this.#clock = new Clock(brief.options.timeout.value, this.#over);
    this.#controls = new Controls(brief, this.#over);
  }

  async run(local: LocalContext): Promise<AcceptedOutput> {
    const { brief, directories, host: { note, signal } } = this.#stage;
    const options = mapValues(brief.options, ({ value }) => value);
    const skills = local.skills.map(({ name }) => name);
    note({ type: "stage_start", received: directories.inputNames(), options, skills });
    const watch = setInterval(() => this.#watchTmp(), TMP_POLL_MILLISECONDS);
    try {
      const output = await this.#produce(local);
      const facts = this.#facts(output?.text);
      if (this.#hasPlayStopped) await this.#teachPlay();
      const digest = output && await sha256(output.text);
      note({ type: "stage_end", cause: "success", ...facts, sha256: digest });
      return { output, choice: this.#controls.choice, answer: this.#controls.answer, facts };
    } catch (thrown) {
      signal.throwIfAborted();
      const error = asEnding(asRoteError(thrown));
      await this.#reportFailure(error);
      const { message: reason, details: { cause } } = error;
      note({ type: "stage_end", cause, reason, ...this.#facts() });
      throw error;
    } finally {
      clearInterval(watch);
    }
  }

  async #produce(local: LocalContext): Promise<AcceptedOutput["output"]> {
    const stage = this.#stage;
    const { brief, directories, host, signal } = stage;
    await runHook(stage, "before");
    const trace = this.#trace = await StageTrace.open(stage);
    const subflow = brief.subflows.length > 0 ? [subflowTool(stage, this.#clock)] : [];
    const tools = [...workTools(stage, trace), ...subflow, ...this.#controls.tools()];
    await using broker = openBroker({ ...stage, trace, tools });
    using _ending = { [Symbol.dispose]: () => this.#over.abort() };
    const agent = this.#agent = createAgent({ ...stage, tools, prompt: promptOf(stage, local) });
    const restoreMarks = markRestorer(stage);
    const round = async (message?: string) => {
      await this.#clock.running(() => agent.work(message).then(broker.settled))
        .finally(() => host.signal.aborted || restoreMarks());
      this.#watchTmp();
      signal.throwIfAborted();
    };
    if (brief.alternatives) {
      return void await this.#cycle.until([this.#controls.choiceCheck()], round);
    }
    const text = await this.#accept(round);
    if (brief.question !== undefined) {
      this.#controls.isAsked = true;
      const ask = (feedback?: string) => round(paragraphs([questionOf(brief), feedback]));
      await this.#cycle.until([this.#controls.answerCheck()], ask);
    }
    await runHook(stage, "success");
    const read = directories.readOutput();
    if ("problem" in read || read.text !== text) {
      throw ending("fault", "the output changed after it was accepted");
    }
    return { extension: directories.extension, text: await sealKnown(text, host.gateway.vault) };
  }

  /** Gives the text that the checks have seen. */
  async #accept(round: (message?: string) => Promise<void>): Promise<string> {
    const stage = { ...this.#stage, trace: this.#trace! };
    const { brief: { play, schema, checksOf, isOutputOptional }, directories, host } = stage;
    let text = "";
    const present: OutputCheck = {
      kind: "output",
      judge() {
        const read = directories.readOutput();
        if ("problem" in read) {
          return rejectedIf(`The file $OUTPUT ${read.problem}. Write your result to it.`);
        }
        text = read.text;
        const holdsSecret = host.gateway.vault.namedRedactor.text(text) !== text;
        return rejectedIf(holdsSecret && "$OUTPUT holds a secret. Take it out.");
      },
    };
    const judging = [
      ...schema ? [schemaCheck(schema, () => text)] : [],
      ...checksOf?.(() => text) ?? [],
      ...gateChecks(stage),
    ];
    const tried = play === undefined
      ? undefined
      : await tryPlay(play, [present, ...judging], stage);
    this.#isByPlay = tried?.isAccepted ?? false;
    this.#hasPlayStopped = tried?.hasStopped ?? false;
    if (this.#isByPlay) return text;
    const checks = [present, ...this.#controls.checklistCheck(), ...judging];
    await this.#cycle.until(checks, async (feedback) => {
      await round(feedback ?? tried?.caution);
      if (isOutputOptional && directories.outputStamp() === undefined) {
        directories.replaceOutput("");
      }
      const reminder = this.#tmpReminder();
      if (reminder) await round(reminder);
    });
    return text;
  }

  /** Comes after the trace is closed, so that the compiler refuses work that was not mechanical. */
  async #teachPlay(): Promise<void> {
    const { teachPlay } = await import("./teach_play.ts");
    await teachPlay(this.#stage.brief.play!, this.#trace!.workspace, this.#stage);
  }

  /** Only an agent with a session is reminded: any other would have to do its whole task again. */
  #tmpReminder(): string | undefined {
    const { brief, directories } = this.#stage;
    if (this.#wasReminded || !this.#agent!.hasSession || brief.tmp.shared) return undefined;
    const names = directories.tmpNames().slice(0, 20).join(", ");
    if (names === "") return undefined;
    this.#wasReminded = true;
    return `$TMP is deleted when this stage ends, and still holds ${names}. Move what must be kept, and then stop.`;
  }

  #watchTmp(): void {
    const { brief: { tmp: { limit } }, directories } = this.#stage;
    if (directories.tmpSize() <= limit) return;
    const hint = "tmp-max-bytes in ASSEMBLY.md raises the limit";
    this.#over.abort(ending("fault", `$TMP holds more than ${limit} bytes`, { hint }));
  }

  /** Runs the failure hook. The stage's outcome stays the same, whatever the hook does. */
  async #reportFailure({ message, details }: RoteError): Promise<void> {
    const { brief, directories, host } = this.#stage;
    if (!brief.hooks.failure) return;
    const REASON = directories.show("reason.txt", `${host.gateway.vault.redactor.text(message)}\n`);
    await runHook(this.#stage, "failure", { CAUSE: String(details.cause), REASON })
      .catch(() => host.signal.throwIfAborted());
  }

  #facts(output?: string): AcceptedOutput["facts"] {
    return {
      attempts: this.#cycle.attempt,
      tokens: this.#agent?.tokens ?? 0,
      ...this.#isByPlay && { play: this.#stage.brief.play! },
      ...this.#trace?.close(output),
    };
  }
}
