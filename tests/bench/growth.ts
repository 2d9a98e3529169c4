/**
 * Times commands at a usual size and at ten times that. Words choose among the cases:
 * `deno run -A tests/bench/growth.ts plays fan-out`. The case `memory` measures what compiling holds.
 */
import { Rote } from "../../mod.ts";
import { Home } from "../../runtime/base/home.ts";
import { findRun } from "../../runtime/engine/runs/history.ts";
import { RunRecord } from "../../runtime/engine/runs/record.ts";
import { Workspace } from "../../runtime/workspace/workspace.ts";
import { BIN, Cli, playSource, writeFiles } from "../support/cli.ts";
import { call } from "../support/plays.ts";
import { jsonText, Shop } from "../support/servers.ts";
import { median, peakOfAll, printRow, timed, times, timeText } from "./measure.ts";

/** A command is repeated until it has had this long, or this many runs. */
const [ENOUGH_MS, MAX_RUNS] = [6000, 21];
const GET = ["shop_call", "getOrder", '{"id":"x"}'];
const COMPILE = ["play", "compile", "--const", "all", "--force"];

function install(rote, name, steps, body) {
  const description = `Reports on the orders of ${name.replace("-", " ")}`;
  const metadata = { status: "released", execution_model: "steps_with_presentation" };
  writeFiles(rote.home, {
    [`flows/${name}/main.ts`]: playSource({ name, description, metadata, steps }, body),
  });
}

/** Each order names the next, and the trace follows them. */
async function recordChain(rote, shop, length, argumentFor) {
  const idOf = (at) => `ord_${(at * 2654435761 % 2 ** 32).toString(16).padStart(8, "7")}`;
  const next = new Map(times(length, (at) => [idOf(at), idOf(at + 1)]));
  const { answer } = shop;
  shop.answer = (request) => {
    const id = request.path.split("/").at(-1);
    return next.has(id) ? { id, state: "open", next: next.get(id) } : answer(request);
  };
  using library = new Rote({ home: rote.home });
  for (const [name, argument] of Object.entries(argumentFor)) {
    const workspace = library.workspace(name);
    let id = idOf(0);
    while (true) {
      const done = await workspace.call("shop", "getOrder", { id });
      if (done.id === length) break;
      id = argument(done);
    }
  }
}

const CASES = {
  "responses": [10_000, async (rote, size) => {
    await rote.call("listOrders", { customer: "ada" });
    const home = new Home(rote.home);
    const workspace = new Workspace(home, "w");
    const model = workspace.response(1);
    for (let at = 2; at <= size; at++) {
      const items = times(20, (line) => ({ id: `order-${at}-${line}`, note: "a few words" }));
      workspace.record({ ...model, arguments: { customer: `c${at}` } }, JSON.stringify({ items }));
    }
    home.close();
    install(rote, "one", { order: call("getOrder", { id: "x" }) });
    return {
      "call": GET,
      "query": ["@500", ".items[0].id", "-s", "id"],
      "probe": ["shop_probe", "list orders"],
      "proc run": ["proc", "run", "--", "true"],
      "play run": ["run", "one"],
      "ls": ["ls"],
      "workspace health": ["workspace", "health"],
    };
  }],
  "steps": [1000, async (rote, size, shop) => {
    await recordChain(rote, shop, size, {
      linked: ({ id }) => `@${id}{.next}`,
      pasted: ({ payload }) => payload.next,
    });
    shop.orders.many = times(size - 1, (at) => `order-${at}`);
    using library = new Rote({ home: rote.home });
    const looped = library.workspace("looped");
    await looped.call("shop", "listOrders", { customer: "many" });
    for (const id of shop.orders.many) await looped.call("shop", "getOrder", { id });
    return {
      "compile, a loop made by hand": [...COMPILE, "-w", "looped"],
      "compile, with references": [...COMPILE, "-w", "linked"],
      "compile, with pasted values": [...COMPILE, "-w", "pasted"],
      "play run": ["run", "linked"],
      "play lint": ["play", "lint", "linked"],
    };
  }],
  "fan-out": [10_000, async (rote, size, shop) => {
    shop.orders.many = times(size, (at) => `order-${at}`);
    // A list of so round a length would be taken for one that the server has cut.
    await rote.ok("adapter", "set", "shop", "paging", { listOrders: { next: "null" } });
    await rote.call("listOrders", { customer: "many" });
    return {
      "call --for-each": ["shop_call", "getOrder", '{"id":"$id"}', "--for-each", "@1 .items[]"],
      "compile": [...COMPILE, "--result", "@2 length"],
      "play run": ["run", "w"],
      "run show": ["run", "show", "latest"],
    };
  }],
  "adapters": [100, async (rote, size, shop) => {
    using library = new Rote({ home: rote.home });
    for (let at = 1; at < size; at++) {
      await library.addAdapter(`other${at}`, shop.specUrl, { auth: "bearer" });
      await library.setToken(`other${at}`, `secret-${crypto.randomUUID()}`);
    }
    install(rote, "one", { order: call("getOrder", { id: "x" }) });
    return {
      "call": GET,
      "probe": ["shop_probe", "list orders"],
      "play run": ["run", "one"],
      "explore": ["explore", "list orders"],
      "adapter list": ["adapter", "list"],
    };
  }],
  "plays": [5000, async (rote, size) => {
    for (let at = 0; at < size; at++) {
      install(rote, `customer-${at}`, { order: call("getOrder", { id: `o${at}` }) });
    }
    await rote.call("listOrders", { customer: "ada" });
    await rote.ok("play", "index");
    return {
      "call": GET,
      "play run": ["run", "customer-7"],
      "play run, of a bundled Play": ["run", "hello"],
      "compile": [...COMPILE, "--result", "@1 .items"],
      "play search": ["play", "search", "orders of customer 7"],
      "play list": ["play", "list"],
    };
  }],
  "workspaces": [1000, async (rote, size) => {
    using library = new Rote({ home: rote.home });
    for (let at = 1; at < size; at++) {
      await library.workspace(`other${at}`).call("shop", "getOrder", { id: "x" });
    }
    await rote.call("listOrders", { customer: "ada" });
    return {
      "call": GET,
      "init": ["init", "w"],
      "compile": [...COMPILE, "--result", "@1 .items"],
      "workspace list": ["workspace", "list"],
    };
  }],
  "runs": [10_000, async (rote, size) => {
    install(rote, "one", { order: call("getOrder", { id: "x" }) });
    await rote.ok("run", "one");
    const home = new Home(rote.home);
    const { row } = findRun(home, "latest");
    for (let at = 1; at < size; at++) {
      const run = { startedAt: new Date(at * 1000), parameters: {}, given: JSON.parse(row.given) };
      using record = RunRecord.create(home, { ...row, name: row.play }, run);
      record.finish("succeeded");
    }
    home.close();
    return {
      "play run": ["run", "one"],
      "run show": ["run", "show", "latest"],
      "run list": ["run", "list"],
    };
  }],
  "megabytes": [100, async (rote, size, shop) => {
    const row = (n) => ({ id: n, state: n % 3 ? "open" : "closed", text: "word ".repeat(192) });
    const text = JSON.stringify({ rows: times(size * 1000, row) });
    shop.special.large = () => jsonText(text);
    const steps = { large: call("special", { name: "large" }) };
    install(rote, "one", steps, 'out.result(ctx.requireCompleted("large").body.rows.length);');
    await rote.call("special", { name: "large" });
    return {
      "compile": [...COMPILE, "--result", "@1 .rows | length"],
      "call": ["shop_call", "special", '{"name":"large"}'],
      "path query": ["@1", ".rows[-1].id"],
      "query in jq": ["@1", '.rows | map(select(.state | test("^o"))) | length'],
      "play run": ["run", "one"],
    };
  }],
};

async function setUp(prepare, size, servers) {
  const shop = servers.use(new Shop());
  const rote = await new Cli().connect(shop);
  return { shop, rote, commands: await prepare(rote, size, shop) };
}

/** The two sizes take turns, so that both see the same machine. */
async function compare(homes, name) {
  const runs = homes.map(() => []);
  const began = performance.now();
  while (runs[0].length < MAX_RUNS && performance.now() - began < ENOUGH_MS) {
    for (const [at, { shop, rote: { cwd, env }, commands }] of homes.entries()) {
      runs[at].push((await timed([BIN, ...commands[name]], { cwd, env })).milliseconds);
      shop.requests.length = 0;
    }
  }
  return runs.map(median);
}

/** Traces that each read a list of so many megabytes, and what compiles each. */
async function recordLargeList(rote, megabytes, shop) {
  const row = (n) => ({
    id: `order-${n}`,
    name: `item-${n}`,
    state: n % 3 ? "open" : "closed",
    owner: { id: n % 50, login: `user${n % 50}` },
    labels: ["bug", "ui"],
    comments: n % 7,
    created_at: new Date(1.6e12 + n * 6e4).toISOString(),
    title: `Something went wrong in part ${n}`,
  });
  const length = Math.max(
    20,
    Math.round(megabytes * 1e6 / JSON.stringify(row(megabytes * 2000)).length),
  );
  const text = JSON.stringify({ rows: times(length, row) });
  shop.special.large = () => jsonText(text);
  using library = new Rote({ home: rote.home });
  const [read, picked, unused] = ["read", "picked", "unused"].map((name) =>
    library.workspace(name)
  );
  await picked.set({ wanted: "item-13" });
  for (const one of [read, picked, unused]) await one.call("shop", "special", { name: "large" });
  await picked.call("shop", "addNote", { text: "order-13" });
  await unused.call("shop", "addNote", { text: "hello" });
  const result = (query) => [...COMPILE, "-w", "read", "--result", `@1 ${query}`];
  return {
    "`.rows \\| length`": result(".rows | length"),
    "`.rows \\| map(.id) \\| length`": result(".rows | map(.id) | length"),
    "A write to an item picked by name": ["play", "compile", "--force", "-w", "picked"],
    "A write after an unused list, with its guards": [...COMPILE, "-w", "unused"],
    "`.rows \\| group_by(.state) \\| map(length)`": result(
      ".rows | group_by(.state) | map(length)",
    ),
    "A filter that needs jq": result('.rows | map(select(.title | test("7$"))) | length'),
    // jq cannot hold half a million rows, in a workspace either.
    ...megabytes < 100 && {
      "A `reduce`, for which jq holds the whole list": result("reduce .rows[] as $row (0; . + 1)"),
    },
  };
}

async function measureMemory() {
  await using servers = new AsyncDisposableStack();
  const [sizes, homes] = [[0, 10, 100], []];
  for (const size of sizes) homes.push(await setUp(recordLargeList, size, servers));
  const peakIn = ({ rote: { cwd, env }, commands }, name) =>
    peakOfAll([BIN, ...commands[name]], { cwd, env });
  printRow("Compiling", "Tiny", "10 MB", "Above tiny", "100 MB", "Above tiny");
  printRow("---", ...times(5, () => "--:"));
  for (const name of Object.keys(homes[0].commands)) {
    // The first compile fills Deno's caches.
    await peakIn(homes[0], name);
    const tiny = await peakIn(homes[0], name);
    const cells = [];
    for (const at of [1, 2]) {
      const figures = (peak) => [`${peak} MB`, `${((peak - tiny) / sizes[at]).toFixed(1)}×`];
      cells.push(...name in homes[at].commands ? figures(await peakIn(homes[at], name)) : ["", ""]);
    }
    printRow(name, `${tiny} MB`, ...cells);
  }
}

printRow("With", "Command", "At a tenth", "At that size", "Growth");
printRow("---", "---", "--:", "--:", "--:");
for (const [unit, [size, prepare]] of Object.entries(CASES)) {
  if (Deno.args.length > 0 && !Deno.args.includes(unit)) continue;
  await using servers = new AsyncDisposableStack();
  const homes = [await setUp(prepare, size / 10, servers), await setUp(prepare, size, servers)];
  for (const name of Object.keys(homes[0].commands)) {
    const [usual, large] = await compare(homes, name);
    printRow(`${size} ${unit}`, name, timeText(usual), timeText(large), (large / usual).toFixed(1));
  }
}
if (Deno.args.length === 0 || Deno.args.includes("memory")) await measureMemory();
