import { join } from "node:path";
import { unlessMissing } from "../../../runtime/base/errors.ts";

/** A plain web server for a folder, under a path prefix. */
export function serveFiles(folder, prefix = "") {
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, ({ url }) => {
    const { pathname } = new URL(url);
    const path = join(folder, pathname.slice(prefix.length).replace(/\/$/, "/index.html"));
    const info = pathname.startsWith(prefix) && unlessMissing(() => Deno.statSync(path));
    if (!info) return new Response(null, { status: 404 });
    if (info.isDirectory) return Response.redirect(`${url}/`);
    const type = path.endsWith(".html") ? "text/html" : "application/octet-stream";
    return new Response(Deno.readFileSync(path), { headers: { "content-type": type } });
  });
  const url = `http://127.0.0.1:${server.addr.port}${prefix}`;
  return { url, [Symbol.asyncDispose]: () => server.shutdown() };
}
