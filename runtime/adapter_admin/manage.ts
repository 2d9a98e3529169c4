/** Adds adapters and changes their settings. */
import {
  type Adapter,
  type AdapterState,
  baseUrlOf,
  matchesName,
  openAdapter,
  type ServerLaunch,
  type Settings,
} from "../adapters/adapter.ts";
import { queriesOf } from "../adapters/paging_setting.ts";
import { parseSettings } from "../adapters/settings.ts";
import { displayLocation, liveSourceOf, loadDocument } from "../adapters/source.ts";
import { parseAuth } from "../adapters/auth.ts";
import { revalidate } from "../adapters/revalidate.ts";
import { emptyScope, evaluate } from "../query/evaluate.ts";
import { Gateway } from "../actions/call/gateway.ts";
import { RoteError } from "../base/errors.ts";
import { checkName, type Home } from "../base/home.ts";
import { didYouMean } from "../base/nearest.ts";
import { refuseKnown, Vault } from "../vault/vault.ts";
import { credentialOrigin } from "../actions/call/credentials.ts";
import { sealSettings } from "../actions/call/sealed_settings.ts";
import { bindCredential, type Warn } from "./secret_binding.ts";

/** An installed adapter. */
export interface AdapterInfo extends Omit<Settings, "launch"> {
  id: string;
  protocol: string;
  title: string;
  version: string;
  /** How many operations its spec has. */
  operations: number;
  /** Whether the vault holds its credential for this adapter's origin. */
  credential_set: boolean;
}

export function adapterInfo(home: Home, adapter: Adapter): AdapterInfo {
  const state = adapter.state();
  const { id, protocol, spec: { title, version, operations } } = state;
  const { launch: _launch, ...settings } = state.settings;
  const secret = new Vault(home).find(settings.credential);
  return {
    id,
    protocol,
    title,
    version,
    operations,
    ...settings,
    spec: displayLocation(settings.spec),
    base_url: baseUrlOf(state),
    credential_set: secret !== undefined && secret.origin === credentialOrigin(state),
  };
}

export interface NewAdapter {
  id: string;
  /** A path, a URL, or a live source such as `mcp+https://…`. */
  spec: string;
  /** Settings as `adapter set` takes them. */
  settings?: Record<string, string | undefined>;
  launch?: ServerLaunch;
  /** For someone else's spec: the URL of the one folder that it may read files in, or "" for none. */
  within?: string;
}

export async function addAdapter(
  home: Home,
  request: NewAdapter,
  warn: Warn,
): Promise<AdapterInfo> {
  const id = checkName("adapter", request.id);
  if (/[_-]batch$/i.test(id)) {
    const rule = `an adapter's name cannot end in "batch": ID_batch_call is reserved`;
    throw new RoteError("usage", rule);
  }
  const chosen = parseSettings({ ...request.settings, spec: request.spec });
  const { createAdapter, initialSettings, unindexedState } = await import(
    "../adapters/indexing.ts"
  );
  await using gateway = await Gateway.open(home, { warn });
  const given = { ...chosen, spec: chosen.spec!, launch: request.launch ?? null };
  const settings = await checkSettings(home, id, initialSettings(id, given));
  const baseUrl = settings.base_url ?? liveSourceOf(settings.spec)?.address ?? settings.spec;
  const draft = unindexedState(id, settings, baseUrl);
  let usedCredential = false;
  async function credential(origin: string, rejected?: string) {
    const found = await gateway.credentials.find(draft, origin, rejected) ??
      await unboundCredential(gateway, draft, origin);
    usedCredential ||= found !== undefined;
    return found;
  }
  const { adapter, warnings } = await createAdapter(
    { ...gateway.connection(draft), credential },
    (declared) => chosen.auth ?? (declared === "none" && usedCredential ? "bearer" : declared),
    request.within,
  );
  warnings.forEach((warning) => warn(warning));
  await bindCredential(home, adapter.state(), { warn });
  checkBaseUrl(adapter.state(), warn);
  return adapterInfo(home, adapter);
}

/** A secret that was stored ahead of its adapter has no origin yet, and is meant for this one. */
async function unboundCredential({ vault }: Gateway, adapter: AdapterState, origin: string) {
  const { auth: kind, credential: name } = adapter.settings;
  const auth = parseAuth(kind);
  if (!auth || vault.secret(name)?.origin !== null || origin !== credentialOrigin(adapter)) {
    return undefined;
  }
  return { auth, secret: await vault.current(name) };
}

/** Changes settings. Fingerprints depend on none of them. */
export async function configureAdapter(
  home: Home,
  request: { id: string; settings: Record<string, string>; moveCredential?: boolean },
  warn: Warn,
): Promise<AdapterInfo> {
  const adapter = await openAdapter(home, request.id);
  const typed = parseSettings(request.settings);
  const { spec, ...changes } = await checkSettings(home, adapter.id, typed);
  const before = adapter.state();
  if (changes.base_url && baseUrlOf(before)?.startsWith("process:")) {
    throw new RoteError("usage", `${before.id} is a local process, and has no base URL`);
  }
  checkPatterns([...changes.read_only ?? [], ...Object.keys(changes.paging ?? {})], adapter);
  const after = { ...before, settings: { ...before.settings, ...changes } };
  if (spec !== undefined) {
    await using gateway = await Gateway.open(home, { warn });
    const connection = gateway.connection(after);
    const { reindex } = await import("../adapters/indexing.ts");
    await reindex(adapter, await loadDocument(spec, connection), { connection, asked: true });
  }
  await bindCredential(home, after, { move: request.moveCredential, warn });
  adapter.update(changes);
  const live = liveSourceOf(before.settings.spec);
  if (live && changes.base_url) adapter.moveSource(`${live.protocol}+${changes.base_url}`);
  if (changes.base_url) checkBaseUrl(after, warn);
  return adapterInfo(home, adapter);
}

/** Reads the spec from its source again, and says whether it had changed. */
export async function refreshAdapter(home: Home, id: string, warn: Warn) {
  const adapter = await openAdapter(home, id);
  await using gateway = await Gateway.open(home, { warn });
  const changed = await revalidate(adapter, gateway.connection(adapter.state()), 0);
  return { ...adapterInfo(home, adapter), changed };
}

/** Checks settings, and gives them with their keys sealed, as they may be stored. */
async function checkSettings<T extends Partial<Settings>>(home: Home, adapter: string, chosen: T) {
  const { sealer, namedRedactor } = await new Vault(home).open();
  const settings = await sealSettings(chosen, { sealer, adapter });
  refuseKnown(JSON.stringify(settings), { redactor: namedRedactor, what: "a setting" });
  const queries = Object.values(settings.paging ?? {}).flatMap(queriesOf);
  // Only a query that does not compile is refused: null is not the response that it is written for.
  for (const query of settings.error_when ? [settings.error_when, ...queries] : queries) {
    await evaluate("null", query, emptyScope(home)).catch((error) => {
      if (error.code !== "query_failed") throw error;
    });
  }
  return settings;
}

function checkPatterns(patterns: string[], adapter: Adapter): void {
  const names = patterns.length > 0 ? adapter.operationNames() : [];
  const idle = patterns.find((pattern) => !names.some((name) => matchesName(pattern, name)));
  if (idle === undefined) return;
  const suggestion = didYouMean(idle, names);
  throw new RoteError("not_found", `${adapter.id} has no operation ${idle}${suggestion}`);
}

function checkBaseUrl(adapter: AdapterState, warn: Warn): void {
  const [chosen, declared] = [baseUrlOf(adapter), adapter.spec.baseUrl];
  if (chosen === null) {
    return warn(`the spec names no host: run rote adapter set ${adapter.id} base_url URL`);
  }
  if (adapter.protocol !== "openapi" && adapter.protocol !== "discovery") return;
  const prefix = declared === null ? "/" : new URL(declared).pathname;
  if (prefix !== "/" && new URL(chosen).pathname === "/") {
    warn(`the spec puts the API under ${prefix}, and the base URL ${chosen} has no path`);
  }
}
