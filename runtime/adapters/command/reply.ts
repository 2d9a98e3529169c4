/** Turns what a process printed into a payload. JSON is passed on as text, so no digit is lost. */
import { isJsonText } from "../../base/json.ts";
import { isJsonTooDeep, TOO_DEEP } from "../../base/nesting.ts";
import { shownText } from "../../base/utf8.ts";
import { type FinishedProcess, OUTPUT_LIMIT_MIB } from "../../sandbox/run_process.ts";
import { mayHaveTakenEffect, type ProcessEnding } from "../../sandbox/uncertain_exit.ts";
import { BYTES } from "../media_types.ts";
import type { Reply } from "../protocol.ts";
import type { CommandOutputMode } from "./declaration.ts";

interface ReplyContext {
  okExit: number[];
  output: CommandOutputMode;
  /** The limit on its time. */
  seconds: number;
  ran: Pick<ProcessEnding, "argv" | "seconds">;
  /** What the sandbox may have refused. */
  denial: string | undefined;
  /** A hidden path that it had to do without. */
  missed?: string;
  /** The values that the process was handed. */
  secrets: string[];
}

export function commandReply(finished: FinishedProcess, context: ReplyContext): Reply {
  const { okExit, output, seconds, denial, missed, secrets } = context;
  const { exit, stopped, connections } = finished;
  const failure = (problem: string, uncertain: boolean): Reply => {
    const stdout = shownText(finished.stdout);
    const stderr = finished.stderrIsCut ? trimCut(finished.stderr, secrets) : finished.stderr;
    return { body: { json: JSON.stringify({ exit, stderr, stdout }) }, problem, uncertain };
  };
  if (stopped === "timeout") return failure(`no end within ${seconds} s`, true);
  if (exit === null) return failure(`more than ${OUTPUT_LIMIT_MIB} MiB of output`, true);
  if (!okExit.includes(exit)) {
    const wasKilled = exit > 128 && exit <= 128 + 31;
    const uncertain = wasKilled ||
      mayHaveTakenEffect({ ...context.ran, exit, connections, outputs: [finished.stderr] });
    return failure(`exit status ${exit}${denial ? ` (in the sandbox, ${denial})` : ""}`, uncertain);
  }
  if (missed) return failure(`no access to ${missed}, unless permissions.read names it`, true);
  const body = bodyOf(finished.stdout, output);
  if (typeof body === "string") return failure(body, true);
  const isDeep = "json" in body && isJsonTooDeep(body.json);
  return isDeep ? failure(`output that is ${TOO_DEEP}`, true) : { body };
}

/** Gives the payload, or what is wrong with the output. */
function bodyOf(bytes: Uint8Array, output: CommandOutputMode): Reply["body"] | string {
  let text: string;
  try {
    text = new TextDecoder("utf-8", { fatal: true, ignoreBOM: output === "text" }).decode(bytes);
  } catch {
    return output === "text" ? { bytes, mediaType: BYTES } : "output that is not UTF-8 text";
  }
  switch (output) {
    case "text":
      return { json: JSON.stringify(text) };
    case "lines":
      return { json: JSON.stringify(linesOf(text)) };
    case "json":
      if (isBlank(text)) return { json: "null" };
      return isJsonText(text) ? { json: text.trim() } : "output that is not one JSON value";
    case "json_lines": {
      const lines = linesOf(text);
      const broken = lines.findIndex((line) => !isBlank(line) && !isJsonText(line));
      if (broken >= 0) return `output whose line ${broken + 1} is not JSON`;
      return { json: `[${lines.filter((line) => !isBlank(line)).join(",")}]` };
    }
  }
}

function linesOf(text: string): string[] {
  const lines = text.split(/\r?\n/);
  return lines.at(-1) === "" ? lines.slice(0, -1) : lines;
}

function isBlank(text: string): boolean {
  return text.trim() === "";
}

/** The cut may have gone through a secret, whose remainder redaction would not recognise. */
function trimCut(tail: string, secrets: string[]): string {
  const start = [...tail.matchAll(/(?<=\s)\S+/g)]
    .find(([word]) => !secrets.some((secret) => secret.includes(word)));
  return `…${start ? tail.slice(start.index) : ""}`;
}
