/** Traces that were recorded once, each with the Play that the compiler made of it then. */
import assert from "node:assert/strict";
import { Home } from "../../runtime/base/home.ts";
import { canonicalJson } from "../../runtime/base/json.ts";
import { differencesOf } from "../../runtime/lifecycle/fixtures/differences.ts";
import { readFixture } from "../../runtime/plays/format/fixture.ts";
import { loadPlay } from "../../runtime/plays/library/load.ts";
import { Cli } from "../support/cli.ts";
import { readFrozen, restoreWorkspace } from "./frozen/store.ts";

function workOf({ exchanges, result }) {
  return { requests: exchanges.map(({ request }) => canonicalJson(request)).sort(), result };
}

Deno.test("a frozen Play still runs, and its trace compiles to one that does the same", async (test) => {
  const rote = new Cli();
  const home = new Home(rote.home);
  for (const [name, { rows, flags, files, fixtures }] of Object.entries(readFrozen())) {
    await test.step(name, async () => {
      const [recorded, other] = fixtures;
      assert.deepEqual(await differencesOf(home, { files }, recorded), []);
      restoreWorkspace(home, name, rows);
      const play = await loadPlay(home, (await rote.data("play", "compile", name, ...flags)).path);
      // Compiling has run the new Play against its own fixture already.
      assert.deepEqual(workOf(readFixture(play)), workOf(recorded));
      assert.deepEqual(await differencesOf(home, { play }, other), []);
    });
  }
  home.close();
});
