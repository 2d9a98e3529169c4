/** `adapter import`: adds each server of a client's config. One that fails leaves nothing behind. */
import { findAdapter } from "../../../adapters/adapter.ts";
import { type ErrorCode, RoteError } from "../../../base/errors.ts";
import { checkName, type Home } from "../../../base/home.ts";
import { isObject, type Json } from "../../../base/json.ts";
import { oneLine, plural } from "../../../base/text.ts";
import { addAdapter } from "../../../adapter_admin/manage.ts";
import { Vault } from "../../../vault/vault.ts";
import type { Context, Outcome } from "../command.ts";
import { table } from "../../../base/format.ts";
import { idOf, type Plan, planServer, readServers } from "./mcp_config.ts";

type Imported =
  & { name: string; id: string }
  & (
    | { status: "added"; operations: number; credentials: string[] }
    | { status: "disabled" }
    | { status: "failed"; error: { code: ErrorCode; message: string; hint: string | null } }
  );

export async function importServers(file: string, context: Context): Promise<Outcome> {
  const servers: Imported[] = [];
  for (const [name, server] of readServers(file)) {
    servers.push(await importServer(name, server, { file, context }));
  }
  const text = table(
    servers.map((one) => [one.id || oneLine(one.name), one.status, detailOf(one)]),
  );
  const failures = servers.filter((one) => one.status === "failed");
  const [first] = failures;
  const error = first && new RoteError(
    first.error.code,
    `cannot import ${failures.length} of ${plural(servers.length, "server")}: ${
      failures.map(({ name }) => oneLine(name)).join(", ")
    }`,
    { hint: first.error.hint ?? undefined },
  );
  return { data: { servers }, text, error };
}

async function importServer(
  name: string,
  server: Json,
  { file, context }: { file: string; context: Context },
): Promise<Imported> {
  const id = idOf(name);
  if (isObject(server) && (server.disabled === true || server.enabled === false)) {
    return { name, id, status: "disabled" };
  }
  try {
    const plan = planServer(checkName("adapter", id), server, file);
    const operations = await install(plan, context);
    return { name, id, status: "added", operations, credentials: Object.keys(plan.secrets) };
  } catch (error) {
    if (!(error instanceof RoteError)) throw error;
    const { code, message, hint = null } = error;
    return { name, id, status: "failed", error: { code, message, hint } };
  }
}

async function install({ adapter, secrets }: Plan, { home, warn }: Context): Promise<number> {
  if (findAdapter(home, adapter.id)) {
    throw new RoteError("already_exists", `the adapter ${adapter.id} exists already`, {
      hint: `rote adapter remove ${adapter.id} makes room for it`,
    });
  }
  const vault = new Vault(home);
  const fresh = await newSecrets(home, secrets);
  try {
    for (const [name, value] of fresh) await vault.set(name, value, null);
    return (await addAdapter(home, adapter, warn)).operations;
  } catch (error) {
    for (const [name] of fresh) vault.remove(name);
    throw error;
  }
}

/** Those that the vault does not hold yet. It never replaces one: something else may be using it. */
async function newSecrets(home: Home, secrets: Plan["secrets"]): Promise<[string, string][]> {
  const vault = await new Vault(home).open();
  return Object.entries(secrets).filter(([name, value]) => {
    const stored = vault.secret(name);
    if (!stored || stored.value === value) return !stored;
    throw new RoteError("already_exists", `the vault holds another secret named ${name}`, {
      hint: `rote token remove ${name} makes room for it`,
    });
  });
}

function detailOf(server: Imported): string {
  if (server.status === "disabled") return "";
  if (server.status === "failed") return oneLine(server.error.message);
  const stored = server.credentials.join(", ");
  return plural(server.operations, "tool") + (stored && `; in the vault: ${stored}`);
}
