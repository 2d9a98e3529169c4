import assert from "node:assert/strict";
import { join } from "node:path";
import { browserTest, escapeHtml, Site } from "../../support/browser.ts";
import { writePlay } from "../../support/cli.ts";
import { eventually, start, statusesOf } from "../../support/plays.ts";
import { click, open, READ, read, staff } from "../../support/services/sites.ts";

const SOON = { timeout_ms: 1500 };

browserTest("one of several like buttons is found by its row", async (rote, test) => {
  await using site = staff();
  await rote.ok("set", "who=Grace");
  await rote.browse(site.url);
  await rote.browse("click", (await rote.refs("button", "Promote"))[1]);
  await rote.extract("text");
  await rote.ok("play", "compile", "--name", "promote", "--params", "who");
  const promoted = () => site.got("/promote").map(({ fields }) => fields.who);

  await test.step("a Play that clicks needs approval, and a rehearsal clicks nothing", async () => {
    assert.match(await rote.fails(5, "run", "promote"), /browser click button "Promote"/);
    assert.match(
      (await rote.run(["run", "promote", "--rehearse"])).stdout,
      /browser click button "Promote"/,
    );
    assert.deepEqual(promoted(), ["Grace"]);
  });

  await test.step("it survives other ids, classes and order, and any text in a name", async () => {
    const name = `O'Neil "<b>" $who @1{.} \\`;
    Object.assign(site, { people: [name, "Edsger", "Ada", "Grace"], style: "new" });
    assert.equal(await rote.result("promote", `who=${name}`, "--yes"), `Promoted ${name}`);
  });

  await test.step("two matches are drift, with a snapshot and a screenshot, and no click", async () => {
    site.people = ["Ada", "Ada"];
    const before = promoted();
    const said = await rote.fails(3, "run", "promote", "who=Ada");
    assert.match(said, /the page has 2 matches for button "Promote" in a row that has "Ada"/);
    assert.match(Deno.readTextFileSync(/snapshot: (.*)/.exec(said)[1]), /button "Promote"/);
    const picture = Deno.readFileSync(/screenshot: (.*)/.exec(said)[1]);
    assert.equal(new TextDecoder().decode(picture.slice(1, 4)), "PNG");
    assert.deepEqual(promoted(), before);
  });
});

browserTest("a count in a link may change, and a query may choose the element", async (rote) => {
  await using site = staff();
  await rote.browse(site.url);
  await rote.click("link", "People");
  const { id } = await rote.data("browser-extract", rote.page, "link");
  await rote.browse("click", `@${id}{last.ref}`);
  assert.equal(await rote.extract("text"), "About Edsger");
  await rote.ok("play", "compile", "--name", "newest");
  site.people.push("Barbara");
  assert.equal(await rote.result("newest", "--yes"), "About Barbara");
  site.people = [];
  await rote.fails(3, "run", "newest");
});

browserTest(
  "a form is replayed with other values, and goes through the life cycle",
  async (rote) => {
    const form = (gift) =>
      `<form action="/order"><select name="size" aria-label="Size"><option>Small<option>Large</select>
    <label><input type="checkbox" name="gift" ${gift}>Gift</label>
    <input name="count" aria-label="Count"></form>`;
    await using site = new Site({
      "/": form(""),
      "/order": ({ fields }) =>
        `<p>Wait</p><script>setTimeout(() => document.body.innerHTML =
      "<h1>Done: ${escapeHtml(Object.values(fields).join(" "))}</h1>", 1200)</script>`,
    });
    await rote.ok("set", "size=Small", "count=2");
    await rote.browse(site.url);
    await rote.browse("select", await rote.ref("combobox", "Size"), "$size");
    await rote.click("checkbox", "Gift");
    await rote.type("Count", "$count");
    await rote.browse("press", "Enter");
    await rote.browse("wait", "Done");
    assert.equal(await rote.extract("text"), "Done: Small on 2");
    await rote.ok("play", "compile", "--name", "order", "--params", "size,count");
    await rote.ok("play", "lint", "order");
    assert.equal(await rote.result("order", "Large", "7", "--yes"), "Done: Large on 7");
    assert.equal(await rote.result("order", "Small", "1"), "Done: Small on 1");
    await rote.ok("play", "release", "order", "--const", "open_page.url");
    assert.match(await rote.ok("play", "inspect", "order"), /browser select combobox "Size"/);

    site.pages["/"] = form("checked");
    assert.match(await rote.fails(3, "run", "order", "--yes"), /checked already/);
  },
);

browserTest("a Play that only reads needs no approval, and checks its table", async (rote) => {
  await using site = new Site({
    "/": ({ fields }) => `<table><tr><th>${site.header}<tr><td>${escapeHtml(fields.q)}</table>`,
  });
  site.header = "Word";
  const play = writePlay({
    parameters: [{ name: "q" }],
    steps: {
      open: open(`${site.url}/?q=$q`),
      read: read("table", { precondition: { columns: ["Word"] }, ...SOON }),
    },
  }, READ);
  assert.deepEqual(await rote.result(play, "q=a&q=b #c"), [{ Word: "a&q=b #c" }]);
  site.header = "Term";
  assert.match(await rote.fails(3, "run", play, "q=a"), /Word/);
});

browserTest("a resume does not click again unless it is forced", async (rote) => {
  await using site = new Site({
    "/": '<form method="post" action="/paid"><button>Pay</button></form>',
    "/paid": "<h1>Paid</h1>",
  });
  const play = writePlay({
    steps: {
      open: open(site.url),
      pay: click("button", "Pay"),
      receipt: click("link", "Receipt", SOON),
      read: read("text"),
    },
  }, READ);
  const { data } = await rote.reply(["run", play, "--yes"], { exit: 3 });
  assert.deepEqual(Object.values(statusesOf(data)), [
    "completed",
    "completed",
    "failed",
    "blocked",
  ]);
  site.pages["/paid"] = '<a href="/receipt">Receipt</a>';
  site.pages["/receipt"] = "No. 7";
  assert.match(
    await rote.fails(6, "run", play, "--resume", data.run_id),
    /its browser is gone.*\n.*pay: .*Pay/,
  );
  assert.equal(site.got("/paid").length, 1);
  assert.equal(await rote.result(play, "--resume", data.run_id, "--force-resume"), "No. 7");
});

browserTest("a run leaves no browser behind, however it ends", async (rote, test) => {
  const hung = Promise.withResolvers();
  await using site = new Site({ "/": "here", "/hang": () => hung.promise });
  using _release = { [Symbol.dispose]: () => hung.resolve("late") };
  // The browser inherits TZ, which so marks its processes.
  rote.env.TZ = `ROTE${crypto.randomUUID().replace(/[^a-f]/g, "")}0`;
  const browsers = () =>
    [...Deno.readDirSync("/proc")].filter(({ name }) => {
      try {
        return /^\d+$/.test(name) &&
          Deno.readTextFileSync(`/proc/${name}/environ`).includes(rote.env.TZ) &&
          Deno.readTextFileSync(`/proc/${name}/comm`).startsWith("chrom");
      } catch {
        return false;
      }
    }).length;
  const play = (path, more) => writePlay({ steps: { open: open(site.url + path, more) } });

  await test.step("a page never loads", async () => {
    assert.match(await rote.fails(1, "run", play("/hang", SOON)), /did not load within 1500 ms/);
    await eventually(() => browsers() === 0);
  });

  for (const signal of ["SIGINT", "SIGKILL"]) {
    await test.step(`rote gets ${signal}`, async () => {
      const asked = site.got("/hang").length;
      const child = start(rote, "run", play("/hang"));
      await eventually(() => site.got("/hang").length > asked);
      assert.ok(browsers() > 0);
      child.kill(signal);
      await child.status;
      await eventually(() => browsers() === 0);
    });
  }

  await test.step("a missing browser stops the run before its first step", async () => {
    rote.configure(JSON.stringify({ browser: join(rote.cwd, "none") }));
    assert.match(await rote.fails(2, "run", play("/")), /cannot start a browser/);
    assert.equal(site.got("/").length, 0);
  });
});

browserTest("a row is not chosen by a text in another of its columns", async (rote) => {
  const people = [["Bob", "Carol"], ["Dave", "Erin"], ["Fay", "Dave"]];
  const table = (order) => {
    const rows = people.map(([name, manager]) =>
      `<tr><td>${order([`<a href="/${name}">${name}</a>`, manager]).join("<td>")}<td>
      <td><form action="/delete"><button name="who" value="#${name}">Delete</button></form>`
    );
    return `<table><tr><th>${order(["Name", "Manager"]).join("<th>")}<th><th>${
      rows.join("")
    }</table>`;
  };
  await using site = new Site({
    "/": table((cells) => cells),
    "/delete": ({ fields }) => `Deleted ${fields.who}`,
  });
  await rote.ok("set", "who=Bob");
  await rote.browse(site.url);
  await rote.click("button", "Delete");
  await rote.extract("text");
  await rote.ok("play", "compile", "--name", "delete", "--params", "who");
  assert.match(
    await rote.fails(3, "run", "delete", "who=Carol", "--yes"),
    /no button "Delete" in a row that has "Carol" under "Name"/,
  );
  assert.equal(site.got("/delete").length, 1);
  site.pages["/"] = table((cells) => cells.toReversed());
  assert.equal(await rote.result("delete", "who=Dave", "--yes"), "Deleted #Dave");
});

browserTest("a run waits for an autosave before it navigates or ends", async (rote) => {
  const save = "fetch('/save', {method: 'POST', body: 'text=' + this.value})";
  await using site = new Site({
    "/":
      `<label>Note <input oninput="clearTimeout(window.t); t = setTimeout(() => ${save}, 1600)">`,
    "/save": "",
  });
  for (const text of ["first", "second"]) {
    await rote.browse(site.url);
    await rote.type("Note", text);
  }
  await rote.extract("text");
  await rote.ok("play", "compile", "--name", "note");
  await rote.ok("daemon", "stop");
  site.requests.length = 0;
  await rote.ok("run", "note", "--yes");
  assert.deepEqual(site.got("/save").map(({ fields }) => fields.text), ["first", "second"]);
});
