import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { login, setToken } from "../registry/setup.ts";
import { Registry } from "../support/registry/server.ts";
import { Cli, execute, filesHolding, scratch } from "../support/cli.ts";
import { connectGitea } from "../support/gitea/agent.ts";
import { sharedGitea, startGitea } from "../support/gitea/server.ts";
import { testNeeding } from "../support/needs.ts";

async function addAccount(gitea, username) {
  const password = "a long Passw0rd for the test";
  await gitea.api("/admin/users", {
    username,
    password,
    email: `${username}@example.com`,
    must_change_password: false,
  });
  const response = await fetch(`${gitea.url}/api/v1/users/${username}/tokens`, {
    method: "POST",
    headers: {
      authorization: `Basic ${btoa(`${username}:${password}`)}`,
      "content-type": "application/json",
    },
    body: JSON.stringify({ name: "test", scopes: ["all"] }),
  });
  return (await response.json()).sha1;
}

testNeeding(
  ["gitea", "git"],
  "a Play that writes is shared between two accounts and two Giteas",
  async (test) => {
    const first = await sharedGitea();
    await using second = await startGitea();
    await using registry = await Registry.start();
    const author = await connectGitea(new Cli(), first);
    const here = { owner: "lab", repo: "$repo" };
    await author.ok("init", "greet");
    await author.ok("set", "repo=alpha");
    await author.ok("gitea_call", "issueListIssues", here);
    await author.ok("gitea_call", "issueCreateComment", {
      ...here,
      index: "@1{.[0].number}",
      body: "Seen.",
    });
    await author.ok("@2", "{by: .user.login, at: .issue_url}");
    await author.ok("play", "compile", "--params", "repo", "--const", "all");
    for (const repo of ["beta", "gamma"]) await author.ok("run", "greet", repo, "--rehearse");
    await author.ok("play", "release", "greet");
    await login(author, registry, "acme");
    const { uri, digest } = await author.data("registry", "play", "push", "greet", "acme");
    const mate = new Cli();

    await test.step("a teammate writes as their own account", async () => {
      const shown = await mate.fails(5, "run", uri, "repo=beta");
      assert.match(
        shown,
        new RegExp(`hosts +${first.url}/api/v1\n[^]*writes +gitea issueCreateComment`),
      );
      assert.match(await mate.fails(4, "run", uri, "repo=beta", "--yes"), /rote token set gitea/);
      await setToken(mate, "gitea", await addAccount(first, "mate"));
      assert.deepEqual(await mate.result(uri, "repo=beta"), {
        by: "mate",
        at: `${first.url}/lab/beta/issues/3`,
      });
      assert.deepEqual(
        [mate.home, registry.data].flatMap((folder) => filesHolding(folder, first.token)),
        [],
      );
    });

    await test.step("another instance gets an adapter and a credential of its own", async () => {
      const there = [uri, "repo=gamma", "--base-url", `gitea=${second.url}`];
      assert.match(
        await mate.fails(5, "run", ...there),
        new RegExp(`as gitea-2 from ${second.url}/swagger`),
      );
      assert.match(await mate.fails(4, "run", ...there, "--yes"), /rote token set gitea-2/);
      await setToken(mate, "gitea-2", second.token);
      assert.equal((await mate.result(...there)).at, `${second.url}/lab/gamma/issues/4`);
      assert.equal((await mate.data("adapter", "info", "gitea")).base_url, `${first.url}/api/v1`);
    });

    await test.step("CI runs it from a repository on Gitea, or by URI, with one command", async () => {
      const folder = scratch();
      cpSync(join(author.home, "flows"), folder, { recursive: true });
      await first.api("/user/repos", { name: "plays" });
      const remote = `${first.url}/lab/plays.git`;
      const script = `git init -qb main && git add -A &&
      git -c user.name=test -c user.email=test@example.com commit -qm Add &&
      git -c "http.extraHeader=Authorization: token $TOKEN" push -q "$REMOTE" main`;
      const pushed = await execute("sh", ["-c", script], {
        cwd: folder,
        env: { TOKEN: first.token, REMOTE: remote, NO_PROXY: "127.0.0.1" },
      });
      assert.equal(pushed.code, 0, pushed.stderr);
      const { approve } = await author.data("play", "inspect", "greet");
      const flags = [
        "--base-url",
        `gitea=${second.url}/api/v1`,
        "--credential",
        "gitea=env:TOKEN",
        "--approve",
      ];
      const targets = [[`git+${remote}#main:greet`, approve], [join(folder, "greet"), approve], [
        uri,
        digest,
      ]];
      for (const [target, pinned] of targets) {
        const { at } = await new Cli({ TOKEN: second.token }).result(target, ...flags, pinned);
        assert.equal(at, `${second.url}/lab/alpha/issues/2`);
      }
    });
  },
);
