/** Tries a stage's Play, under the checks that its model would face. */
import { needsCaller, RoteError } from "../../base/errors.ts";
import { parseArgumentJson } from "../../base/json.ts";
import { clip, oneLine } from "../../base/text.ts";
import { runPlay } from "../../engine/run_play.ts";
import { blocked, judge, type OutputCheck } from "../checks/check.ts";
import type { StageContext } from "./brief.ts";
import { StagePlay } from "./plays.ts";
import { outputOf, type StageTrace } from "./trace.ts";

/** `caution` is what the model must know before it takes over. */
type PlayFirstResult = {
  isAccepted: boolean;
  caution?: string;
  /** The Play stopped, and its requests are in the stage's workspace, where the model goes on. */
  hasStopped?: boolean;
};

export async function tryPlay(
  name: string,
  checks: OutputCheck[],
  stage: StageContext & { trace: StageTrace },
): Promise<PlayFirstResult> {
  const { directories, host } = stage;
  const { run, problem, mayHaveWritten, done } = await produce(name, stage);
  const finding = problem === undefined
    ? await judge(checks, host.note)
    : { verdict: "reject", text: problem };
  const reason = "text" in finding ? finding.text : undefined;
  host.note({ type: "play", play: name, child: run, accepted: reason === undefined, reason });
  if (reason === undefined) return { isAccepted: true };
  if (finding.verdict === "block") throw blocked(reason);
  host.warn(`the model takes over from the Play ${name}: ${clip(oneLine(reason), 400)}`);
  directories.replaceOutput();
  if (done) return { isAccepted: false, caution: handOver(problem!, done), hasStopped: true };
  const caution =
    `A program tried this task before you, and failed. It may have made some of the changes already, so look before you repeat one. Its failure:\n${reason}`;
  return { isAccepted: false, caution: mayHaveWritten ? caution : undefined };
}

function handOver(reason: string, done: string[]): string {
  const work = done.length === 0 ? "It has sent nothing." : [
    "Its requests are in `rote ls`. Use their responses, and repeat no write that is already made:",
    ...done,
  ].join("\n- ");
  return `A program began this task, and stopped:\n${reason}\n\n${work}\n\nFinish the task from there.`;
}

/** `done` says what each `@N` is, if the run has stopped and was copied into the workspace. */
async function produce(
  name: string,
  stage: StageContext & { trace: StageTrace },
): Promise<{ run?: string; problem?: string; mayHaveWritten?: boolean; done?: string[] }> {
  const { directories, host, trace, signal } = stage;
  try {
    const staged = await StagePlay.open(name, stage);
    const taken = Object.entries(trace.variables).filter(([key]) =>
      staged.play.parameters.some((one) => one.name === key)
    );
    const values = staged.confined(Object.fromEntries(taken), directories.folder);
    const done = await staged.run(
      values,
      (setting, request) => runPlay(setting, host.kinds!, { ...request, values }),
    );
    const problem = done.error?.message ??
      (done.status === "partial" ? "it did only a part of its work" : undefined);
    const isUnwritten = problem === undefined && directories.outputStamp() === undefined;
    if (isUnwritten && done.output?.result !== undefined) {
      const output = outputOf(parseArgumentJson(done.payload()), directories.extension);
      directories.replaceOutput(await host.gateway.vault.sealer.restore(output));
    }
    const ended = { run: done.id, problem, mayHaveWritten: done.write };
    if (!done.error || !needsCaller(done.error) || staged.play.steps.length === 0) return ended;
    const { copyRun } = await import("../../lifecycle/learning/run_requests.ts");
    return await copyRun(staged.setting(), done, trace.workspace).then(
      ({ lines }) => ({ ...ended, done: lines }),
      // The model must still hear that there may have been writes.
      (error) => error instanceof RoteError ? ended : Promise.reject(error),
    );
  } catch (error) {
    signal.throwIfAborted();
    if (!(error instanceof RoteError)) throw error;
    return { problem: [error.message, error.hint ?? []].flat().join("; ") };
  }
}
