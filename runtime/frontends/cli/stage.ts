/** The commands with which an agent program tells the run about the stage that it works on. */
import { RoteError } from "../../base/errors.ts";
import { askBroker } from "./ask_broker.ts";
import { command, type Outcome } from "./command.ts";
import { wholeNumber } from "./input.ts";

export const commands = [
  command({
    name: "stage mark",
    takes: "ITEM STATE EVIDENCE...",
    summary: "Within a stage: mark an item of its checklist as done or skipped",
    flags: { reason: { value: "TEXT", help: "Why it is skipped" } },
    examples: ['rote stage mark 1 done "read all three files"'],
    run: ([item, state, ...words], { reason }) =>
      use("mark", {
        item: wholeNumber("item", item)!,
        state: state!,
        evidence: words.join(" "),
        reason,
      }),
  }),
  command({
    name: "stage select",
    takes: "NAME REASON...",
    summary: "Within a choice: name the alternative that runs",
    examples: ['rote stage select patch "the fix is one line"'],
    run: ([name, ...words]) => use("select", { name: name!, reason: words.join(" ") }),
  }),
  withReason("continue", "Answer a loop's question with another repeat", "the plan has no tests"),
  withReason("stop", "Answer a loop's question with its end", "nothing is left to change"),
  withReason("refuse", "End the stage, since its task cannot be done", "there is no change here"),
  withReason("fault", "End the stage, since its tools are broken", "the disk is full"),
  command({
    name: "stage subflow",
    takes: "FLOW [INPUT]",
    summary: "Within a stage: run a subflow, and wait for its output",
    flags: { file: { value: "PATH", help: "Its input, from a file" } },
    examples: ['rote stage subflow oracle "Can this lock be taken twice?"'],
    run: ([flow, input], { file }) =>
      use("subflow", {
        calls: [{
          flow: flow!,
          input,
          "input-file": file && (file.startsWith("/") ? file : `${Deno.cwd()}/${file}`),
        }],
      }),
  }),
];

function withReason(verb: string, summary: string, example: string) {
  const isAnswer = verb === "continue" || verb === "stop";
  return command({
    name: `stage ${verb}`,
    takes: "REASON...",
    summary,
    examples: [`rote stage ${verb} "${example}"`],
    run: (words) =>
      use(isAnswer ? "continue" : verb, {
        reason: words.join(" "),
        ...isAnswer && { decision: verb },
      }),
  });
}

async function use(name: string, input: object): Promise<Outcome> {
  if (Deno.env.get("ROTE_BROKERED") !== "stage") {
    throw new RoteError("usage", "rote stage works only for an agent, within a stage of a run");
  }
  const text = await askBroker({ type: "tool", name, input }) as string;
  return { data: { text }, text };
}
