import { type Json, parseJson } from "../../base/json.ts";
import { endpointOf } from "../../plays/format/play.ts";
import type { RecordedAction } from "../normalize/actions.ts";
import { compileError } from "../decisions.ts";

export interface PinnedContracts {
  /** Fingerprints, by endpoint and then by operation. */
  pins: Record<string, Record<string, string>>;
  /** The contract that each fingerprint is the hash of. */
  contracts: Record<string, Json>;
}

/** Binds the Play to the operations as they were when the calls were recorded. */
export function fingerprint(steps: RecordedAction[]): PinnedContracts {
  const pins: PinnedContracts["pins"] = {};
  const contracts: PinnedContracts["contracts"] = {};
  for (const { at, record, operation: snapshot } of steps.flatMap((step) => step.members ?? step)) {
    if (record.kind !== "call") continue;
    const { adapter, operation, fingerprint: pinned, contract } = snapshot!;
    if (record.fingerprint !== pinned) {
      const hint = `rote skip @${at} drops it`;
      throw compileError(`@${at} called another version of ${operation}`, hint);
    }
    pins[endpointOf(adapter)] = { ...pins[endpointOf(adapter)], [operation]: pinned };
    contracts[pinned] ??= parseJson(contract);
  }
  return { pins, contracts };
}
