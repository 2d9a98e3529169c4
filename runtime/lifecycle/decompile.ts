/** Takes a Play or a shell flow back to the commands that would record it. */
import { RoteError } from "../base/errors.ts";
import { SHARED_FIXTURE } from "../plays/format/fixture.ts";
import { CONTRACTS_FILE, type Play } from "../plays/format/play.ts";
import { sourceOf } from "./labels.ts";
import { type CommandLog, noCommandFor } from "./log/command_log.ts";
import { logOfScript } from "./log/from_shell.ts";
import { logOfSteps } from "./log/from_steps.ts";

/** The files that rote keeps about a Play. It runs without them. */
export const RECORDS = [CONTRACTS_FILE, SHARED_FIXTURE, "resources/adapters.json"];

export function decompile(play: Play, warn: (message: string) => void): CommandLog {
  const source = sourceOf(play);
  if (play.body === "shell") return logOfScript(play, source);
  if (play.steps.length === 0) {
    throw new RoteError(
      "usage",
      `cannot turn ${play.name} into commands: its work is in its code`,
      {
        hint: `rote run --inference-id ID ${play.entry} keeps its responses in the workspace`,
      },
    );
  }
  const hasProcess = play.steps.some(({ kind }) => kind === "process.exec");
  const resources = resourcesAmong(hasProcess ? play.files : [], (file) => textOf(play, file));
  const { log, hasResult } = logOfSteps({ play, source, resources }, warn);
  if (play.body && (!hasResult || isTransformed(source))) {
    warn(`the commands do the steps of ${play.name}, and leave out the code of its body`);
  }
  return log;
}

/** The files that its processes may open, by their paths under resources/. */
function resourcesAmong(
  files: string[],
  read: (file: string) => string,
): Record<string, string> {
  const own = files.filter((file) => file.startsWith("resources/") && !RECORDS.includes(file));
  return Object.fromEntries(own.map((file) => [file.slice("resources/".length), read(file)]));
}

/** Whether a compiled body applies TypeScript to what its query gives. */
function isTransformed(source: string): boolean {
  return /^const response = .*await ctx\.query\(/m.test(source);
}

function textOf({ name, folder }: Play, file: string): string {
  const bytes = Deno.readFileSync(`${folder}/${file}`);
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw noCommandFor(name, `${file} is not text`);
  }
}
