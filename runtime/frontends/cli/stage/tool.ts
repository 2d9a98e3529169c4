import { askStage } from "../../broker/client.ts";
import { frontEndHere } from "../ask.ts";
import { command, type Outcome, usageError } from "../command.ts";

export function withReason(verb: string, summary: string, example: string) {
  const isAnswer = verb === "continue" || verb === "stop";
  return command({
    takes: "REASON...",
    summary,
    examples: [`rote stage ${verb} "${example}"`],
    run: (words) =>
      callTool(isAnswer ? "continue" : verb, {
        reason: words.join(" "),
        ...isAnswer && { decision: verb },
      }),
  });
}

export async function callTool(name: string, input: object): Promise<Outcome> {
  if (frontEndHere() !== "stage") {
    throw usageError("rote stage works only for an agent, within a stage of a run");
  }
  const text = await askStage("tool", { name, input }) as string;
  return { data: { text }, text };
}
