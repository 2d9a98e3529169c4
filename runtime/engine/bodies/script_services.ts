/** What the host does for a script that does its own work: only what its frontmatter declares. */
import type { BodyRequest } from "../../../sdk/ts/messages.ts";
import { typedPaths } from "../../actions/call/workspace_call.ts";
import { findAdapter, isSameAdapter } from "../../adapters/adapter.ts";
import { RoteError } from "../../base/errors.ts";
import { type Json, parseJson } from "../../base/json.ts";
import { isOutage, notSent } from "../../actions/call/call_queue.ts";
import { credentialOrigin } from "../../actions/call/credentials.ts";
import { adapterOf } from "../../plays/format/play.ts";
import { AdapterAccess, serviceOf } from "../adapter_access.ts";
import type { ScriptAnswers } from "../answers/script_answers.ts";
import { calledOperations } from "../called_operations.ts";
import { WithTraps } from "./broker.ts";
import { ScriptJournal } from "./script_journal.ts";
import type { ScriptProcesses } from "./script_processes.ts";
import { resealed } from "../secret_values.ts";
import type { PlayScope } from "../play_scope.ts";
import type { RunSetting } from "../step_kind.ts";

/** How long an operation is refused after an outage: a busy loop ends, and a patient one goes on. */
const OUTAGE_MILLISECONDS = 5000;

/** Checks the script's writes and pins before it starts. What else it calls shows only as it runs. */
export async function checkScript(setting: RunSetting) {
  const { play: { endpoints = [] }, gateway: { home } } = setting;
  if (setting.rehearse) await requireConfinement(setting);
  const access = new AdapterAccess(setting);
  const needs = access.needsOf(await access.verify(calledOperations(setting.play, [])));
  const read = endpoints.flatMap((name) => findAdapter(home, name)?.state() ?? [])
    .map(serviceOf);
  return { access, needs: { ...needs, bindings: [...new Set([...needs.bindings, ...read])] } };
}

/** In a rehearsal, nothing but the sandbox keeps a script from writing by itself. */
async function requireConfinement({ play, unconfined }: RunSetting): Promise<void> {
  const { findBubblewrap } = await import("../../sandbox/bubblewrap.ts");
  const found = play.body === "typescript" ? {} : await findBubblewrap();
  const reason = unconfined ? "--no-sandbox is given" : "lacking" in found && found.lacking;
  if (!reason) return;
  const message =
    `cannot rehearse ${play.name}: nothing would hold its writes back, since ${reason}`;
  throw new RoteError("not_granted", message);
}

export class ScriptServices {
  readonly #frame: PlayScope;
  readonly #access: AdapterAccess;
  readonly #journal: ScriptJournal;
  readonly #outages = new Map<string, { cause: RoteError; until: number }>();
  #processes: Promise<ScriptProcesses> | undefined;
  #answers: Promise<ScriptAnswers> | undefined;

  /** `beforeWrite` throws if the script may not write. */
  constructor(frame: PlayScope, beforeWrite: () => Promise<void>) {
    this.#frame = frame;
    this.#access = frame.prepared.access!;
    this.#journal = new ScriptJournal(frame, beforeWrite);
  }

  get wasWithheld(): boolean {
    return this.#journal.wasWithheld;
  }

  async answer(asked: BodyRequest): Promise<unknown> {
    const { unconfined, gateway: { vault } } = this.#frame.setting;
    const request = await resealed(asked, this.#frame.setting);
    if (request.type === "call") return await this.#call(request);
    if (request.type === "preflight") return await this.#preflight(request.adapters);
    if (request.type === "operation") throw new RoteError("not_granted", "a script is no stage");
    if (request.type === "query" || request.type === "sent" || request.type === "report") {
      throw new RoteError("step_failed", "a script Play has no steps to query");
    }
    this.#processes ??= import("./script_processes.ts")
      .then(({ ScriptProcesses }) => new ScriptProcesses(this.#frame, this.#journal));
    const answer = await (await this.#processes).answer(request) as Json;
    // With no sandbox, a script writes files by itself, and could read the vault's key anyway.
    // It gets the values, and what it sends back is sealed again.
    return unconfined ? await vault.sealer.restoreIn(answer) : answer;
  }

  /** Ends the processes that the script left running. */
  async close(): Promise<void> {
    await (await this.#processes)?.close();
  }

  async #preflight(endpoints: string[]): Promise<void> {
    const { credentials } = this.#frame.setting.gateway;
    for (const endpoint of endpoints) {
      const adapter = (await this.#access.open(this.#declared(endpoint))).state();
      credentials.require(adapter, { origin: credentialOrigin(adapter), anonymous: false });
      await credentials.find(adapter, credentialOrigin(adapter));
    }
  }

  async #call(asked: BodyRequest & { type: "call" }): Promise<Json | WithTraps> {
    const { operation, arguments: given, allPages, items, maxPages } = asked;
    const adapter = this.#declared(asked.adapter);
    const paging = allPages ? { items, maxPages } : undefined;
    // Every `path` in the arguments may be an upload. The script's sandbox decides if it can be read.
    const files = typedPaths(given, given);
    const request = { adapter, operation, arguments: given, paging, files };
    const [path, [target]] = await Promise.all([
      asked.polled === undefined && this.#journal.pathOf(request),
      this.#access.verify([request]),
    ]);
    const checked = async (answer: Json) => {
      this.#answers ??= import("../answers/script_answers.ts")
        .then(({ ScriptAnswers }) => ScriptAnswers.of(this.#frame.play));
      const traps = (await this.#answers).trapsIn(answer, { ...asked, ...request }, target!);
      return new WithTraps(answer, traps);
    };
    if (!path) return checked(asked.polled!);
    const sandbox = async () => (await import("./script_processes.ts")).scriptSandbox(this.#frame);
    const site = { ...this.#frame.stepContext(path), sandbox };
    const response = await this.#journal.perform(path, {
      write: !target!.operation.readOnly,
      describe: () => this.#access.preview(request, site),
      work: () =>
        this.#unlessOut(`${adapter} ${operation}`, () => this.#access.call(request, site)),
    });
    if (response === undefined) return null;
    return checked(parseJson(this.#frame.run.record.payload(response)));
  }

  /** A script's own loop may catch every error, so after an outage its operation is refused for a while. */
  async #unlessOut(operation: string, call: () => Promise<number>): Promise<number> {
    const outage = this.#outages.get(operation);
    if (outage && Date.now() < outage.until) throw notSent(outage.cause);
    try {
      return await call();
    } catch (cause) {
      if (cause instanceof RoteError && isOutage(cause)) {
        this.#outages.set(operation, { cause, until: Date.now() + OUTAGE_MILLISECONDS });
      }
      throw cause;
    }
  }

  #declared(endpoint: string): string {
    const { name, endpoints } = this.#frame.play;
    const adapter = adapterOf(endpoint);
    const declared = endpoints ? endpoints.find((one) => isSameAdapter(one, adapter)) : adapter;
    if (declared !== undefined) return declared;
    throw new RoteError("not_granted", `${name} does not declare the adapter ${adapter}`, {
      hint: `add adapter/${adapter} to its metadata.requires_endpoints`,
    });
  }
}
