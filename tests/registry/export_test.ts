import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { filesHolding, filesUnder, scratch, writeFiles } from "../support/cli.ts";
import { serveFiles } from "../support/registry/files.ts";
import { REFUNDS } from "../support/registry/plays.ts";
import { adapterPackage, InProcessRegistry, Registry } from "../support/registry/server.ts";

for (const prefix of ["", "/team/plays"]) {
  Deno.test(`an export under "${prefix}/" answers as the server does, with no dead link`, async () => {
    const out = scratch();
    await using site = serveFiles(out, prefix);
    await using registry = await Registry.start("--url", site.url);
    await registry.publish(...REFUNDS);
    await registry.publish({ name: "refund-late", version: "2.0.0" });
    await registry.yank("acme/refund-late@2.0.0");
    await registry.publish({ name: "takeover" }, { visibility: "private" });
    await registry.put("acme/shop.adapter@1.0.0.tgz", await adapterPackage("shop"));
    await registry.command("export", out, "--url", site.url);
    const files = ["refund-late@1.2.0", "refund-late@2.0.0", "shop.adapter@1.0.0"]
      .flatMap((name) => [`acme/${name}.json`, `acme/${name}.tgz`]);
    for (const path of [...files, "acme/refund-late.json", "index.json"]) {
      const bytes = await (await fetch(`${site.url}/${path}`)).bytes();
      assert.deepEqual(bytes, (await registry.ask(path)).bytes, path);
    }
    assert.equal((await (await fetch(`${site.url}/.well-known/rote`)).json()).static, true);
    const links = new Set([`${site.url}/`, `${site.url}/acme/refund-late@1.2.0`]);
    for (const link of links) {
      const response = await fetch(link);
      assert.equal(response.status, 200, link);
      for (const [, target] of (await response.text()).matchAll(/href="([^"#]+)"/g)) {
        links.add(new URL(target, response.url).href);
      }
    }
    assert.ok(links.has(`${site.url}/acme/refund-late@2.0.0.tgz`));
    assert.deepEqual(filesHolding(out, "takeover"), []);
  });
}

Deno.test("a second export removes what is no longer public, and only its own files", async () => {
  await using registry = await InProcessRegistry.start();
  const out = scratch({ "CNAME": "example.com", "acme/notes.txt": "mine" });
  await registry.publish({ name: "takeover" });
  await registry.publish({ name: "edited" });
  await registry.command("export", out);
  assert.partialDeepStrictEqual(await registry.command("export", out), { written: 0, removed: 0 });
  writeFiles(out, { "acme/edited.json": "mine" });
  await registry.publish({ name: "takeover" }, { visibility: "private" });
  await registry.publish({ name: "edited" }, { visibility: "private" });
  assert.deepEqual((await registry.command("export", out)).kept, ["acme/edited.json"]);
  assert.deepEqual(filesUnder(out).map((path) => path.slice(out.length + 1)).sort(), [
    ...[".rote-export.json", ".well-known/rote", "CNAME", "acme/edited.json", "acme/notes.txt"],
    ...["index.html", "index.json"],
  ]);
  assert.ok(!existsSync(join(out, "acme/takeover")));
  assert.deepEqual(filesHolding(out, "takeover"), []);
});

Deno.test("an export changes nothing when another's file or link is in its way", async () => {
  await using registry = await InProcessRegistry.start();
  await registry.publish({ name: "a" });
  const fails = (out) => registry.rote.fails(2, "registry", "export", out, "--data", registry.data);
  const stray = JSON.stringify({ format: 1, files: [["../other", "none"]] });
  for (const name of ["index.html", "acme", ".rote-export.json"]) {
    const out = scratch({ [name]: stray });
    assert.match(await fails(out), /is in the way/);
    assert.deepEqual(filesUnder(out).map((path) => Deno.readTextFileSync(path)), [stray]);
  }
  const [out, elsewhere] = [scratch(), scratch()];
  Deno.symlinkSync(elsewhere, join(out, "acme"));
  assert.match(await fails(out), /is in the way/);
  assert.deepEqual(filesUnder(elsewhere), []);
  assert.match(await fails(dirname(registry.data)), /registry's own data/);
});
