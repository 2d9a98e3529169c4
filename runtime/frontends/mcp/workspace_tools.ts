/** The tools that work on a trace. Each names its workspace, so no call leans on another or on the command line. */
import { secretCheck, variableSealer } from "../../api/wiring.ts";
import { RoteError } from "../../base/errors.ts";
import { type JsonObject, parseJson, stringifyJson } from "../../base/json.ts";
import { byteLength, clip } from "../../base/text.ts";
import { healthOf } from "../../compiler/health.ts";
import { readRecording } from "../../lifecycle/compile/recording.ts";
import { shapeOf } from "../../query/preview.ts";
import { initWorkspace, openWorkspace } from "../../workspace/locate.ts";
import { queryResponse, setVariables } from "../../workspace/querying.ts";
import { parseResponseQuery } from "../../workspace/rules.ts";
import type { Response } from "../../workspace/trace.ts";
import { setModel } from "../../workspace/usage.ts";
import { withoutShell } from "./results.ts";
import { ADDRESS, ADDS_TO_HOME, argument, numberOf, READS_HOME, STRING, tool } from "./tool.ts";

const LARGEST_ANSWER = 20_000;
const RESPONSES_SHOWN = 40;
const LONGEST_VALUE = 120;

export const openWorkspaceTool = tool<
  { workspace: string; variables?: JsonObject; model?: string }
>({
  name: "open_workspace",
  description: "Create or reopen a workspace, which records one task, and set its variables.",
  annotations: { ...ADDS_TO_HOME, idempotentHint: true },
  takes: {
    workspace: argument("string", "A short name for the task"),
    variables: argument("object", "The task's inputs, which calls and queries read as $name"),
    model: argument("string", "Your model's name"),
  },
  required: ["workspace"],
  async run({ workspace: name, variables = {}, model }, { home }) {
    const { workspace, created } = initWorkspace(home, name);
    await setVariables(workspace, variables, variableSealer(home));
    if (model !== undefined) await setModel(workspace, { model }, secretCheck(home));
    return {
      workspace: name,
      created,
      responses: workspace.responses().length,
      variables: workspace.bindings().map((binding) => binding.name),
    };
  },
});

export const queryResponseTool = tool<
  { workspace: string; response: string; query: string; save?: string }
>({
  name: "query_response",
  description: "Run jq on a recorded response. The last query becomes a Play's result.",
  annotations: ADDS_TO_HOME,
  takes: {
    workspace: STRING,
    response: ADDRESS,
    query: STRING,
    save: argument("string", "Keep its one value as this variable"),
  },
  required: ["workspace", "response", "query"],
  async run({ workspace: name, response: address, query, save }, { home, warn }) {
    const workspace = await openWorkspace(home, name);
    const response = workspace.response(numberOf(address));
    if (response.status === "failed") warn(`${address} failed with ${response.problem}`);
    const request = { id: response.id, query, save };
    const outputs = await queryResponse(workspace, request, secretCheck(home));
    const [values, bytes] = [outputs.map(parseJson), byteLength(outputs.join(","))];
    if (bytes <= LARGEST_ANSWER) return { values };
    return {
      count: values.length,
      bytes,
      shape: shapeOf(values[0]!),
      hint: `too large to show: take fewer fields, or a slice, of up to ${LARGEST_ANSWER} bytes`,
    };
  },
});

export const showTrace = tool<{ workspace: string; before?: string }>({
  name: "show_trace",
  description: "List a workspace's responses and variables, and what would hinder compiling it.",
  annotations: READS_HOME,
  takes: { workspace: STRING, before: ADDRESS },
  required: ["workspace"],
  async run({ workspace: name, before }, { home }) {
    const workspace = await openWorkspace(home, name);
    const all = workspace.responses().filter(({ id }) => !before || id < numberOf(before));
    const shown = all.slice(-RESPONSES_SHOWN);
    const { findings } = healthOf(readRecording(workspace));
    return {
      responses: shown.map(entryOf),
      hint: all.length > shown.length ? `before @${shown[0]!.id} shows earlier ones` : undefined,
      variables: workspace.bindings().map((one) =>
        `$${one.name} = ${clip(one.value, LONGEST_VALUE)}`
      ),
      fit_to_compile: !findings.some(({ blocks }) => blocks),
      findings: findings.map(({ message, way_out }) => ({
        message,
        way_out: withoutShell(way_out),
      })),
    };
  },
});

export const skipResponses = tool<{ workspace: string; responses: string[]; undo?: boolean }>({
  name: "skip_responses",
  description: "Mark responses as dead ends, which compiling leaves out.",
  annotations: { ...ADDS_TO_HOME, idempotentHint: true },
  takes: {
    workspace: STRING,
    responses: { type: "array", items: ADDRESS },
    undo: { type: "boolean" },
  },
  required: ["workspace", "responses"],
  async run({ workspace, responses, undo }, { home }) {
    (await openWorkspace(home, workspace)).setSkipped(responses.map(numberOf), !undo);
    return { [undo ? "restored" : "skipped"]: responses };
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

export function selectionOf(name: string, typed: string | undefined) {
  if (typed === undefined) return undefined;
  const found = parseResponseQuery(typed);
  if (found) return found;
  throw new RoteError("invalid_arguments", `${name} must be a response and a query`, {
    hint: "for instance @4{.items}",
  });
}
