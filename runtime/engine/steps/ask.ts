/** The step that takes its answer from the caller, and pauses the run if there is none yet. */
import { RoteError } from "../../base/errors.ts";
import { asText, type JsonObject, own, stringifyJson } from "../../base/json.ts";
import type { AskStep, Play } from "../../plays/format/play.ts";
import { questionName, readAnswer } from "../runs/given_answers.ts";
import { pauseFor } from "../runs/halts.ts";
import type { ReadySteps, RunQuestion, RunSetting, StepScope } from "../step_kind.ts";
import { resolveStepArguments } from "./arguments.ts";

export function askSteps(_steps: AskStep[], setting: RunSetting): Promise<ReadySteps<AskStep>> {
  const { play, gateway: { vault } } = setting;
  return Promise.resolve({
    effects: [],
    bindings: [],
    checkCredentials() {},
    writeOf: () => undefined,
    rehearse: () => Promise.reject(new Error("a question is no write")),
    async execute(step, { path, answers, scope, save }) {
      const name = questionName(path);
      const shown = vault.redactor.value(await questionOf(step, play, scope));
      const question: RunQuestion = { name, ...shown, answer_type: step.answerType };
      let answer = own(answers.given, name);
      if (answer === undefined) {
        const read = (text: string) => readAnswer(text, { name, step, setting });
        const typed = await answers.prompt?.(question, read);
        if (typed === undefined) throw pauseFor([question]);
        answer = stringifyJson(typed);
      }
      return save({ kind: "answer", action: `ask: ${question.question}` }, answer);
    },
  });
}

/** The question and its data, with their references resolved. */
export async function questionOf(step: AskStep, play: Play, scope: StepScope) {
  const { question } = await resolveStepArguments({ question: step.question }, play, scope);
  if (question === undefined) throw new RoteError("step_failed", `${step.question} has no value`);
  const data: JsonObject = await resolveStepArguments(step.data, play, scope);
  return { question: asText(question), data };
}
