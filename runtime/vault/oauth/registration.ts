/** Registers rote as a client (RFC 7591). */
import * as oauth from "oauth4webapi";
import type { JsonObject } from "../../base/json.ts";
import type { OAuthClient, OAuthServer } from "./grant.ts";
import { metadataOf } from "./token_endpoint.ts";
import { transportOptions } from "./transport.ts";

export const DEVICE_GRANT = "urn:ietf:params:oauth:grant-type:device_code";

/** With a redirect address the client is for the code flow, and with none for the device flow. */
export async function register(
  server: OAuthServer,
  { redirectUri, seconds }: { redirectUri?: string; seconds: number },
): Promise<OAuthClient> {
  const request = {
    client_name: "rote",
    application_type: "native",
    token_endpoint_auth_method: "none",
    grant_types: [redirectUri ? "authorization_code" : DEVICE_GRANT, "refresh_token"],
    response_types: redirectUri ? ["code"] : [],
    redirect_uris: redirectUri ? [redirectUri] : [],
  };
  const mend = (body: JsonObject) =>
    Response.json({ client_secret_expires_at: 0, ...body }, { status: 201 });
  const answer = await oauth.processDynamicClientRegistrationResponse(
    await oauth.dynamicClientRegistrationRequest(
      metadataOf(server),
      request,
      transportOptions(seconds, mend),
    ),
  );
  const { client_id: id, client_secret: secret, token_endpoint_auth_method: method } = answer;
  if (typeof secret !== "string" || method === "none") return { id, registered: true };
  const secretIn = method === "client_secret_post" ? "body" : undefined;
  return { id, secret, secretIn, registered: true };
}
