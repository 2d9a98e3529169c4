import { RoteError } from "../../base/errors.ts";
import { checkName, type Home } from "../../base/home.ts";
import { asText } from "../../base/json.ts";
import { didYouMean } from "../../base/nearest.ts";
import { listOf } from "../../base/text.ts";
import { setToken } from "../../adapter_admin/secret_binding.ts";
import { substitute } from "../../query/evaluate.ts";
import { marksIn, SEALED_MARK } from "../../query/sealed_marks.ts";
import { KEY_HOLDERS } from "../../vault/key_holders.ts";
import type { SealedValue } from "../../vault/sealed_store.ts";
import { type Secret, Vault } from "../../vault/vault.ts";
import { currentWorkspace } from "../../workspace/locate.ts";
import { workspaceScope } from "../../workspace/scope.ts";
import { command, type Context } from "./command.ts";
import { table } from "../../base/format.ts";
import { readSecret } from "./prompts.ts";

/** A shorter secret would give too much of itself away in its last characters. */
const SHORTEST_WITH_TAIL = 24;

export const commands = [
  command({
    name: "token set",
    takes: "NAME",
    summary: "Store a secret, read from standard input or a hidden prompt",
    tooMany: "a secret is never taken from the command line, where other programs can see it",
    flags: {
      origin: { value: "URL", help: "Where it may be sent, for an adapter that is not here yet" },
      from: { value: "MARK", help: "Take a sealed credential, by its mark or as @N{QUERY}" },
    },
    examples: ["rote token set gitea < token.txt", "rote token set gitea --from '@2{.sha1}'"],
    async run([name], { origin, from }, context) {
      const { home, warn } = context;
      const prompt = `Secret for ${checkName("credential", name!)}: `;
      const secret = from === undefined
        ? await readSecret(prompt)
        : (await findSealed(from, context)).value;
      const warnings: string[] = [];
      const stored = await setToken(home, { name: name!, secret, origin }, (one) => {
        warnings.push(one);
      });
      for (const warning of warnings) {
        if (!(warning.startsWith("no adapter uses") && await isForModels(home, name!))) {
          warn(warning);
        }
      }
      return {
        data: stored,
        text: `stored ${name}${stored.origin ? ` for ${stored.origin}` : ""}`,
      };
    },
  }),
  command({
    name: "token list",
    summary: "List the secrets by name, origin, kind and expiry",
    examples: ["rote token list"],
    run(_words, _flags, { home }) {
      const tokens = new Vault(home).list();
      const rows = tokens.map(({ name, origin, kind, updated_at, expires_at }) => [
        name,
        origin ?? "no origin",
        kind,
        updated_at,
        expires_at === null ? "" : `expires ${expires_at}`,
      ]);
      return { data: { tokens }, text: rows.length > 0 ? table(rows) : "no tokens" };
    },
  }),
  command({
    name: "token get",
    takes: "NAME",
    summary: "Show a secret, or a sealed credential by its mark or as @N{QUERY}, masked",
    flags: {
      reveal: { help: "Print the secret itself; of a sign-in, an access token that is valid now" },
    },
    examples: ["rote token get gitea", "rote token get '@2{.access_token}' --reveal"],
    async run([name], { reveal }, context) {
      const secret = /^["[@$]/.test(name!)
        ? await findSealed(name!, context)
        : await findNamed(name!, { home: context.home, current: reveal });
      const tail = secret.value.length >= SHORTEST_WITH_TAIL ? secret.value.slice(-4) : "";
      const value = reveal ? secret.value : `********${tail}`;
      return { data: { ...secret, value, masked: !reveal }, text: value };
    },
  }),
  command({
    name: "token remove",
    takes: "NAME",
    summary: "Delete a secret",
    examples: ["rote token remove gitea"],
    run([name], _flags, { home }) {
      const vault = new Vault(home);
      if (!vault.remove(name!)) throw new RoteError("not_found", absent(name!, vault).message);
      return { data: { name }, text: `removed ${name}` };
    },
  }),
  command({
    name: "token protect",
    takes: "HOLDER",
    summary: `Choose where the vault's key is kept: ${listOf(KEY_HOLDERS, "or")}`,
    examples: [
      "rote token protect keyring",
      "ROTE_VAULT_PASSPHRASE=... rote token protect passphrase",
    ],
    async run([word], _flags, { home }) {
      const holder = KEY_HOLDERS.find((one) => one === word!.toLowerCase());
      if (!holder) throw new RoteError("usage", `the holder must be ${listOf(KEY_HOLDERS, "or")}`);
      await new Vault(home).protect(holder);
      return { data: { holder }, text: `the vault's key is now held by: ${holder}` };
    },
  }),
];

async function findNamed(
  name: string,
  { home, current }: { home: Home; current: boolean },
): Promise<Secret> {
  const vault = new Vault(home);
  const open = await vault.open();
  if (!open.secret(name)) throw absent(name, vault);
  if (current) await open.current(name);
  return open.secret(name)!;
}

/** Takes a mark, or a reference to one. */
async function findSealed(typed: string, { home, workspace }: Context): Promise<SealedValue> {
  const text = /^[@$]/.test(typed)
    ? asText(await substitute(typed, workspaceScope(await currentWorkspace(home, workspace))))
    : typed;
  const [mark, other] = marksIn(text);
  // A private key, or a password with a quote or a space, has a mark for each piece.
  const isInPieces = other !== undefined &&
    /^[\s"'`$\\]*$/.test(text.replace(SEALED_MARK, "").replace(/-----[A-Z ]+-----/g, ""));
  if (mark === undefined || (other !== undefined && !isInPieces)) {
    throw new RoteError("usage", "that is not one sealed credential", {
      hint: "give its mark as rote printed it, or a reference such as '@2{.access_token}'",
    });
  }
  const { sealer } = await new Vault(home).open();
  const [found] = await sealer.find(mark);
  if (!found) throw new RoteError("credential_missing", `this home did not seal ${mark}`);
  if (!isInPieces) return found;
  return { ...found, value: await sealer.restore(text.trim(), { label: "one value" }) };
}

async function isForModels(home: Home, name: string): Promise<boolean> {
  const { readModelConfig } = await import("../../agents/models/config.ts");
  const { isProviderKey } = await import("../../agents/models/endpoints.ts");
  try {
    return isProviderKey(name, readModelConfig(home));
  } catch {
    // The secret is stored by now, and a fault in config.yaml is for a run to report.
    return false;
  }
}

function absent(name: string, vault: Vault): RoteError {
  const suggestion = didYouMean(name, vault.list().map((secret) => secret.name));
  return new RoteError("credential_missing", `there is no credential ${name}${suggestion}`, {
    hint: `rote token set ${name} < FILE stores it`,
  });
}
