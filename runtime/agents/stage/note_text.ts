/** Formats the notes that a stage leaves in its run's record. */
import { asText, type Json, stringifyJson } from "../../base/json.ts";
import { clip, oneLine } from "../../base/text.ts";
import type { PastRun } from "../../engine/runs/history.ts";

export type RecordedNote = ReturnType<PastRun["notes"]>[number];

export function repeatOf({ repeat = 1 }: RecordedNote): number {
  return Number(repeat);
}

export function placeOf({ stage, repeat }: RecordedNote): string {
  return `${stage}${repeat ? ` (repeat ${repeat})` : ""}`;
}

export function detailOf(
  { type, number: _number, at: _at, stage: _stage, repeat: _repeat, ...rest }: RecordedNote,
): string {
  if (type === "tool_call") return `${rest.tool} ${stringifyJson(rest.input)}`;
  if (type === "stage_start") return `with ${(rest.received as string[]).join(", ") || "no input"}`;
  // The text of a check follows as the next message.
  const { sha256: _hash, attempt: _attempt, ...shown } = rest;
  return Object.entries(shown).map(([key, value]) =>
    `${key}=${clip(oneLine(asText(value as Json)), 200)}`
  ).join(" ");
}

/** Who wrote a message: a role, or the name of a tool. */
export function speakerOf({ role, tool, is_error: hasFailed }: RecordedNote): string {
  return role === "tool" ? `${tool}${hasFailed ? " failed" : ""}` : String(role);
}
