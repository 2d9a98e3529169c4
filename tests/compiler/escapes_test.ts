import assert from "node:assert/strict";
import { Cli, filesHolding } from "../support/cli.ts";
import { testNeeding } from "../support/needs.ts";

const AWKWARD = 'C:\\temp "a"&b=1+2 100%';
const CURL = ["curl", "-sSf", "--noproxy", "*"];

function serve() {
  const taken = [];
  const web = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const text = await request.text() || new URL(request.url).search;
    taken.push(text[0] === "{" ? JSON.parse(text) : Object.fromEntries(new URLSearchParams(text)));
    return new Response("ok");
  });
  return { web, taken, url: `http://127.0.0.1:${web.addr.port}/notes` };
}

testNeeding(["curl"], "a value within JSON, a query or a form stays one value", async (context) => {
  const { web, taken, url } = serve();
  await using _web = web;
  const curl = "curl -sSf --noproxy '*'";
  const commands = {
    json: ["--", ...CURL, "-d", '{"title": "Re: $title", "n": "1"}', url],
    form: ["--", ...CURL, "-d", "title=Re:%20$title&n=1", url],
    query: ["--", ...CURL, `${url}?n=1&title=Re:%20$title`],
    input: ["--stdin", '{"title":"Re: $title","n":"1"}', "--", ...CURL, "-d", "@-", url],
    script: ["--", "sh", "-c", `${curl} -d '{"title":"Re: $title","n":"1"}' ${url}`],
    quoted: [
      "--",
      "sh",
      "-c",
      `${curl} -d "{\\"title\\":\\"Re: $title\\",\\"n\\":\\"1\\"}" ${url}`,
    ],
  };
  for (const [name, words] of Object.entries(commands)) {
    await context.step(name, async () => {
      const rote = new Cli();
      await rote.ok("init", "w");
      await rote.ok("set", "title=hello");
      await rote.ok("proc", "run", ...words);
      await rote.ok("play", "compile", "--name", "p", "--params", "title");
      await rote.ok("play", "run", "p", `title=${AWKWARD}`, "--yes");
      assert.deepEqual(taken.at(-1), { title: `Re: ${AWKWARD}`, n: "1" });
    });
  }
});

testNeeding(
  ["curl"],
  "a password within JSON or a form arrives whole, and is not stored",
  async () => {
    const { web, taken, url } = serve();
    await using _web = web;
    for (const body of ['{"user":"ada","password":"Formpw991"}', "user=ada&password=Formpw991"]) {
      const rote = new Cli();
      await rote.ok("init", "w");
      await rote.ok("proc", "run", "--", ...CURL, "-d", body, url);
      await rote.ok("play", "compile", "--name", "p");
      const password = 'Zq7x"k\\9&Wv42b';
      await rote.ok("play", "run", "p", `password=${password}`, "--yes");
      assert.deepEqual(taken.at(-1), { user: "ada", password });
      assert.deepEqual(filesHolding(rote.home, "Wv42b"), []);
    }
  },
);

Deno.test("a value that only stands between quotes or brackets is passed as it is", async () => {
  const rote = new Cli();
  await rote.ok("init", "w");
  await rote.ok("set", "title=hello");
  const script = '[ "$title" ] && { printf %s "$title"; }';
  await rote.ok("proc", "run", "--read-only", "--", "sh", "-c", script);
  await rote.ok("play", "compile", "--name", "p", "--params", "title");
  assert.equal(await rote.result("p", `title=${AWKWARD}`), AWKWARD);
});
