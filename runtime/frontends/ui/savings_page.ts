/** What replays have spared the models that ran them, for each Play. */
import { html } from "hono/html";
import { duration } from "../../base/format.ts";
import { BYTES_PER_TOKEN, type PlayStats, statsOf, successText } from "../../lifecycle/stats.ts";
import { barChart, type ChartRow } from "../../views/bar_chart.ts";
import { htmlTable, type Markup, quiet, section, shown, type Tone } from "../../views/layout.ts";
import { link, type PageContent, type PageRequest } from "./page.ts";
import { amount, anchor, emptyState, heading } from "./parts.ts";

export function savingsPage({ home }: PageRequest): PageContent {
  const all = statsOf(home);
  const plays = all.filter((one) => one.estimated_saved_tokens !== null)
    .sort((a, b) => b.estimated_saved_tokens! - a.estimated_saved_tokens!);
  const total = quiet(`about ${amount(totalSaved(all))} tokens in all`);
  const body = html`
    ${heading("Savings", plays.length > 0 && total)}
    ${plays.length > 0 ? chartsOf(plays) : emptyState(
      "Savings show once a Play that was compiled here has run. To compile one:",
      "rote play compile WORKSPACE --name NAME",
    )}
    ${all.length > 0 && section("Runs by Play and model", figuresView(all))}
  `;
  return { title: "Savings", body };
}

export function totalSaved(plays: PlayStats[]): number {
  return plays.reduce((sum, one) => sum + (one.estimated_saved_tokens ?? 0), 0);
}

function chartsOf(plays: PlayStats[]): Markup {
  return html`
    <div class="pair">
      ${section("Tokens saved", barChart(plays.map(savedRow)))}
      ${section("Tokens to do the job once", barChart(plays.map(costRow)))}
    </div>
    <p class="quiet">
      Each successful replay counts in place of a discovery, less what all runs took. Tokens are
      estimates, at ${BYTES_PER_TOKEN} bytes each of what was typed and printed.
    </p>
  `;
}

function savedRow({ play, estimated_saved_tokens: saved }: PlayStats): ChartRow {
  const tone = saved! < 0 ? "bad" : "accent";
  return { label: runsAnchor(play), bars: [{ amount: saved!, tone, text: amount(saved!) }] };
}

function costRow({ play, discovery, estimated_replay_tokens: replay }: PlayStats): ChartRow {
  const bar = (count: number, tone: Tone, verb: string) => (
    { amount: count, tone, text: `${amount(count)} to ${verb}` }
  );
  const bars = [bar(discovery!.estimated_tokens, "faded", "discover")];
  if (replay !== null) bars.push(bar(replay, "accent", "replay"));
  return { label: html`${shown(play)}`, bars };
}

function figuresView(plays: PlayStats[]): Markup {
  const rows = plays.flatMap(({ play, models }) => models.map((one) => ({ play, ...one })));
  const tokens = (count: number | null) => count === null ? "" : amount(count);
  const heads = ["Play", "Model", "Runs", "Success", "Median", "Replay", "Saved"];
  return htmlTable(heads, rows, (one) => [
    runsAnchor(one.play),
    shown(one.model ?? ""),
    amount(one.runs),
    successText(one),
    one.median_ms === null ? "" : duration(one.median_ms),
    tokens(one.estimated_replay_tokens),
    tokens(one.estimated_saved_tokens),
  ], Infinity);
}

function runsAnchor(play: string): Markup {
  return anchor(link("runs", { play }), play);
}
