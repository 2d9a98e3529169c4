/**
 * The jobs whose traces are frozen. Each is done twice, with `turn` 0 and 1, on other data and
 * inputs. It gives the flags to compile it with.
 */
import { writeFiles } from "../../support/cli.ts";
import { openapi, operation, parameter } from "../../support/servers.ts";

const order = (id, state, size, name) => ({ id: `ord_${id}`, state, size, name });
const ORDERS = [
  [
    order("11aa", "open", 3, "Ann"),
    order("22bb", "done", 9, "Bob"),
    order("33cc", "open", 1, "Cy"),
  ],
  [
    order("44dd", "done", 2, "Di"),
    order("55ee", "open", 5, "Ed"),
    order("66ff", "done", 4, "Flo"),
    order("77gg", "done", 8, "Gus"),
  ],
];
const CUSTOMERS = ["ada", "bo"];

async function listed({ rote, shop, turn }, answer = ORDERS[turn]) {
  shop.special.list = () => answer;
  await rote.call("special", { name: "list" });
  return answer;
}

async function ordersOf({ rote, shop, turn }) {
  await rote.ok("set", `customer=${CUSTOMERS[turn]}`);
  await rote.call("listOrders", { customer: "$customer" });
  return shop.orders[CUSTOMERS[turn]];
}

/** Adds an adapter whose one operation takes `key`, and gives the ids that it lists. */
async function pagedList({ rote, shop, turn }, key, page) {
  const ids = Array.from({ length: [5, 7][turn] }, (_, at) => `row_${turn}${at}x`);
  shop.special.rows = ({ query }) => page(query, ids.map((id) => ({ id })));
  const spec = openapi({ "/special/rows": { get: operation("listRows", [key]) } });
  writeFiles(rote.cwd, { "rows.json": JSON.stringify(spec) });
  await rote.ok("adapter", "new", "rows", "rows.json", "--base-url", shop.url, "--auth", "bearer");
  await rote.run(["token", "set", "rows"], { stdin: `${shop.token}\n` });
  return ids;
}

export const JOBS = {
  async "pasted-id"(job) {
    const { rote, turn } = job;
    await rote.ok("shop_probe", "get an order");
    const { latest } = await listed(job, { latest: { id: ORDERS[turn][0].id }, healthy: true });
    await rote.fails(1, "shop_call", "listOrders", { customer: "nobody" });
    await rote.ok(await rote.call("getOrder", { id: latest.id }), ".label");
    return [];
  },

  async "pick-by-name"(job) {
    const { id, name } = (await listed(job))[job.turn + 1];
    await job.rote.ok(await job.rote.call("getOrder", { id }), ".label");
    return ["--param", `who=${name}`];
  },

  async "saved-query"(job) {
    await listed(job);
    await job.rote.ok("@1", "max_by(.size).id", "-s", "largest");
    await job.rote.call("getOrder", { id: "$largest" });
    await job.rote.ok("@2", "{label, of: @1{length}}");
    return [];
  },

  async "loop-and-aggregate"(job) {
    const ids = await ordersOf(job);
    for (const id of ids) await job.rote.call("getOrder", { id });
    await job.rote.ok("aggregate", `@2..@${ids.length + 1}`, ".label");
    return ["--params", "customer"];
  },

  async "loop-over-some"(job) {
    const state = ["open", "done"][job.turn];
    const some = (await listed(job)).filter((one) => one.state === state);
    for (const { id } of some) await job.rote.call("addNote", { text: id });
    await job.rote.ok(await job.rote.call("listNotes"), "length");
    return ["--param", `state=${state}`];
  },

  async "loop-over-a-loop"(job) {
    const { rote, shop, turn } = job;
    shop.orders = [
      { cus_1a: ["ord_a1", "ord_a2"], cus_2b: ["ord_b1", "ord_b2", "ord_b3"] },
      { cus_3c: ["ord_c1", "ord_c2", "ord_c3"], cus_4d: ["ord_d1"], cus_5e: ["ord_e1", "ord_e2"] },
    ][turn];
    const customers = await listed(job, Object.keys(shop.orders).map((customer) => ({ customer })));
    for (const one of customers) await rote.call("listOrders", one);
    const orders = [];
    for (const id of Object.values(shop.orders).flat()) {
      orders.push(await rote.call("getOrder", { id }));
    }
    await rote.ok("aggregate", ...orders, ".label");
    return [];
  },

  async batch(job) {
    const calls = (await ordersOf(job)).map((id) => ({ tool_name: "getOrder", arguments: { id } }));
    await job.rote.ok("shop_batch_call", calls);
    await job.rote.ok("@2", ".results | map(.result.label)");
    return ["--params", "customer"];
  },

  async "numbered-pages"(job) {
    const key = parameter("page", "query", { type: "integer" });
    const ids = await pagedList(job, key, ({ page = 1 }, all) => (
      { total: all.length, items: all.slice((page - 1) * 3, page * 3) }
    ));
    const pages = Math.ceil(ids.length / 3);
    for (let page = 1; page <= pages; page++) await job.rote.ok("rows_call", "listRows", { page });
    await job.rote.ok("aggregate", `@1..@${pages}`, ".items[].id");
    return [];
  },

  async "cursor-pages"(job) {
    const ids = await pagedList(job, parameter("cursor", "query"), ({ cursor = "at-0" }, all) => {
      const end = Number(cursor.slice(3)) + 3;
      return { items: all.slice(end - 3, end), next_cursor: end < all.length ? `at-${end}` : null };
    });
    const pages = Math.ceil(ids.length / 3);
    for (let page = 0; page < pages; page++) {
      await job.rote.ok("rows_call", "listRows", page ? { cursor: `at-${page * 3}` } : {});
    }
    await job.rote.ok("aggregate", `@1..@${pages}`, ".items[].id");
    return [];
  },

  async "for-each"(job) {
    await listed(job);
    const rule = ["--for-each", '@1 .[] | select(.state == "open")'];
    await job.rote.ok(await job.rote.call("addNote", { text: "ship $id" }, ...rule), "map(.count)");
    return [];
  },

  async if({ rote, shop, turn }) {
    shop.notes = [[], ["old"]][turn];
    await rote.call("listNotes");
    await rote.call("addNote", { text: "hello" }, "--if", "@1 length == 0");
    await rote.ok(await rote.call("listNotes"), ".");
    return [];
  },

  async until({ rote, shop, turn }) {
    shop.special.job = () => ({ done: true, order: ORDERS[turn][0].id });
    await rote.call("special", { name: "job" }, "--until", ".done");
    await rote.ok(await rote.call("getOrder", { id: "@1{.order}" }), ".label");
    return [];
  },

  async "text-with-a-parameter"(job) {
    await ordersOf(job);
    const customer = CUSTOMERS[job.turn];
    const text = `Dear ${customer}, you have @1{.items | length} orders`;
    await job.rote.ok(await job.rote.call("addNote", { text }), ".count");
    return ["--params", "customer"];
  },

  async "bound-by-hand"(job) {
    const { id } = ORDERS[job.turn][0];
    await listed(job, { url: `https://shop.test/orders/${id}` });
    await job.rote.ok(await job.rote.call("getOrder", { id }), ".label");
    return ["--bind", '@2.id=@1 .url | split("/")[-1]'];
  },

  async "bundled-script"({ rote, turn }) {
    const names = [["alpha.txt", "beta.txt"], ["delta.txt", "gamma.txt", "omega.txt"]][turn];
    writeFiles(rote.cwd, { "tools/size.sh": 'wc -c < "$1"\n' });
    writeFiles(rote.cwd, Object.fromEntries(names.map((name) => [name, name.repeat(turn + 1)])));
    const look = (...argv) => rote.ok("proc", "run", "--read-only", "--no-net", "--", ...argv);
    await look("ls", "-I", "tools");
    for (const name of names) await look("sh", "tools/size.sh", name);
    await rote.ok("aggregate", `@2..@${names.length + 1}`, ".stdout.text | fromjson", "--sum");
    return [];
  },

  async browser({ rote, site, turn }) {
    const who = site.people[turn + 1];
    await rote.hostDaemon();
    await rote.ok("set", `who=${who}`);
    await rote.browse(`${site.url}/people`);
    await rote.click("link", who);
    await rote.extract("text");
    return ["--params", "who"];
  },
};
