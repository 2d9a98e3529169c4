/** Explains how an operation differs from its pin. */
import type { Adapter } from "../../adapters/adapter.ts";
import { RoteError } from "../../base/errors.ts";
import { sha256 } from "../../base/hash.ts";
import { parseJson } from "../../base/json.ts";
import { oneLine } from "../../base/text.ts";
import { type ContractChange, worstFirst } from "../../contracts/levels.ts";
import { type Contract, CONTRACT_FORM } from "../../contracts/shape.ts";

const CHANGES_SHOWN = 12;

/** What an operation must still be for a call to go out. */
export interface Pin {
  fingerprint: string;
  /** The canonical contract as JSON text, read only to explain a mismatch. */
  contract(): string | undefined;
}

export type DriftChange = { adapter: string; operation: string } & ContractChange;

/** At least one change, worst first. `current` is the operation's contract, if it still exists. */
export async function explainDrift(
  { adapter, operation }: { adapter: Adapter; operation: string },
  pin: Pin,
  current: string | undefined,
): Promise<DriftChange[]> {
  const pinned = await provenContract(pin);
  const changes = current !== undefined
    ? await changesSince(pinned, current)
    : await whatBecameOf(pinned, adapter);
  if (changes.length === 0) {
    const reason = pinned ? "" : ", and no contract was kept to compare it with";
    const message = `its fingerprint is no longer ${pin.fingerprint}${reason}`;
    changes.push({ level: "warning", message });
  }
  return changes.map((change) => ({ adapter: adapter.id, operation, ...change }));
}

/** The pin's contract, if it matches the fingerprint. One edited or merged badly does not. */
async function provenContract(pin: Pin): Promise<Contract | undefined> {
  const text = pin.contract();
  if (text === undefined || `sha256:${await sha256(text)}` !== pin.fingerprint) return undefined;
  const contract = readContract(text);
  return contract?.form === CONTRACT_FORM ? contract : undefined;
}

async function changesSince(pinned: Contract | undefined, current: string) {
  if (!pinned) return [];
  const { diffContracts } = await import("../../contracts/diff.ts");
  return diffContracts(pinned, readContract(current));
}

async function whatBecameOf(
  pinned: Contract | undefined,
  adapter: Adapter,
): Promise<ContractChange[]> {
  const { renaming, successorOf } = await import("../../adapters/spec_diff.ts");
  const all = adapter.operationNames().flatMap((name) => adapter.operation(name) ?? []);
  const successor = pinned && successorOf(pinned, all);
  const current = successor && await adapter.prepared(successor.name);
  if (!current) return [{ level: "breaking", message: "the operation was removed" }];
  const changes = await changesSince(pinned, current.contract);
  return worstFirst([renaming(current.operation.name), ...changes]);
}

function readContract(text: string): Contract {
  return parseJson(text) as unknown as Contract;
}

/** A line for each change, the same wherever a diff is shown. */
export function changeLines(
  changes: (ContractChange & { adapter?: string; operation: string })[],
  most = Infinity,
): string[] {
  const lines = worstFirst(changes).slice(0, most).map(({ level, adapter, operation, message }) =>
    `${level.padEnd("compatible".length)}  ${oneLine(`${adapter ?? ""} ${operation}: ${message}`)}`
  );
  const rest = changes.length - lines.length;
  return rest > 0 ? [...lines, `and ${rest} more`] : lines;
}

export function driftError(
  changes: DriftChange[],
  { since, hint }: { since: string; hint: string },
) {
  const lines = [`the API has changed since ${since}`, ...changeLines(changes, CHANGES_SHOWN)];
  const details = { changes: worstFirst(changes) };
  return new RoteError("drift", lines.join("\n  "), { hint, details });
}
