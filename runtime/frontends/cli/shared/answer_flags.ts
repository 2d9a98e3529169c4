/** How the command line takes the answers to a Play's questions. */
import { io } from "../../../base/io.ts";
import type { RunRequest } from "../../../engine/run_play.ts";
import { usageError } from "../command.ts";

export const ANSWER_FLAG = {
  answer: { value: "NAME=VALUE", repeats: true, help: "Answer the question of an ask step" },
} as const;

export function answersOf(pairs: string[]): Record<string, string> | undefined {
  const answers = new Map<string, string>();
  for (const pair of pairs) {
    const [, name, value] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (name === undefined) throw usageError("the flag must have the form --answer NAME=VALUE");
    if (answers.has(name)) throw usageError(`${name} is answered twice`);
    answers.set(name, value!);
  }
  return answers.size > 0 ? Object.fromEntries(answers) : undefined;
}

/** Nothing unless a person is there to be asked. */
export function promptUnless(json: boolean): RunRequest["prompt"] {
  if (json || !io.stdin.isTerminal() || !io.stderr.isTerminal()) return undefined;
  return async (question, read) => (await import("../prompts.ts")).askQuestion(question, read);
}
