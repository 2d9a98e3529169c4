/** The tools that work on a trace. */
import * as z from "zod";
import { invoke } from "../../api/operation.ts";
import { query } from "../../api/query.ts";
import { rule } from "../../api/stated_rules.ts";
import { list, set, skip } from "../../api/workspace.ts";
import { parseJson, stringifyJson } from "../../base/json.ts";
import { jsonObject } from "../../base/schema.ts";
import { byteLength, clip } from "../../base/text.ts";
import { healthOf } from "../../compiler/health.ts";
import { readRecording } from "../../lifecycle/compile/recording.ts";
import { previewShape } from "../../query/preview.ts";
import { initWorkspace } from "../../workspace/locate.ts";
import type { Response } from "../../workspace/trace.ts";
import { setModel } from "../../workspace/usage.ts";
import { withoutShell } from "./results.ts";
import {
  ADDRESS,
  ADDS_TO_HOME,
  described,
  FLAG,
  inWorkspace,
  numberOf,
  READS_HOME,
  STRING,
  tool,
} from "./tool.ts";

const LARGEST_ANSWER = 20_000;
const RESPONSES_SHOWN = 40;
const LONGEST_VALUE = 120;

export const openWorkspaceTool = tool({
  name: "open_workspace",
  description: "Create or reopen a workspace, which records one task, and set its variables.",
  annotations: { ...ADDS_TO_HOME, idempotentHint: true },
  takes: {
    workspace: STRING.describe("A short name for the task"),
    variables: jsonObject.optional()
      .describe("The task's inputs, which calls and queries read as $name"),
    model: described("Your model's name"),
  },
  async run({ workspace: name, variables = {}, model }, context) {
    const { workspace, created } = initWorkspace(context.home, name);
    await invoke(set, { variables }, { ...context, workspace });
    if (model !== undefined) await setModel(workspace, { model });
    const { responses, bindings } = invoke(list, {}, { ...context, workspace });
    const names = bindings.map((binding) => binding.name);
    return { workspace: name, created, responses: responses.length, variables: names };
  },
});

export const queryResponseTool = tool({
  name: "query_response",
  description: "Run jq on a recorded response. The last query becomes a Play's result.",
  annotations: ADDS_TO_HOME,
  takes: {
    workspace: STRING,
    response: ADDRESS,
    query: STRING,
    save: described("Keep its one value as this variable"),
  },
  async run({ workspace, response, ...given }, context) {
    const input = { ...given, id: numberOf(response) };
    const { outputs, problem } = await invoke(query, input, await inWorkspace(workspace, context));
    if (problem !== undefined) context.warn(`${response} failed with ${problem}`);
    const [values, bytes] = [outputs.map(parseJson), byteLength(outputs.join(","))];
    if (bytes <= LARGEST_ANSWER) return { values };
    const hint =
      `too large to show: take fewer fields, or a slice, of up to ${LARGEST_ANSWER} bytes`;
    return { count: values.length, bytes, shape: previewShape(values[0]!), hint };
  },
});

export const showTrace = tool({
  name: "show_trace",
  description: "List a workspace's responses and variables, and what would hinder compiling it.",
  annotations: READS_HOME,
  takes: { workspace: STRING, before: ADDRESS.optional() },
  async run({ workspace: name, before }, context) {
    const session = await inWorkspace(name, context);
    const { responses, bindings, rules } = invoke(list, {}, session);
    const all = responses.filter(({ id }) => !before || id < numberOf(before));
    const shown = all.slice(-RESPONSES_SHOWN);
    const { findings } = healthOf(readRecording(session.workspace));
    const advice = findings
      .map(({ message, way_out }) => ({ message, way_out: withoutShell(way_out) }));
    return {
      responses: shown.map(entryOf),
      hint: all.length > shown.length ? `before @${shown[0]!.id} shows earlier ones` : undefined,
      variables: bindings.map((one) => `$${one.name} = ${clip(one.value, LONGEST_VALUE)}`),
      rules: rules.length > 0 ? rules.map(({ id, text }) => ({ id, text })) : undefined,
      fit_to_compile: !findings.some(({ blocks }) => blocks),
      findings: advice,
    };
  },
});

export const skipResponses = tool({
  name: "skip_responses",
  description: "Mark responses as dead ends, which compiling leaves out.",
  annotations: { ...ADDS_TO_HOME, idempotentHint: true },
  takes: { workspace: STRING, responses: z.array(ADDRESS), undo: FLAG },
  async run({ workspace, responses, undo }, context) {
    invoke(skip, { ids: responses.map(numberOf), undo }, await inWorkspace(workspace, context));
    return { [undo ? "restored" : "skipped"]: responses };
  },
});

export const stateRule = tool({
  name: "state_rule",
  description: "Say afterwards why calls were made, for compiling. Nothing is sent.",
  annotations: ADDS_TO_HOME,
  takes: {
    workspace: STRING,
    responses: z.array(STRING).optional().describe("Such as @2 or @2..@9"),
    for_each: described("@N{jq}: one item for each call"),
    if: described("@N{jq}: was true"),
    bind: z.array(STRING).optional().describe("Where values came from, as id=@1{.[0].id}"),
    const: z.array(STRING).optional().describe("Arguments that are fixed"),
    remove: z.array(z.int()).optional().describe("Ids of rules"),
  },
  async run({ workspace, responses, for_each, const: constants, ...given }, context) {
    const input = { ...given, targets: responses, forEach: for_each, constants };
    return await invoke(rule, input, await inWorkspace(workspace, context));
  },
});

function entryOf(response: Response): object {
  const { id, kind, bytes, skipped } = response;
  return {
    response: `@${id}`,
    ...response.kind !== "call" ? { kind, play: "play" in response ? response.play : undefined } : {
      call: `${response.adapter} ${response.operation}`,
      arguments: clip(stringifyJson(response.template), LONGEST_VALUE),
      write: response.write || undefined,
    },
    bytes,
    problem: "problem" in response ? response.problem : undefined,
    skipped: skipped || undefined,
  };
}
