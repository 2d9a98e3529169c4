/** Gets a grant its next access token. */
import { RoteError } from "../../base/errors.ts";
import { grantSecrets, isRenewable, type OAuthGrant } from "./grant.ts";
import { TokenEndpoint } from "./token_endpoint.ts";
import { oauthFailure } from "./transport.ts";

export async function renew(grant: OAuthGrant, seconds: number): Promise<OAuthGrant> {
  const action = `renew the sign-in of ${grant.adapter}`;
  const hint = `rote adapter reauth ${grant.adapter}`;
  if (!isRenewable(grant)) {
    const reason = "its token is no longer valid, and the server gave no refresh token";
    throw new RoteError("credential_rejected", `cannot ${action}: ${reason}`, { hint });
  }
  try {
    return { ...grant, tokens: await nextTokens(grant, new TokenEndpoint(grant, seconds)) };
  } catch (error) {
    throw oauthFailure(error, { action, hint, secrets: grantSecrets(grant) });
  }
}

async function nextTokens({ flow, tokens }: OAuthGrant, endpoint: TokenEndpoint) {
  if (flow === "client-credentials") return endpoint.clientTokens();
  const next = await endpoint.tokens("refresh_token", { refresh_token: tokens.refresh! });
  return { ...next, refresh: next.refresh ?? tokens.refresh };
}
