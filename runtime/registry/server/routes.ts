/** The registry's routes. docs/registry.md describes them. */
import { type Context, Hono } from "hono";
import { reasonOf } from "../../base/errors.ts";
import { stringifyJson } from "../../base/json.ts";
import { CONTENT_POLICY } from "../../views/layout.ts";
import { MEDIA_TYPE } from "../package/archive.ts";
import { type Coordinates, isRegistryName, parseReference, referenceOf } from "../protocol.ts";
import { cardOf, descriptionOf, indexOf } from "./documents.ts";
import {
  type AccessLimits,
  gate,
  type RequestEnv,
  requireCaller,
  requireWriter,
} from "./access.ts";
import type { UploadReceiver } from "./uploads.ts";
import { errorPage, listPage, ownerPage, type PageLocation } from "./list_pages.ts";
import { notFound, Refusal } from "./refusal.ts";
import { releasePage } from "./release_page.ts";
import type { ReleaseStore, StoredRelease } from "./release_store.ts";
import type { TokenStore } from "./tokens.ts";

/** The bytes never change, but a name can turn private, and then caches must let go of it. */
const ARCHIVE_CACHING = "public, max-age=300";
const FOR_PROGRAMS = /^\/(health|whoami|\.well-known\/.*|.*\.(json|tgz))\/?$/;

export interface Registry extends AccessLimits {
  shelf: ReleaseStore;
  tokens: TokenStore;
  intake: UploadReceiver;
  /** Its public address. Without one, each request's own is used. */
  url: string | undefined;
  warn(message: string): void;
}

type Call = Context<RequestEnv>;

export function routesOf(registry: Registry): Hono<RequestEnv> {
  const { shelf, tokens } = registry;
  const listings = (call: Call) => shelf.listings(readerOf(call));
  function search(call: Call) {
    const kind = choiceOf(call, "kind", ["play", "adapter"]);
    return indexOf(listings(call).filter((one) => !kind || one.kind === kind), call.req.query("q"));
  }
  return new Hono<RequestEnv>({ strict: false })
    .use(addHeaders, ...gate(tokens, registry))
    .get("/health", (call) => call.json({ status: "ok" }))
    .get("/.well-known/rote", (call) => call.json(descriptionOf(registry)))
    .get("/whoami", (call) => {
      const { owner, read_only } = requireCaller(call, call.var.caller);
      return call.json({ owner, read_only });
    })
    .get("/index.json", (call) => call.json(search(call)))
    .get("/", (call) => call.html(listPage(siteOf(call), search(call), call.req.query("q"))))
    .get("/:owner", (call) => {
      const owner = call.req.param("owner").toLowerCase();
      const entries = isRegistryName(owner) ? listings(call).filter((e) => e.owner === owner) : [];
      if (entries.length === 0) throw notFound();
      return call.html(ownerPage(siteOf(call), owner, entries));
    })
    .get("/:owner/:file", (call) => read(call, registry))
    .put("/:owner/:file{[^/]+\\.tgz}", (call) => push(call, registry))
    .on(["PUT", "DELETE"], "/:owner/:file/yank", async (call) => {
      const at = versioned(coordinatesOf(call, ""));
      await requireWriter(call, tokens, at.owner);
      shelf.setYanked(find(call, shelf, at), call.req.method === "PUT");
      return sendCard(call, registry, at);
    })
    .notFound((call) => refuse(call, notFound()))
    .onError((error, call) => {
      if (error instanceof Refusal) return refuse(call, error);
      registry.warn(`${call.req.method} ${new URL(call.req.url).pathname}: ${reasonOf(error)}`);
      return refuse(call, new Refusal("internal", "the registry failed; its log says why"));
    });
}

function read(call: Call, registry: Registry): Response | Promise<Response> {
  const { shelf } = registry;
  const [ending = ""] = /\.(json|tgz)$/.exec(call.req.param("file")!) ?? [];
  const at = coordinatesOf(call, ending);
  if (ending === ".json") return sendCard(call, registry, at);
  if (ending === ".tgz") return sendArchive(call, shelf, find(call, shelf, versioned(at)));
  const release = find(call, shelf, at);
  const card = cardOf(shelf, release, urlOf(call, registry));
  return call.html(
    releasePage(siteOf(call), card, shelf.exhibit(release), shelf.versions(release)),
  );
}

async function push(call: Call, registry: Registry): Promise<Response> {
  const { shelf, tokens, intake } = registry;
  const at = versioned(coordinatesOf(call, ".tgz"));
  await requireWriter(call, tokens, at.owner);
  const visibility = choiceOf(call, "visibility", ["public", "private"]);
  const outcome = await intake.receive(call.req.raw, at, async (pushed) => {
    await requireWriter(call, tokens, at.owner);
    return shelf.publish(at, { ...pushed, visibility });
  });
  if (outcome === "conflict") {
    const message = `${referenceOf(at)} exists with other contents, and a version never changes`;
    throw new Refusal("already_exists", message);
  }
  call.status(outcome === "created" ? 201 : 200);
  return sendCard(call, registry, at);
}

function sendCard(call: Call, registry: Registry, at: Coordinates): Response {
  const card = cardOf(registry.shelf, find(call, registry.shelf, at), urlOf(call, registry));
  call.header("content-type", "application/json");
  return call.body(stringifyJson(card));
}

function sendArchive(call: Call, shelf: ReleaseStore, release: StoredRelease): Response {
  const tag = `"${release.digest}"`;
  call.header("etag", tag);
  if (release.visibility === "public") call.header("cache-control", ARCHIVE_CACHING);
  if (call.req.header("if-none-match")?.includes(tag)) return call.body(null, 304);
  const headers = { "content-type": MEDIA_TYPE, "content-length": String(release.size) };
  return call.body(ReadableStream.from(shelf.chunks(release)), 200, headers);
}

function refuse(call: Call, { status, code, message, headers }: Refusal) {
  const isPage = ["GET", "HEAD"].includes(call.req.method) && !FOR_PROGRAMS.test(call.req.path);
  return isPage
    ? call.html(errorPage(siteOf(call), status, message), status, headers)
    : call.json({ error: { code, message } }, status, headers);
}

async function addHeaders(call: Call, next: () => Promise<void>): Promise<void> {
  await next();
  const { headers, ok } = call.res;
  const isShared = ok && !call.var.caller;
  if (!headers.has("cache-control")) {
    headers.set("cache-control", isShared ? "no-cache" : "private, no-store");
  }
  headers.set("vary", "Authorization");
  headers.set("content-security-policy", `${CONTENT_POLICY}; frame-ancestors 'none'`);
  headers.set("x-content-type-options", "nosniff");
}

function find(call: Call, shelf: ReleaseStore, at: Coordinates): StoredRelease {
  const release = shelf.find(at, readerOf(call));
  if (release) return release;
  throw notFound();
}

function coordinatesOf({ req }: Call, ending: string): Coordinates {
  const path = `${req.param("owner")}/${req.param("file")}`;
  const at = parseReference(path.slice(0, path.length - ending.length));
  if (at) return at;
  throw new Refusal("bad_request", "a reference is like owner/name or owner/name@1.2.0");
}

function versioned({ version, ...at }: Coordinates): Required<Coordinates> {
  if (version !== undefined) return { ...at, version };
  throw new Refusal("bad_request", "this needs a version, as in owner/name@1.2.0");
}

function choiceOf<const T extends string>({ req }: Call, name: string, choices: T[]) {
  const given = req.query(name);
  if (given === undefined || choices.includes(given as T)) return given as T | undefined;
  throw new Refusal("bad_request", `${name} must be ${choices.join(" or ")}`);
}

function readerOf(call: Call): string | null {
  return call.var.caller?.owner ?? null;
}

function urlOf({ req }: Call, { url }: Registry): string {
  return url ?? new URL(req.url).origin;
}

function siteOf({ req }: Call): PageLocation {
  return { depth: new URL(req.url).pathname.split("/").length - 2, isStatic: false };
}
