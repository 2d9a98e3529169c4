/** Times whole commands against their floors, interleaved so that both see the same machine. */
import { join } from "node:path";
import { BIN, Cli, scratch, writePlay } from "../support/cli.ts";
import { call, exec } from "../support/plays.ts";
import { Shop } from "../support/servers.ts";

const RUNS = Number(Deno.args[0] ?? 100);
const WARM_UP = 5;

await using shop = new Shop();
const rows = Array.from({ length: 100 }, (_, n) => ({ n, text: "x".repeat(80) }));
shop.special.rows = () => ({ rows });
const rote = await new Cli().connect(shop);
const address = await rote.call("special", { name: "rows" });

const headers = JSON.stringify({ authorization: `Bearer ${shop.token}` });
shop.orders.many = Array.from({ length: 19 }, (_, n) => `order-${n}`);
const fanOut = writePlay({
  steps: {
    list: call("listOrders", { customer: "many" }),
    each: call("getOrder", { id: "$id" }, {
      depends_on: ["list"],
      for_each: ".items",
      max_concurrency: 19,
    }),
  },
}, 'out.result(ctx.requireCompleted("each").body.length);');
const processes = writePlay({
  steps: { each: exec(["true"], { for_each: "@jq{[1,2,3,4,5,6,7,8,9,10]}" }) },
});

const CASES = [
  {
    work: "Path query on a 10 kB response",
    budget: 1.6,
    args: [address, ".rows[3].text", "-r"],
    floor: "",
  },
  {
    work: "Call, validated, verified and recorded",
    budget: 1.6,
    args: ["shop_call", "getOrder", '{"id":"x"}'],
    floor:
      `console.log(await (await fetch("${shop.url}/orders/x", { headers: ${headers} })).json());`,
  },
  {
    work: "A Play of 20 calls of 20 ms, with a body",
    budget: 2,
    args: ["run", fanOut],
    delay: 20,
    floor:
      `const get = async (path) => (await fetch("${shop.url}" + path, { headers: ${headers} })).json();
      const { items } = await get("/orders?customer=many");
      console.log((await Promise.all(items.map(({ id }) => get("/orders/" + id)))).length);`,
  },
  {
    work: "A Play of 10 confined processes, with a body",
    budget: "",
    args: ["run", processes],
    floor:
      'await Promise.all(Array.from({ length: 10 }, () => new Deno.Command("true").output()));',
  },
];

async function milliseconds(program, args) {
  const env = { ...rote.env, DENO_NO_UPDATE_CHECK: "1" };
  const began = performance.now();
  const { success, stderr } = await new Deno.Command(program, { args, env }).output();
  if (!success) throw new Error(new TextDecoder().decode(stderr));
  return performance.now() - began;
}

function median(times) {
  return times.slice(WARM_UP).sort((a, b) => a - b)[RUNS >> 1];
}

console.log(
  `Deno ${Deno.version.deno}, ${navigator.hardwareConcurrency} cores, medians of ${RUNS}\n`,
);
console.log("| Work | rote | Floor | Ratio | Budget |\n| --- | --: | --: | --: | --: |");
const route = shop.answer;
for (const { work, budget, args, floor, delay } of CASES) {
  shop.answer = async (request) => {
    if (delay && request.path !== "/openapi.json") {
      await new Promise((resolve) => setTimeout(resolve, delay));
    }
    return route(request);
  };
  const script = join(scratch({ "floor.js": floor }), "floor.js");
  const [ours, floors] = [[], []];
  for (let run = 0; run < WARM_UP + RUNS; run++) {
    ours.push(await milliseconds(BIN, args));
    floors.push(await milliseconds(Deno.execPath(), ["run", "-A", "--no-config", script]));
  }
  const [a, b] = [median(ours), median(floors)];
  console.log(
    `| ${work} | ${a.toFixed(1)} ms | ${b.toFixed(1)} ms | ${(a / b).toFixed(2)} | ${budget} |`,
  );
}
