// Usage: node dropping_site.mjs CERTIFICATES
// Serves one site over plain HTTP/1.1, over HTTP/1.1 with TLS and over HTTP/2, and prints the three
// addresses. The plain one is a proxy too, which takes every host for itself. Deno's server cannot
// reset a connection, or close one in the middle of a request.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import http from "node:http";
import http2 from "node:http2";
import https from "node:https";
import net from "node:net";
import process from "node:process";
import { pipeline } from "node:stream";
import { buffer } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";

const [cert, key] = ["pem", "key"].map((end) => readFileSync(`${process.argv[2]}/leaf.${end}`));
/** By the browser's port: the TCP connection, and the one that HTTP is spoken on. */
const [raw, outer] = [new Map(), new Map()];
const idle = new Set();
const taken = [];

const DROPS = {
  reset: (port) => raw.get(port).resetAndDestroy(),
  close: (port) => raw.get(port).destroy(),
  // With TLS, this sends the notice of a close first.
  end: (port) => outer.get(port).end(),
};

async function answer(request, response) {
  const { pathname, searchParams } = new URL(request.url, "http://site");
  const { drop, after = 0, status, to, html, closeIdle, unsized } = Object.fromEntries(
    searchParams,
  );
  const port = request.socket.remotePort;
  idle.delete(port);
  response.on("finish", () => request.httpVersionMajor === 1 && idle.add(port));
  if (pathname === "/taken") return response.end(JSON.stringify(taken.splice(0)));
  const body = await buffer(request).catch(() => "");
  const isFirst = !taken.some((one) => one.url === request.url);
  if (pathname === "/order") {
    taken.push({ url: request.url, method: request.method, size: body.length });
  }
  if (Number(after)) await delay(Number(after));
  if (drop && isFirst) return DROPS[drop](port);
  if (closeIdle) {
    for (const other of idle) DROPS[closeIdle](other);
    idle.clear();
    await delay(200);
  }
  if (unsized) return outer.get(port).end("HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\ndone");
  response.writeHead(Number(status ?? 200), {
    "content-type": "text/html",
    "cache-control": "no-store",
    ...to && { location: to },
  });
  response.end(html ?? "done");
}

const servers = {
  plain: http.createServer(answer),
  tls: https.createServer({ cert, key }, answer),
  h2: http2.createSecureServer({ cert, key }, answer),
};
servers.plain.on("connect", (request, socket) => {
  taken.push({ url: request.url, method: request.method });
  const site = net.connect(servers.h2.address().port, "127.0.0.1");
  socket.write("HTTP/1.1 200 OK\r\n\r\n");
  pipeline(socket, site, socket, () => {});
});
const urls = {};
for (const [name, server] of Object.entries(servers)) {
  server.on("connection", (socket) => {
    const port = socket.remotePort;
    raw.set(port, socket.on("close", () => idle.delete(port)));
    outer.set(port, socket);
  });
  server.on("secureConnection", (socket) => outer.set(socket.remotePort, socket));
  await once(server.listen(0, "127.0.0.1"), "listening");
  urls[name] = `${name === "plain" ? "http" : "https"}://127.0.0.1:${server.address().port}`;
}
console.log(JSON.stringify(urls));
