/** The step that makes sure of an adapter's credential, before the calls that depend on it. */
import type { AdapterState } from "../../adapters/adapter.ts";
import { RoteError } from "../../base/errors.ts";
import { credentialOrigin } from "../../actions/call/credentials.ts";
import { type AuthStep, endpointOf } from "../../plays/format/play.ts";
import { Vault } from "../../vault/vault.ts";
import { AdapterAccess } from "../adapter_access.ts";
import type { ReadySteps, RunSetting } from "../step_kind.ts";

export async function authSteps(
  steps: AuthStep[],
  setting: RunSetting,
): Promise<ReadySteps<AuthStep>> {
  const { gateway, signIn } = setting;
  const access = new AdapterAccess({ ...setting, offline: true });
  const stateOf = async (step: AuthStep) => (await access.open(step.adapter)).state();
  for (const step of steps) await stateOf(step);

  /** Renews a token that has expired, and throws if there is none to be had. */
  async function ensure(adapter: AdapterState): Promise<void> {
    const origin = credentialOrigin(adapter);
    gateway.credentials.require(adapter, { origin, anonymous: false });
    await gateway.credentials.find(adapter, origin);
  }

  return {
    effects: [],
    bindings: [],
    async obtainCredentials() {
      for (const step of signIn ? steps.filter(({ authorize }) => authorize) : []) {
        const adapter = await stateOf(step);
        const { id, protocol, spec, settings: { credential } } = adapter;
        await ensure(adapter).catch(async (error) => {
          const isOAuth = spec.oauth || protocol === "mcp" || gateway.vault.grant(credential);
          if (!isOAuth || !(error instanceof RoteError) || error.exitStatus !== 4) throw error;
          await signIn!(id);
          gateway.vault.adopt(await new Vault(gateway.home).open());
        });
      }
    },
    async checkCredentials() {
      for (const step of steps) await ensure(await stateOf(step));
    },
    writeOf: () => undefined,
    rehearse: () => Promise.reject(new Error("a check of a credential is no write")),
    async execute(step, { save }) {
      const adapter = await stateOf(step);
      await ensure(adapter);
      const { auth, credential } = adapter.settings;
      const endpoint = endpointOf(step.adapter);
      const name = auth === "none" ? null : credential;
      const body = { kind: step.kind, endpoint, credential: name, state: "ready" };
      return save({ kind: "auth", adapter: adapter.id }, JSON.stringify(body));
    },
  };
}
