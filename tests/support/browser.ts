import assert from "node:assert/strict";
import { DaemonCli } from "./daemon.ts";
import { IS_THOROUGH } from "./depth.ts";
import { testNeeding } from "./needs.ts";

/**
 * A test in real Chromium. It is given a `Browsing`, whose daemon ends with the test. It gets the
 * headless shell if there is one, unless "chromium" is among its needs. The daemon is a
 * process of its own only with `spawnsDaemon` or ROTE_ALL_TESTS.
 */
export function browserTest(name, fn, needs = [], { spawnsDaemon = false } = {}) {
  testNeeding(["chromium", ...needs], name, async (context) => {
    await using rote = new Browsing();
    if (IS_THOROUGH || needs.includes("chromium")) rote.configure('{"browser": "chromium"}');
    await rote.ok("init", "w");
    if (!spawnsDaemon) await rote.hostDaemon();
    await fn(rote, context);
  });
}

/** bin/rote, which remembers the last page that it was shown. */
export class Browsing extends DaemonCli {
  page;

  /** Runs `rote browse …`, and gives the address of the page. */
  async browse(...words) {
    return this.page = `@${(await this.data("browse", ...words)).id}`;
  }

  async refs(role, text) {
    const { matches } = await this.data("browser-find", this.page, "--text", text);
    return matches.filter((one) => one.role === role).map(({ ref }) => ref);
  }

  async ref(role, text) {
    const [ref] = await this.refs(role, text);
    assert.ok(ref, `${this.page} has no ${role} ${text}`);
    return ref;
  }

  async click(role, text, ...flags) {
    return this.browse("click", await this.ref(role, text), ...flags);
  }

  async type(label, ...words) {
    return this.browse("type", await this.ref("textbox", label), ...words);
  }

  async extract(...words) {
    return this.query(`@${(await this.data("browser-extract", this.page, ...words)).id}`, ".");
  }
}

/**
 * A web site on loopback. `pages` maps a path to HTML, or to a function of the request that gives
 * HTML or a `Response`; a test may change it at any time.
 */
export class Site {
  requests = [];

  constructor(pages) {
    this.pages = pages;
    this.stop = new AbortController();
    const options = { hostname: "127.0.0.1", port: 0, onListen() {}, signal: this.stop.signal };
    this.server = Deno.serve(options, (request) => this.#answer(request));
    this.url = `http://127.0.0.1:${this.server.addr.port}`;
  }

  /** The requests for one path. */
  got(path) {
    return this.requests.filter((one) => one.path === path);
  }

  async #answer(raw) {
    const { pathname: path, searchParams } = new URL(raw.url);
    const sent = raw.method === "POST" ? new URLSearchParams(await raw.text()) : searchParams;
    const request = {
      path,
      fields: Object.fromEntries(sent),
      cookie: raw.headers.get("cookie"),
      raw,
    };
    this.requests.push(request);
    const page = this.pages[path] ?? new Response("not here", { status: 404 });
    const answer = typeof page === "function" ? await page(request) : page;
    if (answer instanceof Response) return answer;
    return new Response(`<!doctype html><meta charset="utf-8"><title>Site</title>${answer}`, {
      headers: { "content-type": "text/html" },
    });
  }

  async [Symbol.asyncDispose]() {
    this.stop.abort();
    await this.server.finished;
  }
}

export function redirect(location, headers = {}) {
  return new Response(null, { status: 303, headers: { location, ...headers } });
}

export function escapeHtml(text = "") {
  return text.replace(/[&<>"]/g, (one) => `&#${one.charCodeAt(0)};`);
}
