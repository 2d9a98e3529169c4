/** What a command says when it is interrupted: where its record is, and which writes are in doubt. */
import type { Home } from "../../../base/home.ts";
import { clip, plural, shellQuote } from "../../../base/text.ts";
import { describeWrite, findRun, requestIn } from "../../../engine/runs/history.ts";
import type { Aftermath } from "../interrupt.ts";

const WRITES_NAMED = 10;

export interface StartedRun {
  id: string;
  /** The words after `rote` that go on with it. */
  resume: string[];
}

export function interruptedRun(home: Home, { id, resume }: StartedRun): ReturnType<Aftermath> {
  const notes = findRun(home, id).responses().filter(({ write }) => write);
  // The same request of the same node, made later, has settled an earlier one.
  const assumed = new Set(notes.filter(({ kind }) => kind === "assumed").map(({ node }) => node));
  const last = [...new Map(notes.map((note) => [note.node + requestIn(note), note])).values()];
  const writes = last.filter(({ outcomeUnknown, node }) => outcomeUnknown && !assumed.has(node))
    .map(describeWrite);
  const done = last.filter(({ problem }) => problem === undefined).length;
  const head = `${id} was interrupted after ${plural(done, "write")}`;
  const lines = writes.slice(0, WRITES_NAMED)
    .map(({ step, request }) => `${step}: ${clip(request, 200)}`);
  if (writes.length > WRITES_NAMED) lines.push(`and ${writes.length - WRITES_NAMED} more`);
  const command = `rote ${resume.map(shellQuote).join(" ")}`;
  const details = { run_id: id, writes };
  if (writes.length === 0) {
    return { message: `${head}, with none left open`, hint: `${command} goes on with it`, details };
  }
  const summary = `${head}; the outcome of ${writes.length} more is unknown`;
  const hint = `find out which of them happened; ${command} then says how to go on`;
  return { message: [summary, ...lines].join("\n  "), hint, details };
}
