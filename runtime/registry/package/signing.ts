/** Ed25519 signatures over a package's manifest. */

/** Keeps a signature from being good for any other kind of message. */
const CONTEXT = "rote.package.v1\n";
const KEY_PREFIX = "ed25519:";
const URL_SAFE = { alphabet: "base64url", omitPadding: true } as const;

export const KEY_PATTERN = `^${KEY_PREFIX}[\\w-]{43}$`;

export interface Signer {
  /** The public key, as manifests and people spell it. */
  key: string;
  sign(manifest: string): Promise<string>;
}

/** PKCS #8 in base64. */
export async function newPrivateKey(): Promise<string> {
  const pair = await crypto.subtle.generateKey("Ed25519", true, ["sign"]) as CryptoKeyPair;
  return new Uint8Array(await crypto.subtle.exportKey("pkcs8", pair.privateKey)).toBase64();
}

export async function signerOf(privateKey: string): Promise<Signer> {
  const bytes = Uint8Array.fromBase64(privateKey);
  const key = await crypto.subtle.importKey("pkcs8", bytes, "Ed25519", true, ["sign"]);
  return {
    key: KEY_PREFIX + (await crypto.subtle.exportKey("jwk", key)).x,
    async sign(manifest) {
      const signature = await crypto.subtle.sign("Ed25519", key, messageOf(manifest));
      return new Uint8Array(signature).toBase64(URL_SAFE);
    },
  };
}

export async function isSigned(
  manifest: string,
  { key, signature }: { key: string; signature: string },
): Promise<boolean> {
  try {
    const bytes = Uint8Array.fromBase64(key.slice(KEY_PREFIX.length), URL_SAFE);
    const publicKey = await crypto.subtle.importKey("raw", bytes, "Ed25519", false, ["verify"]);
    const signed = Uint8Array.fromBase64(signature, URL_SAFE);
    return await crypto.subtle.verify("Ed25519", publicKey, signed, messageOf(manifest));
  } catch {
    // The key or the signature is malformed.
    return false;
  }
}

function messageOf(manifest: string): Uint8Array<ArrayBuffer> {
  return new TextEncoder().encode(CONTEXT + manifest);
}
