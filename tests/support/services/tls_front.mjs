// Usage: node tls_front.mjs CERTIFICATES PORT UPSTREAM KEY
// Stands before a gRPC server as a hosted one would: TLS, a client certificate and an API key.
import { readFileSync } from "node:fs";
import http2 from "node:http2";
import process from "node:process";

const [folder, port, address, apiKey] = process.argv.slice(2);
const [ca, cert, key] = ["ca.pem", "leaf.pem", "leaf.key"].map((name) =>
  readFileSync(`${folder}/${name}`)
);
const upstream = http2.connect(`http://${address}`);
const server = http2.createSecureServer({ ca, cert, key, requestCert: true });
server.on("stream", (stream, headers) => {
  stream.on("error", () => {});
  if (headers.authorization !== `Bearer ${apiKey}`) {
    return stream.respond({ "content-type": "application/grpc", "grpc-status": 16 }, {
      endStream: true,
    });
  }
  const call = upstream.request({ ...headers, ":scheme": "http" }).on("error", () => {});
  let trailers = {};
  call.on("trailers", (given) => trailers = given);
  call.on("response", (given) => {
    if (stream.destroyed) return;
    if ("grpc-status" in given) return stream.respond(given, { endStream: true });
    stream.respond(given, { waitForTrailers: true });
    call.pipe(stream);
  });
  stream.on("wantTrailers", () => stream.sendTrailers(trailers));
  stream.on("close", () => call.close(http2.constants.NGHTTP2_CANCEL));
  stream.pipe(call);
});
server.listen(Number(port), "127.0.0.1", () => console.log("ready"));
