import assert from "node:assert/strict";
import { Cli } from "../../support/cli.ts";
import { Shop } from "../../support/servers.ts";

async function withAccounts(shop) {
  const accounts = { a: [5, "active", "x"], b: [7, "closed", "w"], c: [1.5, "active", "x"] };
  const rote = await new Cli().connect(shop);
  for (const [name, [amount, status, email]] of Object.entries(accounts)) {
    shop.special[name] = () => ({ amount, status, contact: { email } });
    await rote.call("special", { name });
  }
  return rote;
}

Deno.test("aggregate lists, filters and adds up in @N order", async () => {
  await using shop = new Shop();
  const rote = await withAccounts(shop);
  const over = async (...words) => JSON.parse(await rote.ok("aggregate", ...words));
  assert.deepEqual(await over("@3", "@1,@2", "$.amount"), [5, 7, 1.5]);
  assert.deepEqual(await over("@1..@3", "$.contact.email", "--unique"), ["x", "w"]);
  assert.equal(await over("@1..@3", "$.amount", "--sum"), 13.5);
  assert.equal(await over("@1..3", ".result.amount", "--avg", "--filter", ". > 2"), 6);
  assert.deepEqual(await over("@1..@3", "$.contact", "--filter", "status == closed"), [{
    email: "w",
  }]);
  assert.equal(await over("@1..@3", "$.contact", "--filter", "email != w", "--count"), 2);
  assert.match(
    await rote.fails(1, "aggregate", "@1..@3", ".amuont", "--sum"),
    /need numbers, got null/,
  );

  await rote.ok("set", "least=2");
  assert.equal(await over("@1..@3", ".amount", "--avg", "--filter", "amount > $least"), 6);
  const filtering = (exit, filter) =>
    rote.fails(exit, "aggregate", "@1..@3", "--filter", filter, "--count");
  assert.match(await filtering(1, "staus == active"), /no response has staus/);
  assert.match(await filtering(1, "status < 5"), /of another type/);
  assert.match(await filtering(2, "status == active and amount > 5"), /cannot read the filter/);
  assert.match(await rote.fails(2, "aggregate", "@1", "@3..@2"), /runs backwards/);

  await rote.fails(1, "shop_call", "listOrders", { customer: "nobody" });
  await rote.ok("shop_probe", "orders");
  assert.match(await rote.fails(2, "aggregate", "@2..@5", ".amount"), /rote skip @4/);
  await rote.ok("skip", "@4");
  assert.deepEqual(await over("@2..@5", ".amount"), [7, 1.5]);
});

Deno.test("an aggregate counts as a query: it can be a Play's result, or feed a call", async () => {
  await using shop = new Shop();
  const rote = await withAccounts(shop);
  await rote.ok("set", "status=active");
  await rote.ok(
    "aggregate",
    "@1..@3",
    ".amount",
    "--filter",
    "status == $status",
    "--sum",
    "-s",
    "total",
  );
  await rote.ok("play", "compile", "--name", "total", "--params", "status");
  await rote.call("getOrder", { id: "$total" });
  await rote.ok("play", "compile", "--name", "order");
  shop.special.a = () => ({ amount: 10, status: "closed" });
  assert.deepEqual([await rote.result("total", "closed"), (await rote.result("order")).id], [
    17,
    "1.5",
  ]);
});

Deno.test("TypeScript filters, maps and transforms in the sandbox, and goes into the Play", async () => {
  await using shop = new Shop();
  const rote = await new Cli({ PLANTED: "planted" }).connect(shop);
  await rote.ok("set", "customer=ada");
  await rote.call("listOrders", { customer: "$customer" });
  const attempt = (code) => rote.fails(1, "@1", "$", "--transform-ts", code);
  assert.match(await attempt(`return fetch("${shop.url}/notes")`), /sandbox does not give/);
  assert.match(await attempt('return Deno.env.get("PLANTED")'), /returns nothing/);
  assert.match(await attempt("return ("), /^error: the TypeScript failed/);
  assert.match(
    await rote.fails(1, "@1", "$", "--map-ts", "x => x"),
    /need a query that gives a list/,
  );
  assert.equal(shop.calls.length, 1);

  const code = [
    "--filter-ts",
    "async (item: { id: string }) => !item.id.endsWith('1') // not the first",
    "--map-ts",
    "({ id }) => id;",
  ];
  assert.equal(
    await rote.ok("@1", ".items[]", ...code, "--transform-ts", "return response.join('+')", "-r"),
    "a2",
  );
  await rote.ok("play", "compile", "--params", "customer");
  assert.equal(await rote.result("w", "bo"), "b2+b3");

  await rote.ok("@1", ".items", "--transform-ts", "return response[0].id", "-s", "id");
  await rote.call("getOrder", { id: "$id" });
  assert.match(
    await rote.fails(2, "play", "compile", "--name", "other"),
    /id was computed with TypeScript/,
  );
});

Deno.test("query-stdin and lines-grep read standard input, however it was saved", async () => {
  const rote = new Cli();
  const run = async (stdin, words, exit = 0) => (await rote.run(words, { stdin, exit })).stdout;
  assert.equal(
    await run('\ufeff{"a": [1, 2]}\r\n{"a": [6]}\r\n', ["query-stdin", "$.a | sum, avg"]),
    "3\n1.5\n6\n6\n",
  );
  await run("[9007199254740991, 2]", ["query-stdin", "sum"], 1);
  await run("{not json", ["query-stdin", "."], 1);
  const text = "one\r\nResults\r\nthree\r\nfour\r\nfive\r\nresults\r\n";
  assert.equal(
    await run(text, ["lines-grep", "^results$", "-i", "-A", 1, "-n"]),
    "2:Results\n3-three\n--\n6:results\n",
  );
  assert.equal(await run(text, ["lines-grep", "absent"], 1), "");
});
