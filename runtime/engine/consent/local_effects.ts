/** The effects of a Play and those that it calls, with this machine's adapters, hosts and credentials. */
import { Profiles } from "../../actions/browser/logins.ts";
import { baseUrlOf, matchesName } from "../../adapters/adapter.ts";
import { own } from "../../base/json.ts";
import { type Play, secretsOf, type Step } from "../../plays/format/play.ts";
import type { Grant } from "../../sandbox/grant.ts";
import type { OperationUse } from "../adapter_access.ts";
import { adapterNames } from "../play_tree.ts";
import { loadCalled } from "../prepare.ts";
import type { RunSetting } from "../step_kind.ts";
import type { AdapterBinding } from "./bindings.ts";
import { listEffects, mayWrite, type PlayEffects } from "./effects.ts";
import { describeStepInFull } from "./step_text.ts";

/** A stored approval holds `hosts` and the names of `credentials`, in this order and spelling. */
export interface LocalEffects extends Omit<PlayEffects, "grant"> {
  /** The base URLs that it calls. */
  hosts: string[];
  /** Names only. */
  credentials: { name: string; used_by: string; present: boolean }[];
  /** `through` names the called Play whose grant it is. */
  grants: (Grant & { through?: string })[];
}

/** An adapter has no binding if it is not installed, and the Play has no recipe for it. */
export type AdapterBindings = Map<string, AdapterBinding | undefined>;

export async function localEffects(
  setting: RunSetting,
  bindings: AdapterBindings,
  callers: Play[] = [],
): Promise<LocalEffects> {
  const { play } = setting;
  const { grant, ...lists } = listEffects(play, {
    isPackaged: Boolean(play.package),
    isWrite: (step) => isWriteHere(step, bindings) ?? mayWrite(step, play),
  });
  const effects: LocalEffects = {
    hosts: [
      ...adapterNames(play).flatMap((name) => {
        const uses = [...play.steps.filter((step) => step.kind === "adapter"), ...play.writes];
        return hostsOf(bindings.get(name), uses.filter(({ adapter }) => adapter === name));
      }),
      ...Object.values(play.browser ?? {}).flat(),
    ],
    credentials: credentialsOf(setting, bindings),
    ...lists,
    grants: grant ? [grant] : [],
  };
  const trail = [...callers, play];
  for (const step of play.steps.filter((step) => step.kind === "play")) {
    const called = await loadCalled(step, setting, trail);
    const inner = await localEffects({ ...setting, play: called }, bindings, trail);
    effects.credentials.push(...inner.credentials);
    effects.hosts.push(...inner.hosts);
    for (const key of ["reads", "writes", "commands"] as const) {
      effects[key].push(...inner[key].map((line) => `${line}, through ${called.name}`));
    }
    // The arguments are shown, since the paths of a grant may hold them.
    const call = describeStepInFull(step).slice("play ".length);
    effects.grants.push(...inner.grants.map(({ through, ...grant }) => (
      { ...grant, through: through ? `${through}, through ${call}` : call }
    )));
  }
  return effects;
}

/** Nothing unless the step calls an operation of an installed adapter. */
function isWriteHere(step: Step, bindings: AdapterBindings): boolean | undefined {
  if (step.kind !== "adapter") return undefined;
  const adapter = bindings.get(step.adapter)?.adapter;
  const operation = adapter?.operation(step.operation);
  if (!operation) return undefined;
  const { read_only: patterns } = adapter!.state().settings;
  return !operation.readOnly && !patterns.some((pattern) => matchesName(pattern, operation.name));
}

function credentialsOf(
  { play, gateway: { vault, home }, secrets = {}, profiles = {} }: RunSetting,
  bindings: AdapterBindings,
): LocalEffects["credentials"] {
  const browsing = play.steps.filter((step) => step.kind === "browser");
  const stored = (name: string, used_by: string) => {
    return { name, used_by, present: vault.secret(name) !== undefined };
  };
  return [
    ...adapterNames(play).flatMap((name) => {
      const binding = bindings.get(name);
      const { auth, credential } = binding?.adapter
        ? binding.adapter.state().settings
        : { auth: binding?.recipe.auth, credential: binding?.id ?? name };
      return auth === "none" ? [] : stored(credential, `adapter ${name}`);
    }),
    ...[...play.steps.filter(({ kind }) => kind === "process.exec"), ...browsing].flatMap((step) =>
      secretsOf(step).map((name) => stored(own(secrets, name) ?? name, `step ${step.name}`))
    ),
    ...browsing.flatMap(({ name: step, profile }) => {
      if (profile === undefined) return [];
      const name = own(profiles, profile) ?? profile;
      const present = new Profiles(home).has(name);
      return { name, used_by: `the browser profile of step ${step}`, present };
    }),
  ];
}

function hostsOf(binding: AdapterBinding | undefined, uses: OperationUse[]): string[] {
  if (!binding) return [];
  if (!binding.adapter) {
    const { base_url, origin, spec, hosts = [] } = binding.recipe;
    const unnamed = `the host that ${spec ?? binding.name} names`;
    return [base_url?.replace(/\/$/, "") ?? origin ?? unnamed, ...hosts];
  }
  const { adapter } = binding;
  const servers = uses.map(({ operation }) => adapter.operation(operation)?.server);
  return (servers.length > 0 ? servers : [undefined])
    .flatMap((server) => baseUrlOf(adapter.state(), server)?.replace(/\/$/, "") ?? []);
}
