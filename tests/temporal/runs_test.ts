import assert from "node:assert/strict";
import { Site } from "../support/browser.ts";
import { Cli, filesHolding, playSource, scratch, writePlay } from "../support/cli.ts";
import {
  call,
  eventually,
  MAY_NOTE,
  sh,
  statusesOf,
  uniqueSleep,
  when,
  writeTypeScript,
} from "../support/plays.ts";
import { jsonText } from "../support/servers.ts";
import { click, open, read } from "../support/services/sites.ts";
import { fleetTest } from "../support/temporal.ts";

const ALL = `out.result(Object.fromEntries(NAMES.map((name) => {
  const { status, output } = ctx.step(name).outcome;
  return [name, output.body ?? status];
})));`;
const playOf = (steps, front = {}, files = {}) =>
  writePlay({ steps, ...front }, ALL.replace("NAMES", JSON.stringify(Object.keys(steps))), files);
const range = (count) => `@jq{[range(${count})]}`;

fleetTest("two workers in homes of their own", async (fleet, test) => {
  const { shop, client } = fleet;
  const homes = [await fleet.home(), await fleet.home()];
  const author = await fleet.home();
  const { key } = await author.data("registry", "key");
  for (const home of homes) await fleet.worker(home, "--trust", key);
  const approved = async (play) => {
    for (const home of homes) await home.ok("play", "approve", play);
    return play;
  };
  const sameAsHere = async (play, ...words) => {
    const printed = (rote, ...more) =>
      rote.ok("play", "run", play, ...words, ...more, "--output=json");
    await approved(play);
    assert.equal(await printed(client, "--temporal", fleet.address), await printed(homes[0]));
  };

  await test.step("run only what their operator has approved, as it was then", async () => {
    const play = playOf({ notes: call("listNotes") });
    assert.match(
      (await fleet.run(play, { exit: 5, flags: ["--yes"] })).error.message,
      /not approved/,
    );
    await fleet.run(await approved(play));
    Deno.writeTextFileSync(play, "// more", { append: true });
    await fleet.run(play, { exit: 5 });
    assert.equal(shop.calls.length, 1);
    assert.match(await client.fails(2, ...fleet.words(play, "--no-sandbox")), /does not apply/);
  });

  await test.step("or what a trusted key has signed", async () => {
    const play = playOf({ add: call("addNote", { text: "signed" }) }, MAY_NOTE);
    const packed = async (rote) => (await rote.data("play", "pack", play)).path;
    assert.match(
      (await fleet.run(await packed(await fleet.home()), { exit: 5 })).error.message,
      /--trust/,
    );
    await fleet.run(await packed(author));
    assert.deepEqual(shop.notes.splice(0), ["signed"]);
  });

  await test.step("hold answers to the recording, which they never saw", async () => {
    shop.special.jobs = () => [{ state: "open" }];
    await author.ok("init", "jobs");
    await author.ok(await author.call("special", { name: "jobs" }), 'map(.state == "open")');
    await author.ok("play", "compile", "jobs", "--name", "jobs", "--const", "all");
    const { path } = await author.data("play", "pack", "jobs");
    assert.deepEqual((await fleet.run(path)).data.result, [true]);
    shop.special.jobs = () => [{ phase: "open" }];
    assert.match((await fleet.run(path, { exit: 3 })).error.message, /\.\[0\]\.state is missing/);
  });

  await test.step("give the local engine's result", async () => {
    shop.special.big = () => jsonText('{"id":12345678901234567890}');
    const inner = playSource({
      parameters: [{ name: "who" }],
      steps: {
        list: call("listOrders", { customer: "$who" }),
        each: call("getOrder", { id: "$id" }, { depends_on: ["list"], for_each: ".items" }),
      },
    }, 'out.result(await ctx.query("each", "map(.label)"));');
    const people = JSON.stringify(
      Array.from({ length: 18 }, (_, at) => ["ada", "bo", "cy"][at % 3]),
    );
    const play = playOf({
      big: call("special", { name: "big" }),
      one: call("getOrder", { id: "$first-@big{.id}" }),
      never: call("listNotes", {}, when({ param: "first" }, "eq", "other")),
      after: call("listNotes", {}, { depends_on: ["never"] }),
      all: {
        type: "play",
        play: scratch({ "main.ts": inner }),
        params: { who: "$item" },
        for_each: `@jq{${people}}`,
      },
      last: call("getOrder", { id: "$item" }, { depends_on: ["all"], for_each: "flatten" }),
    }, { parameters: [{ name: "first" }] });
    await sameAsHere(play, "first=é");
    assert.equal(await client.ok("run", "output", "latest", "big"), '{"id":12345678901234567890}');
  });

  await test.step("pause at a question, and go on by the clock that the run began with", async () => {
    const play = await approved(playOf({
      word: { type: "ask", question: "Which word?", data: { year: "@jq{now | gmtime[0]}" } },
      add: call("addNote", { text: "@word{.} @jq{now | gmtime[0]}" }),
    }, MAY_NOTE));
    const { data, error } = await client.reply(fleet.words(play), {
      exit: 7,
      env: { ROTE_NOW: "2001-06-01" },
    });
    assert.deepEqual([data.status, error.questions[0].data], ["paused", { year: 2001 }]);
    await client.ok("play", "run", play, "--resume", data.run_id, "--answer", "word=odyssey");
    assert.deepEqual(shop.notes.splice(0), ["odyssey 2001"]);
  });

  await test.step("start no write after a stop, in a child workflow either", async () => {
    const underWay = Promise.withResolvers();
    shop.special.gate = () => underWay.promise;
    const hasStopped = async () =>
      (await client.data("run", "show")).steps.gate?.status === "stopped";
    const stop = underWay.promise.then(() => eventually(hasStopped));
    shop.special.slow = () => (underWay.resolve({ open: false }), stop.then(() => ({})));
    const inner = playSource({
      ...MAY_NOTE,
      steps: {
        slow: call("special", { name: "slow" }),
        add: call("addNote", { text: "x" }, { after: ["slow"] }),
      },
    });
    const play = await approved(playOf({
      gate: call("special", { name: "gate" }, { expect: [".open"] }),
      all: {
        type: "play",
        play: scratch({ "main.ts": inner }),
        for_each: range(17),
        max_concurrency: 1,
      },
    }));
    const running = fleet.follow(play);
    await eventually(() => running.hasEnded);
    assert.match(running.said, /stopped at the step gate/);
    const { error } = await fleet.run(play, { exit: 7, flags: ["--resume", "latest"] });
    assert.partialDeepStrictEqual(error, { code: "not_demonstrated", step: "gate" });
    assert.deepEqual(shop.notes, []);
  });

  await test.step("keep steps that share files or a browser together", async () => {
    await sameAsHere(writePlay({
      steps: {
        make: sh("echo $1 > file-$1", { for_each: range(20) }, "$item"),
        count: sh("cat file-* | sort -n", { depends_on: ["make"] }),
      },
    }, 'out.result(await ctx.query("count", ".stdout.text"));'));
    await using site = new Site({ "/": () => '<a href="/two">Next</a>', "/two": () => "<p>There" });
    const steps = { open: open(site.url), go: click("link", "Next"), read: read("text") };
    await sameAsHere(writePlay({ steps }, 'out.result(await ctx.query("read", "."));'));
  });

  await test.step("run a script Play where its run began, and record its calls", async () => {
    const front = { metadata: { requires_endpoints: ["adapter/shop"] } };
    await sameAsHere(
      writeTypeScript(front, 'out.result(await shop.call("getOrder", { id: "f" }));'),
    );
    assert.match(await client.ok("run", "output", "latest", "@1"), /label of f/);
    const { run_id: id } = await client.data("run", "show");
    const { events } = JSON.parse(
      (await fleet.cli("workflow", "show", "-w", id, "-o", "json")).stdout,
    );
    const last = events.findLast((event) => event.activityTaskScheduledEventAttributes);
    assert.match(last.activityTaskScheduledEventAttributes.taskQueue.name, /^rote@/);
  });

  await test.step("pass a status and its item from one step to the next", async () => {
    shop.special.here = () => Response.json({ id: 1 }, { headers: { etag: "v1" } });
    shop.special.gone = () => jsonText('{"message":"no"}', 404);
    const list = call("listOrders", { customer: "ada" });
    const loop = { depends_on: ["list"], for_each: '["here", "gone"]', ok_status: [404] };
    const text = '@look{$http | map(.headers.etag // "\\(.item) \\(.status)") | join(" and ")}';
    const steps = {
      list,
      look: call("special", { name: "$item" }, loop),
      order: call("getOrder", { id: text }, { depends_on: ["look"] }),
    };
    const play = await approved(playOf(steps));
    const { order } = await client.result(play, "--temporal", fleet.address);
    assert.equal(order.id, "v1 and gone 404");
  });

  await test.step("take responses and fan-outs past Temporal's limits", async () => {
    shop.special.long = () => ({ text: "x".repeat(5_000_000) });
    shop.special.list = () =>
      Array.from({ length: 110 }, (_, at) => ({ id: `order-${at}`, more: "x".repeat(230) }));
    const play = writePlay({
      steps: {
        long: call("special", { name: "long" }),
        list: call("special", { name: "list" }),
        each: call("getOrder", { id: "$id" }, { depends_on: ["list"], for_each: "." }),
      },
    }, 'out.result([await ctx.query("long", ".text"), await ctx.query("each", "map(.id)")]);');
    await sameAsHere(play, "--max-concurrency=100");
    const { run_id: id } = await client.data("run", "show");
    const batch = await fleet.cli("workflow", "show", "-w", `${id}/1`, "-o", "json");
    assert.equal((await fleet.cli("workflow", "describe", "-w", `${id}/2`)).code, 0);
    const takers = batch.stdout.matchAll(
      /"activityTaskStartedEventAttributes":[^}]*"identity": *"([^"]+)"/g,
    );
    assert.equal(new Set([...takers].map(([, identity]) => identity)).size, 2);
  });

  await test.step("are not thought idle by a client that has another shared folder", async () => {
    const play = await approved(playOf({ long: call("special", { name: "long" }) }));
    const said = await client.fails(1, ...fleet.words(play, "--shared", scratch()));
    assert.match(said, /has started, so do not start it again[^]*cannot read from the shared/);
    await client.ok("run", "show", "latest", "--shared", fleet.shared);
  });

  await test.step("go on from a failure, and repeat nothing that is done", async () => {
    shop.special.late = () => jsonText("{}", 404);
    const play = await approved(playOf({
      add: call("addNote", { text: "$item" }, { for_each: '@jq{["a","b"]}' }),
      file: sh("echo kept > file"),
      late: call("special", { name: "late" }, { depends_on: ["add", "file"] }),
      show: sh("cat file", { depends_on: ["late"] }),
    }, MAY_NOTE));
    assert.equal(statusesOf((await fleet.run(play, { exit: 1 })).data).show, "blocked");
    shop.special.late = () => ({});
    const data = await client.data("run", "resume");
    assert.deepEqual(Object.values(statusesOf(data)), [
      "restored",
      "restored",
      "completed",
      "completed",
    ]);
    assert.deepEqual([shop.notes.splice(0).length, data.result.show.stdout.text], [2, "kept\n"]);
    assert.equal((await client.data("run", "show")).writes.length, 4);
  });

  await test.step("stop a loop at a failed item, in a child workflow too", async () => {
    shop.special.item1 = () => jsonText("{}", 404);
    shop.special.item0 = () => ({});
    for (const count of [3, 250]) {
      const loop = { for_each: range(count), max_concurrency: 1 };
      const play = await approved(playOf({ each: call("special", { name: "item$item" }, loop) }));
      const before = shop.calls.length;
      const { error } = await fleet.run(play, { exit: 1 });
      assert.match(error.message, new RegExp(`1 of ${count} items failed, and ${count - 2} w`));
      assert.equal(shop.calls.length - before, 2);
    }
  });

  await test.step("are not resumed from a copy that lacks a later resume", async () => {
    shop.special.late = () => jsonText("{}", 404);
    const play = await approved(playOf({
      late: call("special", { name: "late" }),
      add: call("addNote", { text: "once" }, { depends_on: ["late"] }),
    }, MAY_NOTE));
    const { run_id: id } = (await fleet.run(play, { exit: 1 })).data;
    shop.special.late = () => ({});
    await fleet.ended(id, homes[0]);
    await homes[0].ok("run", "resume", id);
    await fleet.ended(id, homes[1]);
    for (const rote of [client, homes[1]]) {
      assert.match(await rote.fails(2, "run", "resume", id), /resumed from another home/);
    }
    assert.deepEqual(shop.notes.splice(0), ["once"]);
  });

  await test.step("can be left, watched from another home, and cancelled", async () => {
    const play = await approved(playOf({
      first: call("listNotes"),
      wait: sh("sleep 600", { depends_on: ["first"] }),
      add: call("addNote", { text: "late" }, { depends_on: ["wait"] }),
    }, MAY_NOTE));
    const { run_id: id } = (await fleet.run(play, { flags: ["--detach"] })).data;
    const other = fleet.configured(new Cli());
    await eventually(async () =>
      (await other.data("run", "show", id, "--temporal", fleet.address)).steps.first?.status ===
        "completed"
    );
    await client.ok("run", "cancel", id);
    assert.equal((await fleet.ended(id, other)).status, "interrupted");
    assert.deepEqual([(await fleet.ended(id)).steps.add.status, shop.notes], ["blocked", []]);
  });

  await test.step("stop the work of a terminated workflow, and keep what it had done", async () => {
    const { seconds, count } = uniqueSleep();
    const play = await approved(playOf({
      add: call("addNote", { text: "early" }),
      wait: sh(`sleep ${seconds}`, { depends_on: ["add"] }),
    }, MAY_NOTE));
    const { run_id: id } = (await fleet.run(play, { flags: ["--detach"] })).data;
    await eventually(() => count() > 0);
    await fleet.cli("workflow", "terminate", "-w", id);
    const { status, steps } = await fleet.ended(id);
    assert.deepEqual([status, steps.add?.status], ["interrupted", "completed"]);
    await client.fails(6, "run", "resume", id);
    await eventually(() => count() === 0);
    assert.deepEqual(shop.notes.splice(0), ["early"]);
  });

  await test.step("run what a schedule starts, until it is paused", async () => {
    const play = await approved(
      playOf({ one: call("getOrder", { id: "$id" }) }, { parameters: [{ name: "id" }] }),
    );
    const at = ["--temporal", fleet.address];
    const listed = async () => (await client.data("schedule", "list", ...at)).schedules;
    await client.fails(2, "schedule", "add", "bad", play, "id=s", "--cron", "every day", ...at);
    await client.ok("schedule", "add", "often", play, "id=s", "--every", "1s", ...at);
    await client.fails(2, "schedule", "add", "often", play, "id=s", "--cron", "0 6 * * *", ...at);
    await eventually(async () => (await listed())[0]?.runs.length > 0);
    await client.ok("schedule", "pause", "often", ...at);
    const [{ paused, runs }] = await listed();
    const { result, parameters } = await fleet.ended(runs[0]);
    assert.deepEqual([paused, result.one.label, parameters], [true, "label of s", { id: "s" }]);
    await client.ok("schedule", "remove", "often", ...at);
    assert.deepEqual(await listed(), []);
    await client.fails(2, "schedule", "pause", "often", ...at);
  });

  await test.step("let no secret into a history or the shared folder", async () => {
    shop.special.echo = ({ headers }) => ({ sent: headers.get("authorization") });
    const play = await approved(playOf({
      echo: call("special", { name: "echo" }),
      told: sh('echo "$T"; echo "$T" >&2; exit 1', { secrets: { T: "shop" } }),
    }, { parameters: [{ name: "any", default: "" }] }));
    const { run_id: id } = (await fleet.run(play, { exit: 1 })).data;
    assert.match(
      await homes[0].fails(2, ...fleet.words(play, `any=${shop.token}`)),
      /would keep it/,
    );
    let histories;
    await eventually(async () =>
      (histories = await fleet.histories()).some((text) => text.includes(id))
    );
    assert.ok(histories.some((text) => text.includes("Bearer ")));
    assert.ok(!histories.some((text) => text.includes(shop.token)));
    assert.deepEqual(
      [fleet.shared, client.home].flatMap((folder) => filesHolding(folder, shop.token)),
      [],
    );
  });
}, ["bwrap", "chromium"]);
