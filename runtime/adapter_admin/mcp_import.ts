/** Adds a server of another MCP client's config as an adapter. One that fails leaves nothing behind. */
import { findAdapter } from "../adapters/adapter.ts";
import { type ErrorCode, RoteError } from "../base/errors.ts";
import { checkName, type Home } from "../base/home.ts";
import { isObject, type Json } from "../base/json.ts";
import { Vault } from "../vault/vault.ts";
import { addAdapter } from "./manage.ts";
import { idOf, planServer, type ServerImport } from "./mcp_config.ts";

type ImportContext = { home: Home; warn(message: string): void };

export type ImportedServer =
  & { name: string; id: string }
  & (
    | { status: "added"; operations: number; credentials: string[] }
    | { status: "disabled" }
    | { status: "failed"; error: { code: ErrorCode; message: string; hint: string | null } }
  );

export async function importServer(
  name: string,
  server: Json,
  { file, ...context }: ImportContext & { file: string },
): Promise<ImportedServer> {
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

async function install({ adapter, secrets }: ServerImport, { home, warn }: ImportContext) {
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

/** The secrets that the vault lacks. A stored one is never replaced, since it may be in use. */
async function newSecrets(home: Home, secrets: ServerImport["secrets"]) {
  const vault = await new Vault(home).open();
  return Object.entries(secrets).filter(([name, value]) => {
    const stored = vault.secret(name);
    if (!stored || stored.value === value) return !stored;
    throw new RoteError("already_exists", `the vault holds another secret named ${name}`, {
      hint: `rote token remove ${name} makes room for it`,
    });
  });
}
