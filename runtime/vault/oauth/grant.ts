/** What a sign-in leaves in the vault. Every call loads this file, so it imports nothing. */

export const FLOWS = ["code", "device", "client-credentials"] as const;

export type OAuthFlow = typeof FLOWS[number];

/** An authorization server. What only its metadata can say is missing if that was not read. */
export interface OAuthServer {
  issuer?: string;
  authorizationUrl?: string;
  deviceUrl?: string;
  tokenUrl: string;
  registrationUrl?: string;
  /** Those of `openid` and `offline_access` that it offers. */
  openIdScopes?: string[];
  /** It promises to name itself in each redirect (RFC 9207). */
  namesItself?: boolean;
}

export interface OAuthClient {
  id: string;
  secret?: string;
  /** Where the server takes the secret, once that is known. */
  secretIn?: "header" | "body";
  /** rote registered it, for one flow and redirect address. */
  registered?: boolean;
}

/** All that a sign-in is made with. */
export interface SignInTerms {
  flow: OAuthFlow;
  server: OAuthServer;
  client: OAuthClient;
  scopes: string[];
  /** What the tokens are for (RFC 8707). */
  resource?: string;
  /** The port of the redirect, if the user has fixed it. */
  port?: number;
}

export interface OAuthTokens {
  access: string;
  refresh?: string;
  /** In milliseconds, as is `expiresAt`. */
  issuedAt: number;
  /** Null if the server did not say. */
  expiresAt: number | null;
}

export interface OAuthGrant extends SignInTerms {
  /** The adapter that was signed in, for hints. */
  adapter: string;
  tokens: OAuthTokens;
}

const LONGEST_MARGIN_MS = 60_000;

export function isRenewable({ flow, tokens }: OAuthGrant): boolean {
  return flow === "client-credentials" || tokens.refresh !== undefined;
}

export function hasExpired({ tokens }: OAuthGrant): boolean {
  return tokens.expiresAt !== null && Date.now() >= tokens.expiresAt;
}

/** A token is renewed a little early, so that it does not expire on its way to the server. */
export function isDue(grant: OAuthGrant): boolean {
  const { issuedAt, expiresAt } = grant.tokens;
  if (expiresAt === null || !isRenewable(grant)) return hasExpired(grant);
  return Date.now() >= expiresAt - Math.min(LONGEST_MARGIN_MS, (expiresAt - issuedAt) / 4);
}

export function grantSecrets(
  { client, tokens }: { client: OAuthClient; tokens?: OAuthTokens },
): string[] {
  return [tokens?.access, tokens?.refresh, client.secret].filter((value) => value !== undefined);
}
