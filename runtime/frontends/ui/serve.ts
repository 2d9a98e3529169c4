/** Serves the local page until it is told to stop. */
import type { Home } from "../../base/home.ts";
import { ReadOnlyHome } from "../../base/store/read_only_home.ts";
import type { Redactor } from "../../vault/redaction.ts";
import { Vault } from "../../vault/vault.ts";
import { foreignRefusalOf, isToken, listenOnLoopback, type LoopbackOptions } from "../loopback.ts";
import { uiRoutes } from "./routes.ts";

const HEADERS = {
  "cache-control": "no-store",
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
};

/**
 * The token is the first part of every path. A cookie would do too, but browsers send one to each
 * port of a host, and so to any other server on this machine.
 */
export async function serveUi(home: Home, options: LoopbackOptions): Promise<void> {
  const { port, token, signal, onListen } = options;
  const routes = uiRoutes(home.root, await followVault(home));
  async function answer(request: Request): Promise<Response> {
    const response = await refusalOf(request, token) ?? await routes.fetch(request);
    for (const [name, value] of Object.entries(HEADERS)) response.headers.set(name, value);
    return response;
  }
  onListen(`${listenOnLoopback(answer, port)}/${token}/`);
  await new Promise((resolve) => signal.addEventListener("abort", resolve));
}

/**
 * Pages are redacted by the vault as it is now, since a secret may have been stored after a response
 * that has it. Throws if the vault is locked, since no page could then be shown.
 */
async function followVault({ root, lentSecrets }: Home) {
  let known: { listing: string; redactor: Redactor } | undefined;
  async function redactorFor(home: Home): Promise<Redactor> {
    const vault = new Vault(home);
    const listing = JSON.stringify(vault.list());
    // Opening a vault can be slow, or ask the keyring, so that is done only when it has changed.
    if (known?.listing === listing) return known.redactor;
    const { redactor } = await vault.open();
    redactor.learn([...lentSecrets].map(([name, value]) => ({ name, value })));
    known = { listing, redactor };
    return redactor;
  }
  using home = new ReadOnlyHome(root);
  await redactorFor(home);
  return redactorFor;
}

async function refusalOf(request: Request, token: string): Promise<Response | undefined> {
  if (foreignRefusalOf(request)) {
    return new Response("rote ui answers only its own pages, at 127.0.0.1\n", { status: 403 });
  }
  const [, given = ""] = new URL(request.url).pathname.split("/");
  if (!await isToken(given, token)) {
    const message = "the token is missing or wrong: open the whole address that rote ui printed\n";
    return new Response(message, { status: 401 });
  }
  if (request.method === "GET") return undefined;
  return new Response("rote ui only reads\n", { status: 405, headers: { allow: "GET" } });
}
