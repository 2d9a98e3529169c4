/** Signs in by OAuth 2 and stores the grant. It loads the OAuth library, so import it lazily. */
import { type AdapterState, baseUrlOf, findAdapter, listAdapters } from "../adapters/adapter.ts";
import { readConfig } from "../base/config.ts";
import { RoteError } from "../base/errors.ts";
import { checkName, type Home } from "../base/home.ts";
import { didYouMean } from "../base/nearest.ts";
import { runOAuthFlow, type SignInPrompter } from "../vault/oauth/flows.ts";
import { isRenewable, type OAuthFlow } from "../vault/oauth/grant.ts";
import { planSignIn, type SignInOptions, type SignInService } from "../vault/oauth/plan.ts";
import { oauthFailure, secureUrl } from "../vault/oauth/transport.ts";
import { type OpenVault, Vault } from "../vault/vault.ts";
import { httpOrigin } from "../actions/call/credentials.ts";
import { refuseShared } from "./secret_binding.ts";

const PATIENCE_SECONDS = 300;

/** What is left out comes from the last sign-in, the adapter's spec or discovery. */
interface SignInRequest extends SignInOptions {
  /** The adapter. With `url`, it need not exist yet. */
  id: string;
  /** The longest wait for the person, in seconds. */
  timeout?: number;
}

interface SignedIn {
  id: string;
  credential: string;
  origin: string;
  flow: OAuthFlow;
  /** Those that were asked for. */
  scopes: string[];
  expires_at: string | null;
  /** Whether rote can get the next access token with no one present. */
  renewable: boolean;
}

/** Does the whole sign-in. Nothing is changed unless it succeeds. */
export async function signIn(
  home: Home,
  request: SignInRequest,
  person: SignInPrompter,
): Promise<SignedIn> {
  const adapter = findAdapter(home, checkName("adapter", request.id));
  const id = adapter?.id ?? request.id;
  const credential = adapter?.state().settings.credential ?? id;
  const vault = new Vault(home);
  const service = await serviceOf(home, { ...request, id, credential }, await vault.open());
  const origin = new URL(service.url).origin;
  refuseShared(home, { id, credential, origin });
  const grant = await obtainGrant(request, service, person);
  await vault.set(credential, grant, origin);
  const auth = adapter?.state().settings.auth;
  if (adapter && auth !== "bearer") {
    adapter.update({ auth: "bearer" });
    person.say(`The auth of ${id} was ${auth}, and is now bearer.`);
  }
  const { flow, scopes } = grant;
  const { expires_at } = vault.find(credential)!;
  return { id, credential, origin, flow, scopes, expires_at, renewable: isRenewable(grant) };
}

async function serviceOf(
  home: Home,
  { id, credential, url: chosen }: { id: string; credential: string; url?: string },
  vault: OpenVault,
): Promise<SignInService> {
  const adapter = findAdapter(home, id)?.state();
  const grant = vault.grant(credential);
  const own = adapter && addressOf(adapter);
  const url = chosen ?? own ?? grant?.resource;
  if (url === undefined) throw unknownAdapter(home, id);
  const { origin, hash } = secureUrl(url, `the URL of ${id}`);
  if (hash !== "") throw new RoteError("usage", `cannot sign in: the URL of ${id} has a fragment`);
  if (own !== undefined && httpOrigin(own) !== origin) {
    throw new RoteError("usage", `cannot sign in to ${id} at ${origin}: its calls go to ${own}`, {
      hint: "leave --url out, or sign in under another ID",
    });
  }
  return {
    id,
    url,
    isMcp: !adapter || adapter.protocol === "mcp",
    declared: adapter?.spec.oauth,
    previous: vault.secret(credential)?.origin === origin ? grant : undefined,
    seconds: adapter?.settings.timeout ?? (await readConfig(home)).request_timeout,
  };
}

function addressOf(adapter: AdapterState): string {
  const address = baseUrlOf(adapter);
  if (address !== null && httpOrigin(address) !== null) return address;
  const { id, settings } = adapter;
  throw new RoteError("usage", `cannot sign in to ${id}: it has no HTTP address`, {
    hint: address === null
      ? `rote adapter set ${id} base_url URL`
      : `rote token set ${settings.credential} < FILE`,
  });
}

function unknownAdapter(home: Home, id: string): RoteError {
  const suggestion = didYouMean(id, listAdapters(home).map((adapter) => adapter.id));
  return new RoteError("not_found", `there is no adapter ${id}${suggestion}`, {
    hint: `to sign in to a server before adding it: rote adapter reauth ${id} --url URL`,
  });
}

async function obtainGrant(request: SignInRequest, service: SignInService, person: SignInPrompter) {
  const { id, seconds, previous } = service;
  const patience = request.timeout ?? PATIENCE_SECONDS;
  try {
    const plan = await planSignIn(request, service);
    return { ...await runOAuthFlow(plan, { person, patience, seconds }), adapter: id };
  } catch (error) {
    const secrets = [request.clientSecret ?? [], previous?.client.secret ?? []].flat();
    throw oauthFailure(error, { action: `sign in to ${id}`, secrets });
  }
}
