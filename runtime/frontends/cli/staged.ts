/** The commands of a `rote` within a stage. Each has the run's broker do its work, and prints the answer. */
import type { Answers } from "../../agents/stage/broker.ts";
import type { Requests } from "../../agents/stage/requests.ts";
import { type ErrorCode, RoteError } from "../../base/errors.ts";
import { asText, isObject, parseJson } from "../../base/json.ts";
import call from "./call/call.ts";
import ls from "./ls/ls.ts";
import probe from "./probe/probe.ts";
import procRun from "./proc/run.ts";
import query from "./query/query.ts";
import set from "./set/set.ts";
import skip from "./skip/skip.ts";
import { askBroker } from "./ask_broker.ts";
import { type CallFlags, outcomeOf, requestOf } from "./call/call.ts";
import {
  type Command,
  type Flags,
  type FlagValues,
  type Outcome,
  responseNumber,
} from "./command.ts";
import { readJson, wholeNumber, wrongInput } from "./input.ts";
import { probeText } from "./probe/probe.ts";
import { FOREGROUND_MILLISECONDS, type ProcessFlags, templateOf } from "./proc/run.ts";
import { processOutcome } from "./proc/outcome.ts";

import { RULE_FLAGS, rulesOf } from "./shared/rule_flags.ts";
import { showValues } from "./query/values.ts";
import { listingOf } from "./ls/ls.ts";
import { assignmentOf } from "./set/set.ts";

const EXAMPLE = '{"id": "1"}';
const USUAL = { ID_call: call, ID_probe: probe, "proc run": procRun, query, set, skip, ls };

export function ask<Type extends keyof Requests>(
  type: Type,
  request: Requests[Type],
): Promise<Answers[Type]> {
  return askBroker({ ...request, type }) as Promise<Answers[Type]>;
}

/** The usual command, with only these of its flags. */
function staged<Values>(
  name: keyof typeof USUAL,
  kept: string[],
  run: (words: string[], flags: Values) => Promise<Outcome>,
): Command {
  const usual = USUAL[name];
  const flags = Object.fromEntries(kept.map((flag) => [flag, usual.flags![flag]!]));
  const lists = Object.entries(usual.flags ?? {}).filter(([, { list, repeats }]) =>
    list || repeats
  );
  const empty: FlagValues<Flags> = Object.fromEntries(lists.map(([flag]) => [flag, [] as never]));
  return {
    ...usual,
    name,
    flags,
    run: (words, given) => run(words, { ...empty, ...given } as Values),
  };
}

export const commands: Command[] = [
  staged<{ limit?: string }>(
    "ID_probe",
    ["limit", "session"],
    async ([adapter, ...words], { limit }) => {
      const query = words.join(" ").trim();
      const data = await ask("probe", {
        adapter: adapter!,
        query,
        limit: wholeNumber("limit", limit),
      });
      return { data, text: probeText(data, query) };
    },
  ),
  staged<CallFlags & FlagValues<typeof RULE_FLAGS>>(
    "ID_call",
    ["all-pages", "items", "max-pages", "literal", "strict", "session", ...Object.keys(RULE_FLAGS)],
    async ([adapter, operation, typed = "{}"], flags) => {
      const given = await readJson(typed, EXAMPLE);
      if (!isObject(given)) throw wrongInput("they are JSON, but not an object", EXAMPLE);
      const request = requestOf(
        { adapter: adapter!, operation: operation!, arguments: given },
        flags,
      );
      const result = await ask("call", {
        ...request,
        rules: rulesOf(flags),
        literal: flags.literal,
        strict: flags.strict,
      });
      return outcomeOf(adapter!, { ...result, error: errorOf(result) });
    },
  ),
  staged<{ raw: boolean; compact: boolean; mcp: boolean; save?: string }>(
    "query",
    ["raw", "compact", "save", "mcp"],
    async ([address, query = "."], flags) => {
      const id = responseNumber(address!);
      const { outputs, problem } = await ask("query", {
        response: id,
        query,
        save: flags.save,
        unwrap: flags.mcp,
      });
      return {
        data: { id, values: outputs.map(parseJson), problem },
        text: showValues(outputs, flags),
        note: problem && `@${id} failed with ${problem}`,
      };
    },
  ),
  staged("set", [], async (words) => {
    const variables = Object.fromEntries(words.map(assignmentOf));
    await ask("set", { variables });
    return { data: { variables }, text: `set ${Object.keys(variables).join(", ")}` };
  }),
  staged<{ undo: boolean }>("skip", ["undo"], async (words, { undo }) => {
    const ids = words.map(responseNumber);
    await ask("skip", { ids, undo });
    return {
      data: { ids, skipped: !undo },
      text: `${undo ? "restored" : "skipped"} ${words.join(" ")}`,
    };
  }),
  staged("ls", [], async () => listingOf(await ask("list", {}))),
  staged<ProcessFlags>("proc run", [
    "read-only",
    "env",
    "stdin",
    "ok-exit",
    "timeout-ms",
    "literal",
  ], async (words, flags) => {
    const { argv, env, okExit, timeoutMs = FOREGROUND_MILLISECONDS } = templateOf(words, flags);
    const { "read-only": readOnly, literal, stdin } = flags;
    return processOutcome(
      await ask("process", {
        argv,
        env,
        okExit,
        timeoutMs,
        readOnly,
        literal,
        stdin,
        cwd: Deno.cwd(),
      }),
    );
  }),
  {
    name: "play run",
    takes: "PLAY [NAME=VALUE...]",
    summary: "Run a Play that the assembly declares, and print its result",
    flags: { output: { value: "MODE", help: "Accepted and without effect" } },
    examples: [],
    async run([name, ...words]) {
      const done = await ask("play", { name: name!, words, cwd: Deno.cwd() });
      const [error, result] = [errorOf(done), parseJson(done.payload)];
      const data = { id: done.id, run_id: done.run, status: done.status, result };
      return {
        data,
        error,
        text: error ? undefined : asText(result),
        note: `the result is @${done.id}`,
      };
    },
  },
];

function errorOf(
  { error }: { error?: { code: ErrorCode; message: string; hint?: string } },
): RoteError | undefined {
  return error && new RoteError(error.code, error.message, error);
}
