import { RoteError } from "../../../base/errors.ts";
import { asText } from "../../../base/json.ts";
import { didYouMean } from "../../../base/nearest.ts";
import { substitute } from "../../../query/evaluate.ts";
import { marksIn, SEALED_MARK } from "../../../query/sealed_marks.ts";
import type { SealedValue } from "../../../vault/sealed_store.ts";
import { Vault } from "../../../vault/vault.ts";
import { workspaceScope } from "../../../workspace/scope.ts";
import { type Context, usageError } from "../command.ts";

/** Finds a sealed credential by its mark, or by a reference such as `@2{.token}` to its mark. */
export async function findSealed(
  typed: string,
  { home, openWorkspace }: Context,
): Promise<SealedValue> {
  const text = /^[@$]/.test(typed)
    ? asText(await substitute(typed, workspaceScope(await openWorkspace())))
    : typed;
  const [mark, other] = marksIn(text);
  // A private key, or a password with a quote or a space, has a mark for each piece.
  const isInPieces = other !== undefined &&
    /^[\s"'`$\\]*$/.test(text.replace(SEALED_MARK, "").replace(/-----[A-Z ]+-----/g, ""));
  if (mark === undefined || (other !== undefined && !isInPieces)) {
    const hint = "give its mark as rote printed it, or a reference such as '@2{.access_token}'";
    throw usageError("that is not one sealed credential", hint);
  }
  const { sealer } = await new Vault(home).open();
  const [found] = await sealer.find(mark);
  if (!found) throw new RoteError("credential_missing", `this home did not seal ${mark}`);
  if (!isInPieces) return found;
  return { ...found, value: await sealer.restore(text.trim(), { label: "one value" }) };
}

export function noSuchCredential(name: string, vault: Vault): RoteError {
  const suggestion = didYouMean(name, vault.list().map((secret) => secret.name));
  return new RoteError("credential_missing", `there is no credential ${name}${suggestion}`, {
    hint: `rote token set ${name} < FILE stores it`,
  });
}
