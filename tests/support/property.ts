import assert from "node:assert/strict";
import fc from "fast-check";
import { IS_THOROUGH } from "./depth.ts";

const minutes = Number(Deno.env.get("ROTE_FUZZ_MINUTES") ?? 0);

/**
 * Tries the first half of `numRuns` seeded cases, or all with ROTE_ALL_TESTS. With ROTE_FUZZ_MINUTES
 * it runs for that long instead, from a new seed.
 */
export function holds(property, numRuns) {
  return fc.assert(
    property,
    minutes > 0
      ? { numRuns: Infinity, interruptAfterTimeLimit: minutes * 60_000, reporter }
      : { seed: 20261229, numRuns: IS_THOROUGH ? numRuns : Math.ceil(numRuns / 2) },
  );
}

function reporter(run) {
  console.log(`${run.numRuns} cases from the seed ${run.seed}`);
  if (run.failed) throw new Error(fc.defaultReportMessage(run), { cause: run.errorInstance });
}

/** Counts how cases turn out, so that a generator that no longer reaches one kind fails its test. */
export function tally() {
  const counts = new Map();
  return {
    add: (kind) => void counts.set(kind, (counts.get(kind) ?? 0) + 1),
    /** Takes the least share of all cases, by kind. */
    reaches(shares) {
      const all = counts.values().reduce((sum, count) => sum + count, 0);
      const summary = [...counts].map(([kind, count]) => `${kind}: ${count}`).join(", ");
      if (minutes > 0) console.log(summary);
      for (const [kind, share] of Object.entries(shares)) {
        assert.ok(counts.get(kind) >= share * all, `too few are ${kind} (${summary})`);
      }
    },
  };
}

/** Texts that are made of these pieces, in any order. */
export function jumbleOf(pieces, maxLength = 8) {
  return fc.array(fc.constantFrom(...pieces), { maxLength, size: "max" })
    .map((parts) => parts.join(""));
}

/** The texts with a few slips of the hand: one of the pieces put in, or characters taken out. */
export function mistyped(texts, pieces) {
  const slip = fc.record({
    at: fc.noBias(fc.nat()),
    cut: fc.constantFrom(0, 0, 0, 1, 4),
    put: fc.constantFrom("", ...pieces),
  });
  return fc.tuple(texts, fc.array(slip, { minLength: 1, maxLength: 3 })).map(([text, slips]) => {
    const characters = [...text];
    for (const { at, cut, put } of slips) characters.splice(at % (characters.length + 1), cut, put);
    return characters.join("");
  });
}

/** Functions that save a text as some editor would: its line ends, and a byte order mark or none. */
export const saving = fc.tuple(fc.constantFrom("", "\uFEFF"), fc.constantFrom("\n", "\r\n", "\r"))
  .map(([mark, lineEnd]) =>
    Object.assign((text) => mark + text.replaceAll("\n", lineEnd), {
      [fc.toStringMethod]: () => JSON.stringify({ hasMark: mark !== "", lineEnd }),
    })
  );
