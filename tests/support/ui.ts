import { parseHTML } from "linkedom";
import assert from "node:assert/strict";
import { randomHex } from "../../runtime/base/hash.ts";
import { Home } from "../../runtime/base/home.ts";
import { serveUi } from "../../runtime/frontends/ui/serve.ts";
import { BIN } from "./cli.ts";
import { IS_THOROUGH } from "./depth.ts";
import { openBrowser } from "./registry/browser.ts";

/** rote ui on the home of a `Cli`. */
export class Ui {
  pages = [];

  /** Serves the pages from the test's process, which listens until it ends. */
  static async host(rote) {
    if (IS_THOROUGH) return Ui.start(rote);
    const ui = new Ui();
    ui.url = await new Promise((onListen, reject) => {
      const options = { port: 0, token: randomHex(16), signal: new AbortController().signal };
      serveUi(new Home(rote.home), { ...options, onListen }).catch(reject);
    });
    return ui;
  }

  /** Starts the command. */
  static async start(rote, ...flags) {
    const ui = new Ui();
    const options = { cwd: rote.cwd, env: rote.env, stdout: "piped", stderr: "null" };
    ui.child = new Deno.Command(BIN, { args: ["ui", ...flags], ...options }).spawn();
    for await (const text of ui.child.stdout.pipeThrough(new TextDecoderStream())) {
      ui.printed = text;
      ui.url = /http:[^"\s]+/.exec(text)[0];
      return ui;
    }
    throw new Error(`rote ui ended with ${(await ui.child.status).code}`);
  }

  async get(path, options) {
    const response = await fetch(new URL(path, this.url), options);
    return { status: response.status, headers: response.headers, text: await response.text() };
  }

  /** The text of a page that must exist, on one line, and its links. */
  async read(path) {
    const { status, text } = await this.get(path);
    const { document } = parseHTML(text.replaceAll("<", " <"));
    const words = document.querySelector("main").textContent.replace(/\s+/g, " ").trim();
    assert.equal(status, 200, `${path}: ${words}`);
    const links = [...document.querySelectorAll("a:not(.skip)")];
    return { words, links: links.map((link) => link.getAttribute("href")) };
  }

  async words(path) {
    return (await this.read(path)).words;
  }

  /** The text of every page that links lead to, by its address. */
  async crawl() {
    const pages = new Map([["./", ""]]);
    for (const path of pages.keys()) {
      const { words, links } = await this.read(path);
      pages.set(path, words);
      for (const link of links) pages.getOrInsert(link, "");
    }
    return pages;
  }

  /** A page in Chromium. `complaints` gathers its errors, dialogs and requests to elsewhere. */
  async open(path, { browser, ...options } = {}) {
    const page = await (browser ?? (this.browser ??= await openBrowser())).newPage(options);
    this.pages.push(page);
    page.complaints = [];
    const complain = (what) => page.complaints.push(String(what));
    page.on("console", (message) => complain(message.text()));
    page.on("pageerror", complain);
    page.on("dialog", (dialog) => complain(dialog.message()) && dialog.dismiss());
    page.on("request", (request) => request.url().startsWith(this.url) || complain(request.url()));
    await page.goto(this.url + path);
    return page;
  }

  /** Gives its exit status. */
  async stop() {
    if (!this.isStopped) this.child.kill("SIGINT");
    this.isStopped = true;
    return (await this.child.status).code;
  }

  async [Symbol.asyncDispose]() {
    for (const page of this.pages) await page.close();
    await this.browser?.close();
    if (this.child) await this.stop();
  }
}
