/** A real authorization server, oidc-provider, and an API that asks it about every token. */
import { createServer } from "node:http";
import { join } from "node:path";
import { OUTSIDE } from "../needs.ts";
import { openapi, operation, Web } from "../servers.ts";

export const PROVIDER = join(OUTSIDE, "oidc-provider");
export const CLIENT_SECRET = "client-s3cret/with+odd:signs_0123";

const DEVICE = "urn:ietf:params:oauth:grant-type:device_code";
const NATIVE = {
  application_type: "native",
  redirect_uris: ["http://127.0.0.1/callback"],
  grant_types: ["authorization_code", "refresh_token", DEVICE],
};
const CLIENTS = [
  { ...NATIVE, client_id: "public", token_endpoint_auth_method: "none" },
  {
    ...NATIVE,
    client_id: "private",
    client_secret: CLIENT_SECRET,
    grant_types: [...NATIVE.grant_types, "client_credentials"],
  },
];

// The provider warns at each start that it is not set up for production.
for (const level of ["info", "warn"]) {
  const print = console[level];
  console[level] = (...words) => /oidc-provider/.test(words[0]) || print(...words);
}

export class Authority {
  /** The life of the next access token, in seconds. */
  lifetime = 3600;
  /** The parameters of each request to the token endpoint, and the tokens that it has given. */
  tokenRequests = [];
  issued = [];
  registered = [];
  /** Runs before the token endpoint does. If it gives true, it has answered in its place. */
  intercept = () => false;
  api = new Web((request) => this.#serveApi(request));
  resource = `${this.api.url}/mcp`;
  /** How the API points to its metadata: "header", "path" or "root". */
  announces = "header";
  #server = createServer();
  #provider;

  static async start() {
    const authority = new Authority();
    await authority.#listen();
    return authority;
  }

  get refreshes() {
    return this.tokenRequests.filter(({ grant_type }) => grant_type === "refresh_token").length;
  }

  async revoke(refreshToken) {
    await (await this.#provider.RefreshToken.find(refreshToken)).destroy();
  }

  async [Symbol.asyncDispose]() {
    this.#server.closeAllConnections();
    await new Promise((resolve) => this.#server.close(resolve));
    await this.api[Symbol.asyncDispose]();
  }

  async #listen() {
    const { default: Provider } = await import(join(PROVIDER, "lib/index.js"));
    await new Promise((resolve) => this.#server.listen(0, "127.0.0.1", resolve));
    this.url = `http://127.0.0.1:${this.#server.address().port}`;
    this.#provider = new Provider(this.url, this.#configuration());
    this.#provider.silent = true;
    this.#provider.use((context, next) => this.#observe(context, next));
    this.#server.on("request", this.#provider.callback());
  }

  #configuration() {
    const lifetime = () => this.lifetime;
    const lasting = ["Grant", "Session", "Interaction", "RefreshToken", "IdToken", "DeviceCode"];
    return {
      clients: CLIENTS,
      scopes: ["openid", "offline_access", "read"],
      // With this, a refresh token that is used twice ends the whole grant.
      rotateRefreshToken: true,
      clockTolerance: 0,
      ttl: {
        ...Object.fromEntries(lasting.map((kind) => [kind, 3600])),
        AccessToken: lifetime,
        ClientCredentials: lifetime,
      },
      features: {
        clientCredentials: { enabled: true },
        deviceFlow: { enabled: true },
        registration: { enabled: true },
        resourceIndicators: {
          enabled: true,
          getResourceServerInfo: (_context, audience) => ({ audience, scope: "tools" }),
        },
      },
    };
  }

  async #observe(context, next) {
    if (context.path === "/token" && await this.intercept(context)) return;
    await next();
    const { path, body } = context;
    // The default of five seconds between polls would only slow the tests down.
    if (path === "/device/auth" && body.device_code) body.interval = 0.1;
    if (path === "/reg") this.registered.push(body);
    if (path !== "/token") return;
    this.tokenRequests.push({ ...context.oidc.body });
    this.issued.push(...[body.access_token, body.refresh_token].filter(Boolean));
  }

  async #serveApi({ path, method, headers }) {
    if (path === "/openapi.json") return openapi({ "/me": { get: operation("me") } });
    const metadataPath = {
      header: "/about",
      path: "/.well-known/oauth-protected-resource/mcp",
      root: "/.well-known/oauth-protected-resource",
    }[this.announces];
    if (path === metadataPath) {
      const { resource, url } = this;
      return { resource, authorization_servers: [url], scopes_supported: ["tools"] };
    }
    if (path === "/mcp" && method === "GET") return new Response(null, { status: 405 });
    const value = headers.get("authorization")?.replace("Bearer ", "") ?? "none";
    const token = await this.#provider.AccessToken.find(value) ??
      await this.#provider.ClientCredentials.find(value);
    if (token) {
      const { accountId: user = null, clientId: client, scope, aud: audience } = token;
      const echo = [value, this.issued.at(-1), ...client === "private" ? [CLIENT_SECRET] : []];
      return { user, client, scope, audience, echo };
    }
    const pointer = this.announces === "header"
      ? `, resource_metadata="${this.api.url}/about"`
      : "";
    const challenge = { "www-authenticate": `Bearer realm="a, b"${pointer}` };
    return Response.json({ message: "who?" }, { status: 401, headers: challenge });
  }
}
