/** What the local page adds to the style sheet that it shares with the registry. */
import { STYLES } from "../../views/styles.ts";

const DEPTHS = [1, 2, 3, 4, 5, 6].map((depth) => `.depth-${depth} { padding-left: ${depth}rem }`);

export const UI_STYLES = `${STYLES}
:root { --wash: color-mix(in srgb, var(--accent) 10%, transparent); font-size: 15px }
body { max-width: 96rem; padding: 0 2rem 4rem }
header { justify-content: flex-start; padding: .8rem 0 }
nav { display: flex; flex-wrap: wrap; gap: .25rem }
nav a { padding: .3rem .8rem; border-radius: .5rem; color: var(--quiet) }
nav a[aria-current=page], header nav a:hover { background: var(--wash); color: var(--text); text-decoration: none }
#connection { margin: 0 0 0 auto; color: var(--bad) }
.heading { display: flex; flex-wrap: wrap; gap: .4rem .7rem; align-items: center; margin: 1.5rem 0 1.1rem }
.heading h1 { margin: 0 .3rem 0 0; font-size: 1.6rem; letter-spacing: -.01em }
h3 { margin: 1.2rem 0 .4rem; font-size: .75rem; letter-spacing: .06em; text-transform: uppercase; color: var(--quiet) }
td a:not(:hover) { text-decoration: none }
td:first-child a { font-weight: 600 }
.badge { white-space: nowrap }
.badges { align-items: center }
.inline { display: flex; flex-wrap: wrap; gap: 0 .6rem; align-items: baseline }
.prose { white-space: pre-wrap }
.notice.bad { color: var(--bad); background: color-mix(in srgb, var(--bad) 6%, transparent) }
form { max-width: 40rem; margin-bottom: 1.25rem }
.tiles { margin-bottom: 1.25rem }
.tiles li { display: flex; flex-direction: column }
.tiles .badges { margin: auto 0 0; padding-top: .4rem }
.empty { padding: 2.5rem 1.5rem; border: 1px dashed var(--quiet); border-radius: .6rem; text-align: center; color: var(--quiet) }
.empty .command { display: inline-block; margin-top: .5rem; padding: .6rem 1rem; color: var(--text) }
.counts { display: grid; grid-template-columns: repeat(auto-fit, minmax(10rem, 1fr)); gap: 1rem }
.counts a, .detail { padding: 1rem 1.25rem; background: var(--panel); border: 1px solid var(--line); border-radius: .6rem }
.counts a { color: var(--quiet); text-decoration: none }
.counts a:hover { border-color: var(--accent) }
.counts strong { display: block; font-size: 1.9rem; line-height: 1.3; color: var(--text) }

.split { display: grid; grid-template-columns: minmax(0, 1fr) minmax(22rem, 34%); gap: 1.5rem; align-items: start }
.pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(30rem, 100%), 1fr)); gap: 0 1.5rem }
.pair h2 { margin-top: .5rem }
#panel { position: sticky; top: 1rem; max-height: calc(100vh - 7.5rem); overflow: auto; border: 1px solid var(--line); border-radius: .6rem }
#panel .detail { border: 0 }
main > .detail { margin-top: 1.5rem }
.detail { font-size: .93rem }
.detail h2 { margin: 0 0 .5rem }
.detail dl { display: grid; grid-template-columns: 5.2rem minmax(0, 1fr); gap: .25rem .75rem; margin: .5rem 0; align-items: baseline }
.detail dd, .detail li { margin: 0 }
.detail pre, .json, .message .prose { padding: .6rem .8rem; background: var(--page); border-radius: .5rem }
.message summary { margin-bottom: .2rem; font-weight: 600 }
.arguments li + li { margin-top: .6rem }
.findings li { display: grid; grid-template-columns: 6.5rem 1fr; align-items: baseline; padding: .5rem 0; border-top: 1px solid var(--line) }
.findings .badge { justify-self: start }

.canvas { max-height: calc(100vh - 12rem); scroll-padding: 2.5rem }
.canvas .graph { max-width: 100%; height: auto; overflow: visible }
.graph a { outline: none }
.graph a:hover rect, .graph .chosen rect { fill: color-mix(in srgb, currentColor 18%, var(--panel)); stroke-width: 2 }
.graph a:focus-visible rect { stroke: var(--text); stroke-width: 3 }
.legend { display: flex; flex-wrap: wrap; gap: .2rem 1.1rem; font-size: .82rem; color: var(--quiet) }
.legend .key::before { content: ""; display: inline-block; width: .65rem; height: .65rem; margin-right: .35rem; border-radius: .2rem; background: currentColor }
.legend .faded::before { background: none; border: 1px dashed }
.legend > :not(.key):last-child { margin-left: auto }
.legend a.key:not(:hover, [aria-current=true]) { text-decoration: none }

.timeline > *, .operations > a { display: grid; align-items: center; gap: .8rem; padding: .2rem .5rem; border-radius: .35rem; color: inherit; text-decoration: none }
:is(.timeline, .operations) > a:is(:hover, .chosen) { background: var(--wash) }
.timeline { min-width: 32rem; font-size: .85rem; font-variant-numeric: tabular-nums }
.timeline > * { grid-template-columns: minmax(8rem, 27%) 5.5rem minmax(0, 1fr) 4.2rem; height: 1.9rem }
.timeline > a { content-visibility: auto; outline-offset: -2px }
.timeline code { overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
.timeline a > :last-child { text-align: right; white-space: nowrap }
.timeline svg, .chart svg { width: 100%; height: .95rem; overflow: visible }
.timeline a svg { border-radius: 3px; background: color-mix(in srgb, var(--quiet) 8%, transparent) }
.timeline rect, .chart rect { fill: currentColor }
.timeline rect { opacity: .85 }
.timeline rect + rect { stroke: var(--panel) }
.chart .faded { opacity: .45 }
.axis { position: sticky; top: -1rem; z-index: 1; background: var(--panel) }
.axis text { fill: var(--quiet); font-size: .75rem }
${DEPTHS.join("\n")}
.operations > a { grid-template-columns: 5rem minmax(0, 1fr) auto; padding: .4rem .5rem }
.operations .badge { justify-self: start }
.operations code { display: block; font-weight: 600 }
.chart li { display: grid; grid-template-columns: 10rem minmax(0, 1fr); gap: 1rem; align-items: center; min-height: 3.6rem }
.bars { display: grid; grid-template-columns: minmax(0, 1fr) 8rem; gap: .1rem .8rem; align-items: center; font-size: .85rem }
.bars svg:first-child:nth-last-child(2) { height: 1.6rem }

.json { font: .82rem/1.6 var(--mono) }
.json summary { margin: 0; font-size: inherit; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; outline-offset: -1px }
.json details > :not(summary) { margin-left: .3rem; padding-left: .9rem; border-left: 1px solid var(--line) }
.json details[open] > summary .preview { display: none }
.json .key { color: var(--text); font-weight: 600 }
.json .key::after { content: ":"; color: var(--quiet); font-weight: 400 }
.json .position { color: var(--quiet) }
.json .string { color: var(--accent); white-space: pre-wrap }
.json .literal { color: var(--running) }
.json .more { display: block; outline-offset: -1px }

@media (prefers-reduced-motion: no-preference) {
  .badge.running { animation: pulse 1s ease-in-out alternate infinite }
  @keyframes pulse { to { background: color-mix(in srgb, currentColor 28%, transparent) } }
}
@media (max-width: 64rem) {
  body { padding: 0 1rem 3rem }
  .split { display: block }
  #panel { position: static; max-height: none; margin-top: 1.5rem }
  .chart li { display: block; padding: .3rem 0 }
}
`;
