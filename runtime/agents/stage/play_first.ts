/** Tries a stage's Play, under the checks that its model would face. */
import { RoteError } from "../../base/errors.ts";
import { parseArgumentJson } from "../../base/json.ts";
import { clip, oneLine } from "../../base/text.ts";
import { runPlay } from "../../engine/run_play.ts";
import { blocked, judge, type OutputCheck } from "../checks/check.ts";
import type { StageContext } from "./brief.ts";
import { StagePlay } from "./plays.ts";
import { outputOf, type StageTrace } from "./trace.ts";

/** `caution` is what the model must know before it takes over. */
type PlayFirstResult = { isAccepted: boolean; caution?: string };

export async function tryPlay(
  name: string,
  checks: OutputCheck[],
  stage: StageContext & { trace: StageTrace },
): Promise<PlayFirstResult> {
  const { directories, host } = stage;
  const { run, problem, mayHaveWritten } = await produce(name, stage);
  const finding = problem === undefined
    ? await judge(checks, host.note)
    : { verdict: "reject", text: problem };
  const reason = "text" in finding ? finding.text : undefined;
  host.note({ type: "play", play: name, child: run, accepted: reason === undefined, reason });
  if (reason === undefined) return { isAccepted: true };
  if (finding.verdict === "block") throw blocked(reason);
  host.warn(`the model takes over from the Play ${name}: ${clip(oneLine(reason), 400)}`);
  directories.replaceOutput();
  const caution =
    `A program tried this task before you, and failed. It may have made some of the changes already, so look before you repeat one. Its failure:\n${reason}`;
  return { isAccepted: false, caution: mayHaveWritten ? caution : undefined };
}

async function produce(
  name: string,
  stage: StageContext & { trace: StageTrace },
): Promise<{ run?: string; problem?: string; mayHaveWritten?: boolean }> {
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
    return { run: done.id, problem, mayHaveWritten: done.write };
  } catch (error) {
    signal.throwIfAborted();
    if (!(error instanceof RoteError)) throw error;
    return { problem: [error.message, error.hint ?? []].flat().join("; ") };
  }
}
