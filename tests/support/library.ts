import { join } from "node:path";
import { Rote } from "../../mod.ts";
import { atEnd, scratch, sharedDenoCache } from "./cli.ts";
import { Shop, Web } from "./servers.ts";

/** The library in a scratch home, with the adapter "shop" and an open workspace. */
export async function shopSession() {
  const shop = new Shop();
  const session = open(shop);
  await session.rote.addAdapter("shop", shop.specUrl, { auth: "bearer" });
  await session.rote.setToken("shop", shop.token);
  await session.rote.setAdapter("shop", { write_guard: "audit" });
  return { ...session, shop };
}

/** The same with the adapter "api" for a spec, whose calls go to a server that only takes notes. */
export async function specSession(spec, { answer, prefix = "", auth } = {}) {
  const web = new Web(answer);
  const session = open(web);
  const file = typeof spec === "string"
    ? spec
    : join(scratch({ "api.json": JSON.stringify(spec) }), "api.json");
  await session.rote.addAdapter("api", file, { baseUrl: web.url + prefix, auth });
  await session.rote.setAdapter("api", { write_guard: "audit" });
  const send = async (operation, args) => {
    await session.work.call("api", operation, args, { literal: true });
    return web.requests.at(-1);
  };
  return { ...session, web, send };
}

const publicSessions = new Map();

/** A session for a public spec, which is imported once for all the tests of this process. */
export function publicSession(path) {
  return publicSessions.getOrInsertComputed(path, async () => {
    const session = await specSession(path);
    atEnd(() => session.rote.close());
    return session;
  });
}

function open(server) {
  const [home, warnings] = [scratch(), []];
  const denoDir = join(sharedDenoCache(), "cache/deno");
  for (const folder of [denoDir, join(home, "cache")]) {
    Deno.mkdirSync(folder, { recursive: true, mode: 0o700 });
  }
  Deno.symlinkSync(denoDir, join(home, "cache/deno"));
  const rote = new Rote({ home, onWarning: (message) => warnings.push(message) });
  return {
    home,
    rote,
    warnings,
    work: rote.workspace("w"),
    async [Symbol.asyncDispose]() {
      rote.close();
      await server[Symbol.asyncDispose]();
    },
  };
}
