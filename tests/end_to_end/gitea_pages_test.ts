import assert from "node:assert/strict";
import { browserTest } from "../support/browser.ts";
import { filesHolding } from "../support/cli.ts";
import { oneIn } from "../support/depth.ts";
import { connectGitea } from "../support/gitea/agent.ts";
import { sharedGitea } from "../support/gitea/server.ts";

browserTest("on the pages of a real Gitea", async (rote, test) => {
  const gitea = await sharedGitea();
  await gitea.api("/user/repos", { name: "delta", private: true });
  await gitea.api("/repos/lab/delta/issues", { title: "delta is private" });
  await connectGitea(rote, gitea);
  await rote.run(["token", "set", "gitea_web"], { stdin: gitea.password });

  await test.step("a login, a search, a list, a call and a process are recorded", async () => {
    await rote.ok("set", "repo=beta");
    await rote.browse(`${gitea.url}/user/login`);
    await rote.type("Username", "lab");
    await rote.type("Password", "--secret", "gitea_web");
    await rote.click("button", "Sign In");
    await rote.click("link", "Explore");
    await rote.browse("type", await rote.ref("searchbox", "Search repos"), "$repo", "--submit");
    await rote.click("link", "beta");
    await rote.browse("click", (await rote.refs("link", "Issues")).at(-1));
    const list = await rote.data("browser-extract", rote.page, "#issue-list .issue-title");
    const issue = await rote.data("gitea_call", "issueGetIssue", {
      owner: "lab",
      repo: "$repo",
      index: 1,
    });
    const words = [`@${issue.id}{.title}`, `@${list.id}{map(.text) | join(" and ")}`];
    await rote.ok("proc", "run", "--read-only", "--", "printf", "%s, of %s", ...words);
    assert.equal(
      await rote.query(`@${issue.id + 1}`, ".stdout.text"),
      "beta issue 1, of beta issue 3 and beta issue 2 and beta issue 1",
    );
  });

  await test.step("what is found on a page is under 5% of its HTML", async () => {
    const html = await (await fetch(`${gitea.url}/lab/beta/issues`)).text();
    for (const text of ["beta issue 2", "New Issue", "issue", "e"]) {
      const found = await rote.ok("browser-find", rote.page, "--text", text);
      assert.ok(found.length > 0 && found.length < html.length * 0.05, `${text}: ${found.length}`);
    }
  });

  await test.step("the Play replays with other inputs, one of which needs the login", async () => {
    await rote.ok("play", "compile", "w", "--name", "titles", "--params", "repo");
    await rote.fails(5, "play", "run", "titles", "repo=alpha");
    const cases = [
      ["delta", "delta is private, of delta is private"],
      ["alpha", "alpha issue 1, of alpha issue 2 and alpha issue 1"],
    ];
    for (const [repo, titles] of oneIn(2, cases)) {
      assert.equal(await rote.result("titles", `repo=${repo}`, "--yes"), titles);
    }
  });

  await test.step("a search with no result is drift", async () => {
    assert.match(
      await rote.fails(3, "play", "run", "titles", "repo=omega", "--yes"),
      /the page has no link "omega"/,
    );
  });

  await test.step("the password is in no file", () => {
    for (const form of [gitea.password, gitea.password.slice(0, 36)]) {
      assert.deepEqual(filesHolding(rote.home, form), []);
    }
  });
}, ["gitea"]);
