/**
 * Makes adapter calls into actions: find the operation, verify its fingerprint, validate the
 * arguments, apply the write guard, add the credential, send.
 */
import type { ActionIntent, Journal } from "../journal.ts";
import { type ActionOutcome, awaitingTurn, perform } from "../perform.ts";
import type { AdapterState } from "../../adapters/adapter.ts";
import { parseAuth } from "../../adapters/auth.ts";
import { cancelled, paced } from "../../adapters/http/pacing.ts";
import type { AdapterConnection, Outgoing, Reply } from "../../adapters/protocol.ts";
import { PROTOCOLS } from "../../adapters/protocols.ts";
import { type Config, readConfig } from "../../base/config.ts";
import { RoteError } from "../../base/errors.ts";
import type { Home } from "../../base/home.ts";
import { emptyScope } from "../../query/evaluate.ts";
import type { HttpHead } from "../../query/http.ts";
import { SEALED } from "../../query/sealed_marks.ts";
import { type OpenVault, Vault } from "../../vault/vault.ts";
import { CallQueue, isOutage, notSent } from "./call_queue.ts";
import { type CallRequest, checkCall, type CheckedCall } from "./checked_call.ts";
import { credentialOrigin, Credentials } from "./credentials.ts";
import { callFailure, deliver, type Delivery } from "./delivery.ts";
import { statusFailedBy, storedHead } from "./http_head.ts";
import { sealAnswer } from "./sealing.ts";
import type { PinPolicy } from "./target.ts";

const MASK = "********";

/** What a journal is told of a call besides its payload. With no reply, it was not sent. */
export interface CallDetails {
  reply?: Reply;
  error?: RoteError;
}

/** What differs between a workspace and a Play. The order of the checks is the gateway's alone. */
export interface CallPolicy extends PinPolicy {
  /** Whether a value is on record in clear already, so that to seal it would hide nothing. */
  isPublic?(value: string): boolean;
  /** Is told the mark of each credential that a call was given in clear. */
  onSealed?(marks: Map<string, string>): void;
  /** Throws unless the writes may go ahead. What it returns runs just before they are sent. */
  allowWrites(writes: CheckedCall[]): Promise<(() => Promise<void>) | void>;
}

export interface CallResult {
  id: number;
  operation: string;
  payload: string;
  http?: HttpHead;
  /** Set if the call was sent and failed. A call that is refused throws, and records nothing. */
  error?: RoteError;
}

interface GatewayOptions {
  /** Names the state that a server keeps between calls. By default it ends with this gateway. */
  session?: string;
  /** Cancels the calls and pages that have not been sent. One that has is still recorded. */
  signal?: AbortSignal;
  warn?(message: string): void;
}

/** Lives for one command or run: it reads the settings and the vault once. */
export class Gateway implements AsyncDisposable {
  readonly credentials: Credentials;
  readonly #options: GatewayOptions;
  readonly #session: string;
  readonly #queues = new Map<string, CallQueue>();
  /** By adapter, the function that ends what its server keeps for this gateway. */
  readonly #hangUps = new Map<string, () => unknown>();

  private constructor(
    readonly home: Home,
    readonly config: Config,
    readonly vault: OpenVault,
    options: GatewayOptions,
  ) {
    this.credentials = new Credentials(home, vault);
    this.#options = options;
    this.#session = options.session ?? `once ${Deno.pid}-${Math.random().toString(36).slice(2)}`;
  }

  static async open(home: Home, options: GatewayOptions = {}): Promise<Gateway> {
    return new Gateway(home, await readConfig(home), await new Vault(home).open(), options);
  }

  /** What a protocol may use to reach one adapter's service. */
  connection(adapter: AdapterState): AdapterConnection {
    const { id, protocol, settings } = adapter;
    const connection: AdapterConnection = {
      home: this.home,
      adapter: id,
      settings,
      session: this.#session,
      seconds: settings.timeout ?? this.config.request_timeout,
      credential: (origin, rejected) => this.credentials.find(adapter, origin, rejected),
      secret: (name) => this.credentials.forProcess(name),
      unseal: async (address) => {
        const sealed = { address, settings };
        if (!JSON.stringify(sealed).includes(SEALED)) return sealed;
        const { unsealSettings } = await import("./sealed_settings.ts");
        return await unsealSettings(sealed, { sealer: this.vault.sealer, adapter: id });
      },
      readFile: (path) => Promise.reject(new Error(`only a call can read ${path}`)),
      redactor: this.vault.redactor,
      warn: (message) => this.#options.warn?.(this.vault.redactor.text(message)),
    };
    this.#hangUps.set(id, () => PROTOCOLS[protocol].hangUp?.(connection));
    return connection;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (this.#options.session !== undefined) return;
    for (const hangUp of this.#hangUps.values()) await hangUp();
  }

  /** Throws unless every one of the calls may be sent. */
  check(requests: CallRequest[], caller: CallPolicy): Promise<CheckedCall[]> {
    return this.#redacting(async () => {
      const all: CheckedCall[] = [];
      for (const request of requests) all.push(await checkCall(this, request, caller));
      const writes = all.filter(({ operation }) => !operation.readOnly);
      const commit = writes.length > 0 ? await caller.allowWrites(writes) : undefined;
      for (const { adapter, operation: { anonymous }, outgoing: { origin }, credential } of all) {
        if (credential) continue;
        this.credentials.require(adapter, { origin, anonymous });
        await this.credentials.find(adapter, origin);
      }
      await commit?.();
      return all;
    });
  }

  /** Sends a call. It is journaled only as it leaves the queue, so no waiting write is in doubt. */
  send(checked: CheckedCall, journal: Journal<CallDetails>): Promise<CallResult> {
    return this.#redacting(() =>
      this.#queueOf(checked).run(() => this.#perform(checked, journal, () => this.#act(checked)))
    );
  }

  /** Sends calls in order or all at once. Each gets a number, and only an outage stops the others. */
  async sendAll(
    all: CheckedCall[],
    journalOf: (checked: CheckedCall, index: number) => Journal<CallDetails>,
    { parallel = false } = {},
  ): Promise<CallResult[]> {
    using tally = this.home.progress.begin("call", all.length);
    if (all.length === 1) return [await this.send(all[0]!, journalOf(all[0]!, 0))];
    const { redactor } = this.vault;
    let outage: RoteError | undefined;
    const send = async (checked: CheckedCall, index: number) => {
      const journal = awaitingTurn(intentOf(checked), journalOf(checked, index), redactor);
      const result = await (outage ? Promise.reject(notSent(outage)) : this.send(checked, journal))
        .catch((error) => {
          const refusal = refusalOf(error);
          return this.#perform(checked, journal, () => Promise.resolve(refusal));
        });
      if (result.error && isOutage(result.error)) outage ??= result.error;
      tally.advance();
      return result;
    };
    if (parallel) return await Promise.all(all.map(send));
    const results: CallResult[] = [];
    for (const [index, checked] of all.entries()) results.push(await send(checked, index));
    return results;
  }

  /** What a call would send, with its credential masked. It needs no confirmation, and sends nothing. */
  preview(request: CallRequest, pins: PinPolicy) {
    return this.#redacting(async () => {
      const { adapter, outgoing, credential } = await checkCall(this, request, pins);
      const isOwnOrigin = outgoing.origin === credentialOrigin(adapter);
      const auth = credential?.auth ?? (isOwnOrigin ? parseAuth(adapter.settings.auth) : undefined);
      return this.vault.redactor.value(outgoing.preview(auth && { auth, secret: MASK }));
    });
  }

  async #redacting<T>(work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      if (error instanceof RoteError) error.message = this.vault.redactor.text(error.message);
      throw error;
    }
  }

  #queueOf({ adapter, outgoing }: CheckedCall): CallQueue {
    const key = `${adapter.id} ${outgoing.origin}`;
    return this.#queues.getOrInsertComputed(key, () => new CallQueue());
  }

  async #perform(
    checked: CheckedCall,
    journal: Journal<CallDetails>,
    act: () => Promise<ActionOutcome<CallDetails>>,
  ): Promise<CallResult> {
    const { redactor } = this.vault;
    const action = { intent: intentOf(checked), act };
    const { id, payload, http, details: { error } } = await perform(action, { journal, redactor });
    if (error) error.message = redactor.text(error.message);
    return { id, operation: checked.operation.name, payload, http, error };
  }

  /** Throws only for a read that could not be sent, which needs no record. */
  async #act(checked: CheckedCall): Promise<ActionOutcome<CallDetails>> {
    const writes = !checked.operation.readOnly;
    let wasAnswered = false;
    const outgoing: Outgoing = {
      ...checked.outgoing,
      async send(credential) {
        const reply = await checked.outgoing.send(credential);
        wasAnswered = !reply.unauthorized && !reply.retry?.turnedAway;
        return reply;
      },
    };
    let delivery: Delivery;
    let http: HttpHead | undefined;
    try {
      const sealing = { vault: this.vault, target: checked };
      delivery = await this.#deliverAll({ ...checked, outgoing });
      // The headers come first, so that a token in one is known if the body repeats it.
      http = await storedHead(delivery.reply, sealing);
      delivery.payload = await sealAnswer(delivery.payload, sealing);
    } catch (error) {
      if (error instanceof RoteError) this.#queueOf(checked).note({}, error);
      if (!writes || !(error instanceof RoteError)) throw error;
      if (wasAnswered) error.details.outcome_unknown = true;
      return { ...refusalOf(error), uncertain: wasAnswered };
    }
    const { payload, reply } = delivery;
    const status = statusFailedBy({ ...delivery, http });
    const problem = status && checked.request.okStatus?.includes(status)
      ? undefined
      : delivery.problem;
    const uncertain = reply.uncertain === true;
    const error = problem ? callFailure(checked, delivery) : undefined;
    this.#queueOf(checked).note(reply, error);
    return { payload, isRedacted: true, problem, uncertain, http, details: { reply, error } };
  }

  async #deliverAll(checked: CheckedCall): Promise<Delivery> {
    const { operation, request, outgoing, pins } = checked;
    const first = await this.#deliver(checked, outgoing);
    if (!request.paging && !request.wholeList) return first;
    const { allPages } = await import("./paging/all_pages.ts");
    using tally = this.home.progress.begin("page");
    const whole = await allPages(first, {
      ...request.paging ?? { wholeList: request.wholeList },
      adapter: checked.adapter,
      operation,
      given: request.arguments,
      scope: emptyScope(this.home),
      fetch: async (next) => {
        tally.advance();
        const page = "outgoing" in next
          ? next
          : await checkCall(this, { ...request, ...next }, pins);
        return this.#deliver(checked, page.outgoing);
      },
    });
    // The last page may be an empty one that only proved the end, so `$http` is that of the first.
    return whole.problem ? whole : { ...whole, reply: { ...whole.reply, head: first.reply.head } };
  }

  #deliver(checked: CheckedCall, outgoing: Outgoing): Promise<Delivery> {
    const { adapter, operation, request } = checked;
    const { signal, warn } = this.#options;
    if (signal?.aborted) cancelled();
    const terms = {
      readOnly: operation.readOnly,
      seconds: request.seconds ?? adapter.settings.timeout ?? this.config.request_timeout,
      signal,
      onLongWait: (seconds: number) => warn?.(`${adapter.id} is busy; waiting ${seconds} s`),
    };
    return deliver(this, checked, paced(outgoing, terms));
  }
}

function intentOf({ adapter, operation, request }: CheckedCall): ActionIntent {
  return {
    kind: "call",
    write: !operation.readOnly,
    adapter: adapter.id,
    operation: operation.name,
    fingerprint: operation.fingerprint,
    arguments: request.arguments,
  };
}

function refusalOf(error: unknown): ActionOutcome<CallDetails> {
  if (!(error instanceof RoteError)) throw error;
  const payload = JSON.stringify({ message: error.message });
  return { payload, problem: "a refusal", details: { error } };
}
