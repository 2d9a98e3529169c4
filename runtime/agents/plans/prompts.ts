/** What workers and verifiers are told. A verifier gets nothing that a worker has said. */
import { listOf } from "../../base/text.ts";
import { headAndTail } from "../endings.ts";
import { paragraphs } from "../stage/prompt.ts";
import type { VerifierInput, WorkerInput } from "./agent_provider.ts";
import type { CommandRun } from "./state.ts";
import type { Plan, TaskContract } from "./format/plan.ts";
import { VERDICT_FORM } from "./verdict.ts";

const CONTEXT_BYTES = 8000;
const HANDOFF_BYTES = 2000;
const PATHS_SHOWN = 30;

export function contextOf({ context }: Plan): string {
  return context && `The plan that this is a part of:\n\n${headAndTail(context, CONTEXT_BYTES)}`;
}

export function workerText({ task, attempt, accepted, correction, carried }: WorkerInput): string {
  const { id, title, description, touches, verification } = task;
  const kept = carried.length > 0 ? "The files are as the last attempt left them. " : "";
  return paragraphs([
    `Task ${id}, attempt ${attempt}: ${title}`,
    description,
    `It is accepted only if someone else finds that all of these hold:\n${criteriaText(task)}`,
    verification && !description.includes(verification) &&
    `It will be verified so, in the working directory: ${verification}`,
    boundsText(touches),
    "Do not commit: the files are taken as you leave them. If you need other files, a missing tool or a right that you lack, refuse and say what you found.",
    ...accepted.map(handoffText),
    correction && `${kept}Mend this, under the same criteria:\n${correction}`,
    "Your result is a short note: what you changed, the checks that you ran, your assumptions, and what later tasks must know.",
  ]);
}

export function verifierText({ contract }: Pick<VerifierInput, "contract">): string {
  const { id, title, description, verification } = contract;
  return paragraphs([
    `Verify ${id}: ${title}`,
    "Someone else did this work. Judge each criterion by what you can observe in the working directory, which you cannot change. " +
    "changes.diff has the changes, and commands.txt what the verification commands gave. What a file says of itself is no evidence.",
    description,
    `The criteria:\n${criteriaText(contract)}`,
    verification && !description.includes(verification) &&
    `The plan says of verifying it: ${verification}`,
    `Answer each once, as ${VERDICT_FORM}. ACCEPT needs evidence that it holds. REJECT needs a way to reproduce its failure. BLOCKED means that you lack the means to tell.`,
  ]);
}

export function ranText(ran: CommandRun[]): string {
  const reports = ran.map(({ command, exit, output }) => {
    const ending = exit === null ? "[no end in time]" : `[exit ${exit}]`;
    return [`$ ${command}`, output, ending].filter(Boolean).join("\n");
  });
  return reports.join("\n\n") || "There are no verification commands.";
}

export function criteriaText({ criteria }: TaskContract): string {
  return criteria.map((text, at) => `${at + 1}. ${text}`).join("\n");
}

function boundsText(touches: string[] | undefined): string {
  if (!touches) return "You may change any file in the working directory that the task needs.";
  const allowed = listOf(touches, "and") || "no file";
  return `You may change ${allowed}. A change to anything else rejects the attempt, so remove what your commands leave behind.`;
}

function handoffText({ task, paths, summary }: WorkerInput["accepted"][number]): string {
  const changed = listOf(paths.slice(0, PATHS_SHOWN), "and") || "no file";
  return paragraphs([
    `You build on "${task.title}", which is accepted, and changed ${changed}.`,
    summary && `Its worker's note: ${headAndTail(summary, HANDOFF_BYTES)}`,
  ]);
}
