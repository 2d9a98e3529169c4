/** Demonstrations can be years apart, and a Play pins one version of each operation. */
import type { Home } from "../../base/home.ts";
import type { Recording } from "../../compiler/decisions.ts";
import { pinOf } from "../../plays/format/pins.ts";
import type { Play } from "../../plays/format/play.ts";
import { PlayStore } from "../../plays/library/store.ts";
import type { CallRecord, OperationSnapshot, Response } from "../../workspace/trace.ts";

type Subject = Pick<OperationSnapshot, "adapter" | "operation">;

/**
 * Moves the recordings to one version of each operation: one that only a new recording has, and
 * else the one that the Play is pinned to, as by `play bless`.
 */
export function withOneContract(
  recordings: Recording[],
  { home, play, isNew }: { home: Home; play: Play; isNew(recording: Recording): boolean },
): Recording[] {
  const keyOf = ({ adapter, operation }: Subject) => `${adapter} ${operation}`;
  const known = new Set(
    recordings.filter((one) => !isNew(one)).flatMap(({ operations }) =>
      operations.map((one) => one.fingerprint)
    ),
  );
  const store = new PlayStore(home);
  const chosen = new Map<string, OperationSnapshot>();
  for (const [key, all] of Map.groupBy(recordings.flatMap(({ operations }) => operations), keyOf)) {
    const pin = pinOf(play, all[0]!, store);
    const contract = pin?.contract();
    const found = all.findLast(({ fingerprint }) => !known.has(fingerprint)) ??
      all.find(({ fingerprint }) => fingerprint === pin?.fingerprint);
    chosen.set(
      key,
      found ?? { ...all.at(-1)!, ...contract && { fingerprint: pin!.fingerprint, contract } },
    );
  }
  const moved = <Call extends CallRecord>(call: Call) => (
    { ...call, fingerprint: chosen.get(keyOf(call))?.fingerprint ?? call.fingerprint }
  );
  const movedResponse = (one: Response): Response =>
    one.kind === "call"
      ? moved(one)
      : one.kind === "batch"
      ? { ...one, calls: one.calls.map(moved) }
      : one;
  return recordings.map((recording) => ({
    ...recording,
    operations: recording.operations.map((one) => chosen.get(keyOf(one))!),
    responses: recording.responses.map(movedResponse),
  }));
}
