import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { connected, recordFirstOrder } from "../lifecycle/setup.ts";
import { Cli, writeFiles, writePlay } from "../support/cli.ts";
import { Planning, planTest, task } from "../support/agents/planning.ts";
import { call } from "../support/plays.ts";

const LONG_AGO = new Date("2020-01-01");

function change(rote, path, sql, ...values) {
  using store = new DatabaseSync(join(rote.home, path));
  store.prepare(sql).run(...values);
}

function agePath(rote, path) {
  Deno.utimeSync(join(rote.home, path), LONG_AGO, LONG_AGO);
}

function ageWorkspace(rote, name) {
  const store = `rote/workspaces/${name}/.rote/workspace.db`;
  change(rote, store, "UPDATE usage SET used_at = ?", LONG_AGO.toISOString());
  change(rote, store, "UPDATE responses SET created_at = ?", LONG_AGO.toISOString());
  agePath(rote, `rote/workspaces/${name}`);
}

const runIds = async (rote) => (await rote.data("run", "list")).runs.map(({ run_id }) => run_id);
const workspaces = async (rote) =>
  (await rote.data("workspace", "ls")).workspaces.map(({ name }) => name);

Deno.test("gc deletes old runs, gives their space back and keeps their statistics", async () => {
  const { shop, rote } = await connected();
  await using _shop = shop;
  await recordFirstOrder(rote);
  await rote.ok("play", "compile", "--name", "first", "--params", "customer");
  shop.orders.many = Array.from({ length: 100_000 }, (_, at) => `order-${at}`);
  const old = (await rote.data("run", "first", "many")).run_id;
  change(rote, "rote/runs.db", "UPDATE runs SET finished_at = ?", LONG_AGO.toISOString());
  const recent = (await rote.data("run", "first", "bo")).run_id;
  const stats = await rote.data("stats");

  assert.match(await rote.ok("gc", "--dry-run"), /^would remove 1 run: 2\.\d MB$/);
  assert.deepEqual(await runIds(rote), [recent, old]);
  assert.deepEqual((await rote.data("gc")).runs.removed, [old]);
  assert.deepEqual(await runIds(rote), [recent]);
  assert.ok(Deno.statSync(join(rote.home, "rote/runs.db")).size < 500_000);
  assert.deepEqual(await rote.data("stats"), stats);
  assert.match(await rote.ok("run", "output", recent), /b1/);
  assert.equal(await rote.ok("gc"), "nothing to remove that is older than 30d");

  await rote.ok("gc", "--older-than", "0s");
  await rote.ok("run", "first", "ada");
  assert.equal((await rote.data("stats", "first")).plays[0].runs, 3);
});

Deno.test("gc deletes unused workspaces, and says why it keeps the others", async () => {
  const { shop, rote } = await connected();
  await using _shop = shop;
  const names = ["damaged", "files", "old", "pending", "queried", "w"];
  for (const name of names) {
    await rote.ok("init", name);
    await rote.call("getOrder", { id: "x" });
  }
  writeFiles(rote.home, { "rote/workspaces/files/report.md": "mine" });
  await rote.ok("play", "pending", "write", "pending", "--name", "later");
  for (const name of names) ageWorkspace(rote, name);
  writeFiles(rote.home, { "rote/workspaces/damaged/.rote/workspace.db": "x".repeat(5000) });
  await rote.ok("@1", ".id", "-w", "queried");
  const { removed, kept } = (await rote.data("gc")).workspaces;
  assert.deepEqual(removed, ["old"]);
  assert.deepEqual(kept.map(({ name }) => name), ["damaged", "files", "pending", "w"]);
  assert.match(
    kept.map(({ reason }) => reason).join("\n"),
    /\.db.*\n.*report.md\n.*later.*\n.*current/,
  );
  Deno.removeSync(join(rote.home, "rote/workspaces/damaged"), { recursive: true });
  assert.deepEqual(await workspaces(rote), ["files", "pending", "queried", "w"]);
});

Deno.test("gc spares a run under way, however old", async () => {
  const { shop, rote } = await connected();
  await using _shop = shop;
  const [asked, answer] = [Promise.withResolvers(), Promise.withResolvers()];
  shop.special.slow = () => {
    asked.resolve();
    return answer.promise;
  };
  const play = writePlay(
    {
      steps: {
        first: call("listNotes", {}),
        slow: call("special", { name: "slow" }, { depends_on: ["first"] }),
      },
    },
    'out.result([ctx.requireCompleted("first").body, ctx.requireCompleted("slow").body]);',
  );
  const running = rote.result(play);
  await asked.promise;
  const report = await rote.ok("gc", "--older-than", "0s");
  answer.resolve("late");
  assert.match(report, /kept run_\S+ it has not ended/);
  assert.deepEqual(await running, [[], "late"]);
});

planTest("gc keeps a plan's verdicts and attempts until its folder is gone", async () => {
  const rote = new Planning().agents({});
  await rote.plan([task("T1")]).commit();
  await rote.carry();
  const count = () => {
    using store = new DatabaseSync(join(rote.home, "rote/runs.db"));
    return store.prepare("SELECT count(*) AS runs FROM runs").get().runs;
  };
  assert.equal(count(), 3);
  assert.match(await rote.ok("gc", "--older-than", "0s"), /kept run_.*the verdicts of .*plan.md/);
  assert.equal(count(), 3);
  Deno.renameSync(rote.cwd, `${rote.cwd}-moved`);
  await rote.run(["gc", "--older-than", "0s"], { cwd: "/" });
  Deno.renameSync(`${rote.cwd}-moved`, rote.cwd);
  assert.equal(count(), 0);
});

Deno.test("gc deletes old leftovers, follows no link and leaves what it does not know", async () => {
  const rote = new Cli();
  assert.match(await rote.ok("gc"), /^nothing/);
  assert.ok(!existsSync(rote.home));
  const draft = `adapters/big.db.${crypto.randomUUID()}.tmp`;
  const [old, young, others] = [[draft, "cache/git-1", "workspaces/dag-a-1"], "cache/git-2", [
    "cache/deno",
    "workspaces/mine",
  ]];
  writeFiles(
    rote.home,
    Object.fromEntries([...old, young, ...others].map((path) => [`${path}/file`, "x"])),
  );
  writeFiles(rote.cwd, { precious: "x" });
  Deno.symlinkSync(rote.cwd, join(rote.home, "workspaces/dag-a-1/resources"));
  for (const path of [...old, ...others]) agePath(rote, path);
  assert.deepEqual((await rote.data("gc", "--older-than", "0s")).leftovers.removed, old);
  const left = [...old, young, ...others].filter((path) => existsSync(join(rote.home, path)));
  assert.deepEqual(left, [young, ...others]);
  assert.ok(existsSync(join(rote.cwd, "precious")));
});

Deno.test("an age with no unit, or an unclear one, deletes nothing", async () => {
  const rote = new Cli();
  for (const age of ["30", "3M", "1d+5d", "soon"]) {
    assert.match(await rote.fails(2, "gc", `--older-than=${age}`), /an age such as 30d/);
  }
});
