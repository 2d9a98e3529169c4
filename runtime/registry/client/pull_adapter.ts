/** Creates an adapter from its package, once the user has seen where it leads. */
import { findAdapter } from "../../adapters/adapter.ts";
import { RoteError } from "../../base/errors.ts";
import { checkName, type Home } from "../../base/home.ts";
import { formatSections } from "../../engine/consent/inspection_text.ts";
import { type AdapterInfo, adapterInfo } from "../../adapter_admin/manage.ts";
import { checkRecipe, createFromRecipe, freeId, movedTo } from "../../adapter_admin/from_recipe.ts";
import { keepPackage } from "./cache.ts";
import { type Address, download } from "./pull.ts";
import { RegistryClient } from "./remote.ts";

interface AdapterPull {
  address: Address;
  id?: string;
  baseUrl?: string;
  approve(question: string): boolean | Promise<boolean>;
  warn(message: string): void;
}

export async function pullAdapter(
  home: Home,
  { address, baseUrl, approve, warn, ...asked }: AdapterPull,
): Promise<AdapterInfo & { uri: string; digest: string }> {
  const remote = await RegistryClient.open(home, address.registry);
  const card = await remote.card(address);
  if (card.yanked) warn(`its publisher has yanked ${card.version}`);
  const found = await download(home, { remote, address, card });
  const { digest, manifest: { name, key, adapters } } = found;
  const id = checkName("adapter", asked.id ?? name);
  const uri = remote.uriOf({ ...address, version: card.version });
  const given = { ...adapters[name]!, root: keepPackage(home, found), origin: undefined };
  const recipe = baseUrl === undefined ? given : movedTo(given, baseUrl);
  const free = freeId(home, id, { recipe, taken: [] });
  if (free !== id) {
    const message =
      `${id} is the name of an adapter or a credential here, which no package changes`;
    throw new RoteError("already_exists", message, {
      hint: `--as ${free} installs it beside that`,
    });
  }
  checkRecipe(id, recipe);
  const host = recipe.base_url ?? recipe.origin ?? "the host that the spec names";
  const shown = formatSections([
    ["from", [uri]],
    ["publisher", [`${address.owner}, with the key ${key}`]],
    ["digest", [digest]],
    ["spec", [recipe.spec!]],
    ["hosts", [host, ...recipe.hosts ?? []]],
    ["headers", recipe.headers ? [JSON.stringify(recipe.headers)] : []],
    ["credentials", recipe.auth === "none" ? [] : [`${id}, sent as ${recipe.auth}`]],
  ], Infinity);
  if (!await approve(`the adapter ${id} would be created\n${shown}`)) {
    throw new RoteError("approval_required", `the adapter ${id} needs approval\n${shown}`, {
      hint: "once the user agrees, pull it again with --yes",
      details: { digest, spec: recipe.spec, base_url: recipe.base_url },
    });
  }
  await createFromRecipe(home, id, recipe, warn);
  return { ...adapterInfo(home, findAdapter(home, id)!), uri, digest };
}
