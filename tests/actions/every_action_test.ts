/** What every kind of action promises, in a workspace and in a Play, in the same words for each. */
import assert from "node:assert/strict";
import { Browsing } from "../support/browser.ts";
import { filesHolding, writePlay } from "../support/cli.ts";
import { testNeeding } from "../support/needs.ts";
import { call, exec, MAY_NOTE, startHeard } from "../support/plays.ts";
import { dropAfter, Relay } from "../support/services/relay.ts";
import { Shop } from "../support/servers.ts";
import { click, open } from "../support/services/sites.ts";

const html = (text, status = 200) =>
  new Response(text, { status, headers: { "content-type": "text/html" } });
const curl = (url) => ["curl", "-fsS", "--noproxy", "*", "-d", "text=a", `${url}/notes`];

/** Each sends one POST to /notes: `words` as a command, and `play` in its step "act". */
const ACTIONS = {
  "a call": {
    needs: [],
    words: () => ["shop_call", "addNote", '{"text":"a"}'],
    play: () => ({ ...MAY_NOTE, steps: { act: call("addNote", { text: "a" }) } }),
  },
  "a process": {
    needs: ["curl"],
    words: (url) => ["proc", "run", "--", ...curl(url)],
    play: (url) => ({ steps: { act: exec(curl(url)) } }),
  },
  "a click": {
    needs: ["chromium"],
    async words(url, rote) {
      await rote.browse(`${url}/form`);
      return ["browse", "click", await rote.ref("button", "Add")];
    },
    play: (url) => ({ steps: { open: open(`${url}/form`), act: click("button", "Add") } }),
  },
};

/** Runs a command until the server has its POST, and ends it by a signal before the answer. */
async function interrupted({ rote, server }, words, signal) {
  const [arrived, ended] = [Promise.withResolvers(), Promise.withResolvers()];
  server.onPost = () => (arrived.resolve(), ended.promise);
  const child = startHeard(rote, ...words);
  await Promise.race([arrived.promise, child.status]);
  child.kill(signal);
  const { code } = await child.status;
  ended.resolve(html("late"));
  return { code, stderr: await child.said };
}

const last = async (rote) => (await rote.data("ls")).responses.at(-1);

const PROMISES = {
  async "is recorded under one number, with no secret in it"({ rote, server, words }) {
    server.onPost = () => html(`<p>added for ${server.token}`);
    const command = await words();
    const before = (await last(rote))?.id ?? 0;
    await rote.ok(...command);
    const { id } = await last(rote);
    assert.deepEqual([id, server.posts], [before + 1, 1]);
    assert.match(await rote.ok(`@${id}`, "."), /added for/);
    assert.deepEqual(filesHolding(rote.home, server.token), []);
  },

  async "is recorded as a failure if it is refused"({ rote, server, words }) {
    server.onPost = () => html("<p>no", 409);
    await rote.fails(1, ...await words());
    await rote.ok("is-error", `@${(await last(rote)).id}`);
  },

  async "is in the trace although rote is killed, and the compiler does not pass over it"(place) {
    await interrupted(place, await place.words(), "SIGKILL");
    const { id } = await last(place.rote);
    assert.match(await place.rote.ok("ls"), new RegExp(`@${id} .*outcome unknown`));
    assert.match(await place.rote.fails(2, "play", "compile"), new RegExp(`@${id}`));
  },

  async "says after Ctrl-C which number is in doubt"(place) {
    const { code, stderr } = await interrupted(place, await place.words(), "SIGINT");
    const { id } = await last(place.rote);
    assert.deepEqual([code, place.server.posts], [130, 1]);
    assert.match(stderr, new RegExp(`@${id} `));
    assert.match(await place.rote.ok("ls"), new RegExp(`@${id} .*outcome unknown`));
  },

  async "fails, and is left in doubt, if the connection drops"(place) {
    const { rote, server, relay, words } = place;
    const command = await words();
    dropAfter(server, relay, ({ method }) => method === "POST");
    await rote.fails(1, ...command);
    assert.equal(server.posts, 1);
    assert.match(await rote.ok("ls"), new RegExp(`@${(await last(rote)).id} .*outcome unknown`));
  },

  async "is not repeated by a resume after a kill"(place) {
    const { rote, server, play } = place;
    await interrupted(place, ["run", play, "--yes", "-w", place.workspace], "SIGKILL");
    assert.match(await rote.ok("ls"), /made.*outcome unknown/);
    assert.match(await rote.fails(6, "run", play, "--resume", "latest"), /act: /);
    assert.equal(server.posts, 1);
  },

  async "is named with its run after Ctrl-C"(place) {
    const { rote, server, play } = place;
    const { code, stderr } = await interrupted(place, ["run", play, "--yes"], "SIGINT");
    const { run_id: id, status } = await rote.data("run", "show");
    assert.deepEqual([code, status], [130, "interrupted"]);
    assert.match(stderr, new RegExp(`${id} was interrupted[^]*act: [^]*--resume ${id}`));
    await rote.fails(6, "run", play, "--resume", id);
    assert.equal(server.posts, 1);
  },
};

for (const [kind, action] of Object.entries(ACTIONS)) {
  testNeeding(action.needs, kind, async (test) => {
    await using server = new Shop();
    await using relay = new Relay(server.url);
    await using rote = new Browsing();
    await rote.connect({ ...server, specUrl: `${relay.url}/openapi.json` });
    const { answer } = server;
    server.answer = (request) => {
      if (request.method === "POST") return server.posts++, server.onPost();
      return request.path === "/form"
        ? html('<form method="post" action="/notes"><button>Add</button></form>')
        : answer(request);
    };
    const words = () => action.words(relay.url, rote);
    const place = {
      ...action,
      rote,
      server,
      relay,
      words,
      play: writePlay(action.play(relay.url)),
    };
    for (const [at, [promise, check]] of Object.entries(PROMISES).entries()) {
      Object.assign(server, { posts: 0, onPost: () => html("<p>added") });
      await rote.ok("init", place.workspace = `w${at}`);
      await test.step(promise, () => check(place));
    }
  });
}
