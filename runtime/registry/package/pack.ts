/** Makes the package of a Play or an adapter, and says what would leave the machine with it. */
import { dirname, relative } from "node:path";
import type { Adapter } from "../../adapters/adapter.ts";
import { isAddress, ownServersOf, type Recipe, recipeOf } from "../../adapters/recipe.ts";
import { reasonOf, RoteError } from "../../base/errors.ts";
import { pathOf } from "../../base/home.ts";
import { asText, type Json, own } from "../../base/json.ts";
import { localAdapter } from "../../engine/consent/local_names.ts";
import { adapterNames, playTree } from "../../engine/play_tree.ts";
import type { RunSetting } from "../../engine/step_kind.ts";
import type { Gateway } from "../../actions/call/gateway.ts";
import { SHARED_FIXTURE } from "../../plays/format/fixture.ts";
import { PACKAGE_MANIFEST } from "../../plays/library/packaged.ts";
import { recipesOf } from "../../plays/format/recipes.ts";
import {
  type Bytes,
  contentsOf,
  type Draft,
  invalidPackage,
  type Package,
  writeArchive,
} from "./archive.ts";
import { gather } from "./gather.ts";
import { findInFixture, findKey } from "./keys_found.ts";
import { publisher } from "./publisher.ts";

export interface Packed extends Package {
  /** The values that the recording left as defaults. */
  defaults: { play: string; name: string; value: Json }[];
  /** The files that may hold private data: local specs, and recorded responses. */
  enclosed: string[];
}

export interface PackOptions {
  /** The files in which what looks like a key is none. */
  notKeys: string[];
}

export async function packPlay(setting: RunSetting, options: PackOptions): Promise<Packed> {
  const { play, gateway } = setting;
  const tree = await playTree(setting);
  const { files, ...layout } = gather(tree);
  const adapters = new Map<string, Recipe>();
  for (const one of tree) {
    for (const name of adapterNames(one).filter((name) => !adapters.has(name))) {
      adapters.set(name, await recipeFor(name, { ...setting, play: one }, files));
    }
  }
  const defaults = tree.flatMap(({ name: play, parameters }) =>
    parameters.flatMap(({ name, default: value }) =>
      value === undefined ? [] : { play, name, value }
    )
  );
  const about = { kind: "play", name: play.name, version: play.version ?? null } as const;
  const draft = { ...about, ...layout, adapters: Object.fromEntries(adapters) };
  return await checkAndSign(draft, { files, defaults, gateway, ...options });
}

export function packAdapter(
  adapter: Adapter,
  { gateway, version, ...options }: PackOptions & { gateway: Gateway; version: string },
): Promise<Packed> {
  const [{ id: name }, files] = [adapter, new Map<string, Bytes>()];
  const adapters = { [name]: recipeWithSpec(adapter, name, files) };
  const draft = { kind: "adapter", name, version, adapters, entry: null, calls: {} } as const;
  return checkAndSign({ ...draft, executable: [] }, { files, defaults: [], gateway, ...options });
}

/** The recipe of the installed adapter, or else the one that the Play was compiled with. */
async function recipeFor(
  name: string,
  setting: RunSetting,
  files: Map<string, Bytes>,
): Promise<Recipe> {
  try {
    const adapter = await localAdapter(name, setting);
    warnOfReadOnlyMarks(adapter, name, setting);
    warnOfKeys(adapter, setting.warn);
    return recipeWithSpec(adapter, name, files);
  } catch (error) {
    const kept = error instanceof RoteError && error.code === "not_found" &&
      own(recipesOf(setting.play), name);
    if (kept && kept.spec?.includes("://")) return kept;
    throw error;
  }
}

function warnOfKeys(adapter: Adapter, warn: RunSetting["warn"]): void {
  const state = adapter.state();
  const [{ spec, headers }, recipe] = [state.settings, recipeOf(state)];
  const kept = Object.keys(headers).filter((name) => !Object.hasOwn(recipe.headers ?? {}, name))
    .map((name) => `header ${name}`);
  if (isAddress(spec) && recipe.spec !== spec) kept.push("key in the spec's URL");
  if (kept.length > 0) warn(`for ${state.id}, others need their own ${kept.join(" and ")}`);
}

function warnOfReadOnlyMarks(adapter: Adapter, name: string, { play, warn }: RunSetting): void {
  for (const step of play.steps) {
    if (step.kind !== "adapter" || step.adapter !== name) continue;
    const isDeclared = play.writes.some(({ operation }) => operation === step.operation);
    if (isDeclared || adapter.operation(step.operation)?.readOnly !== false) continue;
    warn(
      `only your own read_only setting says that ${name} ${step.operation} reads, and it does not travel: ` +
        "others must set it too, unless you add the operation to write_permissions",
    );
  }
}

/** A spec that is a local file goes along, with the files that it refers to. */
function recipeWithSpec(adapter: Adapter, name: string, files: Map<string, Bytes>): Recipe {
  const state = adapter.state();
  const { launch, spec, base_url } = state.settings;
  const hosts = base_url === null ? ownServersOf(adapter) : [];
  const recipe = { ...recipeOf(state), ...hosts.length > 0 && { hosts } };
  if (launch) {
    const [env, secrets] = [Object.keys(launch.env), Object.keys(launch.secrets)];
    return { ...recipe, command: { argv: launch.argv, env, secrets } };
  }
  if (!spec.startsWith("file:")) return recipe;
  const documents = adapter.database
    .all<{ location: string; bytes: Bytes }>("SELECT location, bytes FROM documents")
    .map(({ location, bytes }) => ({ path: pathOf(new URL(location)), bytes }));
  let folder = dirname(pathOf(new URL(spec)));
  while (documents.some(({ path }) => relative(folder, path).startsWith("../"))) {
    folder = dirname(folder);
  }
  const placeOf = (path: string) => `specs/${name}/${relative(folder, path)}`;
  for (const { path, bytes } of documents) files.set(placeOf(path), bytes);
  return { ...recipe, spec: placeOf(pathOf(new URL(spec))) };
}

async function checkAndSign(
  draft: Draft,
  parts: PackOptions & Pick<Packed, "files" | "defaults"> & { gateway: Gateway },
): Promise<Packed> {
  const { files, defaults, gateway, notKeys } = parts;
  const texts = [...files].map(([path, bytes]) => [path, new TextDecoder().decode(bytes)] as const);
  // YAML may fold or escape a default, so each is looked at as a value too.
  const values = defaults.map(({ name, value }) => `${name}: ${asText(value)}`).join("\n");
  texts.push([PACKAGE_MANIFEST, JSON.stringify(draft, null, 1)], ["defaults", values]);
  for (const [path, text] of texts) refuseSecrets(draft.name, { path, text, gateway, notKeys });
  const contents = await contentsOf(draft, files).catch((error) => {
    throw invalidPackage(draft.name, reasonOf(error));
  });
  const enclosed = [...files.keys()]
    .filter((path) => path.startsWith("specs/") || path.endsWith(`/${SHARED_FIXTURE}`));
  return { ...await writeArchive(contents, await publisher(gateway.home)), defaults, enclosed };
}

function refuseSecrets(
  name: string,
  { path, text, gateway, notKeys }: PackOptions & { path: string; text: string; gateway: Gateway },
): void {
  const held = gateway.vault.redactor.find(text);
  if (held !== undefined) {
    const message = `cannot pack ${name}: ${path} holds the credential ${held}`;
    throw new RoteError("secret_in_package", message, {
      hint: "take it out: each runner's rote adds their own credentials",
    });
  }
  const found = notKeys.includes(path) ? undefined : findKey(text) ?? findInFixture(path, text);
  if (!found) return;
  const message = `cannot pack ${name}: line ${found.line} of ${path} looks like ${found.what}`;
  throw new RoteError("secret_in_package", message, {
    hint: `take it out; or, if the user says that it is no secret, add --not-a-key ${path}`,
  });
}
