/** The three OAuth flows that give a first token: code, device and client credentials. */
import * as oauth from "oauth4webapi";
import { delay } from "../../base/time/delay.ts";
import { RoteError } from "../../base/errors.ts";
import { oneLine } from "../../base/text.ts";
import type { OAuthClient, OAuthTokens, SignInTerms } from "./grant.ts";
import { Redirect } from "./redirect.ts";
import { DEVICE_GRANT, register } from "./registration.ts";
import { accessOf, metadataOf, TokenEndpoint } from "./token_endpoint.ts";
import { secureUrl } from "./transport.ts";

/** In seconds, by RFC 8628. It is also what `slow_down` adds. */
const DEVICE_INTERVAL = 5;

/** The terms of a sign-in. With no `client`, one is registered first. */
export type SignInPlan = Omit<SignInTerms, "client"> & { client?: OAuthClient };

/** How a flow reaches the person who signs in. */
export interface SignInPrompter {
  say(line: string): void;
  /** Opens a page that `say` has named, where there is a browser for it. */
  open?(url: string): void;
}

interface SignInContext {
  person: SignInPrompter;
  /** The longest wait for the person, in seconds. */
  patience: number;
  /** The longest wait for a server. */
  seconds: number;
}

type Authorized = SignInTerms & { tokens: OAuthTokens };

export async function runOAuthFlow(plan: SignInPlan, setting: SignInContext): Promise<Authorized> {
  await using redirect = plan.flow === "code" ? new Redirect(plan.port, setting.person.say) : null;
  const { seconds } = setting;
  const client = plan.client ??
    await register(plan.server, { redirectUri: redirect?.uri, seconds });
  const endpoint = new TokenEndpoint({ ...plan, client, scopes: lastingScopes(plan) }, seconds);
  const tokens = redirect
    ? await byCode(endpoint, redirect, setting)
    : plan.flow === "device"
    ? await byDevice(endpoint, setting)
    : await endpoint.clientTokens();
  return { ...plan, client: endpoint.terms.client, tokens };
}

/**
 * The scopes to ask for. An OpenID server gives a refresh token only for `offline_access`, and that
 * scope alone grants nothing.
 */
function lastingScopes({ flow, scopes, server }: SignInPlan): string[] {
  const offered = server.openIdScopes ?? [];
  if (flow === "client-credentials") return scopes;
  if (scopes.length === 0) return offered.includes("openid") ? offered : [];
  return offered.includes("offline_access") ? [...new Set([...scopes, "offline_access"])] : scopes;
}

async function byCode(endpoint: TokenEndpoint, redirect: Redirect, setting: SignInContext) {
  const { server, client } = endpoint.terms;
  const verifier = oauth.generateRandomCodeVerifier();
  const page = authorizationPage(endpoint.terms, {
    redirect_uri: redirect.uri,
    state: redirect.state,
    code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
    code_challenge_method: "S256",
  });
  setting.person.say(`To sign in, open this page in a browser on this machine:\n  ${page}`);
  setting.person.open?.(page);
  const answer = await redirect.answer(setting.patience);
  if (!answer) throw unanswered(setting.patience);
  // Endpoints that were given one by one come with no issuer to compare.
  if (server.issuer === undefined) answer.delete("iss");
  const code = oauth
    .validateAuthResponse(metadataOf(server), { client_id: client.id }, answer, redirect.state)
    .get("code");
  if (!code) throw new Error("the server's redirect has no code");
  const proof = { code, code_verifier: verifier, redirect_uri: redirect.uri };
  return endpoint.tokens("authorization_code", proof);
}

/** Parameters that the authorization URL already has are kept, so a user can add a provider's own. */
export function authorizationPage(terms: SignInTerms, attempt: Record<string, string>): string {
  const url = new URL(terms.server.authorizationUrl!);
  const isGoogle = url.hostname === "accounts.google.com";
  const parameters = {
    // Without these two, Google and OpenID servers give no refresh token, or only the first time.
    ...(isGoogle && { access_type: "offline" }),
    ...((isGoogle || terms.scopes.includes("offline_access")) && { prompt: "consent" }),
    ...Object.fromEntries(url.searchParams),
    response_type: "code",
    client_id: terms.client.id,
    ...accessOf(terms),
    ...attempt,
  };
  url.search = new URLSearchParams(parameters).toString();
  return url.href;
}

async function byDevice(endpoint: TokenEndpoint, setting: SignInContext): Promise<OAuthTokens> {
  const device = await endpoint.deviceCode();
  const address = device.verification_uri_complete ?? device.verification_uri;
  const page = secureUrl(address, "the page for the device code").href;
  const code = oneLine(device.user_code);
  setting.person.say(
    `To sign in, open this page on any device and give the code ${code}\n  ${page}`,
  );
  setting.person.open?.(page);
  const patience = Math.min(setting.patience, device.expires_in);
  const deadline = Date.now() + patience * 1000;
  let interval = device.interval ?? DEVICE_INTERVAL;
  while (Date.now() < deadline) {
    const pause = Math.min(interval * 1000, deadline - Date.now());
    await delay(pause);
    try {
      return await endpoint.tokens(DEVICE_GRANT, { device_code: device.device_code });
    } catch (error) {
      if (!(error instanceof oauth.ResponseBodyError)) throw error;
      if (error.error === "slow_down") interval += DEVICE_INTERVAL;
      else if (error.error === "expired_token") break;
      else if (error.error !== "authorization_pending") throw error;
    }
  }
  throw unanswered(patience);
}

function unanswered(seconds: number): RoteError {
  return new RoteError("credential_missing", `the sign-in was not finished within ${seconds} s`, {
    hint: "run the command again; --timeout SECONDS waits longer",
  });
}
