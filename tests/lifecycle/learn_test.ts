import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { Home } from "../../runtime/base/home.ts";
import { recordingFor } from "../../runtime/lifecycle/compile/compile_play.ts";
import { readDemonstration, readIndex } from "../../runtime/lifecycle/compile/demonstrations.ts";
import { addOutputs } from "../../runtime/lifecycle/compile/recording.ts";
import { lineDiff } from "../../runtime/lifecycle/learning/line_diff.ts";
import { Workspace } from "../../runtime/workspace/workspace.ts";
import { Cli, filesHolding, filesUnder } from "../support/cli.ts";
import { jsonText, parameter, Shop } from "../support/servers.ts";
import { connected, edit, install, recordFirstOrder } from "./setup.ts";

/** The Play p, from the workspace w. */
async function compiled(...flags) {
  const { shop, rote } = await connected();
  await recordFirstOrder(rote);
  const { path } = await rote.data(
    "play",
    "compile",
    "--name",
    "p",
    "--params",
    "customer",
    ...flags,
  );
  const snapshot = () =>
    filesUnder(dirname(path)).sort().map((file) => [file, Deno.readTextFileSync(file)]);
  return { shop, rote, path, snapshot, [Symbol.asyncDispose]: () => shop[Symbol.asyncDispose]() };
}

Deno.test("a demonstration is kept as it was recorded, for its owner alone, and is never shared", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  // Its line breaks and its characters of four bytes lie across the pieces in which it is written.
  shop.special.big = () =>
    jsonText(`{\n"n": 12345678901234567890, "text": "${"😀é".repeat(300_000)}"}`);
  await rote.ok(await rote.call("special", { name: "big" }), ".n");
  await rote.ok(await rote.call("getOrder", { id: "@1{.n}" }), ".label");
  const folder = dirname((await rote.data("play", "compile", "--name", "p")).path);
  const home = new Home(rote.home);
  const { recording } = await readDemonstration(
    { home, folder },
    readIndex(folder).demonstrations[0],
  );
  await addOutputs(recording, { home });
  const { replayed: _none, ...original } = await recordingFor("p", new Workspace(home, "w"));
  assert.deepEqual(recording, original);
  home.close();
  const modes = filesUnder(join(folder, ".rote")).map((file) => Deno.statSync(file).mode & 0o777);
  assert.deepEqual(new Set(modes), new Set([0o600]));
  assert.match(Deno.readTextFileSync(join(folder, ".gitignore")), /^\.rote\/$/m);
  await rote.ok("export", "out/");
  assert.equal(existsSync(join(rote.cwd, "out/.rote")), false);
});

Deno.test("play learn", async (test) => {
  await using made = await compiled("--description", "The first order");
  const { rote, path, snapshot } = made;
  const learn = (...words) => rote.data("play", "learn", "p", ...words);

  await test.step("leaves a released Play alone if there is nothing new", async () => {
    made.shop.orders.di = ["d1", "d2"];
    edit(path, "The first order", "The label of the first order");
    edit(path, "Whose orders", "The buyer");
    for (const customer of ["bo", "di"]) await rote.ok("play", "run", "p", customer);
    await rote.ok("play", "bump", "p", "minor");
    await rote.ok("play", "release", "p");
    const released = Deno.readTextFileSync(path);
    assert.equal((await learn()).changed, false);
    assert.equal(Deno.readTextFileSync(path), released);
  });

  await test.step("shows what would change, and changes nothing, in a dry run", async () => {
    await rote.ok(await rote.call("addNote", { text: "@2{.label}" }), ".count");
    const before = snapshot();
    const text = await rote.ok("play", "learn", "p", "--dry-run");
    assert.match(text, /new step +add_note[^]*\+ +method: addNote/);
    assert.deepEqual(snapshot(), before);
  });

  await test.step("reads the workspace again, keeps the labels, and earns no trust", async () => {
    const { changes, unreleased, demonstrations } = await learn();
    assert.deepEqual([changes.steps.added, unreleased, demonstrations.length], [
      ["add_note"],
      true,
      1,
    ]);
    assert.match(
      Deno.readTextFileSync(path),
      /The label of the first order[^]*The buyer[^]*version: 0.2.0[^]*status: draft/,
    );
    await rote.fails(5, "play", "run", "p", "bo");
    assert.match(await rote.fails(2, "play", "release", "p"), /has had 0/);
    assert.equal(filesUnder(join(dirname(path), ".rote/demonstrations")).length, 2);
  });

  await test.step("replaces a hand edit only with --force, and keeps a copy", async () => {
    edit(path, " * steps:", " * # Mind the limit.\n * steps:");
    const [edited, before] = [Deno.readTextFileSync(path), snapshot()];
    assert.match(
      await rote.fails(2, "play", "learn", "p"),
      /main.ts of p was edited[^]*\+ # Mind the limit/,
    );
    assert.deepEqual(snapshot(), before);
    const { copies } = await learn("--force");
    assert.equal(Deno.readTextFileSync(join(copies, "main.ts")), edited);
    assert.doesNotMatch(Deno.readTextFileSync(path), /Mind the limit/);
    assert.match(Deno.readTextFileSync(path), /The buyer/);
  });

  await test.step("changes nothing if the compile fails, or a demonstration is unknown", async () => {
    const before = snapshot();
    await rote.ok("skip", "@1");
    await rote.fails(2, "play", "learn", "p");
    assert.match(await rote.fails(2, "play", "learn", "p", "--drop", "x"), /it has w/);
    assert.match(await rote.fails(2, "play", "learn", "p", "--drop", "w"), /no demonstration/);
    assert.deepEqual(snapshot(), before);
  });

  await test.step("needs no workspace, and takes no other of the same name for it", async () => {
    await rote.ok("workspace", "remove", "w");
    assert.equal((await learn()).changed, false);
    await rote.ok("init", "w");
    await rote.call("listNotes");
    assert.equal((await learn()).changed, false);
  });

  await test.step("keeps what play bless has pinned", async () => {
    made.shop.spec.paths["/orders"].get.parameters.push(parameter("page", "query"));
    await rote.ok("play", "bless", "p");
    assert.equal((await learn()).changed, false);
  });

  await test.step("refuses demonstrations that are damaged or from a newer rote", async () => {
    const folder = dirname(path);
    const payloads = filesUnder(folder).find((file) => file.endsWith(".payloads"));
    Deno.truncateSync(payloads, 5);
    assert.match(await rote.fails(2, "play", "learn", "p"), /w in .* is damaged[^]*--drop w/);
    await rote.ok("init", "again");
    await recordFirstOrder(rote);
    assert.deepEqual((await learn("again", "--drop", "w")).changes.steps.removed, ["add_note"]);
    edit(join(folder, ".rote/demonstrations.json"), '"format":1', '"format":2');
    assert.match(await rote.fails(2, "play", "learn", "p"), /newer rote/);
  });

  await test.step("gives the way out for a Play with no demonstrations", async () => {
    Deno.removeSync(join(dirname(path), ".rote"), { recursive: true });
    assert.match(
      await rote.fails(2, "play", "learn", "p", "again"),
      /rote play compile OLD_WORKSPACE again --name p --force/,
    );
    install(rote, "by-hand");
    assert.match(await rote.fails(2, "play", "learn", "by-hand", "w"), /compile OLD_WORKSPACE w/);
  });
});

Deno.test("a credential stays sealed in a demonstration, and what a template declared stays too", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  const password = "c0rrect-h0rse-9731";
  await rote.ok("set", "who=ada");
  await rote.call("addNote", { text: "$who", extra: { password } });
  await rote.ok(
    "play",
    "template",
    "create",
    "--name",
    "p",
    "--workspace",
    "w",
    "--tag",
    "notes",
    "--param",
    "who:string:true",
  );
  await rote.ok(await rote.call("listNotes"), "length");
  const { path, changed } = await rote.data("play", "learn", "p", "--param", `pin=${password}`);
  assert.ok(changed);
  assert.match(
    Deno.readTextFileSync(path),
    /name: who\n.*string\n.*required: true[^]*name: pin[^]*tags: \[notes\]/,
  );
  await rote.ok("workspace", "remove", "w");
  assert.equal((await rote.data("play", "learn", "p")).changed, false);
  assert.deepEqual(filesHolding(rote.home, password), []);
});

Deno.test("a diff has the fewest lines that turn one text into the other", () => {
  assert.deepEqual(lineDiff("a\nb\nc\nd\n", "a\nx\nc\nd\ne\n"), ["- b", "+ x", "+ e"]);
  assert.deepEqual(lineDiff("a\n", "a\na\n"), ["+ a"]);
  assert.deepEqual(lineDiff("a\nb\n", "a\n"), ["- b"]);
  assert.deepEqual(lineDiff("", "a"), ["+ a"]);
});
