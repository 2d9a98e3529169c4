import assert from "node:assert/strict";
import { Home } from "../../runtime/base/home.ts";
import { openWorkspace } from "../../runtime/workspace/locate.ts";
import { Cli, writePlay } from "../support/cli.ts";
import { call, MAY_NOTE } from "../support/plays.ts";
import { Shop } from "../support/servers.ts";

const THEN = "2001-02-03T12:00:00Z";

Deno.test("ROTE_NOW is the time of queries and of what is recorded, but not of last use", async () => {
  await using shop = new Shop();
  const rote = await new Cli({ ROTE_NOW: THEN }).connect(shop);
  await rote.call("listNotes");
  assert.equal(await rote.query("@1", "[now | todate]").then(String), THEN);
  const home = new Home(rote.home);
  const workspace = await openWorkspace(home, "w");
  assert.equal(Date.parse(workspace.response(1).createdAt), Date.parse(THEN));
  assert.ok(workspace.summary().last_used > "2020");
  home.close();

  for (const ROTE_NOW of ["tomorrow", "2001-02-30", "02/03/2001", "981201600"]) {
    const words = ["shop_call", "addNote", { text: "x" }];
    const { stderr } = await rote.run(words, { env: { ROTE_NOW }, exit: 2 });
    assert.match(stderr, /ROTE_NOW must be a time in ISO 8601/);
  }
  assert.deepEqual(shop.notes, []);
});

Deno.test("ROTE_NOW is the clock of a run, which a resume keeps and its record does not", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  shop.special.gate = () => new Response("{}", { status: 400 });
  const play = writePlay({
    ...MAY_NOTE,
    parameters: [{ name: "since", type: "datetime", default: "now-7d" }],
    steps: {
      gate: call("special", { name: "gate" }),
      tell: call("addNote", { text: "$since @jq{now | todate}" }, { depends_on: ["gate"] }),
    },
  });
  await rote.run(["play", "run", play, "--yes"], { env: { ROTE_NOW: THEN }, exit: 1 });
  shop.special.gate = () => ({});
  await rote.run(["play", "run", play, "--resume", "latest"], { env: { ROTE_NOW: "2030-01-01" } });
  assert.deepEqual(shop.notes, [`2001-01-27T12:00:00Z ${THEN}`]);
  const shown = await rote.data("run", "show", "latest");
  assert.ok(shown.started_at > "2020" && shown.started_at <= shown.finished_at);
});
