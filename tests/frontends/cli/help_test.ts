import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { aliasesOf, NAMES } from "../../../runtime/frontends/cli/help/names.ts";
import { GROUPS, loadCommand } from "../../../runtime/frontends/cli/table.ts";
import { Cli, filesUnder, ROOT } from "../../support/cli.ts";
import { oneIn } from "../../support/depth.ts";

const COMMANDS = await Promise.all(NAMES.map(loadCommand));
const namesOf = ({ name }) => [name, ...aliasesOf(name)];

Deno.test("the path is the command, and the table has every command's file", async () => {
  const folder = join(ROOT, "runtime/frontends/cli");
  const pathOf = (name) => {
    const words = name.replace("ID_", "").toLowerCase().split(" ");
    return join(folder, ...words.length === 1 ? [...words, ...words] : words) + ".ts";
  };
  for (const [name, load] of Object.values(GROUPS).flatMap(Object.entries)) {
    assert.equal(await load(), await import(pathOf(name)), name);
  }
  const files = filesUnder(folder)
    .filter((file) =>
      file.endsWith(".ts") && /^export default /m.test(Deno.readTextFileSync(file))
    );
  assert.deepEqual(files.toSorted(), NAMES.map(pathOf).toSorted());
});

Deno.test("--help explains a command and its aliases, and runs none", async () => {
  const rote = new Cli();
  for (const command of oneIn(4, COMMANDS)) {
    for (const name of namesOf(command)) {
      const help = await rote.ok(...name.replace("ID_", "shop_").split(" "), "--help");
      const flags = Object.keys(command.flags ?? {}).map((flag) => `--${flag}`);
      assert.ok(help.startsWith(`rote ${command.name}`), help);
      for (const part of [command.summary, ...flags, ...command.examples]) {
        assert.ok(help.includes(part), `${name} --help lacks ${part}`);
      }
    }
  }
  assert.ok(!existsSync(rote.home));
});

Deno.test("--help after the first words of some commands lists those and no others", async () => {
  const rote = new Cli();
  const names = COMMANDS.flatMap(namesOf);
  for (const family of new Set(names.flatMap((name) => /^.*(?= )/.exec(name) ?? []))) {
    const help = await rote.ok(...family.split(" "), "--help");
    const rows = help.split("Commands:\n").at(-1).split("\n");
    const below = COMMANDS.flatMap((command) =>
      namesOf(command).find((name) => name.startsWith(`${family} `)) ?? []
    );
    assert.equal(rows.length, below.length, help);
    below.forEach((name, at) => assert.ok(rows[at].startsWith(`  ${name} `), help));
  }
});

Deno.test("short forms have the help of what they stand for", async () => {
  const rote = new Cli();
  for (
    const [line, start] of [
      ["@1 --help", "rote query @N"],
      ["shop_call getOrder {} -h", "rote ID_call OPERATION"],
      ["flow pending --help", "  play pending write"],
      ["help -- -p", "rote parallel"],
    ]
  ) assert.ok((await rote.ok(...line.split(" "))).startsWith(start), line);
  assert.equal(
    await rote.ok("help", "--", "run", "--output", "json", "hello"),
    await rote.ok("run", "hello", "--help"),
  );
});

Deno.test("the overview is short and points to rote how, and --all has every summary", async () => {
  const rote = new Cli();
  const [overview, all] = [await rote.ok(), await rote.ok("help", "--all")];
  assert.equal(await rote.ok("--help"), overview);
  assert.match(overview, /^.*rote how\n[^]*^Credentials: token set\|list/m);
  assert.ok(overview.length < 2600, `${overview.length}`);
  for (const [title, group] of Object.entries(GROUPS)) {
    for (const { name, summary } of COMMANDS.filter(({ name }) => name in group)) {
      const row = overview.split("\n").find((line) => line.startsWith(`${title}: `));
      assert.ok(row.split(/[ ,|]/).includes(name.split(" ").at(-1)), name);
      assert.ok(all.includes(summary), name);
    }
  }
});

Deno.test("a mistaken command gets the one that was meant, at any depth", async () => {
  const rote = new Cli();
  for (
    const [line, message] of [
      ["play pending sav", /no command sav; did you mean save\?\nhint: rote help play pending\n$/],
      ["play pending sav --help", /did you mean save\?/],
      ["play pending", /play pending needs one of write, save, /],
      ["adapter catalog --yes", /adapter catalog needs one of search, /],
      ["compile", /did you mean play compile\?\nhint: rote help\n$/],
      ["serch x", /did you mean .*play search/],
      ["flow save", /did you mean pending save\?/],
      ["PLAY list", /did you mean play\?/],
      ["shop call getOrder", /did you mean shop_call\?/],
      ["my-shop-batch-call", /did you mean my-shop_batch_call\?/],
      ["probe", /did you mean ID_probe\?/],
      ["help xyzzy", /there is no command xyzzy\n/],
    ]
  ) assert.match(await rote.fails(2, ...line.split(" ")), message);
});
