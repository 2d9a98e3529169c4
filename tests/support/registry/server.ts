import assert from "node:assert/strict";
import { join } from "node:path";
import { contentsOf, writeArchive } from "../../../runtime/registry/package/archive.ts";
import { newPrivateKey, signerOf } from "../../../runtime/registry/package/signing.ts";
import { serve } from "../../../runtime/registry/server/serve.ts";
import { BIN, Cli, playSource, scratch } from "../cli.ts";

export const SIGNER = await signerOf(await newPrivateKey());
export const SHOP = {
  protocol: "openapi",
  spec: "https://specs.example.com/shop.json",
  base_url: "https://shop.example.com/v1",
  auth: "bearer",
};

export function releasedSource({ version = "1.0.0", metadata, body, ...front }) {
  const execution_model = "steps_with_presentation";
  const all = { version, status: "released", execution_model, ...metadata };
  return playSource({ ...front, metadata: all }, body);
}

/** A signed package of a released Play with that frontmatter. */
export async function playPackage(front, { files, ...manifest } = {}) {
  const all = Object.entries({ "play/main.ts": releasedSource(front), ...files })
    .filter(([, content]) => content !== undefined)
    .map(([path, content]) => [
      path,
      typeof content === "string" ? new TextEncoder().encode(content) : content,
    ]);
  const { name, version = "1.0.0" } = front;
  const draft = { kind: "play", name, version, entry: "play/main.ts", calls: {}, adapters: {} };
  const contents = await contentsOf({ ...draft, executable: [], ...manifest }, new Map(all));
  return writeArchive(contents, SIGNER);
}

export function adapterPackage(name, recipe = SHOP) {
  const files = { "play/main.ts": undefined };
  return playPackage({ name }, {
    kind: "adapter",
    entry: null,
    adapters: { [name]: recipe },
    files,
  });
}

/** `rote registry serve` on a free port, with a token of the owner acme. */
export class Registry {
  rote = new Cli();
  data = join(scratch(), "data");

  static async start(...flags) {
    const registry = new this();
    registry.acme = await registry.token("acme");
    await registry.serve(...flags);
    return registry;
  }

  async serve(...flags) {
    const args = ["registry", "serve", "--port", "0", "--data", this.data, ...flags];
    const options = { args, env: this.rote.env, stdin: "null", stdout: "null", stderr: "piped" };
    this.child = new Deno.Command(BIN, options).spawn();
    this.log = "";
    const firstLine = Promise.withResolvers();
    this.logged = (async () => {
      for await (const text of this.child.stderr.pipeThrough(new TextDecoderStream())) {
        if ((this.log += text).includes("\n")) firstLine.resolve();
      }
    })();
    await Promise.race([firstLine.promise, this.logged]);
    this.url = this.log.split("\n")[0].split(" ").at(-1);
    assert.match(this.url, /^http:\/\/127\.0\.0\.1:\d+$/, this.log);
  }

  async stop(signal = "SIGTERM") {
    this.child.kill(signal);
    await this.logged;
    return this.child.status;
  }

  async [Symbol.asyncDispose]() {
    await this.stop();
    assert.equal(this.log, `serving the registry at ${this.url}\n`);
  }

  command(...words) {
    return this.rote.data("registry", ...words, "--data", this.data);
  }

  async token(...words) {
    return (await this.command("token", "create", ...words)).token;
  }

  async ask(path, { token, headers, ...options } = {}) {
    const all = { ...token && { authorization: `Bearer ${token}` }, ...headers };
    const response = await fetch(`${this.url}/${path}`, { headers: all, ...options });
    const bytes = await response.bytes();
    const text = new TextDecoder().decode(bytes);
    const isJson = response.headers.get("content-type")?.includes("json") && text !== "";
    const json = isJson ? JSON.parse(text) : undefined;
    return { status: response.status, headers: response.headers, bytes, text, json };
  }

  put(path, { bytes }, token = this.acme) {
    return this.ask(path, { method: "PUT", body: bytes, token });
  }

  async publish(front, { visibility, ...manifest } = {}) {
    const made = await playPackage(front, manifest);
    const query = visibility ? `?visibility=${visibility}` : "";
    const reply = await this.put(`acme/${front.name}@${made.manifest.version}.tgz${query}`, made);
    assert.ok(reply.status < 300, reply.text);
    return { ...made, card: reply.json };
  }

  yank(reference, { method = "PUT", token = this.acme } = {}) {
    return this.ask(`${reference}/yank`, { method, token });
  }
}

/** The same server in the test's process, for a test that gives it no flags and no signal. */
export class InProcessRegistry extends Registry {
  #stopper = new AbortController();
  #served;

  async serve() {
    const listening = Promise.withResolvers();
    this.#served = serve(this.data, {
      host: "127.0.0.1",
      port: 0,
      rateLimit: 3000,
      signal: this.#stopper.signal,
      onListen: listening.resolve,
      warn: assert.fail,
    });
    this.url = await Promise.race([listening.promise, this.#served]);
  }

  stop() {
    this.#stopper.abort();
    return this.#served;
  }

  [Symbol.asyncDispose]() {
    return this.stop();
  }
}
