/** Says what a Play would read, write and need, from its frontmatter and this machine's adapters. */
import { isSameAdapter } from "../../adapters/adapter.ts";
import { RoteError } from "../../base/errors.ts";
import { type Json, mapValues } from "../../base/json.ts";
import type { Expectation, Play, PlayParameter, Step } from "../../plays/format/play.ts";
import { findPulls, uriOf } from "../../plays/library/pulls.ts";
import type { Grant } from "../../sandbox/grant.ts";
import { type AdapterBinding, bindingsOf, checkNamed } from "./bindings.ts";
import { distinct, listEffects } from "./effects.ts";
import { type AdapterBindings, type LocalEffects, localEffects } from "./local_effects.ts";
import { describeStepInFull } from "./step_text.ts";
import { layersOf } from "../layers.ts";
import { localAdapter } from "./local_names.ts";
import { adapterNames, digestToApprove, playTree, type PlayTreeMember } from "../play_tree.ts";
import type { RunSetting } from "../step_kind.ts";

export interface Inspection extends LocalEffects {
  name: string;
  description: string;
  version: string | null;
  path: string;
  digest: string;
  /** What `--approve` takes. It covers the Plays that this one calls too. */
  approve: string;
  /** Null for a Play of the user's own. */
  source: { uri: string | null; owner: string | null; key: string | null } | null;
  body: Play["body"] | null;
  parameters: PlayParameter[];
  adapters: {
    name: string;
    installed_as: string | null;
    new?: { id: string; spec: string; headers?: Record<string, string> };
  }[];
  /** What its processes may reach, if it has any. */
  permissions: Grant | null;
  tools: string[];
  /** What must hold for a run to go on. `step` is null for what is checked before any step. */
  expectations: (Expectation & { step: string | null })[];
  steps: InspectedStep[];
}

export interface InspectedStep {
  name: string;
  kind: Step["kind"];
  /** From 1: one more than that of the last step that it needs. */
  layer: number;
  depends_on: string[];
  action: string;
  for_each?: string;
  condition?: Json;
  until?: string;
}

export async function inspect(
  setting: RunSetting,
  known?: { tree: PlayTreeMember[]; bindings: AdapterBinding[] },
): Promise<Inspection> {
  const { play, gateway: { vault, home } } = setting;
  const tree = known?.tree ?? await playTree(setting);
  checkNamed(setting, tree);
  const bindings = await bindingsByName(setting, { tree, ...known });
  const effects = await localEffects(setting, bindings);
  const [pull] = play.package ? findPulls(home, { digest: play.package.digest }) : [];
  const found: Inspection = {
    name: play.name,
    description: play.description,
    version: play.version ?? null,
    path: play.entry,
    digest: play.package?.digest ?? play.digest,
    approve: await digestToApprove(tree),
    source: play.package
      ? {
        uri: pull ? uriOf(pull) : null,
        owner: pull?.source.startsWith("http") ? pull.name.split("/")[0]! : null,
        key: play.package.manifest.key,
      }
      : null,
    body: play.body ?? null,
    parameters: play.parameters,
    adapters: [...bindings].map(([name, binding]) => adapterEntry(name, binding)),
    ...mapValues({ ...effects }, (items: unknown[]) => distinct(items)) as unknown as LocalEffects,
    permissions: listEffects(play, { isPackaged: Boolean(play.package) }).grant,
    tools: distinct(
      tree.flatMap(({ manifest }) => manifest?.tools ?? [])
        .map(({ command, version = "" }) => `${command} ${version}`.trim()),
    ),
    expectations: expectationsOf(play),
    steps: stepsOf(play),
  };
  return vault.redactor.value(found as unknown as Json) as unknown as Inspection;
}

async function bindingsByName(
  setting: RunSetting,
  { tree, bindings }: { tree: PlayTreeMember[]; bindings?: AdapterBinding[] },
): Promise<AdapterBindings> {
  const isBound = tree.some((play) => play.package) ||
    Object.keys(setting.baseUrls ?? {}).length > 0;
  const planned = bindings ?? (isBound ? await bindingsOf(setting, tree) : []);
  const found: AdapterBindings = new Map();
  for (const play of tree) {
    for (const name of adapterNames(play)) {
      const binding = planned.find((one) => isSameAdapter(one.name, name));
      if (binding) {
        const isAvailable = binding.adapter || binding.recipe.spec || binding.recipe.command;
        found.set(name, isAvailable ? binding : undefined);
        continue;
      }
      const adapter = await localAdapter(name, { ...setting, play })
        .catch((error) => error instanceof RoteError ? undefined : Promise.reject(error));
      found.set(name, adapter && { name, id: adapter.id, adapter });
    }
  }
  return found;
}

function adapterEntry(name: string, binding?: AdapterBinding): Inspection["adapters"][number] {
  if (!binding || binding.adapter) return { name, installed_as: binding?.adapter.id ?? null };
  const { id, recipe: { spec, headers } } = binding;
  return { name, installed_as: null, new: { id, spec: spec ?? "a command", headers } };
}

export function expectationsOf(play: Play): Inspection["expectations"] {
  return [{ name: null, expect: play.expect }, ...play.steps]
    .flatMap(({ name: step, expect = [] }) => expect.map((one) => ({ step, ...one })));
}

function stepsOf({ steps }: Play): InspectedStep[] {
  const layers = layersOf(new Map(steps.map(({ name, needs }) => [name, needs])));
  return steps.map((step) => ({
    name: step.name,
    kind: step.kind,
    layer: layers.get(step.name)!,
    depends_on: step.needs,
    action: describeStepInFull(step),
    for_each: step.forEach?.query,
    condition: step.condition,
    until: step.until?.query,
  })).sort((a, b) => a.layer - b.layer);
}
