/** What comes before the checks of a run: consent to what is from elsewhere, and the adapters that it lacks. */
import { baseUrlOf, findAdapter, isSameAdapter } from "../../adapters/adapter.ts";
import { RoteError } from "../../base/errors.ts";
import type { Json } from "../../base/json.ts";
import {
  checkRecipe,
  createFromRecipe,
  type ResolvedRecipe,
} from "../../adapter_admin/from_recipe.ts";
import { requireTrusted } from "../../plays/library/publishers.ts";
import { listPull } from "../../plays/library/pulls.ts";
import { PlayStore } from "../../plays/library/store.ts";
import { Vault } from "../../vault/vault.ts";
import type { ApprovalAnswer, Approver } from "./approval.ts";
import { type AdapterBinding, bindingsOf, checkNamed } from "./bindings.ts";
import { inspect, type Inspection } from "./inspect.ts";
import { consentLines } from "./inspection_text.ts";
import { digestToApprove, playTree } from "../play_tree.ts";
import type { RunSetting } from "../step_kind.ts";

export interface Admitted {
  /** With each adapter bound to one of this machine's. */
  setting: RunSetting;
  /** For the Play's effects, which a consent that was just given covers too. */
  approve?: Approver;
}

export async function admit(setting: RunSetting, asked?: Approver): Promise<Admitted> {
  const { play, gateway: { home }, approvedDigest, baseUrls = {}, makesAdapters } = setting;
  const tree = await playTree(setting);
  const digest = await digestToApprove(tree);
  if (approvedDigest !== undefined && approvedDigest !== digest) {
    const message = `${play.name} is ${digest}, and not the approved ${approvedDigest}`;
    const hint = "rote play inspect shows what it is now";
    throw new RoteError("approval_required", message, { hint, details: { digest } });
  }
  const approve = approvedDigest === undefined ? asked : () => true;
  const isForeign = tree.some((one) => one.package);
  const mayCreate = makesAdapters || approvedDigest !== undefined ||
    Object.keys(baseUrls).length > 0;
  if (!isForeign && !mayCreate) return { setting, approve };

  checkNamed(setting, tree);
  const packages = tree.flatMap((one) => one.package ?? []);
  for (const one of packages) requireTrusted(home, one, false);
  const planned = await bindingsOf(setting, tree);
  passOnLentSecrets(setting, planned);
  const missing = planned.filter((binding) => binding.adapter === undefined);
  if (!isForeign && missing.length === 0) return { setting: boundTo(setting, planned), approve };
  for (const { id, recipe } of missing) checkRecipe(id, recipe);
  const store = new PlayStore(home);
  const shown = await inspect(setting, { tree, bindings: planned });
  const isKnown = missing.length === 0 && store.isApproved(play.digest, grantOf(shown));
  let verdict: ApprovalAnswer = isKnown || await consent(shown, approve);
  for (const one of isKnown ? [] : packages) requireTrusted(home, one, true);
  for (const { id, recipe } of missing) await create(setting, id, recipe);
  const bindings = planned.map(({ name, id }) => ({ name, id, adapter: findAdapter(home, id)! }));
  const bound = boundTo(setting, bindings);
  if (isKnown) return { setting: bound, approve };

  // Only now is it known where a spec sends each operation.
  const actual = missing.length === 0 ? shown : await inspect(bound, { tree, bindings });
  if (actual.hosts.some((host) => !shown.hosts.includes(host))) {
    verdict = await consent(actual, approve);
  }
  if (verdict !== "once") store.approve(play.digest, grantOf(actual));
  if (play.package && verdict !== "once") listPull(home, play.package.digest);
  return { setting: bound, approve: () => verdict };
}

async function consent(shown: Inspection, approve: Approver | undefined): Promise<true | "once"> {
  const lines = consentLines(shown);
  const verdict = await approve?.(lines, grantOf(shown));
  if (verdict) return verdict;
  throw new RoteError("approval_required", `${shown.name} needs approval to ${lines.join("\n")}`, {
    hint: `once the user agrees, run it again with --yes, or with --approve ${shown.approve}`,
    details: { effects: lines, digest: shown.approve, inspection: shown as unknown as Json },
  });
}

/** A consent lasts while the bytes, the hosts and the credentials stay the same. */
function grantOf({ approve, hosts, adapters, credentials }: Inspection): string {
  const names = credentials.map(({ name }) => name);
  return JSON.stringify({ consent: approve, hosts, adapters, credentials: names });
}

/** Creates an adapter, unless another run has just done so. */
async function create({ gateway: { home }, warn }: RunSetting, id: string, recipe: ResolvedRecipe) {
  try {
    await createFromRecipe(home, id, recipe, warn);
    warn(`created the adapter ${id}, at ${baseUrlOf(findAdapter(home, id)!.state())}`);
  } catch (error) {
    if (!(error instanceof RoteError) || error.code !== "already_exists") throw error;
  }
}

function boundTo(setting: RunSetting, bindings: AdapterBinding[]): RunSetting {
  const ids = Object.fromEntries(bindings.map(({ name, id }) => [name, id]));
  return { ...setting, adapters: { ...setting.adapters, ...ids }, baseUrls: undefined };
}

/** A credential given for the Play's adapter `shop` also serves the local one that it is bound to, such as `shop-2`. */
function passOnLentSecrets(setting: RunSetting, bindings: AdapterBinding[]): void {
  const { gateway: { home }, baseUrls = {} } = setting;
  for (const [name, secret] of [...home.lentSecrets]) {
    const binding = bindings.find((one) => isSameAdapter(one.name, name));
    const isMeant = (!findAdapter(home, name) && !new Vault(home).find(name)) ||
      Object.hasOwn(baseUrls, name);
    if (binding && isMeant && !home.lentSecrets.has(binding.id)) {
      home.lentSecrets.set(binding.id, secret);
    }
  }
}
