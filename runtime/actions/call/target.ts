/** The first two checks of a call: the operation exists, and is what the caller has pinned. */
import { type Adapter, type AdapterState, baseUrlOf, matchesName } from "../../adapters/adapter.ts";
import type { PreparedOperation } from "../../adapters/prepare.ts";
import { RoteError } from "../../base/errors.ts";
import type { DriftChange, Pin } from "./drift.ts";

export interface FoundOperation {
  operation: PreparedOperation;
  /** The canonical contract, as JSON text. */
  contract: string;
}

export interface CallTarget extends FoundOperation {
  adapter: AdapterState;
}

export interface PinPolicy {
  pin(adapter: string, operation: string): Pin | undefined;
  /** Whether a call may go out although the operation has changed. By default it may not. */
  tolerates?(changes: DriftChange[], current: FoundOperation): boolean;
  driftError(changes: DriftChange[]): Promise<RoteError>;
}

export async function verifyOperation(
  adapter: Adapter,
  asked: string,
  caller: PinPolicy,
): Promise<CallTarget> {
  const found = await adapter.prepared(asked);
  const name = found?.operation.name ?? asked;
  const pin = caller.pin(adapter.id, name);
  if (pin && pin.fingerprint !== found?.operation.fingerprint) {
    const { explainDrift } = await import("./drift.ts");
    const changes = await explainDrift({ adapter, operation: name }, pin, found?.contract);
    if (!found || !caller.tolerates?.(changes, found)) throw await caller.driftError(changes);
  }
  const callable = await requireCallable(adapter, name, found);
  const state = adapter.state();
  callable.operation.readOnly ||= state.settings.read_only.some((one) => matchesName(one, name));
  return { adapter: state, ...callable };
}

export async function requireCallable(
  adapter: Adapter,
  name: string,
  found: FoundOperation | undefined,
): Promise<FoundOperation> {
  if (!found) {
    const { didYouMean } = await import("../../base/nearest.ts");
    const suggestion = didYouMean(name, adapter.operationNames());
    throw new RoteError("not_found", `${adapter.id} has no operation ${name}${suggestion}`, {
      hint:
        `rote ${adapter.id}_probe "what you want to do" finds operations; rote adapter refresh ${adapter.id} reads a newer spec`,
    });
  }
  const { fault } = found.operation;
  if (fault) throw new RoteError("invalid_spec", `cannot call ${adapter.id} ${name}: ${fault}`);
  return found;
}

export function requireBaseUrl({ adapter, operation }: CallTarget): string {
  const baseUrl = baseUrlOf(adapter, operation.server);
  if (baseUrl !== null) return baseUrl;
  const message = `cannot call ${adapter.id}: its spec does not say where the API is`;
  throw new RoteError("usage", message, { hint: `rote adapter set ${adapter.id} base_url URL` });
}
