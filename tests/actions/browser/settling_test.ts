import assert from "node:assert/strict";
import { delay } from "../../../runtime/base/time/delay.ts";
import { browserTest, Site } from "../../support/browser.ts";

const SHOW = `<p id="out"></p><script>
  const show = async (path) => out.textContent = await (await fetch(path)).text();
  let pause;
  const search = (text) => {
    clearTimeout(pause);
    pause = setTimeout(() => show("/data?q=" + text), 300);
  };
</script>`;

function late(answer, milliseconds = 200) {
  return async (request) => {
    await delay(milliseconds);
    return answer(request);
  };
}

function endless(type) {
  const start = (stream) => stream.enqueue(new TextEncoder().encode("data: hello\n\n"));
  return () => new Response(new ReadableStream({ start }), { headers: { "content-type": type } });
}

browserTest("an action stores the page that it led to", async (rote, context) => {
  await using site = new Site({
    "/": `${SHOW}<button onclick="show('/data?q=click')">Load</button>
      <input aria-label="Search" oninput="search(this.value)">
      <input aria-label="Keys" onkeyup="search(this.value)">
      <button onclick="requestAnimationFrame(() => requestAnimationFrame(() => show('/data?q=frame')))">Paint</button>
      <button onclick="out.textContent = 'Working'; setTimeout(() => out.textContent = 'Ready', 1200)">Work</button>
      <button onclick="setTimeout(() => location = '/slow', 100)">Leave</button>`,
    "/data": late(({ fields }) => new Response(`found ${fields.q}`)),
    "/slow": late(() =>
      `${SHOW}<script>show("/data?q=arrival")</script><a href="/turn?n=1">On</a>`
    ),
    "/turn": ({ fields: { n } }) => `<a href="/turn?n=${Number(n) + 1}">On</a>`,
    "/refresh": `<meta http-equiv="refresh" content="0; url=/slow">`,
  });
  const text = () => rote.query(rote.page, ".text");
  await rote.browse(site.url);

  await context.step("with the data that it fetched", async () => {
    await rote.click("button", "Load");
    assert.match(await text(), /found click/);
    await rote.click("button", "Paint");
    assert.match(await text(), /found frame/);
  });

  await context.step("after the pause of a search box, whichever event it listens to", async () => {
    await rote.type("Search", "input");
    assert.match(await text(), /found input/);
    await rote.type("Keys", "keys");
    assert.match(await text(), /found keys/);
  });

  await context.step("wait is for what comes later", async () => {
    await rote.click("button", "Work");
    await rote.browse("wait", "ready", "--gone", "Working");
    assert.match(await text(), /Ready/);
    assert.match(
      await rote.fails(1, "browse", "wait", "Never", "--timeout-ms", 1000),
      /after 1000 ms the page does not show "Never"/,
    );
  });

  await context.step("when a script or a refresh sends it on", async () => {
    await rote.click("button", "Leave");
    assert.match(await text(), /found arrival/);
    await rote.browse(`${site.url}/refresh`);
    assert.match(await text(), /found arrival/);
  });

  await context.step("and never the page that a link is about to leave", async () => {
    let ref = await rote.ref("link", "On");
    for (let turn = 1; turn <= 5; turn++) {
      const { url, outline } = await rote.data("browse", "click", ref);
      assert.equal(url, `${site.url}/turn?n=${turn}`);
      [ref] = outline[0].split(" ");
    }
  });
});

browserTest("a page that is never idle settles all the same", async (rote, context) => {
  const ended = Promise.withResolvers();
  const scripts = {
    "a shared worker": `new SharedWorker("/worker.js")`,
    "an event source": `new EventSource("/events")`,
    "a clock": `(function tick() { out.textContent = Date.now(); setTimeout(tick, 10); })()`,
    "a poll by interval": `setInterval(() => show("/data"), 50)`,
    "a poll that waits for its answer":
      `(async function poll() { await show("/data"); setTimeout(poll, 100); })()`,
  };
  await using site = new Site({
    "/": ({ fields }) =>
      `${SHOW}<button onclick="fetch('/saved').then(() => this.append('d'))">Save</button>
      <script>${scripts[fields.with]}</script>`,
    "/worker.js": () => new Response("", { headers: { "content-type": "text/javascript" } }),
    "/events": endless("text/event-stream"),
    "/data": late(() => new Response("polled"), 80),
    "/saved": late(() => new Response("")),
    "/stalled": `<button onclick="this.append('d')">Save</button><iframe src="/never"></iframe>`,
    "/never": () => ended.promise,
  });
  using _release = { [Symbol.dispose]: () => ended.resolve("") };
  for (const name of Object.keys(scripts)) {
    await context.step(`with ${name}`, async () => {
      const opened = await rote.run(["browse", `${site.url}/?with=${name}`]);
      const clicked = await rote.run(["browse", "click", /(\w+) button/.exec(opened.stdout)[1]]);
      assert.doesNotMatch(opened.stderr + clicked.stderr, /still loading/);
      assert.match(clicked.stdout, /button "Saved"/);
    });
  }

  await context.step("a frame that never loads is warned of once", async () => {
    const opened = await rote.run(["browse", `${site.url}/stalled`]);
    const clicked = await rote.run(["browse", "click", /(\w+) button/.exec(opened.stdout)[1]]);
    assert.match(opened.stderr, /still loading/);
    assert.doesNotMatch(clicked.stderr, /still loading/);
    assert.match(clicked.stdout, /button "Saved"/);
  });
});
