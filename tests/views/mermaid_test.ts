import assert from "node:assert/strict";
import { Cli, writePlay } from "../support/cli.ts";
import { call, exec, MAY_NOTE, writeTypeScript } from "../support/plays.ts";

Deno.test("play graph prints each step and edge, and marks what may write", async () => {
  const steps = {
    orders: call("listOrders", { customer: "ada" }),
    end: call("addNote", { text: "$item" }, { for_each: "@orders{.items}" }),
  };
  const play = writePlay({ steps, ...MAY_NOTE });
  const rote = new Cli();
  const text = await rote.ok("play", "graph", play);
  assert.deepEqual(text.split("\n  "), [
    "flowchart TD",
    's1["orders<br>shop listOrders"]',
    's2["end<br>shop addNote<br>may write, for each"]',
    "s1 --> s2",
    "classDef writes stroke:#c2690f,stroke-width:2px",
    "class s2 writes",
  ]);
  const data = await rote.data("play", "graph", play);
  assert.equal(data.mermaid, text);
  assert.deepEqual(data.steps.map((step) => step.depends_on), [[], ["orders"]]);
});

Deno.test("no text of a Play can end its label, and no secret is in one", async () => {
  const rote = new Cli();
  await rote.run(["token", "set", "shop"], { stdin: "tok-3f9a1c77e2b84d05" });
  const words = '"] --> x["<img src=x>`*a*`\n%%{init}%% #35; direction LR';
  const steps = { a: exec(["echo", words]), b: exec(["echo", "tok-3f9a1c77e2b84d05"]) };
  const text = await rote.ok("play", "graph", writePlay({ steps }));
  const [, label] = /^ {2}s1\["a<br>(.*)<br>may write"\]$/m.exec(text);
  assert.doesNotMatch(label.replace(/#\d+;/g, ""), /["<>`*%#[\]{}]|direction /);
  const decoded = label.replace(/#(\d+);/g, (_, code) => String.fromCodePoint(code));
  assert.ok(decoded.includes("<img src=x>`*a*`"), decoded);
  assert.doesNotMatch(text, /3f9a1c77/);
});

Deno.test("play graph says so if there are no steps to draw", async () => {
  const { stdout, stderr } = await new Cli().run(["play", "graph", writeTypeScript({}, "")]);
  assert.equal(stdout, "flowchart TD\n");
  assert.match(stderr, /has no steps/);
});
