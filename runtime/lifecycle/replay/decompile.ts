/** Lists the work of a Play for a person to read. Nothing reads or runs this text. */
import { asText, type JsonObject, stringifyJson } from "../../base/json.ts";
import { commandsIn, nodesIn } from "../../base/shell_syntax.ts";
import { oneLine, shellQuote } from "../../base/text.ts";
import { describeStepInFull } from "../../engine/consent/step_text.ts";
import { agentAction } from "../../plays/format/agent_steps.ts";
import { browserAction } from "../../plays/format/browser_steps.ts";
import type { Play, ProcessStep } from "../../plays/format/play.ts";
import { sourceOf } from "../labels.ts";
import { type NumberedStep, numberSteps } from "./numbered_steps.ts";

/** A line for each step. What cannot be typed as it stands is a comment. */
export function decompile(play: Play): string[] {
  if (play.steps.length === 0) return scriptLines(play);
  const values = play.parameters.map(({ name }, at) => `${name}="\${${at + 1}}"`);
  return [
    ...values.length > 0 ? [`rote set ${values.join(" ")}`] : [],
    ...numberSteps(play).map(stepLine),
    ...play.body ? ["# its body then makes the result"] : [],
  ];
}

function scriptLines(play: Play): string[] {
  const source = play.body === "shell" ? sourceOf(play) : "";
  const own = commandsIn(nodesIn(source))
    .filter((words) => words.some(({ value }) => value === "rote"));
  return [
    `rote play run ${shellQuote(play.entry)} "$@"`,
    `# its work is in its code${own.length > 0 ? ", which has these commands:" : ""}`,
    ...own.map((words) => `#   ${oneLine(words.map(({ text }) => text).join(" "))}`),
  ];
}

function stepLine(numbered: NumberedStep): string {
  const { id, step, rule = {} } = numbered;
  const { forEach, condition, until } = rule;
  const address = ({ response, query }: NonNullable<typeof forEach>) =>
    response === 0 ? query : `@${response} ${query}`;
  const rules = [
    ...condition ? ["--if", address(condition)] : [],
    ...forEach ? ["--for-each", address(forEach)] : [],
    ...until ? [`--until=${until.query}`, `--until-timeout-ms=${until.timeoutMs}`] : [],
  ];
  const words = commandOf(numbered, rules);
  const text = words
    ? `rote ${words.map(shellQuote).join(" ")}`
    : [describe(numbered), ...rules.map(shellQuote)].join(" ");
  const folder = step.kind === "process.exec" && step.cwd ? `, in ${oneLine(step.cwd)}` : "";
  // Only a call or a process takes rules, and only a Play has @jq{…} and @resource{…}.
  const isTypable = words && !folder && !/@(jq|resource)\{/.test(text) &&
    [forEach, condition].every((part) => part?.response !== 0) &&
    (rules.length === 0 || step.kind === "adapter" || step.kind === "process.exec");
  return `${isTypable ? text : `# ${oneLine(text)}`}  # @${id} ${step.name}${folder}`;
}

function commandOf({ step, template }: NumberedStep, rules: string[]): string[] | undefined {
  if (step.kind === "process.exec") return processCommand(step, template, rules);
  if (step.kind === "play") return ["play", "run", step.play, ...pairs("", template), ...rules];
  if (step.kind === "browser" && step.op === "navigate") {
    return ["browse", asText(template.url), ...flags({ profile: step.profile }), ...rules];
  }
  if (step.kind !== "adapter") return undefined;
  const { adapter, operation, paging, okStatus } = step;
  const pages = { "all-pages": !!paging, items: paging?.items, "max-pages": paging?.maxPages };
  const options = flags({ ...pages, "ok-status": okStatus?.join() });
  return [`${adapter}_call`, operation, stringifyJson(template), ...options, ...rules];
}

function processCommand(step: ProcessStep, template: JsonObject, rules: string[]): string[] {
  const { argv, env, stdin, capture } = template as unknown as ProcessStep;
  const options = flags({
    "read-only": step.readOnly,
    "stdin": stdin && "from" in stdin && stdin.from,
    "stdin-file": stdin && "file" in stdin && stdin.file,
    "stdout-file": capture.stdout?.file,
    "stderr-file": capture.stderr?.file,
    "ok-exit": String(step.okExit) !== "0" && String(step.okExit),
    "plain-output": step.plainOutput,
  });
  const files = (capture.files ?? []).map(({ label, path }) => `--capture-file=${label}:${path}`);
  const variables = [...pairs("--env=", env), ...pairs("--secret=", step.secrets)];
  const words = argv.map((word) => asText(word));
  return ["proc", "run", ...options, ...variables, ...files, ...rules, "--", ...words];
}

function describe({ step, template }: NumberedStep): string {
  if (step.kind === "browser") return browserAction({ ...step, arguments: template });
  if (step.kind === "agent") return agentAction({ ...step, prompt: asText(template.prompt) });
  return describeStepInFull(step);
}

function flags(values: Record<string, string | number | boolean | undefined>): string[] {
  return Object.entries(values).filter(([, value]) => value)
    .map(([name, value]) => value === true ? `--${name}` : `--${name}=${value}`);
}

function pairs(prefix: string, values: JsonObject): string[] {
  return Object.entries(values).map(([name, value]) => `${prefix}${name}=${asText(value)}`);
}
