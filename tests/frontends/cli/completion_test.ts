import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { Home } from "../../../runtime/base/home.ts";
import { candidatesFor } from "../../../runtime/frontends/cli/completion/candidates.ts";
import { aliasesOf, NAMES } from "../../../runtime/frontends/cli/help/names.ts";
import { loadCommand } from "../../../runtime/frontends/cli/table.ts";
import { BIN, Cli, execute, playSource, scratch, writeFiles } from "../../support/cli.ts";
import { testNeeding } from "../../support/needs.ts";
import { Shop } from "../../support/servers.ts";

const ODD_NAME = "odd $(touch ran) `touch ran`; 'x' *";

/** A home with the adapter "shop", the workspace "w" and three Plays. */
async function furnished() {
  await using shop = new Shop();
  const rote = await new Cli({ HOME: scratch() }).connect(shop);
  const parameters = [{ name: "customer", description: "Whose: $(touch ran)" }, { name: "limit" }];
  writeFiles(rote.home, {
    "flows/orders/main.ts": playSource({ name: "orders", parameters }),
    "flows/odd/main.ts": playSource({ name: ODD_NAME }),
    "flows/team/main.ts": playSource({ name: "team:digest" }),
  });
  writeFiles(rote.cwd, { "spec file.yaml": "" });
  rote.env.PATH = `${dirname(BIN)}:${Deno.env.get("PATH")}`;
  return rote;
}

async function offered(rote, line) {
  const { candidates } = await rote.data("completion", "fish", "--line", line);
  return candidates.map(({ name }) => name).join(" ");
}

Deno.test("every command, alias and flag of the table is offered, with no home", async () => {
  const home = new Home(join(scratch(), "home"));
  const offers = async (before, word) => {
    const candidates = await candidatesFor(home, [...before, word.slice(0, -1)]);
    assert.ok(candidates.some(({ name }) => name === word), [...before, word].join(" "));
  };
  for (const { name, flags = {} } of await Promise.all(NAMES.map(loadCommand))) {
    for (
      const words of [name, ...aliasesOf(name)].map((one) => one.replace("ID_", "a_").split(" "))
    ) {
      if (!name.startsWith("ID_")) await offers(words.slice(0, -1), words.at(-1));
      for (const flag of [...Object.keys(flags), "json"]) await offers(words, `--${flag}`);
      await candidatesFor(home, [...words, ""]);
    }
  }
  await offers(["play", "run"], "hello");
  await offers(["run", "git-digest"], "since=");
  assert.ok(!existsSync(home.root));
});

Deno.test("live names are offered where they fit, wherever flags stand", async () => {
  const rote = await furnished();
  for (
    const [line, names] of [
      ["rote sho", "shop_probe shop_call shop_batch_call"],
      ["A=1 bin/rote -w w shop_call --confirm x list", "listOrders listNotes"],
      ["rote shop_probe get", "getOrder"],
      ["rote adapter info ", "shop"],
      ["rote adapter new open-m", "open-meteo"],
      ["rote -p ", ""],
      ["rote -p POST ", "adapter/shop"],
      ["rote ls --workspace=", "--workspace=w"],
      ["rote flow pending save ", "w"],
      ["rote run --output json or", "orders"],
      ["rote run li", "list"],
      ["rote deno run 'orders' limit=2 ", "customer="],
      ["rote run flows/absent.ts ", ""],
      ["rote play bump orders m", "major minor"],
      ["rote guidance typescript ", "essential flow-creation"],
      ["rote machine drift le", "levels"],
      ["rote help play pending sa", "save"],
      ["rote proc run -- git --", ""],
      ["rote nonsense ", ""],
    ]
  ) assert.equal(await offered(rote, line), names, line);
});

Deno.test("a damaged store costs only its own names, and an unknown shell is refused", async () => {
  const rote = new Cli();
  writeFiles(rote.home, { "adapters/shop.db": "not a database".repeat(99) });
  assert.equal(await offered(rote, "rote ho"), "how");
  assert.match(await rote.fails(2, "completion", "zhs"), /must be bash, zsh or fish/);
});

/** What is typed, and the words that the shell then has. */
const TYPED = [
  ["rote play pend\tsa\t\t", ["play", "pending", "save", "w"]],
  ["rote shop_c\tgetO\t--dry\t", ["shop_call", "getOrder", "--dry-run"]],
  ["rote run ord\tcu\tada --output=j\t", ["run", "orders", "customer=ada", "--output=json"]],
  ["rote run od\t", ["run", ODD_NAME]],
  ["rote run team:d\t", ["run", "team:digest"]],
  ["rote run 'ord\t", ["run", "orders"]],
  ["rote adapter new x spe\t", ["adapter", "new", "x", "spec file.yaml"]],
];

const SHELLS = {
  bash: ["bash --norc", 'eval "$(rote completion bash)"'],
  zsh: ["zsh -f", 'bindkey -e; autoload compinit; compinit -uD; eval "$(rote completion zsh)"'],
  fish: ["fish --no-config", "rote completion fish | source"],
};

for (const [shell, [start, setup]] of Object.entries(SHELLS)) {
  // setpriv stands for util-linux, whose script takes these options.
  testNeeding([shell, "script", "setpriv"], `Tab completes in ${shell}, as text`, async () => {
    const rote = await furnished();
    // Ctrl-A goes to the start of the line, to have its words printed and not run.
    const lines = TYPED.map(([keys]) => `${keys}\x01printf '%s\\n' >> words \n`);
    const { stdout } = await execute("script", ["--quiet", "--command", start, "/dev/null"], {
      cwd: rote.cwd,
      env: { ...rote.env, SHELL: "/bin/sh", TERM: "vt100", ROTE_OUTPUT_MODE: "" },
      stdin: [`${setup}\n`, ...lines, "exit\n"].join(""),
      signal: AbortSignal.timeout(120_000),
    });
    const words = Deno.readTextFileSync(join(rote.cwd, "words")).trimEnd().split("\n");
    assert.deepEqual(words, TYPED.flatMap(([, expected]) => ["rote", ...expected]), stdout);
    assert.ok(!existsSync(join(rote.cwd, "ran")));
  });
}
