import assert from "node:assert/strict";
import fc from "fast-check";
import { IS_THOROUGH } from "../support/depth.ts";
import { Trials } from "./trials.ts";
import { VICTIMS } from "./victims.ts";

const KILLS_EACH = IS_THOROUGH ? 20 : 1;

/** One moment in each equal part of a command's life, as a share of that life. */
function momentsOf(seed) {
  const draws = fc.sample(fc.noBias(fc.nat(999)), { seed, numRuns: KILLS_EACH });
  return draws.map((draw, part) => (part + draw / 1000) / KILLS_EACH);
}

function killedAfter({ cwd, env }, milliseconds) {
  return async ([program, ...args], stdin) => {
    const began = performance.now();
    const streams = { stdin: "piped", stdout: "piped", stderr: "null" };
    const child = new Deno.Command(program, { args, cwd, env, ...streams }).spawn();
    const kill = () => Promise.try(() => child.kill("SIGKILL")).catch(() => {});
    const timer = milliseconds === undefined ? undefined : setTimeout(kill, milliseconds);
    await new Blob([stdin]).stream().pipeTo(child.stdin).catch(() => {});
    const { code, signal, stdout } = await child.output();
    clearTimeout(timer);
    const wasSpared = signal !== "SIGKILL";
    if (wasSpared) assert.equal(code, 0);
    return { stdout: new TextDecoder().decode(stdout), wasSpared, life: performance.now() - began };
  };
}

Deno.test("SIGKILL loses nothing and leaves nothing half done", async (test) => {
  await using trials = await Trials.start();
  for (const [seed, [name, victim]] of Object.entries(VICTIMS).entries()) {
    await test.step(`during ${name}`, async () => {
      const trial = await trials.of(victim);
      let { life } = await trial(killedAfter(trials.rote));
      for (const moment of momentsOf(seed)) {
        // A command that ended first shows how short its life can be, and is tried again.
        while (true) {
          const outcome = await trial(killedAfter(trials.rote, moment * life));
          if (!outcome.wasSpared) break;
          life = Math.min(life * 0.95, outcome.life);
        }
      }
    });
  }
});
