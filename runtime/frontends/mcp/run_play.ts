/** The one place in which the server runs a Play. */
import { invoke } from "../../api/operation.ts";
import { run, type RunInput } from "../../api/run.ts";
import { RoteError } from "../../base/errors.ts";
import { type JsonObject, stringifyJson } from "../../base/json.ts";
import { writeText } from "../../base/standard_streams.ts";
import { clip, oneLine, shellQuote } from "../../base/text.ts";
import { currentTime } from "../../base/time/clock.ts";
import { admitted, type Approver, requireApproval } from "../../engine/consent/approval.ts";
import { findRun, type PastRun } from "../../engine/runs/history.ts";
import { questionsIn } from "../../engine/runs/halts.ts";
import { clipped } from "../../engine/runs/writes.ts";
import { preparePlay } from "../../engine/prepare.ts";
import type { RunSetting } from "../../engine/step_kind.ts";
import type { WorkspaceRun } from "../../engine/workspace_run.ts";
import { bindParameters } from "../../plays/format/parameters.ts";
import { STEP_KINDS } from "../step_kinds.ts";
import type { Ask } from "./consent.ts";
import { namesFiles } from "./local_files.ts";
import type { ToolContext } from "./tool.ts";

/** A model reads the reply, and a loop can make thousands. */
const MOST_WRITES = 20;

export async function runPlay(input: RunInput, context: ToolContext): Promise<object> {
  const { client, ask, progress } = context;
  const labels = client ? { client: clip(oneLine(client), 100) } : undefined;
  await using pending = await invoke(run, { ...input, labels }, context);
  // References are resolved first, so that the user approves the values that the run gets.
  const paused = input.resume === undefined ? undefined : pausedRun(pending.setting, input.resume);
  const values = { ...paused?.parameters, ...await pending.values() };
  // A request brings only one answer. So once the user has admitted a Play from elsewhere, the
  // `approve` that `admitted` gives answers the later questions.
  const asking = approver(pending.setting, values, ask);
  const { setting, approve = asking } = await admitted(pending.setting, asking);
  pending.setting = setting;
  if (namesFiles(setting.play, values)) {
    const effects = await requireApproval(await preparePlay(setting, STEP_KINDS), approve);
    if (effects.length === 0) await approve(["read local files that these values name"], "");
  }
  const done = await pending.start(STEP_KINDS, {
    approve,
    mode: "json",
    onLog: (text) => void writeText("stderr", `${text.trimEnd()}\n`),
    onEvent(event) {
      if ("node" in event) progress(`${event.node.path.slice(1)} ${event.type}`);
    },
  });
  return resultOf(done, setting);
}

/** Whether a failed run is safe to go on with is for the user to judge. */
function pausedRun({ play, gateway }: RunSetting, id: string): PastRun {
  const found = findRun(gateway.home, id, play);
  if (found.status === "paused") return found;
  throw new RoteError(
    "usage",
    `${found.row.id} waits for no answer: its status is ${found.status}`,
  );
}

function approver({ play, gateway, rehearse }: RunSetting, values: JsonObject, ask: Ask): Approver {
  return async (effects, grant) => {
    const name = shellQuote(play.name);
    const bound = bindParameters(play, values, { folder: Deno.cwd(), now: currentTime() });
    const inputs = Object.entries(gateway.vault.redactor.value(bound))
      .map(([key, value]) => `  ${key} = ${stringifyJson(value)}`);
    const canLast = grant !== "" && !rehearse;
    const always = await ask({
      lines: [
        `Run the Play ${play.name}? It will`,
        ...effects.map((effect) => `  ${effect}`),
        ...inputs.length > 0 ? ["with", ...inputs] : [],
      ],
      subject: [play.digest, grant, values, rehearse ?? false],
      option: canLast ? "Allow later runs too, with any input, until the Play changes" : undefined,
      refusal: {
        code: "approval_required",
        what: `${play.name} would ${effects.join("; ")}`,
        instead: grant === ""
          ? `the user can run ${name} in a terminal`
          : `in a terminal, the user can allow it with rote play approve ${name}`,
      },
    });
    return always || "once";
  };
}

/** A run that simply succeeded gives its result and little else. */
function resultOf(run: WorkspaceRun, { play, rehearse }: RunSetting) {
  const { id, status, steps, output, withheld, error, kept } = run;
  const questions = questionsIn(error);
  if (questions.length > 0) {
    const again = rehearse ? "the same parameters, rehearse" : `resume ${id}`;
    const hint = `call run_play with play ${play.name}, ${again} and answers {NAME: VALUE}`;
    const pause = new RoteError("answer_needed", "the run is paused at these questions", { hint });
    return { response: kept && `@${kept.id}`, run_id: id, status, questions, error: pause };
  }
  const notable = Object.entries(steps)
    .filter(([, step]) => step.status !== "completed" || step.degraded);
  const writes = run.write && !rehearse ? run.writes() : undefined;
  return {
    response: kept && `@${kept.id}`,
    run_id: id,
    status,
    result: output?.result,
    text: output?.result === undefined && output?.human || undefined,
    steps: !output ? steps : notable.length > 0 ? Object.fromEntries(notable) : undefined,
    writes: writes?.slice(0, MOST_WRITES).map(clipped),
    more_writes: Math.max(0, (writes?.length ?? 0) - MOST_WRITES) || undefined,
    withheld: rehearse ? withheld : undefined,
    error,
  };
}
