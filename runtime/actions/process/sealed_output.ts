/** Seals the credentials that a process prints. Where they go next cannot be known, so they may go anywhere. */
import type { ProcessBody, StreamBody } from "../../../sdk/ts/process.ts";
import { type Json, mapScalars, stringsIn } from "../../base/json.ts";
import { scriptAt } from "../../sandbox/scripts.ts";
import type { PlacedCredential } from "../../vault/detect/find_credentials.ts";
import type { OpenVault } from "../../vault/open_vault.ts";
import type { ProcessSandbox } from "./process_sandbox.ts";
import { toStreamBody } from "./process_body.ts";

/** Text with none of these has no name or shape of a credential, and the search is not loaded. */
const SIGNS = [
  /token|secret|pass|pwd|_pw|key|jwt|auth|sess|credential|bearer|cookie|connection/i,
  /[_.-](?<=(v1|gh.|pat|live|test|whsec|npm|hf|shp..)_|(glpat|xox.|sk|pypi|aws)-|(ya29|hv.|SG)\.)/,
  /\.eyJ|AIza|A[KS]IA|SE\t\/|UE\t\/|\/\\?\/[^\s/]{1,300}@/,
];
const ONE_WORD = /^\s{0,4}"?([^\s"]{6,16384})"?\s{0,4}$/;
const LARGEST_JSON = 2 ** 22;

/** Changes the body. Its streams must be free of the vault's own secrets already. */
export async function sealOutput(
  body: ProcessBody,
  { vault, sandbox, isPlain }: { vault: OpenVault; sandbox: ProcessSandbox; isPlain?: boolean },
): Promise<ProcessBody> {
  // A shell script Play's home is deleted when it ends, and the script would take a mark for the value.
  if (Deno.env.get("ROTE_BROKERED") === "script") return body;
  if (isPlain) return withoutKnownSecrets(body, vault);
  const clear = { ...body };
  const { stdout, stderr } = clear;
  // The streams are emptied first, so that nothing is stored in clear if sealing throws.
  body.stdout = body.stderr = { ...toStreamBody("", 0), truncated: true };
  const { argv } = body.invocation;
  const [inStdout, inStderr] = [await foundIn(stdout.text, argv), await foundIn(stderr.text, argv)];
  if (inStdout.length === 0) inStdout.push(...await bareToken(clear, sandbox));
  // Either stream may repeat, with no name, what the other names.
  await vault.sealer.knownInOutput(inStderr.slice(0, 100));
  body.stdout = await sealStream(stdout, vault, inStdout);
  body.stderr = await sealStream(stderr, vault, inStderr);
  return body;
}

/** Seals any other text from outside, such as a file that a model reads. */
export async function sealPrinted(text: string, vault: OpenVault): Promise<string> {
  const redacted = vault.namedRedactor.text(text);
  return await sealKnown(redacted, vault, await foundIn(redacted));
}

/** Looks only for the values that are known, and those that were `found`. */
export async function sealKnown(
  text: string,
  { sealer }: OpenVault,
  found: PlacedCredential[] = [],
): Promise<string> {
  if (found.length === 0 && (text === "" || !(await sealer.knownInOutput()).mayChange(text))) {
    return text;
  }
  return await (await import("../../vault/sealed_text.ts")).sealText(text, sealer, found);
}

/** Like `sealKnown`, for each string of a value. */
export async function sealKnownIn<T extends Json>(value: T, vault: OpenVault): Promise<T> {
  const sealed = new Map<Json, Json>();
  for (const text of new Set(stringsIn(value))) sealed.set(text, await sealKnown(text, vault));
  return mapScalars(value, (one) => sealed.get(one) ?? one) as T;
}

/** For `plain_output`. It still redacts the credentials that the user gave or an API issued. */
function withoutKnownSecrets(body: ProcessBody, { sealer }: OpenVault): ProcessBody {
  const known = sealer.redactor.forData;
  for (const name of ["stdout", "stderr"] as const) {
    const { text, base64 } = body[name];
    body[name] = { ...body[name], text: known.text(text) };
    if (base64 !== undefined) body[name].base64 = btoa(known.text(atob(base64)));
  }
  return body;
}

async function sealStream(stream: StreamBody, vault: OpenVault, found: PlacedCredential[]) {
  const text = await sealKnown(stream.text, vault, found);
  if (stream.base64 === undefined) return { ...stream, text };
  // A settings file in Latin-1 is not UTF-8 either. Each byte is one character here.
  const bytes = atob(stream.base64);
  const sealed = await sealKnown(bytes, vault, bytes.includes("\0") ? [] : await foundIn(bytes));
  return { ...stream, text, base64: sealed === bytes ? stream.base64 : btoa(sealed) };
}

async function foundIn(text: string, argv: string[] = []): Promise<PlacedCredential[]> {
  const line = argv.join(" ");
  if (!SIGNS.some((sign) => sign.test(text)) && !line.includes("://")) return [];
  const { credentialsInOutput, credentialsInJson } = await import(
    "../../vault/detect/text_credentials.ts"
  );
  const { printsHashes, purposeOfCommand } = await import("../../vault/detect/command_purpose.ts");
  return credentialsInOutput(text, { hasHashes: printsHashes(line) }).concat(
    text.length < LARGEST_JSON ? credentialsInJson(text, purposeOfCommand(line)) : [],
  );
}

async function bareToken(body: ProcessBody, sandbox: ProcessSandbox): Promise<PlacedCredential[]> {
  const { stdout, invocation: { argv }, cwd } = body;
  const value = ONE_WORD.exec(stdout.text)?.[1];
  if (!value || /^[\d.]+$|^[[{]/.test(value)) return [];
  const { nameOfBareToken } = await import("../../vault/detect/bare_token.ts");
  const name = await nameOfBareToken(value, argv, async () => {
    const script = argv[scriptAt(argv) ?? -1];
    if (script === undefined) return "";
    const request = { args: [script], cwd, action: `read ${script}` };
    const bytes = await sandbox.shell('test -f "$1" && tail -c 65536 <"$1"', request)
      .catch(() => undefined);
    return new TextDecoder().decode(bytes);
  });
  const start = stdout.text.indexOf(value);
  return name ? [{ name, value, start, end: start + value.length }] : [];
}
