/** The list of Plays, and all about one of them. Nothing is fetched, and no spec's source is asked. */
import { html } from "hono/html";
import { openPlay } from "../../api/open_play.ts";
import { RoteError } from "../../base/errors.ts";
import { stringifyJson } from "../../base/json.ts";
import { oneLine, plural, shellQuote } from "../../base/text.ts";
import { inspect } from "../../engine/consent/inspect.ts";
import { effectSections, originSections } from "../../engine/consent/inspection_text.ts";
import { describeStep } from "../../engine/consent/step_text.ts";
import { listRuns } from "../../engine/runs/history.ts";
import { diagnosePlays, type Diagnosis } from "../../lifecycle/drift/play_doctor.ts";
import {
  listSummaries,
  type PlaySummary,
  summarizePlay,
} from "../../lifecycle/search/summaries.ts";
import { isNeeded } from "../../plays/format/parameters.ts";
import type { Play } from "../../plays/format/play.ts";
import { loadPlay } from "../../plays/library/load.ts";
import { listPlays, type NamedPlay } from "../../plays/library/names.ts";
import {
  badge,
  bullets,
  code,
  codes,
  type Markup,
  quiet,
  section,
  shown,
  terms,
} from "../../views/layout.ts";
import { parametersView } from "../../views/parameters.ts";
import { graphStepsOf } from "../../views/play_steps.ts";
import { driftBadge, driftView } from "./drift_view.ts";
import { link, type PageContent, type PageRequest, wordIn } from "./page.ts";
import {
  anchor,
  commandView,
  detailAnchor,
  detailContent,
  emptyState,
  graphFigure,
  heading,
  orProblem,
  problemView,
  prose,
  statusBadge,
  withPanel,
} from "./parts.ts";
import { liveRuns } from "./run_list.ts";

const OFFLINE = { offline: true, warn() {} };
const RUNS_SHOWN = 5;

export async function playsPage({ home }: PageRequest): Promise<PageContent> {
  const faults: string[] = [];
  const cards = await listSummaries(home, (message) => faults.push(message));
  const diagnoses = new Map((await diagnosePlays(home, [], OFFLINE)).map((one) => [one.path, one]));
  const body = html`
    ${heading("Plays", quiet(`${cards.length} can be run by name`))}
    ${faults.map((message) => problemView({ message }))}
    <ul class="tiles">${cards.map((card) => tileOf(card, diagnoses.get(card.path)))}</ul>
    <p class="quiet">${code("rote play compile WORKSPACE --name NAME")} makes a Play of a trace.</p>
  `;
  return { title: "Plays", body };
}

function tileOf(card: PlaySummary, diagnosis: Diagnosis | undefined): Markup {
  const { name, path, version, description, status, tags } = card;
  return html`
    <li>
      <h2>${anchor(link("play", { name, path }), name)} ${quiet(shown(version ?? "", 40))}</h2>
      <p>${shown(oneLine(description), 160)}</p>
      <p class="badges">
        ${statusBadge(status)} ${diagnosis && diagnosis.status !== "ok" && driftBadge(diagnosis)}
        ${tags.slice(0, 4).map((tag) => badge(tag))}
      </p>
    </li>
  `;
}

export async function playPage(request: PageRequest): Promise<PageContent> {
  const { home } = request;
  const named = await namedIn(request);
  const play = await loadPlay(home, named.path);
  const { status, version } = await summarizePlay(home, named);
  const [diagnosis] = await diagnosePlays(home, [named.path], OFFLINE) as [Diagnosis];
  const runs = { play: play.name, limit: RUNS_SHOWN };
  const hasRun = listRuns(home, runs).length > 0;
  const main = html`
    ${stepsFigure(request, named, play)}
    ${play.parameters.length > 0 && section("Parameters", parametersView(play.parameters))}
    ${section("Drift", driftView(diagnosis))}
    ${section("Effects", await orProblem(() => effectsView(request, named)))}
    ${hasRun && section("Latest runs", liveRuns(request, runs))}
  `;
  const badges = [version !== null && badge(version), statusBadge(status), driftBadge(diagnosis)];
  const body = html`
    ${heading(named.name, ...badges)}
    ${withPanel(main, aboutView(named, play))}
  `;
  return { title: named.name, body };
}

export async function playStepPage(request: PageRequest): Promise<PageContent> {
  const named = await namedIn(request);
  const { steps } = await loadPlay(request.home, named.path);
  const step = steps.find(({ name }) => name === wordIn(request, "step"));
  if (!step) throw new RoteError("not_found", `${named.name} has no such step`);
  const { name, kind, needs, ...settings } = step;
  const stepsView = (names: string[]) =>
    bullets(names, (other) => detailAnchor(stepLink(named, other), other));
  const text = request.redact(stringifyJson(settings, 2));
  const body = html`
    <p class="badges">${badge(kind, "accent")}</p>
    ${terms({
      Does: code(request.redact(describeStep(step))),
      After: stepsView(needs),
      Before: stepsView(steps.filter((one) => one.needs.includes(name)).map((one) => one.name)),
    })}
    <h3>Definition</h3>
    <pre class="prose">${shown(text, 100_000)}</pre>
  `;
  return detailContent(name, body);
}

/** Only a listed Play, so that an address can name no other file. Two may have one name. */
async function namedIn(request: PageRequest): Promise<NamedPlay> {
  const name = wordIn(request, "name");
  const named = (await listPlays(request.home)).filter((one) => one.name === name);
  const found = named.find(({ path }) => path === request.query.path) ?? named[0];
  if (found) return found;
  throw new RoteError("not_found", `no Play is installed as ${name}`, {
    hint: "rote play inspect PATH shows one that is not installed",
  });
}

function stepLink({ name, path }: NamedPlay, step: string): string {
  return link("step", { name, path, step });
}

function stepsFigure({ redact }: PageRequest, named: NamedPlay, play: Play): Markup {
  if (play.steps.length === 0) {
    return emptyState("It has no steps to draw: its code does the work.");
  }
  const steps = graphStepsOf(play, redact).map((step) => ({
    ...step,
    tone: step.notable ? "notable" as const : "accent" as const,
    link: stepLink(named, step.name),
  }));
  return graphFigure(steps, [["accent", "Step"], ["notable", "May write"]]);
}

function aboutView({ name }: NamedPlay, { description, parameters, steps }: Play): Markup {
  const slots = parameters.filter(isNeeded).map((one) => `${one.name}=…`);
  const body = html`
    ${prose(description)}
    <p class="quiet">${plural(steps.length, "step")} · ${plural(parameters.length, "parameter")}</p>
    <h3>Run it</h3>
    ${commandView(["rote play run", shellQuote(name), ...slots].join(" "))}
    <h3>As Mermaid</h3>
    ${commandView(`rote play graph ${shellQuote(name)}`)}
  `;
  return detailContent("About", body).body;
}

async function effectsView({ home }: PageRequest, { path }: NamedPlay): Promise<Markup> {
  await using setting = await openPlay(home, path, OFFLINE);
  const found = await inspect(setting);
  const rows = [...effectSections(found), ...originSections(found)]
    .filter(([, lines]) => lines.length > 0)
    .map(([label, lines]) => [label[0]!.toUpperCase() + label.slice(1), codes(lines)]);
  return terms(Object.fromEntries(rows));
}
