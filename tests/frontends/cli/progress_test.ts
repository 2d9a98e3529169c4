import assert from "node:assert/strict";
import { BIN, Cli, writePlay } from "../../support/cli.ts";
import { testNeeding } from "../../support/needs.ts";
import { call } from "../../support/plays.ts";
import { Shop } from "../../support/servers.ts";

const FAN_OUT = {
  steps: {
    list: call("listOrders", { customer: "bo" }),
    each: call("getOrder", { id: "$id" }, { depends_on: ["list"], for_each: ".items" }),
  },
};

/** The shop keeps the request that `isHeld` waiting until the command has shown `wanted`. */
async function watch(argvOf, { isHeld = ({ path }) => path === "/orders/b3", wanted, answer }) {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  await rote.call("listOrders", { customer: "bo" });
  const shown = Promise.withResolvers();
  const usual = shop.answer;
  shop.answer = async (request) => {
    if (isHeld(request)) await shown.promise;
    return answer?.(request) ?? usual(request);
  };
  const [program, ...args] = argvOf(BIN);
  const env = { ...rote.env, ROTE_NO_PROGRESS: "" };
  const child = new Deno.Command(program, { args, env, stdout: "piped", stderr: "piped" }).spawn();
  const [stdout, stderr] = await Promise.all([child.stdout, child.stderr].map(async (stream) => {
    let text = "";
    for await (const part of stream.pipeThrough(new TextDecoderStream())) {
      if (wanted.test(text += part)) shown.resolve();
    }
    return text;
  }));
  shown.resolve();
  assert.equal((await child.status).code, 0, stdout + stderr);
  assert.match(stdout + stderr, wanted);
  return { stdout, stderr };
}

Deno.test("a long run counts its steps on standard error, and its result stays clean", async () => {
  const play = writePlay(FAN_OUT, "out.result(7);");
  const { stdout } = await watch((rote) => [rote, "run", play, "--output=json"], {
    wanted: /^progress: 3 of 5 steps, \d+ s$/m,
  });
  assert.equal(stdout, "7\n");
});

Deno.test("a call for each item counts its items", async () => {
  const words = ["shop_call", "getOrder", '{"id":"$id"}', "--for-each", "@1 .items[]", "--json"];
  const { stdout } = await watch((rote) => [rote, ...words], {
    wanted: /^progress: 2 of 3 items, \d+ s$/m,
  });
  assert.equal(JSON.parse(stdout).data.id, 2);
});

Deno.test("a list that is followed to its end counts its pages", async () => {
  await watch((rote) => [rote, "shop_call", "listNotes", "{}", "--all-pages"], {
    isHeld: ({ query }) => query.page === "3",
    answer({ path, query: { page = "1" } }) {
      const headers = page === "3" ? {} : { link: `</notes?page=${Number(page) + 1}>; rel="next"` };
      return path === "/notes" ? Response.json([{ page }], { headers }) : undefined;
    },
    wanted: /^progress: 2 pages, \d+ s$/m,
  });
});

// setpriv stands for util-linux, whose script takes these options.
testNeeding(["script", "setpriv"], "at a terminal the line is erased by what follows", async () => {
  const play = writePlay(FAN_OUT, 'out.human("all done");');
  const { stdout } = await watch((rote) => ["script", "-qec", `${rote} run ${play}`, "/dev/null"], {
    wanted: /progress: 3 of 5 steps/,
  });
  const screen = stdout.split("\r\n").map((line) => line.split("\r\x1b[K").at(-1)).join("\n");
  assert.match(screen, /^all done$/m);
  assert.doesNotMatch(screen, /progress/);
});
