import { signIn } from "../../../adapter_admin/sign_in.ts";
import { findAdapter } from "../../../adapters/adapter.ts";
import { listOf, shellQuote } from "../../../base/text.ts";
import { FLOWS } from "../../../vault/oauth/grant.ts";
import { command, usageError } from "../command.ts";
import { oneOf } from "../input.ts";
import { openInBrowser, readSecret } from "../prompts.ts";
import { log } from "../terminal.ts";

export default command({
  takes: "ID",
  summary: "Sign in by OAuth 2, or sign in again as last time",
  tooMany: "adapter reauth takes one ID; a client secret goes to standard input",
  flags: {
    flow: { value: "FLOW", help: `${listOf(FLOWS, "or")}; by default code` },
    "client-id": { value: "ID", help: "Your client; without one, rote tries dynamic registration" },
    "client-secret-stdin": { help: "Read the client's secret from standard input or a prompt" },
    scope: {
      value: "SCOPE",
      list: true,
      help: "The scopes to request, in place of the API's own list",
    },
    url: { value: "URL", help: "The resource to sign in to; the adapter need not exist yet" },
    issuer: { value: "URL", help: "Read the endpoints from this server's metadata" },
    "authorization-url": { value: "URL", help: "The page on which the code flow starts" },
    "token-url": { value: "URL", help: "The token endpoint" },
    "device-url": { value: "URL", help: "The endpoint that gives device codes" },
    port: {
      value: "PORT",
      range: [0, 65_535],
      help: "The redirect's port on 127.0.0.1; 0 for any",
    },
    "no-browser": { help: "Only print the page to open" },
    timeout: { value: "SECONDS", range: [1, 86_400], help: "Timeout for the sign-in (300)" },
  },
  examples: [
    "rote adapter reauth drive --client-id 1234.example --client-secret-stdin < secret.txt",
    "rote adapter reauth notes --url https://mcp.example.com/mcp",
    "rote adapter reauth shop --flow device --issuer https://id.example.com --client-id rote",
  ],
  async run([id], flags, { home, warn }) {
    const request = {
      id: id!.replace(/^adapter\//, ""),
      flow: oneOf("flow", flags.flow?.toLowerCase().replace("_", "-"), FLOWS),
      clientId: flags["client-id"],
      scopes: flags.scope.length > 0 ? flags.scope : undefined,
      url: flags.url,
      issuer: flags.issuer,
      authorizationUrl: flags["authorization-url"],
      tokenUrl: flags["token-url"],
      deviceUrl: flags["device-url"],
      port: flags.port,
      timeout: flags.timeout,
      clientSecret: flags["client-secret-stdin"] ? await readClientSecret() : undefined,
    };
    const open = flags["no-browser"] ? undefined : openInBrowser;
    const done = await signIn(home, request, { say: (line) => log(`${line}\n`), open });
    if (!done.renewable && done.expires_at !== null) {
      warn(`the server gave no refresh token, so this sign-in ends at ${done.expires_at}`);
    }
    const isAhead = flags.url !== undefined && !findAdapter(home, done.id);
    return {
      data: done,
      text: `signed in to ${done.id} at ${done.origin}`,
      hints: isAhead ? [`rote adapter new-from-mcp ${done.id} ${shellQuote(flags.url!)}`] : [],
    };
  },
});

async function readClientSecret(): Promise<string> {
  const secret = (await readSecret("Client secret: ")).trim();
  if (/^\P{Cc}{1,16384}$/u.test(secret)) return secret;
  const hint = "give the secret alone on standard input";
  throw usageError("the client secret must be one line, and not empty", hint);
}
