/** Makes what starts a run: the order for the workers, and a memo from which any client can make its record. */
import { RoteError, unlessMissing } from "../base/errors.ts";
import { stringifyJson } from "../base/json.ts";
import { digestToApprove, treeOf } from "../engine/play_tree.ts";
import { calledDigests, type PlayOutline } from "../engine/prepare.ts";
import type { RunArguments, RunSubject } from "../engine/runs/store.ts";
import { PACKAGE_ARCHIVE } from "../plays/library/packaged.ts";
import { FORMAT, type Order, type Parcel } from "./messages.ts";
import type { Request } from "./request.ts";
import type { SharedFolder } from "./shared_folder.ts";

/** An order is a part of every activity's input, so it is kept short. */
export const ORDER_ROOM = 8 * 1024;

export interface Memo {
  subject: RunSubject;
  given: RunArguments;
  request: Parcel;
  /** For a resume: how many events the executions before it had. */
  before?: number;
}

export async function orderOf(
  outline: PlayOutline,
  request: Request,
  shared: SharedFolder,
): Promise<{ order: Order; memo: Memo }> {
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
  const order = {
    format: FORMAT,
    name,
    digest: await digestToApprove(await treeOf(outline.setting)),
    request: shared.wrap(text, ORDER_ROOM),
    archive: archive && shared.wrap(archive.toBase64(), ORDER_ROOM),
  };
  const given = {
    words: request.words,
    called: calledDigests(outline),
    tokenBudget: request.tokenBudget,
  };
  return { order, memo: { subject: { name, entry, digest }, given, request: order.request } };
}
