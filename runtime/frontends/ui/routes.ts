/** The pages, and the frame that they share. */
import { type Context, Hono } from "hono";
import { html, raw } from "hono/html";
import { asRoteError, RoteError } from "../../base/errors.ts";
import type { Home } from "../../base/home.ts";
import { installed } from "../../base/installation.ts";
import { ReadOnlyHome } from "../../base/store/read_only_home.ts";
import type { Redactor } from "../../vault/redaction.ts";
import { type Assets, page, policyFor, shown } from "../../views/layout.ts";
import { adaptersPage, operationPage } from "./adapter_pages.ts";
import { overviewPage } from "./overview_page.ts";
import { problemView } from "./parts.ts";
import { payloadPage } from "./payloads.ts";
import { playPage, playsPage, playStepPage } from "./play_pages.ts";
import { responsePage } from "./response_page.ts";
import { nodePage, sessionPage } from "./run_details.ts";
import { runsPage } from "./run_list.ts";
import { runPage } from "./run_page.ts";
import { savingsPage } from "./savings_page.ts";
import { UI_STYLES } from "./styles.ts";
import { taskPage } from "./task_page.ts";
import type { PageContent, PageHandler } from "./page.ts";
import { workspacePage, workspacesPage } from "./workspace_pages.ts";

/** The pages under each entry of the menu, which leads to the first of them. */
const MENU: Record<string, Record<string, PageHandler>> = {
  Workspaces: { workspaces: workspacesPage, workspace: workspacePage, response: responsePage },
  Plays: { plays: playsPage, play: playPage, step: playStepPage },
  Runs: { runs: runsPage, run: runPage, node: nodePage, session: sessionPage, task: taskPage },
  Adapters: { adapters: adaptersPage, operation: operationPage },
  Savings: { savings: savingsPage },
};

const PAGES: Record<string, PageHandler> = Object.assign(
  { "": overviewPage, payload: payloadPage },
  ...Object.values(MENU),
);

export function uiRoutes(root: string, redactorFor: (home: Home) => Promise<Redactor>): Hono {
  const script = Deno.readTextFileSync(installed("runtime/frontends/ui/client.js"));
  const assets: Assets = { styles: UI_STYLES, script };
  const headers = { "content-security-policy": `${policyFor(assets)}; frame-ancestors 'none'` };

  async function show(call: Context, name: string, view: PageHandler): Promise<Response> {
    // Stores are opened for each request, since a command may have removed or replaced one.
    using home = new ReadOnlyHome(root);
    let redactor: Redactor | undefined;
    let content: PageContent;
    try {
      const known = redactor = await redactorFor(home);
      content = await view({ home, query: call.req.query(), redact: (text) => known.text(text) });
    } catch (thrown) {
      const error = asRoteError(thrown);
      call.status(error.code === "not_found" ? 404 : error.code === "usage" ? 400 : 500);
      const title = "Cannot show this";
      content = { title, body: html`<h1>${title}</h1>${problemView(error)}` };
    }
    const framed = { ...redacted(content, redactor), header: headerOf(name) };
    return call.html(page(framed, assets), { headers });
  }

  const routes = new Hono().get("/:token", (call) => call.redirect(`${call.req.path}/`));
  for (const [name, view] of Object.entries(PAGES)) {
    routes.get(`/:token/${name}`, (call) => show(call, name, view));
  }
  return routes.notFound((call) => show(call, "", missingPage));
}

function missingPage(): never {
  throw new RoteError("not_found", "there is no such page");
}

/** Only the text between tags, so that no secret that looks like markup can spoil the page. */
function redacted({ title, body }: PageContent, redactor: Redactor | undefined): PageContent {
  const markup = String(body);
  const escaped = (text: string) => text.replaceAll("<", "&lt;");
  return {
    title: `${shown(redactor?.text(title) ?? title, 100)} · rote`,
    body: redactor?.find(markup) === undefined
      ? body
      : raw(markup.replace(/(?<=>)[^<]+/g, (text) => escaped(redactor.text(text)))),
  };
}

function headerOf(current: string) {
  const entries = Object.entries(MENU).map(([title, pages]) => {
    const state = current in pages ? "page" : "false";
    return html`<a href="${Object.keys(pages)[0]}" aria-current="${state}">${title}</a>`;
  });
  return html`
    <a class="brand" href="./">rote</a>
    <nav>${entries}</nav>
    <p id="connection" role="status"></p>
  `;
}
