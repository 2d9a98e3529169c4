/** Works out a sign-in's terms from the user's options, the previous sign-in, and discovery. */
import { RoteError } from "../../base/errors.ts";
import { listOf } from "../../base/text.ts";
import { type DiscoveredServer, discoverIssuer, discoverResource } from "./discovery.ts";
import type { SignInPlan } from "./flows.ts";
import type { OAuthClient, OAuthFlow, OAuthServer, SignInTerms } from "./grant.ts";
import { secureUrl } from "./transport.ts";

type Endpoint = "authorizationUrl" | "deviceUrl" | "tokenUrl";

const NEEDS: Record<OAuthFlow, Endpoint[]> = {
  code: ["authorizationUrl", "tokenUrl"],
  device: ["deviceUrl", "tokenUrl"],
  "client-credentials": ["tokenUrl"],
};

const FLAGS: Record<Endpoint, string> = {
  authorizationUrl: "--authorization-url",
  deviceUrl: "--device-url",
  tokenUrl: "--token-url",
};

type Endpoints = Partial<Pick<OAuthServer, Endpoint | "issuer">>;

export interface SignInOptions extends Endpoints {
  flow?: OAuthFlow;
  clientId?: string;
  clientSecret?: string;
  scopes?: string[];
  port?: number;
  /** The resource that the tokens are for. Giving it looks its server up afresh. */
  url?: string;
}

/** What is known of the service before any request. */
export interface SignInService {
  id: string;
  url: string;
  isMcp: boolean;
  declared?: Endpoints & { scopes?: string[] };
  previous?: SignInTerms;
  /** The longest wait for an answer. */
  seconds: number;
}

export async function planSignIn(
  choices: SignInOptions,
  service: SignInService,
): Promise<SignInPlan> {
  const flow = choices.flow ?? service.previous?.flow ?? "code";
  const found = await findServer(flow, choices, service);
  const server = found.server as OAuthServer;
  for (const key of NEEDS[flow]) secureUrl(server[key]!, `the address for ${FLAGS[key]}`);
  // What was used with one server, and above all its client secret, is not shown to another.
  const previous = service.previous?.server.tokenUrl === server.tokenUrl
    ? service.previous
    : undefined;
  const plan = {
    flow,
    server,
    client: chooseClient(choices, previous?.client),
    scopes: choices.scopes ?? previous?.scopes ?? found.scopes ?? service.declared?.scopes ?? [],
    resource: found.resource ?? choices.url ?? previous?.resource ??
      (service.isMcp ? service.url : undefined),
    port: choices.port ?? previous?.port,
  };
  checkClient(plan, service.id);
  return plan;
}

/** Takes the first source that, with the user's own endpoints, has all that the flow needs. */
async function findServer(
  flow: OAuthFlow,
  choices: SignInOptions,
  service: SignInService,
): Promise<DiscoveredServer> {
  const chosen = Object.fromEntries(
    NEEDS[flow].filter((key) => choices[key] !== undefined).map((key) => [key, choices[key]]),
  );
  let missing = NEEDS[flow].filter((key) => !(key in chosen));
  const isWhole = missing.length === 0 && choices.issuer === undefined;
  if (isWhole && choices.tokenUrl !== service.previous?.server.tokenUrl) return { server: chosen };
  for await (const found of sources(choices, service)) {
    const server = { ...found.server, ...chosen };
    missing = NEEDS[flow].filter((key) => server[key] === undefined);
    if (missing.length === 0) return { ...found, server };
  }
  if (isWhole) return { server: chosen };
  const flags = listOf(missing.map((key) => FLAGS[key]), "and");
  const message =
    `cannot sign in to ${service.id} by the ${flow} flow: found no address for ${flags}`;
  throw new RoteError("usage", message, {
    hint: `give ${flags}, or --issuer, or choose another --flow`,
  });
}

async function* sources(
  choices: SignInOptions,
  service: SignInService,
): AsyncGenerator<DiscoveredServer> {
  const { previous, declared, seconds } = service;
  if (choices.issuer) return yield { server: await discoverIssuer(choices.issuer, seconds) };
  if (choices.url === undefined) {
    if (previous) yield { server: previous.server };
    const { scopes: _scopes, issuer, ...endpoints } = declared ?? {};
    if (issuer) yield { server: { ...await discoverIssuer(issuer, seconds), ...endpoints } };
    else if (declared) yield { server: endpoints };
    // The spec has named its server, and the API is not asked for another.
    if (issuer || endpoints.tokenUrl) return;
  }
  const found = await discoverResource(service.url, service);
  if (found) yield found;
}

/** A client that rote registered is not used again: its redirect had another port, and it may be gone. */
function chooseClient({ clientId, clientSecret }: SignInOptions, last?: OAuthClient) {
  const kept = last?.registered ? undefined : last;
  const id = clientId ?? kept?.id;
  if (id === undefined && clientSecret !== undefined) {
    throw new RoteError("usage", "a client secret needs its --client-id");
  }
  if (id === undefined) return undefined;
  return id === kept?.id && clientSecret === undefined ? kept : { id, secret: clientSecret };
}

function checkClient({ flow, client, server }: SignInPlan, id: string): void {
  if (flow === "client-credentials" && client?.secret === undefined) {
    const message = `cannot sign in to ${id}: this flow needs a client and its secret`;
    throw new RoteError("usage", message, {
      hint: "add --client-id ID --client-secret-stdin < FILE",
    });
  }
  if (client || server.registrationUrl) return;
  const redirect = flow === "code" ? " with the redirect address http://127.0.0.1/callback" : "";
  throw new RoteError("usage", `cannot sign in to ${id}: rote has no client id for its server`, {
    hint: `register an application with the provider${redirect}, and add --client-id ID`,
  });
}
