/** Chooses the local adapter for each that a Play from elsewhere names: an installed one, or a new one. */
import {
  type Adapter,
  adapterStorePath,
  baseUrlOf,
  isSameAdapter,
  listAdapters,
  openAdapter,
} from "../../adapters/adapter.ts";
import { isAddress } from "../../adapters/recipe.ts";
import { RoteError, unlessMissing } from "../../base/errors.ts";
import { own } from "../../base/json.ts";
import { listOf } from "../../base/text.ts";
import { httpOrigin } from "../../actions/call/credentials.ts";
import { freeId, movedTo, type ResolvedRecipe } from "../../adapter_admin/from_recipe.ts";
import { PACKAGES } from "../../plays/library/packaged.ts";
import type { Play } from "../../plays/format/play.ts";
import { hasAll, localAdapter, operationsOf } from "./local_names.ts";
import { adapterNames } from "../play_tree.ts";
import type { RunSetting } from "../step_kind.ts";

export type AdapterBinding =
  & { name: string; id: string }
  & ({ adapter: Adapter } | { adapter?: undefined; recipe: ResolvedRecipe });

/** Changes nothing, and asks no server. A name in the user's own Play gets no binding if `localAdapter` finds it. */
export async function bindingsOf(setting: RunSetting, tree: Play[]): Promise<AdapterBinding[]> {
  const named = tree.flatMap((play) => adapterNames(play).map((name) => ({ name, play })));
  const users = Map.groupBy(named, ({ name }) => adapterStorePath(name));
  const bindings: AdapterBinding[] = [];
  for (const [key, uses] of users) {
    // Two names stand for two instances or accounts, so they share an adapter only with --adapter.
    const taken = [
      ...[...users].filter(([other]) => other !== key).map(([, [first]]) => first!.name),
      ...Object.values(setting.adapters ?? {}),
      ...bindings.map(({ id }) => id),
    ];
    const plays = uses.map(({ play }) => play);
    const binding = await bind(uses[0]!.name, { setting, plays, taken });
    if (binding) bindings.push(binding);
  }
  return bindings;
}

/** A flag for an adapter that the Play does not have is a typo, which would send its calls elsewhere. */
export function checkNamed(setting: RunSetting, tree: Play[]): void {
  const names = tree.flatMap(adapterNames);
  const flags = { "base-url": setting.baseUrls, adapter: setting.play.package && setting.adapters };
  for (const [flag, given] of Object.entries(flags)) {
    const stray = Object.keys(given ?? {}).find((one) => !isAmong(names, one));
    if (stray === undefined) continue;
    const message = `--${flag} names ${stray}, and ${setting.play.name} has no such adapter`;
    const hint = names.length > 0 ? `it has ${listOf([...new Set(names)], "and")}` : undefined;
    throw new RoteError("usage", message, { hint });
  }
}

async function bind(
  name: string,
  { setting, plays, taken }: { setting: RunSetting; plays: Play[]; taken: string[] },
): Promise<AdapterBinding | undefined> {
  const { home } = setting.gateway;
  const [chosen, url] = [setting.adapters, setting.baseUrls].map((given = {}) =>
    Object.entries(given).find(([theirs]) => isSameAdapter(theirs, name))
      ?.[1]
  );
  const bound = (adapter: Adapter) => ({ name, id: adapter.id, adapter });
  if (chosen !== undefined) {
    const adapter = await openAdapter(home, chosen);
    if (url === undefined || httpOrigin(addressOf(adapter)) === URL.parse(url)?.origin) {
      return bound(adapter);
    }
    throw new RoteError("usage", `${name} cannot be both the adapter ${chosen} and at ${url}`);
  }
  const isOwn = url === undefined && plays.every((play) => !play.package);
  if (isOwn && !await isMissing(name, { ...setting, play: plays[0]! })) return undefined;
  const found = await recipeFor(name, plays);
  if (isOwn && found.spec === null) return undefined;
  const recipe = url === undefined ? found : movedTo(found, url);
  const candidates = listAdapters(home)
    .filter((one) => !isAmong(taken, one.id) && (url === undefined || isAt(recipe, one)));
  const operations = new Map(
    plays.flatMap((play) => [...operationsOf({ ...setting, play }, name)]),
  );
  // An API that has changed is still that API, and the run then stops with the drift.
  const named = candidates.find((adapter) => isSameAdapter(adapter.id, name));
  const hasNames = named?.state().protocol === recipe.protocol && !isSuperseded(named, recipe) &&
    [...operations.keys()].every((one) => named.operation(one));
  if (named && (hasNames || isMadeBy(recipe, named))) return bound(named);
  const isPinned = operations.size > 0 && ![...operations.values()].includes(undefined);
  const fitting: Adapter[] = [];
  for (const adapter of candidates) {
    if (isMadeBy(recipe, adapter) || (isPinned && await hasAll(adapter, operations, setting))) {
      fitting.push(adapter);
    }
  }
  // One that an earlier run made under a free name stays the choice when others are added.
  const made = fitting.find((one) => one.id.replace(/-\d+$/, "") === name && isMadeBy(recipe, one));
  if (made || fitting.length === 1) return bound(made ?? fitting[0]!);
  if (fitting.length === 0) return { name, id: freeId(home, name, { recipe, taken }), recipe };
  const ids = listOf(fitting.map(({ id }) => id), "and");
  throw new RoteError("usage", `${ids} could each be the adapter ${name} of ${setting.play.name}`, {
    hint: `choose one, as with --adapter ${name}=${fitting[0]!.id}`,
  });
}

function isAmong(names: string[], name: string): boolean {
  return names.some((one) => isSameAdapter(one, name));
}

function isMissing(name: string, setting: RunSetting): Promise<boolean> {
  return localAdapter(name, setting).then(() => false, (error) => error.code === "not_found");
}

async function recipeFor(name: string, plays: Play[]): Promise<ResolvedRecipe> {
  const { recipesOf } = await import("../../plays/format/recipes.ts");
  for (const play of plays) {
    const recipe = own(recipesOf(play), name);
    if (recipe) return { ...recipe, root: play.package?.root, origin: undefined };
  }
  return { protocol: "openapi", spec: null, base_url: null, auth: "none" };
}

function isAt({ base_url, origin }: ResolvedRecipe, adapter: Adapter): boolean {
  return base_url === null
    ? httpOrigin(addressOf(adapter)) === origin
    : addressOf(adapter) === base_url.replace(/\/$/, "");
}

function isMadeBy(recipe: ResolvedRecipe, adapter: Adapter): boolean {
  const { protocol, settings: { spec } } = adapter.state();
  if (protocol !== recipe.protocol || isSuperseded(adapter, recipe)) return false;
  return spec === recipe.spec || (recipe.base_url !== null && isAt(recipe, adapter));
}

/** A spec that another package enclosed is never refreshed, so it must be the one that this package has. */
function isSuperseded(adapter: Adapter, { spec, root }: ResolvedRecipe): boolean {
  const own = adapter.state().settings.spec;
  if (!own.startsWith("file:") || !own.includes(`/${PACKAGES}/`)) return false;
  const read = (path: string | URL) => unlessMissing(() => Deno.readTextFileSync(path));
  return spec === null || isAddress(spec) || read(new URL(own)) !== read(`${root}/${spec}`);
}

function addressOf(adapter: Adapter): string | null {
  return baseUrlOf(adapter.state())?.replace(/\/$/, "") ?? null;
}
