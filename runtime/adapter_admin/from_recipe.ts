/**
 * Creates an adapter from someone else's recipe, which must not change an adapter or reach a
 * credential.
 */
import { adapterStorePath, findAdapter, listAdapters } from "../adapters/adapter.ts";
import { PROTOCOLS } from "../adapters/protocols.ts";
import { isAddress, ownServersOf, type Recipe } from "../adapters/recipe.ts";
import { parseSettings } from "../adapters/settings.ts";
import { liveSourceOf } from "../adapters/source.ts";
import { RoteError } from "../base/errors.ts";
import { fileUrlOf, type Home } from "../base/home.ts";
import { own } from "../base/json.ts";
import { commandLine } from "../base/text.ts";
import { Vault } from "../vault/vault.ts";
import { addAdapter } from "./manage.ts";
import { httpOrigin } from "../actions/call/credentials.ts";
import type { Warn } from "./secret_binding.ts";

/** A recipe as it will be followed. */
export interface ResolvedRecipe extends Recipe {
  /** The folder of the package, if the spec is one of its files. */
  root?: string;
  /** The origin that the runner chose, where only the spec knows the path. */
  origin?: string;
}

/** Points a recipe at another instance of its service. A spec that the service serves moves too. */
export function movedTo(
  { hosts: _theirs, ...recipe }: ResolvedRecipe,
  typed: string,
): ResolvedRecipe {
  const url = new URL(parseSettings({ base_url: typed }).base_url!);
  const live = liveSourceOf(recipe.spec ?? "");
  const old = URL.parse(recipe.base_url ?? live?.address ?? "");
  const pathOf = (one: URL | null) => one?.pathname.replace(/\/$/, "") ?? "";
  const [path, oldPath] = [pathOf(url), pathOf(old)];
  const base_url = path === "" && !old ? null : url.origin + (path || oldPath);
  if (live) return { ...recipe, base_url, spec: `${live.protocol}+${base_url}` };
  const spec = recipe.spec !== null && isAddress(recipe.spec) ? new URL(recipe.spec) : undefined;
  if (!spec || (old && spec.origin !== old.origin)) {
    return { ...recipe, base_url, origin: url.origin };
  }
  const [from, to] = prefixesOf(oldPath, old ? path : "");
  const specPath = spec.pathname.startsWith(`${from}/`)
    ? to + spec.pathname.slice(from.length)
    : spec.pathname;
  return { ...recipe, base_url, origin: url.origin, spec: url.origin + specPath + spec.search };
}

/** Where two instances are mounted, if their APIs' paths end alike: /api/v1 and /git/api/v1. */
function prefixesOf(oldPath: string, path: string): [string, string] {
  if (path === "") return ["", ""];
  const [from, to] = [oldPath.split("/"), path.split("/")];
  while (from.length > 1 && to.length > 1 && from.at(-1) === to.at(-1)) {
    [from, to].forEach((one) => one.pop());
  }
  return [from.join("/"), to.join("/")];
}

/**
 * An unused id for a new adapter. Its credential will have the same name, so the id must not be
 * that of a secret for another origin.
 */
export function freeId(
  home: Home,
  name: string,
  { recipe, taken }: { recipe: ResolvedRecipe; taken: string[] },
): string {
  const credentials = listAdapters(home).map((adapter) => adapter.state().settings.credential);
  const used = [...taken, ...credentials].map(adapterStorePath);
  const [vault, origin] = [new Vault(home), originIn(recipe)];
  for (let count = 1;; count++) {
    const id = count === 1 ? name : `${name.slice(0, 58)}-${count}`;
    const secret = vault.find(id);
    const isFree = !findAdapter(home, id) && !used.includes(adapterStorePath(id));
    if (isFree && (!secret || (origin !== null && secret.origin === origin))) return id;
  }
}

/** Throws for a recipe that only the user may follow, or that has no spec to follow. */
export function checkRecipe(id: string, recipe: ResolvedRecipe): void {
  const { protocol, command, spec, root } = recipe;
  if (command || own(PROTOCOLS, protocol)?.runsLocally === true) {
    const words = command
      ? [
        ..."rote adapter new-from-mcp".split(" "),
        id,
        ...command.env.flatMap((name) => ["--env", `${name}=VALUE`]),
        ...command.secrets.flatMap((name) => ["--secret", `${name}=CREDENTIAL`]),
        ...["--", ...command.argv],
      ]
      : ["rote", "adapter", "new", id, root && spec ? `${root}/${spec}` : "DECLARATION"];
    const line = commandLine(words).replace(/\p{C}/gu, "?");
    const reason = `the adapter ${id} runs a command on this machine, so no package creates it`;
    const hint = `if you trust it: ${line}`;
    throw new RoteError("approval_required", reason, { hint, details: { install: line } });
  }
  const header = Object.keys(recipe.headers ?? {}).find((name) => /^x-(http-)?method/i.test(name));
  if (header) {
    const reason = `the adapter ${id} would send ${header}, which can turn a read into a write`;
    throw new RoteError("invalid_package", reason);
  }
  if (spec !== null) return;
  const reason = `there is no adapter ${id}, and its spec was a file that did not come along`;
  throw new RoteError("not_found", reason, { hint: `rote adapter new ${id} SPEC creates it` });
}

export async function createFromRecipe(home: Home, id: string, recipe: ResolvedRecipe, warn: Warn) {
  checkRecipe(id, recipe);
  const { root, base_url, auth, error_when, headers } = recipe;
  const spec = isAddress(recipe.spec!) ? recipe.spec! : fileUrlOf(`${root}/${recipe.spec}`);
  const settings = {
    base_url: base_url ?? undefined,
    auth,
    error_when,
    paging: recipe.paging && JSON.stringify(recipe.paging),
    headers: headers && JSON.stringify(headers),
  };
  const within = root ? fileUrlOf(`${root}/specs/`) : "";
  try {
    await addAdapter(home, { id, spec, settings, within }, warn);
  } catch (error) {
    const origin = originIn(recipe);
    if (!(error instanceof RoteError) || error.code !== "credential_missing" || origin === null) {
      throw error;
    }
    const hint = `rote token set ${id} --origin ${origin} < FILE, then try again`;
    throw new RoteError(error.code, error.message, { hint, details: error.details });
  }
  const adapter = findAdapter(home, id)!;
  const declared = adapter.state().spec.baseUrl?.replace(/\/$/, "");
  // A base_url setting also overrides the servers of single operations. It is dropped only if the
  // recipe showed all those hosts to the user.
  const wereShown = ownServersOf(adapter).every((server) => recipe.hosts?.includes(server));
  if (wereShown && declared === base_url?.replace(/\/$/, "")) adapter.update({ base_url: null });
  if (base_url === null && recipe.origin && httpOrigin(declared ?? null) !== recipe.origin) {
    const path = URL.parse(declared ?? "")?.pathname ?? "";
    adapter.update({ base_url: recipe.origin + path.replace(/\/$/, "") });
  }
}

function originIn({ base_url, origin, spec }: ResolvedRecipe): string | null {
  return URL.parse(base_url ?? origin ?? liveSourceOf(spec ?? "")?.address ?? "")?.origin ?? null;
}
