import assert from "node:assert/strict";
import { join } from "node:path";
import { readDefinition } from "../../runtime/plays/format/definition.ts";
import { bindParameters } from "../../runtime/plays/format/parameters.ts";
import { Cli, playSource, writeFiles, writePlay } from "../support/cli.ts";
import { exec, TEXTS } from "../support/plays.ts";

const ORIGIN = { folder: "/caller", now: new Date("2026-03-31T12:00:00.500Z") };

function bind(parameter, value) {
  const play = readDefinition(playSource({ parameters: [{ name: "x", ...parameter }] }), "main.ts");
  return bindParameters(play, value === undefined ? {} : { x: value }, ORIGIN).x;
}

Deno.test("every spelling of a parameter gives the same value", () => {
  const nulls = { description: null, example: null, valid_values: null };
  assert.equal(bind({ param_type: "integer", default: "50", ...nulls }), 50);
  assert.equal(bind({ type: "int", default: 50, required: true }), 50);
  assert.equal(bind({ type: "boolean", default: "false", required: "false" }), false);
  assert.equal(bind({ type: "integer", default: "null" }), undefined);
  assert.equal(bind({ type: "integer", default: "" }), undefined);
  assert.equal(bind({ default: "", valid_values: ["a"] }), "");
  assert.throws(() => bind({ required: "true", default: "null" }), /x is required/);
});

Deno.test("a path starts at the caller's folder, whether it is given or a default", () => {
  assert.equal(bind({ type: "path", default: "." }), "/caller");
  assert.equal(bind({ type: "path" }, "./a//b/"), "/caller/a/b");
  assert.equal(bind({ type: "path" }, "~/a"), join(Deno.env.get("HOME"), "a"));
  assert.equal(bind({ type: "path" }, ""), "");
  assert.deepEqual(bind({ type: "list", items: "path", default: ["a", "/b"] }), [
    "/caller/a",
    "/b",
  ]);
});

Deno.test("a list is words with commas or a JSON array, and its items are checked", () => {
  assert.deepEqual(bind({ type: "list" }, " a, b ,"), ["a", "b"]);
  assert.deepEqual(bind({ type: "list" }, ""), []);
  assert.deepEqual(bind({ type: "array" }, '["a,b", "007"]'), ["a,b", "007"]);
  assert.deepEqual(bind({ type: "list", items: "integer" }, "1,12345678901234567890"), [
    1,
    12345678901234567890n,
  ]);
  assert.throws(() => bind({ type: "list" }, "[a,b]"), /must be a list such as/);
  assert.throws(
    () => bind({ type: "list", valid_values: ["a"] }, "a,b"),
    /each item of x must be a, got "b"/,
  );
});

Deno.test("a date is relative to the clock, and one that could mean two days is refused", () => {
  const time = (text) => bind({ type: "datetime" }, text);
  assert.equal(time("now"), "2026-03-31T12:00:00Z");
  assert.equal(time("NOW - 2h + 30m"), "2026-03-31T10:30:00Z");
  assert.equal(time("2026-01-02T03:04:05+01:00"), "2026-01-02T02:04:05Z");
  assert.equal(bind({ type: "date" }, "2024-02-29"), "2024-02-29");
  for (
    const text of ["01/02/2026", "2026-02-30", "now-7", "now-1M", "last week", "2026-01-02T03:04Z"]
  ) {
    assert.throws(() => bind({ type: "date" }, text), /must be a date such as/, text);
  }
});

Deno.test("days begin in the machine's time zone, and jq has the same clock", async () => {
  const parameters = [
    { name: "week", type: "datetime", default: "now-7d" },
    { name: "day", type: "date", default: "today" },
    { name: "midnight", type: "datetime", default: "today" },
  ];
  const steps = { wait: exec(["sleep", "1.1"]), late: exec(["echo", "@wait{now | floor}"]) };
  const body = `out.result({ ...ctx.params, started: ctx.run.started_at,
    late: await ctx.query("late", "[(.stdout.text | fromjson), (now | floor)]") });`;
  const rote = new Cli({ TZ: "Pacific/Kiritimati" });
  const { week, day, midnight, started, late } = await rote.result(
    writePlay({ parameters, steps }, body),
  );
  const second = Math.floor(Date.parse(started) / 1000);
  assert.deepEqual(late, [second, second]);
  assert.equal(Date.parse(week) / 1000, second - 7 * 86_400);
  assert.equal(day, new Date((second + 14 * 3600) * 1000).toISOString().slice(0, 10));
  assert.equal(Date.parse(midnight), Date.parse(`${day}T00:00:00+14:00`));
});

Deno.test("parameters, jq and the body agree on a POSIX time zone, and refuse what is none", async () => {
  const parameters = [{ name: "at", type: "datetime", default: "2026-07-31T11:00" }];
  const steps = { a: exec(["true"]) };
  const body = `out.result([ctx.params.at, new Date(ctx.params.at).getHours(),
    await ctx.query("a", '1785488400 | [., localtime] | map(strflocaltime("%R %z %s %%z"))')]);`;
  const play = writePlay({ parameters, steps }, body);
  const written = "11:00 +0200 1785488400 %z";
  assert.deepEqual(
    await new Cli({ TZ: "CET-1CEST,M3.5.0,M10.5.0/3" }).result(play),
    ["2026-07-31T09:00:00Z", 11, [written, written]],
  );
  const mistyped = new Cli({ TZ: "Europe/Berln" });
  assert.match((await mistyped.run(["play", "run", play], { exit: 2 })).stderr, /TZ=Europe\/Berln/);
  assert.equal(await mistyped.result(writePlay({ steps }, "out.result(1)")), 1);
});

Deno.test("root=. is the caller's folder as a path, and gets a warning as a string", async () => {
  const rote = new Cli();
  writeFiles(rote.cwd, { "mine.txt": "" });
  const play = (type) =>
    writePlay(
      { parameters: [{ name: "root", type }], steps: { a: exec(["ls", "$root"]) } },
      TEXTS("a"),
    );
  const asPath = await rote.run(["run", play("path"), "root=.", "--output=json"]);
  assert.equal(asPath.stdout, '["mine.txt"]\n');
  assert.doesNotMatch(asPath.stderr, /relative/);
  assert.match(
    (await rote.run(["run", play("string"), "root=."])).stderr,
    /root=\. looks like a relative path/,
  );
});

Deno.test("a second run that omits a parameter gets the default, and not the last value", async () => {
  const rote = new Cli();
  const play = writePlay(
    { parameters: [{ name: "a", default: "usual" }] },
    "out.result(ctx.params.a);",
  );
  assert.deepEqual([await rote.result(play, "a=odd"), await rote.result(play)], ["odd", "usual"]);
});

Deno.test("--help after a Play lists its parameters, and a flag for one says how to give it", async () => {
  const rote = new Cli();
  const play = writePlay({
    parameters: [
      { name: "repo", required: true, description: "Which one", example: "alpha" },
      { name: "state", default: "open", valid_values: ["open", "closed"] },
    ],
  });
  const help = await rote.ok("play", "run", play, "--help");
  assert.match(
    help,
    /repo +string +required +Which one \(such as alpha\)\n +state +string +default "open" +\(open or closed\)/,
  );
  assert.match(await rote.fails(2, "run", play, "--repo", "a"), /give a parameter as repo=VALUE/);
});
