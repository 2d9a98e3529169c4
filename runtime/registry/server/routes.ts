/** The registry's routes. docs/registry.md describes them. */
import { type Context, Hono } from "hono";
import { reasonOf } from "../../base/errors.ts";
import { stringifyJson } from "../../base/json.ts";
import { CONTENT_POLICY } from "../../views/layout.ts";
import { MEDIA_TYPE } from "../package/archive.ts";
import { type Coordinates, isRegistryName, parseReference, referenceOf } from "../protocol.ts";
import { indexOf, releaseCard, wellKnownDocument } from "./documents.ts";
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
  releases: ReleaseStore;
  tokens: TokenStore;
  uploads: UploadReceiver;
  /** Its public address. Without one, each request's own is used. */
  url: string | undefined;
  warn(message: string): void;
}

type RouteContext = Context<RequestEnv>;

export function routesOf(registry: Registry): Hono<RequestEnv> {
  const { releases, tokens } = registry;
  const listings = (context: RouteContext) => releases.listings(readerOf(context));
  function search(context: RouteContext) {
    const kind = choiceOf(context, "kind", ["play", "adapter"]);
    const entries = listings(context).filter((one) => !kind || one.kind === kind);
    return indexOf(entries, context.req.query("q"));
  }
  return new Hono<RequestEnv>({ strict: false })
    .use(addHeaders, ...gate(tokens, registry))
    .get("/health", (context) => context.json({ status: "ok" }))
    .get("/.well-known/rote", (context) => context.json(wellKnownDocument(registry)))
    .get("/whoami", (context) => {
      const { owner, read_only } = requireCaller(context, context.var.caller);
      return context.json({ owner, read_only });
    })
    .get("/index.json", (context) => context.json(search(context)))
    .get("/", (context) => {
      return context.html(listPage(locationOf(context), search(context), context.req.query("q")));
    })
    .get("/:owner", (context) => {
      const owner = context.req.param("owner").toLowerCase();
      if (!isRegistryName(owner)) throw notFound();
      const entries = listings(context).filter((one) => one.owner === owner);
      if (entries.length === 0) throw notFound();
      return context.html(ownerPage(locationOf(context), owner, entries));
    })
    .get("/:owner/:file", (context) => read(context, registry))
    .put("/:owner/:file{[^/]+\\.tgz}", (context) => push(context, registry))
    .on(["PUT", "DELETE"], "/:owner/:file/yank", async (context) => {
      const at = versioned(coordinatesOf(context, ""));
      await requireWriter(context, tokens, at.owner);
      releases.setYanked(find(context, releases, at), context.req.method === "PUT");
      return sendCard(context, registry, at);
    })
    .notFound((context) => refuse(context, notFound()))
    .onError((error, context) => {
      if (error instanceof Refusal) return refuse(context, error);
      const { method, url } = context.req;
      registry.warn(`${method} ${new URL(url).pathname}: ${reasonOf(error)}`);
      return refuse(context, new Refusal("internal", "the registry failed; its log says why"));
    });
}

function read(context: RouteContext, registry: Registry): Response | Promise<Response> {
  const { releases } = registry;
  const [ending = ""] = /\.(json|tgz)$/.exec(context.req.param("file")!) ?? [];
  const at = coordinatesOf(context, ending);
  if (ending === ".json") return sendCard(context, registry, at);
  if (ending === ".tgz") return sendArchive(context, registry, versioned(at));
  const release = find(context, releases, at);
  const card = releaseCard(releases, release, urlOf(context, registry));
  const details = releases.pageDetails(release);
  return context.html(releasePage(locationOf(context), card, details, releases.versions(release)));
}

async function push(context: RouteContext, registry: Registry): Promise<Response> {
  const { releases, tokens, uploads } = registry;
  const at = versioned(coordinatesOf(context, ".tgz"));
  await requireWriter(context, tokens, at.owner);
  const visibility = choiceOf(context, "visibility", ["public", "private"]);
  const outcome = await uploads.receive(context.req.raw, at, async (pushed) => {
    await requireWriter(context, tokens, at.owner);
    return releases.publish(at, { ...pushed, visibility });
  });
  if (outcome === "conflict") {
    const message = `${referenceOf(at)} exists with other contents, and a version never changes`;
    throw new Refusal("already_exists", message);
  }
  context.status(outcome === "created" ? 201 : 200);
  return sendCard(context, registry, at);
}

function sendCard(context: RouteContext, registry: Registry, at: Coordinates): Response {
  const { releases } = registry;
  const card = releaseCard(releases, find(context, releases, at), urlOf(context, registry));
  context.header("content-type", "application/json");
  return context.body(stringifyJson(card));
}

function sendArchive(context: RouteContext, { releases }: Registry, at: Coordinates): Response {
  const release = find(context, releases, at);
  const tag = `"${release.digest}"`;
  context.header("etag", tag);
  if (release.visibility === "public") context.header("cache-control", ARCHIVE_CACHING);
  if (context.req.header("if-none-match")?.includes(tag)) return context.body(null, 304);
  const headers = { "content-type": MEDIA_TYPE, "content-length": String(release.size) };
  return context.body(ReadableStream.from(releases.chunks(release)), 200, headers);
}

function refuse(context: RouteContext, { status, code, message, headers }: Refusal) {
  const isPage = ["GET", "HEAD"].includes(context.req.method) &&
    !FOR_PROGRAMS.test(context.req.path);
  return isPage
    ? context.html(errorPage(locationOf(context), status, message), status, headers)
    : context.json({ error: { code, message } }, status, headers);
}

async function addHeaders(context: RouteContext, next: () => Promise<void>): Promise<void> {
  await next();
  const { headers, ok } = context.res;
  const isShared = ok && !context.var.caller;
  if (!headers.has("cache-control")) {
    headers.set("cache-control", isShared ? "no-cache" : "private, no-store");
  }
  headers.set("vary", "Authorization");
  headers.set("content-security-policy", `${CONTENT_POLICY}; frame-ancestors 'none'`);
  headers.set("x-content-type-options", "nosniff");
}

function find(context: RouteContext, releases: ReleaseStore, at: Coordinates): StoredRelease {
  const release = releases.find(at, readerOf(context));
  if (release) return release;
  throw notFound();
}

function coordinatesOf({ req }: RouteContext, ending: string): Coordinates {
  const path = `${req.param("owner")}/${req.param("file")}`;
  const at = parseReference(path.slice(0, path.length - ending.length));
  if (at) return at;
  throw new Refusal("bad_request", "a reference is like owner/name or owner/name@1.2.0");
}

function versioned({ version, ...at }: Coordinates): Required<Coordinates> {
  if (version !== undefined) return { ...at, version };
  throw new Refusal("bad_request", "this needs a version, as in owner/name@1.2.0");
}

function choiceOf<const T extends string>({ req }: RouteContext, name: string, choices: T[]) {
  const given = req.query(name);
  if (given === undefined || choices.includes(given as T)) return given as T | undefined;
  throw new Refusal("bad_request", `${name} must be ${choices.join(" or ")}`);
}

function readerOf(context: RouteContext): string | null {
  return context.var.caller?.owner ?? null;
}

function urlOf({ req }: RouteContext, { url }: Registry): string {
  return url ?? new URL(req.url).origin;
}

function locationOf({ req }: RouteContext): PageLocation {
  return { depth: new URL(req.url).pathname.split("/").length - 2, isStatic: false };
}
