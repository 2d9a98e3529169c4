import assert from "node:assert/strict";
import { recordFirstOrder } from "../../lifecycle/setup.ts";
import { Cli, filesHolding } from "../../support/cli.ts";
import { oneIn } from "../../support/depth.ts";
import { sharedGitea } from "../../support/gitea/server.ts";
import { testNeeding } from "../../support/needs.ts";
import { Shop } from "../../support/servers.ts";
import { connect, shopCall, WAYS } from "../../support/mcp/client.ts";
import { eventually } from "../../support/plays.ts";

// The sample has each transport and each era once.
for (const way of oneIn(3, WAYS)) {
  Deno.test(`the whole loop works over ${way.over} in the ${way.era} era`, async () => {
    await using shop = new Shop();
    const rote = await new Cli().connect(shop);
    let names = [];
    const onChanged = (_error, tools) => names = (tools ?? []).map(({ name }) => name);
    await using mcp = await connect(rote, { ...way, listChanged: { tools: { onChanged } } });
    const workspace = "labels";
    assert.match(mcp.client.getInstructions(), /search_plays.*find_operations.*catalog.*ask/s);

    assert.equal((await mcp.ok("search_plays", { query: "orders of a customer" })).total, 0);
    const { matches } = await mcp.ok("find_operations", { query: "orders of a customer" });
    assert.deepEqual([matches[0].adapter, matches[0].name], ["shop", "listOrders"]);
    await mcp.ok("open_workspace", { workspace, variables: { customer: "ada" } });
    const call = (operation, given, more) => shopCall(operation, given, { workspace, ...more });
    assert.deepEqual(
      await mcp.ok("call_operation", call("listOrders", { customer: "$customer" })),
      {
        response: "@1",
        value: { items: [{ id: "a1" }, { id: "a2" }] },
      },
    );
    await mcp.ok("call_operation", call("listNotes"));
    await mcp.ok("call_operation", call("getOrder", { id: "$id" }, { for_each: "@1{.items[]}" }));
    const labels = await mcp.ok("query_response", {
      workspace,
      response: "@3",
      query: "map(.label)",
    });
    assert.deepEqual(labels.values, [["label of a1", "label of a2"]]);
    await mcp.ok("skip_responses", { workspace, responses: ["@2"] });
    const trace = await mcp.ok("show_trace", { workspace });
    assert.deepEqual(trace.responses.map(({ skipped }) => skipped), [undefined, true, undefined]);
    assert.ok(trace.fit_to_compile);

    const play = "order-labels";
    const description = "The labels of a customer's orders";
    await mcp.ok("compile_play", { workspace, name: play, description, params: ["customer"] });
    await assert.rejects(mcp.call(play, {}), /there is no tool order-labels/);
    assert.match(
      await mcp.fails("invalid_play", "release_play", { play }),
      /2 successful.*run_play order-labels /s,
    );
    for (const customer of ["bo", "cy"]) {
      await mcp.ok("run_play", { play, parameters: { customer } });
    }
    assert.equal((await mcp.ok("release_play", { play })).status, "released");

    await eventually(() => names.includes(play));
    const { run_id, ...run } = await mcp.ok(play, { customer: "bo" });
    assert.deepEqual(run, {
      status: "succeeded",
      result: ["b1", "b2", "b3"].map((id) => `label of ${id}`),
    });
    assert.equal((await mcp.ok("search_plays", { query: "order labels" })).matches[0].name, play);
    assert.match(JSON.stringify(await rote.data("run", "show", run_id)), /"client":"tester"/);
    const { workspace: current, responses } = await rote.data("ls");
    assert.deepEqual([current, responses], ["w", []]);
    assert.deepEqual(mcp.questions, []);
  });
}

Deno.test("a run that names a workspace is a part of its trace, and of its model's stats", async () => {
  await using shop = new Shop();
  const rote = await new Cli().connect(shop);
  await recordFirstOrder(rote);
  await rote.ok("play", "compile", "--name", "first", "--params", "customer");
  await using mcp = await connect(rote, WAYS[0]);
  const workspace = "outer";
  shop.orders.di = ["d1"];
  await mcp.ok("open_workspace", { workspace, model: "small", variables: { who: "bo" } });
  const run = await mcp.ok("run_play", {
    play: "first",
    parameters: { customer: "$who" },
    workspace,
  });
  assert.deepEqual([run.response, run.result], ["@1", { label: "label of b1" }]);
  await mcp.ok("compile_play", { workspace, name: "outer" });
  assert.deepEqual(await rote.result("outer", "ada"), { label: "label of a1" });
  const [{ models: [one] }] = (await rote.data("stats", "first")).plays;
  assert.deepEqual([one.model, one.runs, one.estimated_replay_tokens > 0], ["small", 1, true]);

  await mcp.ok("run_play", { play: "first", parameters: { customer: "di" } });
  await mcp.ok("release_play", { play: "first" });
  const call = await mcp.ok("call_operation", shopCall("getOrder", { id: "x" }, { workspace }));
  assert.deepEqual(call.covered_by_plays, ["first"]);

  await mcp.ok("open_workspace", { workspace, variables: { folder: rote.cwd } });
  const [parameters, play] = [{ folder: "$folder" }, "find-markers"];
  mcp.answer = () => ({ action: "decline" });
  await mcp.fails("approval_required", "run_play", { play, parameters, workspace });
  assert.ok(JSON.stringify(mcp.questions).includes(rote.cwd));

  shop.special.paged = () => ({ items: [1], has_more: true });
  const page = await mcp.ok(
    "call_operation",
    shopCall("special", { name: "paged" }, { workspace }),
  );
  assert.match(page.warnings[0], /only the first page/);
});

testNeeding(["gitea"], "the whole loop works on a real Gitea, with a write", async () => {
  const gitea = await sharedGitea();
  const rote = new Cli();
  await rote.ok(
    "adapter",
    "new",
    "gitea",
    `${gitea.url}/swagger.v1.json`,
    "--auth",
    "bearer",
    "--base-url",
    `${gitea.url}/api/v1`,
  );
  await rote.run(["token", "set", "gitea"], { stdin: gitea.token });
  await using mcp = await connect(rote);
  const [workspace, play] = ["thanks", "thank-newest"];
  const call = (operation, given, more) =>
    mcp.ok("call_operation", { workspace, adapter: "gitea", operation, arguments: given, ...more });

  const found = await mcp.ok("find_operations", {
    adapter: "gitea",
    query: "list a repository's issues",
  });
  assert.equal(found.matches[0].name, "issueListIssues");
  await mcp.ok("open_workspace", { workspace, variables: { repo: "alpha", text: "Thank you" } });
  const place = { owner: "lab", repo: "$repo" };
  const issues = await call("issueListIssues", place, { all_pages: true });
  assert.match(issues.shape, /^\[2 × /);
  await mcp.ok("query_response", {
    workspace,
    response: "@1",
    query: ".[0].number",
    save: "newest",
  });
  await call("issueCreateComment", { ...place, index: "$newest", body: "$text" });
  assert.match(mcp.questions[0], /POST .*\/repos\/lab\/alpha\/issues\/2\/comments.*Thank you/s);
  await mcp.ok("compile_play", {
    workspace,
    name: play,
    params: ["repo", "text"],
    const: ["owner"],
    result: "@2{.body}",
  });
  for (const repo of ["beta", "gamma"]) {
    const { withheld } = await mcp.ok("run_play", { play, parameters: { repo }, rehearse: true });
    assert.match(withheld[0].request, new RegExp(`POST .*/${repo}/issues/`));
  }
  await mcp.ok("release_play", { play });

  assert.equal((await mcp.ok(play, { repo: "gamma", text: "Well done" })).result, "Well done");
  const comments = await gitea.api("/repos/lab/gamma/issues/4/comments");
  assert.deepEqual(comments.map(({ body }) => body), ["gamma comment 4", "Well done"]);
  assert.equal(mcp.questions.length, 2);
  assert.deepEqual(filesHolding(rote.home, gitea.token), []);
});
