/** Shows long work on standard error: one line that is rewritten at a terminal, and rare lines in a log. */
import { io } from "../../base/io.ts";
import type { Progress, Tally } from "../../base/progress.ts";
import { plural } from "../../base/text.ts";
import { log, showStatus } from "./terminal.ts";

const TICK_MS = 1000;
const REDRAW_MS = 200;
/** A log may be read by a model, so the wait for each of its lines is twice the last, up to a limit. */
const [FIRST_LINE_MS, LONGEST_WAIT_MS] = [3000, 60_000];

export function displayProgress(progress: Progress): void {
  let watched: { tally: Tally; due: number; wait: number } | undefined;
  let isTicking = false;

  function update(): void {
    const [tally] = progress.tallies;
    if (!tally) return showStatus("");
    if (!isTicking) tick();
    if (watched?.tally !== tally) watched = { tally, due: TICK_MS, wait: FIRST_LINE_MS };
    const elapsed = performance.now() - tally.began;
    if (elapsed < watched.due) return;
    const line = lineOf([...progress.tallies], elapsed);
    if (io.stderr.isTerminal()) {
      showStatus(line);
      watched.due = elapsed + REDRAW_MS;
    } else if (elapsed >= FIRST_LINE_MS) {
      if (line) log(`${line}\n`);
      watched.wait = Math.min(watched.wait * 2, LONGEST_WAIT_MS);
      watched.due = elapsed + watched.wait;
    } else watched.due = FIRST_LINE_MS;
  }

  /** Not setTimeout, whose first use costs a short command some milliseconds. */
  function tick(): void {
    isTicking = true;
    AbortSignal.timeout(TICK_MS).onabort = () => {
      isTicking = false;
      update();
    };
  }

  progress.onChange = update;
}

/** The outermost work, and within it the pages or the like that take long themselves. */
function lineOf(tallies: Tally[], elapsed: number): string {
  const open = tallies.filter(({ done, total }) => done !== total);
  const [outer, ...within] = open.some(isInformative) ? open.filter(isInformative) : open;
  if (!outer) return "";
  const inner = within.find(({ unit, began }) =>
    unit !== outer.unit && performance.now() - began >= TICK_MS
  );
  const counts = [outer, inner ?? []].flat().map(({ done, total, unit }) =>
    total === undefined ? plural(done, unit) : `${done} of ${plural(total, unit)}`
  );
  return `progress: ${counts.join(", ")}, ${Math.floor(elapsed / 1000)} s`;
}

function isInformative({ total }: Tally): boolean {
  return total !== 1;
}
