/** Installs a catalog's entry. Someone else wrote it, so the user approves its spec and its host. */
import { type AdapterInfo, adapterInfo, addAdapter } from "../../../../adapter_admin/manage.ts";
import { findAdapter } from "../../../../adapters/adapter.ts";
import { BUNDLED, findEntry, type ListedEntry } from "../../../../adapters/catalog/store.ts";
import { parseSettings } from "../../../../adapters/settings.ts";
import { RoteError } from "../../../../base/errors.ts";
import type { Home } from "../../../../base/home.ts";
import { shellQuote } from "../../../../base/text.ts";
import { Vault } from "../../../../vault/vault.ts";
import { type Context, usageError } from "../../command.ts";
import { askYesOrNo } from "../../prompts.ts";

/** The flags that override an entry's settings. */
type Chosen = { base_url?: string; auth?: string };

export async function installFromCatalog(
  request: { id: string; chosen: Chosen; approved: boolean },
  { home, warn }: Context,
): Promise<AdapterInfo & { note?: string }> {
  const { chosen } = request;
  const entry = await findEntry(home, request.id);
  const { id, spec, note } = entry;
  const settings = {
    base_url: chosen.base_url ?? entry.base_url,
    auth: chosen.auth ?? entry.auth,
    description: entry.description,
    error_when: entry.error_when,
    headers: entry.headers && JSON.stringify(entry.headers),
  };
  parseSettings(settings);
  // An adapter that is there already is refused below, before anything is fetched.
  if (!findAdapter(home, id)) {
    if (chosen.base_url === undefined) checkHostIsSettled(home, entry, chosen);
    if (!request.approved) await approve(entry, chosen);
  }
  // The spec is a URL, and a command declaration is read only from a local file.
  await addAdapter(home, { id, spec, settings }, warn);
  const adapter = findAdapter(home, id)!;
  // The setting would also replace the servers of single operations, such as a host for uploads.
  const agrees = adapter.state().spec.baseUrl?.replace(/\/$/, "") === entry.base_url;
  if (agrees && chosen.base_url === undefined) adapter.update({ base_url: null });
  return { ...adapterInfo(home, adapter), note };
}

/** Throws if the user must give the base URL: for a self-hosted API, or to protect a stored secret. */
function checkHostIsSettled(home: Home, entry: ListedEntry, chosen: Chosen): void {
  const { id, catalog, base_url_example: example } = entry;
  const hint = installLine(id, { ...chosen, base_url: example ?? entry.base_url ?? "URL" });
  if (example) throw usageError(`${id} needs the address of your own site`, hint);
  if (catalog === BUNDLED || !new Vault(home).find(id)) return;
  const message =
    `the vault has a credential named ${id}, and the catalog ${catalog} would have it sent to ` +
    `${hostOf(entry.base_url)}; if that is right, give the address yourself`;
  throw new RoteError("approval_required", message, { hint });
}

async function approve({ id, spec, catalog, base_url }: ListedEntry, chosen: Chosen) {
  const baseUrl = chosen.base_url ?? base_url;
  const plan =
    `installing ${id} from the catalog "${catalog}" fetches ${spec} and sends calls to ` +
    `${hostOf(baseUrl)} (neither was checked live)`;
  if (await askYesOrNo(`${plan}\nInstall it?`)) return;
  const details = { spec, base_url: baseUrl ?? null };
  throw new RoteError("approval_required", plan, { hint: installLine(id, chosen), details });
}

function hostOf(baseUrl: string | undefined): string {
  return baseUrl ?? "the host that the spec names";
}

function installLine(id: string, { base_url, auth }: Chosen): string {
  const flags = [...base_url ? ["--base-url", base_url] : [], ...auth ? ["--auth", auth] : []];
  return ["rote adapter new", id, "--yes", ...flags.map(shellQuote)].join(" ");
}
