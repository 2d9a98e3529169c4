/** The page of one version: all that a person would want to know before running it. */
import { html } from "hono/html";
import { byteSize } from "../../base/format.ts";
import { stepsView } from "../../views/graph.ts";
import { badge, bullets, codes, type Markup, section, shown, terms } from "../../views/layout.ts";
import { parametersView } from "../../views/parameters.ts";
import { referenceOf } from "../protocol.ts";
import type { PageDetails } from "./describe.ts";
import type { FullCard } from "./documents.ts";
import { fileLink, framed, pageLink, type PageLocation } from "./list_pages.ts";
import type { ReleaseVersion } from "./release_store.ts";

export function releasePage(
  location: PageLocation,
  card: FullCard,
  { steps, source, files }: PageDetails,
  versions: ReleaseVersion[],
): string {
  const command = html`<pre class="command">${shown(card.actions.run, 2000)}</pre>`;
  const listing = html`<pre class="source" tabindex="0">${shown(source, Infinity)}</pre>`;
  const body = html`
    ${headingOf(location, card)}
    <div class="columns">
      <div>
        ${section(card.kind === "play" ? "Run it" : "Install it", command)}
        ${card.parameters.length > 0 && section("Parameters", parametersView(card.parameters))}
        ${section("Effects", effectsView(card))}
        ${steps.length > 0 && section("Steps", stepsView(steps))}
        ${section("Source", listing)}
      </div>
      <aside>
        ${section("Package", packageView(location, card))}
        ${section("Versions", bullets(versions, (one) => versionView(location, card, one)))}
        ${files.length > 0 && section("Files", codes(files))}
      </aside>
    </div>
  `;
  return framed(location, card.reference, body);
}

function headingOf(location: PageLocation, card: FullCard): Markup {
  const owner = html`<a href="${pageLink(location, card.owner)}">${card.owner}</a>`;
  const warning = "This version was yanked. It is still served to those who ask for it by number.";
  return html`
    <h1>${owner}/${card.name} <span class="quiet">${card.version}</span></h1>
    <p class="badges">
      ${badge(card.kind === "play" ? "Play" : "adapter", "accent")}
      ${card.visibility === "private" && badge("private", "notable")}
      ${card.tags.slice(0, 20).map((tag) => badge(tag))}
    </p>
    ${card.yanked && html`<p class="notice">${warning}</p>`}
    <p class="lead">${shown(card.description.trim(), 5000)}</p>
  `;
}

function effectsView({ effects, requirements, kind }: FullCard): Markup {
  const anywhere = effects.network ? ["any host, from the programs that it starts"] : [];
  return terms({
    Hosts: codes([...anywhere, ...effects.hosts]),
    Credentials: codes(effects.credentials),
    Commands: codes(effects.commands),
    ...kind === "play" && {
      Reads: codes(effects.reads),
      Writes: codes(effects.writes),
      Needs: codes([
        ...requirements.adapters.map((name) => `adapter/${name}`),
        ...requirements.localTools,
      ]),
    },
  });
}

function packageView(location: PageLocation, card: FullCard): Markup {
  const { reference, publisher, distribution } = card;
  const link = (ending: string, text: string) =>
    html`<a href="${fileLink(location, reference + ending)}">${text}</a>`;
  const size = byteSize(distribution.size);
  return terms({
    "Publisher key": html`<code>${publisher.key}</code>`,
    Digest: html`<code>${distribution.digest}</code>`,
    Download: html`${link(".tgz", `Archive, ${size}`)} · ${link(".json", "JSON card")}`,
  });
}

function versionView(location: PageLocation, card: FullCard, one: ReleaseVersion) {
  const { version, published_at, yanked } = one;
  const link = pageLink(location, referenceOf({ ...card, version }));
  return html`
    <a href="${link}" aria-current="${version === card.version ? "page" : "false"}">${version}</a>
    <time class="quiet">${published_at.slice(0, 10)}</time>
    ${yanked ? badge("yanked", "notable") : ""}
  `;
}
