/** The tools with which an agent says something about its own work, and the checks that read them. */
import * as z from "zod";
import { RoteError } from "../../base/errors.ts";
import { nonBlank } from "../../base/schema.ts";
import { type OutputCheck, rejectedIf } from "../checks/check.ts";
import { ending } from "../endings.ts";
import type { AcceptedOutput, Brief } from "./brief.ts";
import { type StageTool, tool } from "./tool.ts";

export class Controls {
  choice: AcceptedOutput["choice"];
  answer: AcceptedOutput["answer"];
  isAsked = false;
  readonly #marked = new Set<number>();

  /** `over` is aborted, with the stage's ending, if the agent gives up. */
  constructor(private readonly brief: Brief, private readonly over: AbortController) {}

  tools(): StageTool[] {
    const { checklist, alternatives, question } = this.brief;
    return [
      checklist.length > 0 && this.#mark(),
      alternatives && this.#select(alternatives),
      question !== undefined && this.#continue(),
      this.#giveUp("refuse", "End the stage, because the task cannot or should not be done."),
      this.#giveUp("fault", "End the stage, because its tools or its machine are broken."),
    ].filter((one) => typeof one === "object");
  }

  checklistCheck(): OutputCheck[] {
    const { checklist } = this.brief;
    const judge = () => {
      const open = checklist.map((item, at) => `${at + 1}. ${item}`)
        .filter((_, at) => !this.#marked.has(at + 1)).join("\n");
      return rejectedIf(open && `Mark these items of the checklist, as done or skipped:\n${open}`);
    };
    return checklist.length > 0 ? [{ kind: "checklist", judge }] : [];
  }

  choiceCheck(): OutputCheck {
    const names = this.brief.alternatives!.join(", ");
    const text = `Nothing was chosen. Use select, with one of: ${names}`;
    return { kind: "choice", judge: () => rejectedIf(!this.choice && text) };
  }

  answerCheck(): OutputCheck {
    const text = "The question has no answer yet. Answer it with continue or stop.";
    return { kind: "answer", judge: () => rejectedIf(!this.answer && text) };
  }

  #mark(): StageTool {
    return tool({
      name: "mark",
      description: "Mark an item of the checklist. One that is skipped needs a reason.",
      takes: {
        item: z.int().min(1).max(this.brief.checklist.length),
        state: z.enum(["done", "skipped"]),
        evidence: nonBlank,
        reason: z.string().optional(),
      },
      run: ({ item, state, reason }) => {
        if (state === "skipped" && !reason?.trim()) {
          throw new RoteError("invalid_arguments", "an item that is skipped needs a reason");
        }
        this.#marked.add(item);
        return `item ${item} is ${state}`;
      },
    });
  }

  #select(alternatives: string[]): StageTool {
    return tool({
      name: "select",
      description: "Choose the alternative that runs next.",
      takes: { name: z.enum(alternatives), reason: nonBlank },
      run: (choice) => `${(this.choice = choice).name} is chosen`,
    });
  }

  #continue(): StageTool {
    return tool({
      name: "continue",
      description: "Answer the question of the loop, once you have been asked it.",
      takes: { decision: z.enum(["continue", "stop"]), reason: nonBlank },
      run: (answer) => {
        if (!this.isAsked) {
          throw new RoteError("usage", "the question comes once your output is accepted");
        }
        return `the answer is ${(this.answer = answer).decision}`;
      },
    });
  }

  #giveUp(name: "refuse" | "fault", description: string): StageTool {
    return tool({
      name,
      description,
      takes: { reason: nonBlank },
      run: ({ reason }) => {
        this.over.abort(ending(name === "refuse" ? "refused" : "fault", reason));
        return "the stage ends";
      },
    });
  }
}
