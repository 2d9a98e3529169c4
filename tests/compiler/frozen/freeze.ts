/**
 * Records and compiles each job that is not frozen yet. Those that are frozen stay as they are.
 *
 *     deno run -A tests/compiler/frozen/freeze.ts
 */
import { dirname, relative } from "node:path";
import { Home } from "../../../runtime/base/home.ts";
import { LOCAL_FIXTURE } from "../../../runtime/plays/format/fixture.ts";
import { Browsing } from "../../support/browser.ts";
import { filesUnder } from "../../support/cli.ts";
import { Shop } from "../../support/servers.ts";
import { staff } from "../../support/services/sites.ts";
import { JOBS } from "./jobs.ts";
import { readFrozen, rowsOf, writeFrozen } from "./store.ts";

async function record(name, turn) {
  await using shop = new Shop();
  await using site = staff();
  await using rote = await new Browsing().connect(shop);
  const flags = await JOBS[name]({ rote, shop, site, turn });
  const folder = dirname((await rote.data("play", "compile", "--name", name, ...flags)).path);
  const { [LOCAL_FIXTURE]: fixture, ".gitignore": _, ...files } = Object.fromEntries(
    filesUnder(folder).map((path) => [relative(folder, path), Deno.readTextFileSync(path)]),
  );
  const rows = rowsOf(new Home(rote.home), "w");
  const portable = JSON.stringify({ rows, flags, files, fixture: JSON.parse(fixture) })
    .replaceAll(rote.cwd, "/srv/project")
    .replaceAll(shop.url, "https://shop.test")
    .replaceAll(site.url, "https://staff.test");
  return JSON.parse(portable);
}

const frozen = readFrozen();
for (const name of Object.keys(JOBS).filter((name) => !(name in frozen))) {
  const { fixture, ...first } = await record(name, 0);
  frozen[name] = { ...first, fixtures: [fixture, (await record(name, 1)).fixture] };
  writeFrozen(frozen);
  console.log(`froze ${name}`);
}
// The daemon that the browser's job ran in this process would keep it alive.
Deno.exit();
