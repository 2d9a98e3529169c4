/** Reads what a spec's security schemes say of its OAuth server. */
import {
  arrayAt,
  filterValues,
  type Json,
  type JsonObject,
  objectAt,
  own,
} from "../../base/json.ts";
import type { OAuthEndpoints } from "../protocol.ts";
import { textAt } from "../schemas/documents.ts";
import { schemesOf } from "./connection.ts";
import type { SpecContext } from "./shapes.ts";

const FLOWS = ["authorizationCode", "deviceAuthorization", "clientCredentials", "password"];
const WELL_KNOWN = /\/\.well-known\/(openid-configuration|oauth-authorization-server)(?=\/|$)/;

/** The first scheme that can give a token, among those that the whole API requires if there are any. */
export function readOAuth(context: SpecContext, base: string | null): OAuthEndpoints | undefined {
  const { spec, documents } = context;
  const schemes = schemesOf(context);
  const requirements = arrayAt(spec.security).map(objectAt);
  const names = new Set([...requirements.flatMap(Object.keys), ...Object.keys(schemes)]);
  const found = [...names].flatMap((name) => {
    const scheme = documents.follow(own(schemes, name), documents.root)?.value ?? {};
    const endpoints = endpointsOf(scheme, base ?? documents.root);
    const scopes = requirements.map((one) => own(one, name)).find(Array.isArray) ?? [];
    return Object.keys(endpoints).length > 0 ? [{ ...endpoints, scopes: scopes.map(textAt) }] : [];
  });
  return found.find(({ tokenUrl, issuer }) => tokenUrl ?? issuer) ?? found[0];
}

function endpointsOf(scheme: JsonObject, base: string): OAuthEndpoints {
  if (scheme.type !== "oauth2" && scheme.type !== "openIdConnect") return {};
  // OpenAPI 2 has one flow, written in the scheme itself.
  const flows = [...FLOWS, "implicit"].map((name) => objectAt(objectAt(scheme.flows)[name]));
  const urlOf = (key: string) =>
    [...flows, scheme].map((flow) => resolve(flow[key], base)).find(Boolean);
  const metadata = urlOf("openIdConnectUrl") ?? urlOf("oauth2MetadataUrl");
  const endpoints = {
    issuer: metadata?.replace(/[?#].*/, "").replace(WELL_KNOWN, ""),
    authorizationUrl: urlOf("authorizationUrl"),
    deviceUrl: urlOf("deviceAuthorizationUrl"),
    tokenUrl: urlOf("tokenUrl"),
  };
  return filterValues(endpoints, (url) => url !== undefined);
}

function resolve(reference: Json | undefined, base: string): string | undefined {
  const text = textAt(reference).trim();
  const url = text === "" ? null : URL.parse(text, base);
  return url && /^https?:$/.test(url.protocol) ? url.href : undefined;
}
