/** Runs one command line, and is the one place that turns its outcome into output and an exit status. */
import { asRoteError, RoteError } from "../../base/errors.ts";
import { table } from "../../base/format.ts";
import { Home, WEAK_SECRETS } from "../../base/home.ts";
import type { CommandIo } from "../../base/io.ts";
import { stringifyJson } from "../../base/json.ts";
import { outputFailureStatus } from "../../base/standard_streams.ts";
import { byteLength, shellQuote } from "../../base/text.ts";
import { clockSetting } from "../../base/time/clock.ts";
import { accessTo, frontEndHere } from "./ask.ts";
import { type Context, type Outcome, usageError } from "./command.ts";
import { parseCommandLine, takeGlobalFlags } from "./parse.ts";
import { displayProgress } from "./progress_display.ts";
import { expand, loadCommand, splitName } from "./table.ts";
import { attach, log, print } from "./terminal.ts";

const ADVICE_LINES = 3;
const WITHIN_A_STAGE =
  /^(ID_(probe|call)|query|set|skip|rule|ls|((proc|play) )?run|stage .+|help|version)$/;

/** Tests pass their own `io` and `home`, and so run a command without starting a process. */
export async function main(argv: string[], io: CommandIo = Deno, home?: Home): Promise<number> {
  const traffic = attach(io);
  const { flags, rest } = takeGlobalFlags(argv);
  const { json, workspace } = flags;
  const advises = !json && Deno.env.get("ROTE_NO_HINTS") !== "1";
  let outcome: Partial<Outcome>;
  try {
    if (argv.some((word) => word.includes("\ufffd"))) {
      (await import("./argument_bytes.ts")).refuseGarbledWords(argv);
    }
    // A bad ROTE_NOW is refused here, before a write is sent that could then not be recorded.
    clockSetting();
    home ??= new Home();
    if (Deno.env.get("ROTE_NO_PROGRESS") !== "1") displayProgress(home.progress);
    for (const text of flags.credential) home.lentSecrets.set(...lentSecretOf(text));
    if (home.has(WEAK_SECRETS)) {
      // Stored answers have their marks, and a command that never opens the vault reads those too.
      await new (await import("../../vault/vault.ts")).Vault(home).open().catch(() => {});
    }
    const warn = (message: string) => log(`warning: ${message}\n`);
    const words = expand(flags.help ? ["help", "--", ...rest] : rest);
    const access = accessTo(home, workspace, warn);
    outcome = await dispatch(words, { ...access, home, workspace, json, advises, warn });
  } catch (error) {
    outcome = { error: asRoteError(error) };
  }
  outcome = advises
    ? withAdviceFor(outcome, workspace)
    : { ...outcome, note: undefined, hints: [] };
  if (json) printJson(outcome);
  else if (Deno.env.get("ROTE_OUTPUT_MODE") !== "structured") printText(outcome);
  else print((await import("./structured.ts")).structuredSections(outcome));
  const typed = byteLength(`rote ${argv.join(" ")}`);
  home?.charge({ sent: typed + traffic.sent, received: traffic.received });
  home?.release();
  return outcome.error?.exitStatus ?? (outcome.status || outputFailureStatus());
}

async function dispatch(argv: string[], context: Omit<Context, "afterDashes">): Promise<Outcome> {
  const found = splitName(argv);
  if (frontEndHere() === "stage" && !WITHIN_A_STAGE.test(found?.name ?? "")) {
    throw new RoteError("not_granted", `there is no rote ${argv[0]} within a stage`, {
      hint: "it has ID_probe, ID_call, @N, set, skip, rule, ls, proc run, play run and stage",
    });
  }
  if (!found) throw (await import("./help/pages.ts")).unknownCommand(argv);
  const command = await loadCommand(found.name);
  const { words, flags, afterDashes } = await parseCommandLine(command, found.rest);
  const outcome = await command.run(words, flags, { ...context, afterDashes });
  const { rows, ifEmpty = "" } = outcome;
  return rows ? { ...outcome, text: table(rows) || ifEmpty } : outcome;
}

function lentSecretOf(text: string): [string, string] {
  const [, adapter, variable] = /^(?:adapter\/)?([\w.-]+)=env:([A-Za-z_]\w*)$/.exec(text) ?? [];
  // The text is not repeated: it may be the secret itself.
  if (!adapter) throw usageError("--credential must be ADAPTER=env:VARIABLE");
  const secret = Deno.env.get(variable!)?.trim();
  if (secret && !/[\r\n]/.test(secret)) return [adapter, secret];
  const message = `the variable for the credential of ${adapter} is not set to one line of text`;
  throw new RoteError("credential_missing", message);
}

/** Keeps the advice short, and its commands in the workspace that this one was sent to. */
function withAdviceFor(
  { note, hints = [], ...outcome }: Partial<Outcome>,
  workspace: string | undefined,
): Partial<Outcome> {
  const start = workspace === undefined ? "rote " : `rote -w ${shellQuote(workspace)} `;
  const shown = hints.slice(0, ADVICE_LINES - (note ? 1 : 0));
  return { ...outcome, note, hints: shown.map((hint) => hint.replace(/^rote /, () => start)) };
}

function printJson({ data, error }: Partial<Outcome>): void {
  const failure = error &&
    { code: error.code, message: error.message, hint: error.hint ?? null, ...error.details };
  const result = typeof data === "function" ? data() : data;
  print(`${stringifyJson({ ok: !error, data: result, error: failure })}\n`);
}

function printText({ text, note, hints = [], error }: Partial<Outcome>): void {
  if (text !== undefined) print(`${text}\n`);
  if (error) log(`error: ${error.message}\n`);
  if (error?.hint) log(`${error.hint.replace(/^/gm, "hint: ")}\n`);
  if (note) log(`note: ${note}\n`);
  for (const hint of hints) log(`[HINT] ${hint}\n`);
}
