/** Lists what a Play, and those that it calls, would reach and change. */
import { type Adapter, baseUrlOf, matchesName } from "../../adapters/adapter.ts";
import { own, stringifyJson } from "../../base/json.ts";
import { Profiles } from "../../actions/browser/logins.ts";
import { isWrite as isAction } from "../../actions/browser/messages.ts";
import { agentAction } from "../../plays/format/agent_steps.ts";
import { browserAction } from "../../plays/format/browser_steps.ts";
import { commandOf } from "../../plays/format/command_text.ts";
import { readsOwnWords } from "../../plays/format/parameters.ts";
import { type Play, secretsOf, startsProcesses, type Step } from "../../plays/format/play.ts";
import { type Grant, toGrant } from "../../sandbox/grant.ts";
import type { OperationUse } from "../adapter_access.ts";
import type { AdapterBinding } from "./bindings.ts";
import type { Inspection } from "./inspect.ts";
import { adapterNames } from "../play_tree.ts";
import { loadCalled } from "../prepare.ts";
import type { RunSetting } from "../step_kind.ts";

export type PlayEffects = Pick<
  Inspection,
  "credentials" | "reads" | "writes" | "hosts" | "commands" | "grants"
>;

/** An adapter is missing if it has neither an installed one nor a recipe. */
export type Bindings = Map<string, AdapterBinding | undefined>;

export async function effectsOf(
  setting: RunSetting,
  { bindings, callers }: { bindings: Bindings; callers: Play[] },
): Promise<PlayEffects> {
  const effects = ownEffects(setting, bindings);
  const trail = [...callers, setting.play];
  for (const step of setting.play.steps.filter((step) => step.kind === "play")) {
    const play = await loadCalled(step, setting, trail);
    const inner = await effectsOf({ ...setting, play }, { bindings, callers: trail });
    effects.credentials.push(...inner.credentials);
    effects.hosts.push(...inner.hosts);
    for (const key of ["reads", "writes", "commands"] as const) {
      effects[key].push(...inner[key].map((line) => `${line}, through ${play.name}`));
    }
    // The caller's values can stand in the paths of a grant.
    const call = actionOf(step).slice("play ".length);
    effects.grants.push(...inner.grants.map(({ through, ...grant }) => (
      { ...grant, through: through ? `${through}, through ${call}` : call }
    )));
  }
  return effects;
}

function ownEffects(
  { play, gateway: { vault, home }, secrets = {}, profiles = {} }: RunSetting,
  bindings: Bindings,
): PlayEffects {
  const calls = play.steps.filter((step) => step.kind === "adapter");
  const processes = play.steps.filter((step) => step.kind === "process.exec");
  const browsing = play.steps.filter((step) => step.kind === "browser");
  const isWrite = (use: OperationUse) => writes(play, use, bindings.get(use.adapter)?.adapter);
  const label = ({ adapter, operation }: OperationUse) => `${adapter} ${operation}`;
  const isFlow = readsOwnWords(play);
  const grant = grantIn(play);
  return {
    hosts: [
      ...adapterNames(play).flatMap((name) => {
        const used = [...calls, ...play.writes].filter(({ adapter }) => adapter === name);
        return hostsOf(bindings.get(name), used);
      }),
      ...Object.values(play.browser ?? {}).flat(),
    ],
    credentials: [
      ...adapterNames(play).flatMap((name) => {
        const binding = bindings.get(name);
        const { auth, credential } = binding?.adapter
          ? binding.adapter.state().settings
          : { auth: binding?.recipe.auth, credential: binding?.id ?? name };
        return auth === "none" ? [] : [{ name: credential, used_by: `adapter ${name}` }];
      }),
      ...[...processes, ...browsing].flatMap((step) =>
        secretsOf(step).map((name) => ({
          name: own(secrets, name) ?? name,
          used_by: `step ${step.name}`,
        }))
      ),
    ].map((one) => ({ ...one, present: vault.secret(one.name) !== undefined }))
      .concat(browsing.flatMap(({ name: step, profile }) => {
        if (profile === undefined) return [];
        const name = own(profiles, profile) ?? profile;
        return {
          name,
          used_by: `the browser profile of step ${step}`,
          present: new Profiles(home).has(name),
        };
      })),
    commands: [
      ...[...processes, ...play.steps.filter(({ kind }) => kind === "agent")].map(actionOf),
      ...isFlow ? [`its ${play.body} code, and any program that this starts`] : [],
    ],
    reads: [
      ...calls.filter((step) => !isWrite(step)).map(label),
      ...processes.filter((step) => step.readOnly).map(actionOf),
      ...browsing.filter(({ op }) => !isAction(op)).map(actionOf),
      ...isFlow ? (play.endpoints ?? ["every adapter"]).map((name) => `any read of ${name}`) : [],
    ],
    writes: [
      ...[...calls.filter(isWrite), ...play.writes].map(label),
      ...processes.filter((step) => !step.readOnly).map((step) => `perhaps: ${actionOf(step)}`),
      ...browsing.filter(({ op }) => isAction(op)).map((step) => `perhaps: ${actionOf(step)}`),
      ...isFlow && play.package && grant?.net
        ? ["perhaps: whatever its programs do on the network"]
        : [],
      ...(play.permissions?.write ?? []).map((path) => `files in ${path}`),
      ...play.describedWrites.map((sentence) => `its author says: ${sentence}`),
    ],
    grants: grant ? [grant] : [],
  };
}

function hostsOf(binding: AdapterBinding | undefined, uses: OperationUse[]): string[] {
  if (!binding) return [];
  if (!binding.adapter) {
    const { base_url, origin, spec, hosts = [] } = binding.recipe;
    return [
      base_url?.replace(/\/$/, "") ?? origin ?? `the host that ${spec ?? binding.name} names`,
      ...hosts,
    ];
  }
  const { adapter } = binding;
  const servers = uses.map(({ operation }) => adapter.operation(operation)?.server);
  return (servers.length > 0 ? servers : [undefined])
    .flatMap((server) => baseUrlOf(adapter.state(), server)?.replace(/\/$/, "") ?? []);
}

export function grantIn(play: Play): Grant | null {
  const hasProcesses = startsProcesses(play) || play.permissions ||
    (readsOwnWords(play) && (play.body !== "typescript" || play.package));
  const here = play.package ? [] : ["the current folder and its repository"];
  const usual = { read: ["the paths among its inputs", ...here], net: true };
  return hasProcesses ? toGrant(play.permissions ?? usual) : null;
}

/** Without the adapter, the declaration is the truth, since no other write would be let through. */
function writes(play: Play, use: OperationUse, adapter: Adapter | undefined): boolean {
  const operation = adapter?.operation(use.operation);
  if (!operation) {
    return play.writes.some((one) =>
      one.adapter === use.adapter && one.operation === use.operation
    );
  }
  const { read_only: patterns } = adapter!.state().settings;
  return !operation.readOnly && !patterns.some((pattern) => matchesName(pattern, operation.name));
}

export function actionOf(step: Step): string {
  if (step.kind === "agent") return agentAction(step);
  if (step.kind === "browser") return browserAction(step);
  if (step.kind === "adapter.auth.ensure") return `ensure the credential of ${step.adapter}`;
  if (step.kind === "process.exec") {
    const { cwd, stdin, env } = step;
    const parts = Object.entries({ cwd, stdin, env: Object.keys(env).length > 0 ? env : undefined })
      .flatMap(([key, value]) => value === undefined ? [] : `${key} ${stringifyJson(value)}`);
    return commandOf(step) + (parts.length > 0 ? ` (${parts.join(", ")})` : "");
  }
  const given = Object.keys(step.arguments).length > 0 ? ` ${stringifyJson(step.arguments)}` : "";
  return (step.kind === "play" ? `play ${step.play}` : `${step.adapter} ${step.operation}`) + given;
}
