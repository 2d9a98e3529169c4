import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { copyRote, QUICK_BUNDLING } from "../support/bundles.ts";
import { Cli, execute, filesUnder, scratch } from "../support/cli.ts";

const SHIPPED = ["flows", "packages/temporal/package.json", "packages/temporal/package-lock.json"];
const SERVER = "--temporal 127.0.0.1:1";

/** Stands in for npm, which would fetch 270 MB. `NPM_DOES` chooses what goes wrong. */
const NPM = `#!/bin/sh
echo "$*" >>"$NPM_LOG"
mkdir -p node_modules/@temporalio/worker node_modules/@swc/core
: >node_modules/@temporalio/worker/index.js
case $NPM_DOES in
fail) echo "npm error network" >&2; exit 1 ;;
kill) kill -9 $PPID; exit ;;
omit) echo 'throw new Error("no native binding")' >node_modules/@swc/core/index.js ;;
*) echo 'exports.transformSync = () => {}' >node_modules/@swc/core/index.js ;;
esac
`;

/** A rote as npm installs it, with no Temporal package. */
function installation() {
  const [prefix, cache, tools] = [scratch(), scratch(), scratch()];
  const root = join(prefix, "node_modules/rote");
  copyRote(root, /^(worker|schedule|run|play run|help)\b/, SHIPPED);
  Deno.writeTextFileSync(join(tools, "npm"), NPM, { mode: 0o755 });
  const [{ env, home }, log] = [new Cli(QUICK_BUNDLING), join(tools, "log")];
  const PATH = `${tools}:${Deno.env.get("PATH")}`;
  return {
    root,
    home,
    npmRuns: () => Deno.readTextFileSync(log).trim().split("\n"),
    rote: (line, NPM_DOES = "") =>
      execute(join(root, "bin/rote"), line.split(" "), {
        env: { ...env, PATH, XDG_CACHE_HOME: cache, NPM_LOG: log, NPM_DOES },
      }),
  };
}

function assertAsksForPackage({ code, stderr }, reason = "is not installed") {
  assert.deepEqual([code, stderr], [
    2,
    `error: this needs the Temporal package, which ${reason}\nhint: rote worker install\n`,
  ]);
}

Deno.test("in an installation", async (test) => {
  const { rote, home, root, npmRuns } = installation();

  await test.step("without the package, what needs it exits with 2 at once, and the rest works", async () => {
    for (
      const line of [
        "worker",
        `schedule add daily absent --every 1d ${SERVER}`,
        `schedule list ${SERVER}`,
        `schedule remove daily ${SERVER}`,
        `play run absent ${SERVER} --detach`,
      ]
    ) assertAsksForPackage(await rote(line));
    assert.ok(!existsSync(home));
    assert.match((await rote("schedule add --help")).stdout, /--cron/);

    assert.equal((await rote("run hello")).code, 0);
    using runs = new DatabaseSync(join(home, "rote/runs.db"));
    const temporal = { address: "127.0.0.1:1", namespace: "default", queue: "rote", before: 0 };
    runs.prepare("UPDATE runs SET given = ?").run(JSON.stringify({ temporal }));
    assert.match((await rote("run show latest")).stdout, /succeeded/);
    assertAsksForPackage(await rote("run resume latest"));

    runs.exec("UPDATE runs SET status = NULL");
    assert.match((await rote("run list")).stdout, /running/);
    for (const line of ["run show latest", "run cancel latest", `run events other ${SERVER}`]) {
      assertAsksForPackage(await rote(line));
    }
  });

  await test.step("worker install can fail, be killed, be repeated and follow an upgrade", async () => {
    const shipped = filesUnder(root);
    const install = async () => JSON.parse((await rote("worker install --json")).stdout).data;

    for (const [fault, said] of [["fail", /npm error network/], ["omit", /no native binding/]]) {
      const { code, stderr } = await rote("worker install", fault);
      assert.equal(code, 1);
      assert.match(stderr, said);
    }
    assert.equal((await rote("worker install", "kill")).code, 137);
    assertAsksForPackage(await rote("worker"));

    const both = await Promise.all([install(), install()]);
    assert.deepEqual(both.map(({ changed }) => changed).sort(), [false, true]);
    assert.equal(npmRuns().length, 4);
    assert.match(npmRuns()[3], /^ci --ignore-scripts /);
    assert.deepEqual(filesUnder(root), shipped);

    Deno.removeSync(join(both[0].path, "@temporalio/worker/index.js"));
    Deno.writeTextFileSync(join(both[0].path, "@swc/core/index.js"), "damaged");
    assert.equal((await install()).changed, true);

    Deno.writeTextFileSync(join(root, "packages/temporal/package-lock.json"), "\n", {
      append: true,
    });
    assertAsksForPackage(await rote("worker"), "was installed for another version of rote");
    assert.deepEqual([(await install()).changed, (await install()).changed], [true, false]);
  });
});
