/** What one Play may do with adapters: which of this machine's it means, its pins and its writes. */
import {
  type Adapter,
  type AdapterState,
  baseUrlOf,
  findAdapter,
  isSameAdapter,
} from "../adapters/adapter.ts";
import { revalidate } from "../adapters/revalidate.ts";
import { RoteError } from "../base/errors.ts";
import { asText } from "../base/json.ts";
import { plural } from "../base/text.ts";
import { httpOrigin } from "../actions/call/credentials.ts";
import { type DriftChange, driftError, type Pin } from "../actions/call/drift.ts";
import type { CallRequest } from "../actions/call/checked_call.ts";
import type { CallPolicy, Gateway } from "../actions/call/gateway.ts";
import {
  type CallTarget,
  type FoundOperation,
  requireBaseUrl,
  verifyOperation,
} from "../actions/call/target.ts";
import { pinOf } from "../plays/format/pins.ts";
import { PlayStore } from "../plays/library/store.ts";
import { allowsDrift, blessCommand, driftHint } from "./drift_policy.ts";
import type { Needs, RunSetting, StepContext } from "./step_kind.ts";

/** An operation, of an adapter under the Play's own name for it. */
export interface OperationUse {
  adapter: string;
  operation: string;
}

export class AdapterAccess {
  readonly #setting: RunSetting;
  readonly #store: PlayStore;
  readonly #opened = new Map<string, Promise<{ adapter: Adapter; unverified?: string }>>();
  /** Stands in for a pin until the run ends, so that each call need not compare again. */
  readonly #tolerated = new Map<string, Pin>();

  constructor(setting: RunSetting) {
    this.#setting = setting;
    this.#store = new PlayStore(setting.gateway.home);
  }

  /** This machine's adapter for a name, with its spec checked at the source once in a run. */
  async open(name: string): Promise<Adapter> {
    return (await this.#opened.getOrInsertComputed(name, () => this.#open(name))).adapter;
  }

  /** Checks operations against their pins. It goes on past a drift, so that one error names all. */
  async verify(uses: OperationUse[]): Promise<CallTarget[]> {
    const names = [...new Set(uses.map(({ adapter }) => adapter))];
    await Promise.all(names.map((name) => this.open(name)));
    const targets: CallTarget[] = [];
    const changes: DriftChange[] = [];
    for (const use of uses) {
      try {
        targets.push(await this.#verifyOne(use));
      } catch (error) {
        if (!(error instanceof RoteError) || error.code !== "drift") throw error;
        changes.push(...error.details.changes as DriftChange[]);
      }
    }
    if (changes.length > 0) throw this.#drift(changes);
    targets.forEach((target, at) => this.#requireDeclared(uses[at]!.adapter, target));
    const writes = targets.some(({ operation }) => !operation.readOnly);
    for (const name of names) {
      this.#reportUnverified((await this.#opened.get(name)!).unverified, writes);
    }
    return targets;
  }

  needsOf(targets: CallTarget[]): Needs {
    const { credentials } = this.#setting.gateway;
    return {
      effects: targets.filter(({ operation }) => !operation.readOnly).map(effectOf),
      bindings: [...new Set(targets.map(({ adapter }) => serviceOf(adapter)))],
      checkCredentials() {
        for (const target of targets) {
          const origin = httpOrigin(requireBaseUrl(target));
          credentials.require(target.adapter, { origin, anonymous: target.operation.anonymous });
        }
      },
    };
  }

  /** Gives the number of the response, or throws. */
  async call(request: CallRequest, context: StepContext): Promise<number> {
    const { gateway } = this.#setting;
    const local = await this.#local(request, context);
    const [checked] = await gateway.check([local], this.#checks(request.adapter));
    const { id, error } = await gateway.send(checked!, context.journal);
    if (!error) return id;
    error.details.response_id = id;
    throw error;
  }

  /** The request that a call would send, with its credential masked. */
  async preview(request: CallRequest, context: StepContext): Promise<string> {
    const { gateway } = this.#setting;
    const local = await this.#local(request, context);
    const shown = await gateway.preview(local, this.#checks(request.adapter));
    return [shown.request, ...(shown.body ?? null) === null ? [] : [asText(shown.body)]].join(" ");
  }

  async #open(name: string): Promise<{ adapter: Adapter; unverified?: string }> {
    const { gateway, offline, adapters = {}, play } = this.#setting;
    const adapter =
      Object.keys(adapters).length === 0 && !play.package && findAdapter(gateway.home, name) ||
      await (await import("./consent/local_names.ts")).localAdapter(name, this.#setting);
    if (offline) return { adapter };
    return {
      adapter,
      unverified: await recheckSpec(adapter, gateway, gateway.config.contract_ttl),
    };
  }

  async #local(request: CallRequest, context: StepContext): Promise<CallRequest> {
    const { id } = await this.open(request.adapter);
    const readFile = async (path: string) => (await context.sandbox()).readFile(path);
    return { ...request, adapter: id, readFile };
  }

  async #verifyOne({ adapter, operation: asked }: OperationUse): Promise<CallTarget> {
    const checks = this.#checks(adapter);
    const target = await verifyOperation(await this.open(adapter), asked, checks);
    const { operation: { name: operation, fingerprint }, contract } = target;
    if (!checks.pin(adapter, operation)) {
      const { digest } = this.#setting.play;
      this.#store.addPin({ digest, adapter, operation }, { fingerprint, contract });
    }
    return target;
  }

  #checks(adapter: string): CallPolicy {
    return {
      pin: (_local, operation) =>
        this.#tolerated.get(`${adapter} ${operation}`) ??
          pinOf(this.#setting.play, { adapter, operation }, this.#store),
      tolerates: (changes, current) => this.#tolerate(adapter, changes, current),
      driftError: (changes) => Promise.resolve(this.#drift(changes)),
      allowWrites: (writes) =>
        Promise.resolve(writes.forEach((write) => this.#requireDeclared(adapter, write))),
    };
  }

  #tolerate(adapter: string, changes: DriftChange[], current: FoundOperation): boolean {
    const { operation, contract } = current;
    if (!allowsDrift(this.#setting, changes)) return false;
    const label = `${adapter} ${operation.name}`;
    this.#tolerated.set(label, { fingerprint: operation.fingerprint, contract: () => contract });
    this.#setting.warn(
      `going on past ${plural(changes.length, "compatible change")} to ${label}; ` +
        `${blessCommand(this.#setting)} shows and pins what changed`,
    );
    return true;
  }

  #drift(changes: DriftChange[]): RoteError {
    const hint = driftHint(this.#setting, changes);
    return driftError(changes, { since: `${this.#setting.play.name} was pinned to it`, hint });
  }

  #requireDeclared(adapter: string, { adapter: local, operation }: CallTarget): void {
    const { name, writes, package: packaged } = this.#setting.play;
    const declared = writes.some((write) =>
      isSameAdapter(write.adapter, adapter) &&
      write.operation === operation.name
    );
    if (declared || operation.readOnly) return;
    const message =
      `${name} calls ${adapter} ${operation.name}, which writes, and does not declare it`;
    const hint = packaged
      ? `if you know that it only reads: rote adapter set ${local.id} read_only ${operation.name}`
      : `add {adapter: ${adapter}, tool: ${operation.name}} to its write_permissions`;
    throw new RoteError("undeclared_write", message, { hint });
  }

  #reportUnverified(reason: string | undefined, writes: boolean): void {
    if (reason === undefined) return;
    const { play, warn, rehearse } = this.#setting;
    if (!writes || rehearse) return warn(`${reason}; going on, since ${play.name} only reads`);
    throw new RoteError("contract_unverified", `${play.name} writes, and rote ${reason}`, {
      hint: "--offline runs it against the spec as it was last seen",
    });
  }
}

/** Brings an adapter's index up to date, or says why the source of its spec could not be read. */
export async function recheckSpec(adapter: Adapter, gateway: Gateway, ttl: number) {
  try {
    await revalidate(adapter, gateway.connection(adapter.state()), ttl);
  } catch (error) {
    if (!(error instanceof RoteError) || error.code !== "invalid_spec") throw error;
    return `cannot check ${adapter.id} for drift: ${error.message}`;
  }
}

/** Where an adapter's calls go, and with which credential. Stored approvals hold this text. */
export function serviceOf(adapter: AdapterState): string {
  return `${adapter.id} ${baseUrlOf(adapter)} ${adapter.settings.credential}`;
}

function effectOf(target: CallTarget): string {
  const { adapter, operation: { name, method, path } } = target;
  const address = requireBaseUrl(target);
  const route = path.startsWith("/") ? address.replace(/\/$/, "") + path : `${path} at ${address}`;
  return `write with ${adapter.id} ${name} (${method} ${route})`;
}
