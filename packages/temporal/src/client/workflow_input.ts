/** Makes a workflow's input, and a memo from which any client can make a record of the run. */
import { RoteError, unlessMissing } from "../../../../runtime/base/errors.ts";
import { stringifyJson } from "../../../../runtime/base/json.ts";
import { digestToApprove, playTree } from "../../../../runtime/engine/play_tree.ts";
import { calledDigests, type PlayOutline } from "../../../../runtime/engine/prepare.ts";
import type { RunArguments, RunSubject } from "../../../../runtime/engine/runs/store.ts";
import { PACKAGE_ARCHIVE } from "../../../../runtime/plays/library/packaged.ts";
import { FORMAT, type PayloadRef, type WorkflowInput } from "../messages.ts";
import type { TemporalRunRequest } from "../request.ts";
import type { SharedFolder } from "../shared_folder.ts";

/** The workflow's input is a part of every activity's input, so it is kept short. */
export const INPUT_INLINE_BYTES = 8 * 1024;

export interface WorkflowMemo {
  subject: RunSubject;
  given: RunArguments;
  request: PayloadRef;
  /** For a resume: how many events the executions before it had. */
  before?: number;
}

export async function workflowInputOf(
  outline: PlayOutline,
  request: TemporalRunRequest,
  shared: SharedFolder,
): Promise<{ input: WorkflowInput; memo: WorkflowMemo }> {
  const { play, gateway: { vault } } = outline.setting;
  const text = stringifyJson(request);
  const secret = vault.redactor.find(text);
  if (secret !== undefined) {
    throw new RoteError(
      "usage",
      `a value holds the credential ${secret}, and Temporal would keep it`,
      {
        hint: "leave it out: a worker adds credentials from its own vault",
      },
    );
  }
  const { name, entry, digest, package: around } = play;
  const archive = around &&
    unlessMissing(() => Deno.readFileSync(`${around.root}/${PACKAGE_ARCHIVE}`));
  const input = {
    format: FORMAT,
    name,
    digest: await digestToApprove(await playTree(outline.setting)),
    request: shared.wrap(text, INPUT_INLINE_BYTES),
    archive: archive && shared.wrap(archive.toBase64(), INPUT_INLINE_BYTES),
  };
  const given = {
    words: request.words,
    clock: request.clock,
    answers: request.answers,
    called: calledDigests(outline),
    tokenBudget: request.tokenBudget,
  };
  return { input, memo: { subject: { name, entry, digest }, given, request: input.request } };
}
