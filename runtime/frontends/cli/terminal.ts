/** The standard streams of the command line. */
import type { Traffic } from "../../base/home.ts";
import { type CommandIo, io, setIo } from "../../base/io.ts";
import { escapeControls, writeExactly, writeText } from "../../base/standard_streams.ts";

/** What the command has read from its caller beyond its words, and has printed. */
export let traffic: Traffic = { sent: 0, received: 0 };

const ERASE_LINE = "\r\x1b[K";
let cursor: "at the margin" | "after text" | "after a status" = "at the margin";

/** Starts a command on these streams. Gives the count of its traffic. */
export function attach(streams: CommandIo): Traffic {
  setIo(streams);
  cursor = "at the margin";
  return traffic = { sent: 0, received: 0 };
}

export function print(text: string): void {
  showStatus("");
  traffic.received += writeText("stdout", text);
}

export function log(text: string): void {
  showStatus("");
  traffic.received += writeText("stderr", text);
  if (text !== "") cursor = text.endsWith("\n") ? "at the margin" : "after text";
}

/**
 * Logs what a script Play writes to its standard error. The SDK's spinner redraws its line there, and
 * becomes a status, so a script Play can erase nothing but its own spinner.
 */
export function logFromScript(text: string): void {
  if (!io.stderr.isTerminal()) return log(text);
  const [first, ...redrawn] = text.split(ERASE_LINE);
  if (first) log(first);
  for (const line of redrawn) (line.includes("\n") ? log : showStatus)(line);
}

/** A line at a terminal that the next output replaces. It never takes the place of a question. */
export function showStatus(line: string): void {
  if (cursor === "after text" || (cursor === "at the margin" && line === "")) return;
  writeExactly("stderr", ERASE_LINE + escapeControls(line));
  cursor = line === "" ? "at the margin" : "after a status";
}

/** The terminal has echoed the line break that ends an answer. */
export function noteAnswer(): void {
  cursor = "at the margin";
}
