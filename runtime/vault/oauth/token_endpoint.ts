/** The requests that a client makes in its own name: for tokens, and for a device code. */
import * as oauth from "oauth4webapi";
import type { JsonObject } from "../../base/json.ts";
import type { OAuthClient, OAuthServer, OAuthTokens, SignInTerms } from "./grant.ts";
import { transportOptions } from "./transport.ts";

/** The latest time that a `Date` prints with a year of four digits. */
const LATEST_MS = Date.UTC(9999, 0);

type Parameters = Record<string, string>;

/** The server's metadata in the form that the OAuth library takes. */
export function metadataOf(server: OAuthServer): oauth.AuthorizationServer {
  return {
    issuer: server.issuer ?? new URL(server.tokenUrl).origin,
    token_endpoint: server.tokenUrl,
    device_authorization_endpoint: server.deviceUrl,
    registration_endpoint: server.registrationUrl,
    authorization_response_iss_parameter_supported: server.namesItself,
  };
}

/** The `scope` and `resource` parameters of an authorization request. */
export function accessOf({ scopes, resource }: SignInTerms): Parameters {
  return { ...(scopes.length > 0 && { scope: scopes.join(" ") }), ...(resource && { resource }) };
}

export class TokenEndpoint {
  readonly terms: SignInTerms;
  readonly #seconds: number;

  constructor(terms: SignInTerms, seconds: number) {
    this.terms = { ...terms, client: { ...terms.client } };
    this.#seconds = seconds;
  }

  async tokens(grantType: string, parameters: Parameters): Promise<OAuthTokens> {
    const { server, client, resource } = this.terms;
    const parties = [metadataOf(server), { client_id: client.id }] as const;
    const body = { ...parameters, ...(resource && { resource }) };
    const options = transportOptions(this.#seconds, mendTokens);
    const issuedAt = Date.now();
    const answer = await this.#asClient(async (auth) => {
      const sent = oauth.genericTokenEndpointRequest(...parties, auth, grantType, body, options);
      return oauth.processGenericTokenEndpointResponse(...parties, await sent);
    });
    return tokensOf(answer, issuedAt);
  }

  clientTokens(): Promise<OAuthTokens> {
    return this.tokens("client_credentials", accessOf(this.terms));
  }

  deviceCode(): Promise<oauth.DeviceAuthorizationResponse> {
    const parties = [metadataOf(this.terms.server), { client_id: this.terms.client.id }] as const;
    // Google and Microsoft's first version give the address an older name.
    const mend = (body: JsonObject) =>
      Response.json({
        verification_uri: body.verification_url,
        ...body,
        interval: Number(body.interval) || undefined,
      });
    const [access, options] = [accessOf(this.terms), transportOptions(this.#seconds, mend)];
    return this.#asClient(async (auth) => {
      const sent = oauth.deviceAuthorizationRequest(...parties, auth, access, options);
      return oauth.processDeviceAuthorizationResponse(...parties, await sent);
    });
  }

  /** Servers differ in where they take the secret and seldom say, so the first request finds out. */
  async #asClient<T>(request: (authentication: oauth.ClientAuth) => Promise<T>): Promise<T> {
    const { client } = this.terms;
    if (client.secret === undefined || client.secretIn) return request(authenticationOf(client));
    const attempt = async (secretIn: OAuthClient["secretIn"]) => {
      const answer = await request(authenticationOf({ ...client, secretIn }));
      client.secretIn = secretIn;
      return answer;
    };
    return await attempt("header").catch((error) => {
      if (!doubtsClient(error)) throw error;
      return attempt("body");
    });
  }
}

function doubtsClient(error: unknown): boolean {
  return error instanceof oauth.ResponseBodyError &&
    (error.status === 401 || /client|invalid_request/.test(error.error));
}

function authenticationOf({ id, secret, secretIn }: OAuthClient): oauth.ClientAuth {
  if (secret === undefined) return oauth.None();
  if (secretIn === "body") return oauth.ClientSecretPost(secret);
  // The library's ClientSecretBasic also encodes "-", "_" and ".", which many servers do not
  // decode.
  const pair = btoa([id, secret].map(encodeURIComponent).join(":"));
  return (_server, _client, _body, headers) => headers.set("authorization", `Basic ${pair}`);
}

/** rote has no use for an ID token, and cannot check one from a server whose issuer is unknown. */
function mendTokens({ id_token: _identity, scope: _scope, ...body }: JsonObject): Response {
  return Response.json({ token_type: "bearer", ...body });
}

function tokensOf(answer: oauth.TokenEndpointResponse, issuedAt: number): OAuthTokens {
  if (answer.token_type !== "bearer" || /[^\x20-\x7e]/.test(answer.access_token)) {
    throw new Error("the server's token cannot be sent as a bearer token");
  }
  // A lifetime of 0 is how some servers say that a token does not expire.
  const lifetime = Math.round((answer.expires_in ?? 0) * 1000);
  return {
    access: answer.access_token,
    refresh: answer.refresh_token,
    issuedAt,
    expiresAt: lifetime > 0 ? Math.min(issuedAt + lifetime, LATEST_MS) : null,
  };
}
