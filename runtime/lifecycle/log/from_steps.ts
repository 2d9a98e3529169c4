/** Turns the steps of a Play into commands, one after another. */
import { stringifyJson } from "../../base/json.ts";
import type {
  AdapterStep,
  Condition,
  PlayDefinition,
  ProcessStep,
  Step,
} from "../../plays/format/play.ts";
import { parseTemplate } from "../../query/references.ts";
import { enclose } from "../../query/syntax.ts";
import {
  type CommandLog,
  commandOf,
  type LoggedCommand,
  noCommandFor,
  type Word,
} from "./command_log.ts";
import { conditionQuery } from "./condition_query.ts";
import { Lowering } from "./lowering.ts";

const LITERAL = String.raw`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`;
const RESULT = new RegExp(
  String
    .raw`\b(?:result|response)\s*[=(]\s*(\w+ \? null : )?await ctx\.query\(\s*(?:stepName\()?["']([\w-]+)["']\)?,\s*(${LITERAL}),?\s*\)`,
);

export interface StepSource {
  play: PlayDefinition;
  /** The text of its main.ts. */
  source: string;
  resources: Record<string, string>;
}

/** `hasResult` says whether the last command is the query that its body takes the result from. */
export function logOfSteps(
  { play, source, resources }: StepSource,
  warn: (message: string) => void,
): { log: CommandLog; hasResult: boolean } {
  const lowering = new Lowering(play);
  for (const [step, conditions] of inOrder(play.steps)) {
    if (step.kind === "play") throw noCommandFor(play.name, `${step.name} calls another Play`);
    if (step.kind === "browser") throw noCommandFor(play.name, `${step.name} is a browser step`);
    if (step.kind === "agent") throw noCommandFor(play.name, `${step.name} is an agent step`);
    if (step.kind === "adapter.auth.ensure") continue;
    if (step.kind === "adapter" && step.wholeList && !step.paging) {
      warn(`as a command, ${step.name} does not check that its page holds the whole list`);
    }
    if (step.retry) warn(`as a command, ${step.name} is tried only once`);
    const rules = ruleFlags(step, conditions, lowering);
    const command = step.kind === "adapter"
      ? callCommand(step, rules, lowering)
      : processCommand(step, { play, rules }, lowering);
    lowering.addStep(step.name, command, { isCertain: conditions.length === 0 });
    lowering.isForEach = false;
  }
  const result = play.body && resultCommand(play, source, lowering);
  const commands = [...lowering.commands, result || []].flat();
  return {
    log: { name: play.name, resources, ...withInputs(play, commands) },
    hasResult: !!result,
  };
}

/** Each step after those that it needs, with their conditions: it is skipped when they are. */
function inOrder(steps: Step[]): Map<Step, Condition[]> {
  const ordered = new Map<Step, Condition[]>();
  function visit(step: Step & { after?: string[] }): Condition[] {
    if (ordered.has(step)) return ordered.get(step)!;
    const inherited = step.needs.flatMap((need) => {
      const conditions = visit(steps.find(({ name }) => name === need)!);
      return step.after?.includes(need) ? [] : conditions;
    });
    ordered.set(step, [...new Set([...inherited, step.condition ?? []].flat())]);
    return ordered.get(step)!;
  }
  steps.forEach(visit);
  return ordered;
}

/** A command cannot leave an argument out, so a parameter that one uses needs a value. */
function withInputs(
  { parameters }: PlayDefinition,
  commands: LoggedCommand[],
): Pick<CommandLog, "parameters" | "commands"> {
  const text = JSON.stringify(commands);
  const read = parameters.map(({ name }) => new RegExp(`\\$${name}\\b`).test(text));
  const assignments = parameters
    .flatMap(({ name }, at): Word[] => read[at] ? [[`${name}=`, { position: at + 1 }]] : []);
  return {
    parameters: parameters.map((one, at) => {
      const isUsed = read[at] || text.includes(`{"position":${at + 1}}`);
      return { ...one, required: one.required || (isUsed && one.default === undefined) };
    }),
    commands: assignments.length > 0 ? [commandOf("set", ...assignments), ...commands] : commands,
  };
}

function ruleFlags(
  { forEach, until }: Step,
  conditions: Condition[],
  lowering: Lowering,
): string[] {
  const flags = [
    ...conditions.length > 0 ? ["--if", conditionQuery(conditions, lowering)] : [],
    ...forEach ? ["--for-each", lowering.addressed(forEach.source, forEach.query)] : [],
  ];
  lowering.isForEach = forEach !== undefined;
  if (!until) return flags;
  return [
    ...flags,
    `--until=${lowering.query(until.query)}`,
    `--until-timeout-ms=${until.timeoutMs}`,
  ];
}

function callCommand(step: AdapterStep, rules: string[], lowering: Lowering): LoggedCommand {
  const { adapter, operation, paging } = step;
  return commandOf(
    `${adapter}_call`,
    operation,
    stringifyJson(lowering.arguments(step.arguments)),
    ...paging ? ["--all-pages"] : [],
    ...paging?.items ? [`--items=${paging.items}`] : [],
    ...paging?.maxPages ? [`--max-pages=${paging.maxPages}`] : [],
    ...rules,
  );
}

function processCommand(
  step: ProcessStep,
  { play, rules }: { play: PlayDefinition; rules: string[] },
  lowering: Lowering,
): LoggedCommand {
  const { env, secrets, stdin, capture, okExit } = step;
  const flag = (start: string, value?: Parameters<Lowering["word"]>[0]): Word[] =>
    value === undefined || value === "" ? [] : [[start, ...lowering.word(value)]];
  const flags = [
    ...grantFlags(step, play),
    ...Object.entries(env).map(([name, value]) => [`--env=${name}=`, ...lowering.word(value)]),
    ...Object.entries(secrets).map(([name, secret]) => `--secret=${name}=${secret}`),
    ...stdin && "file" in stdin ? flag("--stdin-file=", stdin.file) : flag("--stdin=", stdin?.from),
    ...flag("--stdout-file=", capture.stdout?.file),
    ...flag("--stderr-file=", capture.stderr?.file),
    ...(capture.files ?? []).flatMap(({ label, path }) => flag(`--capture-file=${label}:`, path)),
    ...String(okExit) === "0" ? [] : [`--ok-exit=${okExit}`],
    ...step.plainOutput ? ["--plain-output"] : [],
    `--timeout-ms=${step.timeoutMs}`,
  ];
  const argv = step.argv.map((word) => lowering.word(word));
  const folder = step.cwd === undefined ? undefined : pathWord(step.cwd, play);
  return { ...commandOf("proc", "run", ...flags, ...rules, "--", ...argv), folder };
}

function grantFlags({ readOnly }: ProcessStep, play: PlayDefinition): (string | Word)[] {
  const { net = !play.permissions, env = [], write = [] } = play.permissions ?? {};
  return [
    ...readOnly
      ? ["--read-only"]
      : write.map((path) => ["--allow-write=", ...pathWord(path, play)]),
    ...net ? [] : ["--no-net"],
    ...env.map((name) => `--allow-env=${name}`),
  ];
}

/** For the places where a command takes a path as it is, and reads no reference in it. */
function pathWord(template: string, { name, parameters }: PlayDefinition): Word {
  return parseTemplate(template, { hasVariable: () => true, hasSource: () => true }).map((part) => {
    if (part.kind === "text") return part.text;
    const at = parameters.findIndex((one) => part.kind === "variable" && one.name === part.name);
    if (at >= 0 && parameters[at]!.type !== "list") return { position: at + 1 };
    throw noCommandFor(name, `the folder ${template} is known only while it runs`);
  });
}

function resultCommand(
  { steps }: PlayDefinition,
  source: string,
  lowering: Lowering,
): LoggedCommand | undefined {
  const [, guard, step, literal] = RESULT.exec(source.slice(source.indexOf("*/"))) ?? [];
  if (!steps.some(({ name }) => name === step)) return undefined;
  const found = textOf(literal!);
  // A command whose condition was false leaves null.
  const guarded = guard ? enclose("if . == null then null else ", found, " end") : found;
  const [, address, query] = /^(\S+) (.*)$/s.exec(lowering.addressed(step!, guarded))!;
  // A query that starts with a minus would be taken for a flag.
  return commandOf(address!, query!.replace(/^-/, " -"));
}

function textOf(literal: string): string {
  const requoted: Record<string, string> = { '"': '\\"', "\\'": "'" };
  return JSON.parse(`"${literal.slice(1, -1).replace(/\\.|"/g, (one) => requoted[one] ?? one)}"`);
}
