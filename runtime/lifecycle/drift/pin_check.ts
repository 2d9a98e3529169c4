/** Compares a Play's pins with its APIs as they are now. It pins nothing, and calls nothing. */
import type { Adapter } from "../../adapters/adapter.ts";
import { type OperationUse, recheckSpec } from "../../engine/adapter_access.ts";
import { calledOperations } from "../../engine/called_operations.ts";
import { localAdapter } from "../../engine/consent/local_names.ts";
import type { RunSetting } from "../../engine/step_kind.ts";
import { type DriftChange, explainDrift } from "../../actions/call/drift.ts";
import type { Gateway } from "../../actions/call/gateway.ts";
import { type FoundOperation, requireCallable } from "../../actions/call/target.ts";
import { pinOf } from "../../plays/format/pins.ts";
import type { Play } from "../../plays/format/play.ts";
import { PlayStore } from "../../plays/library/store.ts";

export interface CheckedUse extends OperationUse {
  /** Nothing if the API no longer has the operation. */
  current?: FoundOperation;
  /** The adapter's setting, since its credential may fill an argument. */
  auth: string;
  isPinned: boolean;
  changes: DriftChange[];
}

export interface PinReport {
  uses: CheckedUse[];
  /** Why a spec's source could not be read, so that its last index was used. */
  unverified: string[];
}

/** Asks the source of each spec once, however many Plays it checks and whatever `contract_ttl` is. */
export class PinCheck {
  readonly #gateway: Gateway;
  readonly #store: PlayStore;
  readonly #asked = new Map<string, Promise<string | undefined>>();

  constructor(gateway: Gateway) {
    this.#gateway = gateway;
    this.#store = new PlayStore(gateway.home);
  }

  async report(setting: RunSetting): Promise<PinReport> {
    const uses = new Map<string, CheckedUse>();
    const unverified = new Set<string>();
    const called = calledOperations(setting.play, this.#store.pinned(setting.play.digest));
    for (const [name, wanted] of Map.groupBy(called, (use) => use.adapter)) {
      const adapter = await localAdapter(name, setting);
      const reason = !setting.offline &&
        await this.#asked.getOrInsertComputed(
          adapter.id,
          () => recheckSpec(adapter, this.#gateway, 0),
        );
      if (reason) unverified.add(reason);
      for (const use of wanted) {
        const checked = await this.#check(setting.play, use, adapter);
        uses.set(`${name} ${checked.operation}`, checked);
      }
    }
    return { uses: [...uses.values()], unverified: [...unverified] };
  }

  async #check(play: Play, asked: OperationUse, adapter: Adapter): Promise<CheckedUse> {
    const current = await adapter.prepared(asked.operation);
    const operation = current?.operation.name ?? asked.operation;
    const use = { adapter: asked.adapter, operation };
    const pin = pinOf(play, use, this.#store);
    const known = { ...use, current, auth: adapter.state().settings.auth, isPinned: Boolean(pin) };
    if (pin && pin.fingerprint !== current?.operation.fingerprint) {
      const changes = await explainDrift({ adapter, operation }, pin, current?.contract);
      return { ...known, changes };
    }
    await requireCallable(adapter, operation, current);
    return { ...known, changes: [] };
  }
}
