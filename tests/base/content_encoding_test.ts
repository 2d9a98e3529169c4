import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { fetchWhole, unpacked } from "../../runtime/base/content_encoding.ts";
import { execute, ROOT } from "../support/cli.ts";
import { Web } from "../support/servers.ts";

const [HEAD, TAIL] = ["id\n".repeat(40_000), "José\nKöln\n"];
const TEXT = HEAD + TAIL;
const MEMBERS = [gzipSync(HEAD), gzipSync(TAIL)];

async function received(encoding, ...parts) {
  const headers = { "content-encoding": encoding };
  await using web = new Web(() => new Response(Buffer.concat(parts), { headers }));
  const response = await fetchWhole(`${web.url}/a`, {});
  assert.equal(response.url, `${web.url}/a`);
  assert.match(web.requests[0].headers.get("accept-encoding"), /gzip, br/);
  return await response.text();
}

Deno.test("a compressed body is read whole", async () => {
  assert.equal(await received("gzip", ...MEMBERS), TEXT);
  assert.equal(await received("X-GZIP", gzipSync(TEXT)), TEXT);
  assert.equal(await received("br", brotliCompressSync(TEXT)), TEXT);
  assert.equal(await received("gzip, br", brotliCompressSync(Buffer.concat(MEMBERS))), TEXT);
  assert.equal(await received("utf-8", Buffer.from(TEXT)), TEXT);
  assert.equal(await received("gzip"), "");
});

Deno.test("a compressed body that is cut short, or has bytes left over, fails", async () => {
  const packers = { gzip: gzipSync, br: brotliCompressSync };
  for (const [encoding, pack] of Object.entries(packers)) {
    await assert.rejects(received(encoding, pack(TEXT).subarray(0, -3)), /is damaged/, encoding);
    await assert.rejects(received(encoding, pack(HEAD), Buffer.from(TAIL)), /is damaged/, encoding);
  }
  await assert.rejects(received("gzip", MEMBERS[0], MEMBERS[1].subarray(0, -9)), /is damaged/);
  await assert.rejects(received("gzip", MEMBERS[0], Buffer.of(0), MEMBERS[1]), /is damaged/);
  assert.equal(await received("gzip", ...MEMBERS, Buffer.alloc(9)), TEXT);
  await assert.rejects(received("zstd", Buffer.from(TEXT)), /compressed with zstd/);
});

Deno.test("where the chunks of a body end makes no difference", async () => {
  const textOf = (chunks, encoding) =>
    new Response(unpacked(ReadableStream.from(chunks), encoding)).text();
  assert.equal(await textOf([...MEMBERS, ...MEMBERS], "gzip"), TEXT + TEXT);
  assert.equal(await textOf([...Buffer.concat(MEMBERS)].map((n) => Buffer.of(n)), "gzip"), TEXT);
  await assert.rejects(textOf([HEAD, TAIL].map((one) => brotliCompressSync(one)), "br"), /damaged/);
});

Deno.test("an abort ends a body whose response has been collected as garbage", async () => {
  const program = `
    import { fetchWhole } from "./runtime/base/content_encoding.ts";
    const start = (controller) => controller.enqueue(new Uint8Array(1));
    const endless = () => new Response(new ReadableStream({ start }));
    const { addr } = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, endless);
    const stop = new AbortController();
    const reader = await fetchWhole("http://127.0.0.1:" + addr.port, { signal: stop.signal })
      .then(({ body }) => body.getReader());
    await reader.read();
    await new Promise((resolve) => setTimeout(resolve));
    gc();
    stop.abort("stopped");
    const next = new Promise((resolve) => setTimeout(resolve, 1000, "still open"));
    console.log(await Promise.race([reader.read().catch(String), next]));
    Deno.exit();`;
  const words = ["eval", "--v8-flags=--expose-gc", program];
  const { stdout, stderr } = await execute(Deno.execPath(), words, {
    cwd: ROOT,
    env: { NO_PROXY: "127.0.0.1" },
  });
  assert.equal(stdout, "stopped\n", stderr);
});
