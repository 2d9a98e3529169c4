/** The installed adapters, a search among their operations, and the arguments of one. */
import { html } from "hono/html";
import {
  type Match,
  type OperationHeading,
  operationHeading,
  operationHeadings,
  probe,
} from "../../actions/call/probe.ts";
import { type Adapter, baseUrlOf, listAdapters, openAdapter } from "../../adapters/adapter.ts";
import { search } from "../../adapters/search.ts";
import { RoteError } from "../../base/errors.ts";
import { stringifyJson } from "../../base/json.ts";
import { plural, shellQuote } from "../../base/text.ts";
import { badge, bullets, code, type Markup, quiet, shown } from "../../views/layout.ts";
import { link, numberIn, type PageContent, type PageRequest, wordIn } from "./page.ts";
import {
  ago,
  amount,
  anchor,
  commandView,
  detailContent,
  emptyState,
  heading,
  prose,
  withPanel,
} from "./parts.ts";

const MATCHES = 30;
const LISTED_AT_ONCE = 200;

type Entry = OperationHeading & { adapter: string };

export async function adaptersPage(request: PageRequest): Promise<PageContent> {
  const { id, q: words = "" } = request.query;
  const chosen = id ? await openAdapter(request.home, id) : undefined;
  const adapters = chosen ? [chosen] : listAdapters(request.home);
  const title = chosen?.id ?? "Adapters";
  if (adapters.length === 0) {
    const sentence = "An adapter makes an API callable. To create one from its spec:";
    const empty = emptyState(sentence, "rote adapter new ID SPEC");
    return { title, body: html`${heading(title)}${empty}` };
  }
  const content = words.trim()
    ? await matchesView(request, adapters, words)
    : chosen
    ? await listingView(request, chosen)
    : html`<ul class="tiles">${adapters.map(tileOf)}</ul>`;
  const facts = chosen && factsOf(chosen);
  return { title, body: html`${heading(title, facts)}${formOf(chosen, words)}${content}` };
}

export function operationPage(request: PageRequest): Promise<PageContent> {
  return operationContent(request, wordIn(request, "adapter"), wordIn(request, "name"));
}

function formOf(chosen: Adapter | undefined, words: string): Markup {
  return html`
    <form role="search" action="adapters">
      ${chosen && html`<input type="hidden" name="id" value="${chosen.id}">`}
      <input type="search" name="q" value="${words}" aria-label="Search the operations"
        placeholder="What should it do? Press / to search">
      <button>Search</button>
    </form>
  `;
}

function tileOf(adapter: Adapter): Markup {
  const state = adapter.state();
  const { id, protocol, settings, spec } = state;
  return html`
    <li>
      <h2>${anchor(link("adapters", { id }), id)} ${quiet(shown(spec.version, 40))}</h2>
      <p>${shown(settings.description || spec.title, 160)}</p>
      <p class="quiet">${code(baseUrlOf(state) ?? "", 100)}</p>
      <p class="badges">${badge(protocol, "accent")} ${factsOf(adapter)}</p>
    </li>
  `;
}

function factsOf(adapter: Adapter): Markup {
  const { spec, checkedAt } = adapter.state();
  return quiet(html`${plural(spec.operations, "operation")} · checked ${ago(checkedAt)}`);
}

function matchesView(request: PageRequest, adapters: Adapter[], words: string) {
  const entries = search(adapters, words, MATCHES).map(({ adapter, operation }) => ({
    adapter: adapter.id,
    ...operationHeading(operation, adapter.state().settings.read_only),
  }));
  if (entries.length > 0) {
    return operationsView(request, entries, html`<span>The best match is first</span>`);
  }
  const command = `rote adapter catalog search ${shellQuote(words)}`;
  return emptyState("No operation matches. The catalog may know an API that does it:", command);
}

function listingView(request: PageRequest, adapter: Adapter): Markup | Promise<Markup> {
  const all = operationHeadings(adapter);
  const from = numberIn(request, "from") ?? 0;
  const next = from + LISTED_AT_ONCE;
  const entries = all.slice(from, next).map((one) => ({ adapter: adapter.id, ...one }));
  if (entries.length === 0) return emptyState("There is no operation to list.");
  const later = next < all.length &&
    anchor(link("adapters", { id: adapter.id, from: next }), `${amount(all.length - next)} more`);
  return operationsView(request, entries, html`${later}`);
}

async function operationsView(request: PageRequest, entries: Entry[], footer: Markup) {
  const rows = entries.map(({ adapter, name, summary, method, write }) =>
    html`
      <a href="${link("operation", { adapter, name })}" data-detail>
        ${badge(method, write ? "notable" : "accent")}
        <span>${code(name)}<span class="quiet">${shown(summary)}</span></span>
        <span class="quiet">${adapter}</span>
      </a>
    `
  );
  const list = html`
    <figure class="canvas operations" data-arrows>${rows}</figure>
    <p class="legend">${footer}</p>
  `;
  const { adapter, name } = entries[0]!;
  return withPanel(list, (await operationContent(request, adapter, name)).body);
}

async function operationContent({ home }: PageRequest, adapter: string, name: string) {
  const { matches: [match] } = await probe(home, { adapter, query: name });
  if (!match?.arguments) throw new RoteError("not_found", `${adapter} has no operation ${name}`);
  const body = html`
    <p class="badges">
      ${badge(match.write ? "write" : "read", match.write ? "notable" : "accent")}
      ${code(`${match.method} ${match.path}`)}
    </p>
    ${prose(match.summary)}
    <h3>Arguments</h3>
    <div class="arguments">${bullets(match.arguments, argumentView)}</div>
    <h3>In a terminal</h3>
    ${commandView(`rote ${adapter}_probe ${shellQuote(match.name)}`)}
  `;
  return detailContent(match.name, body);
}

function argumentView(argument: NonNullable<Match["arguments"]>[number]): Markup {
  const { key, types, required, description, choices, fields } = argument;
  return html`
    ${code(key)} <span class="quiet">${shown(types.join(" or ") || "any")}</span>
    ${required && badge("required", "accent")}
    <div class="quiet">
      ${shown(description)} ${choices && html`<div>One of ${code(stringifyJson(choices))}</div>`}
      ${fields && code(fields, 1000)}
    </div>
  `;
}
