import assert from "node:assert/strict";
import { join } from "node:path";
import { parse } from "yaml";
import { Cli, execute, filesHolding, ROOT, scratch, writePlay } from "../support/cli.ts";
import { sharedGitea } from "../support/gitea/server.ts";
import { example } from "../support/manual.ts";
import { exec, TEXTS } from "../support/plays.ts";
import { testNeeding } from "../support/needs.ts";

testNeeding(["gitea", "curl"], "on a real Gitea", async (test) => {
  const gitea = await sharedGitea();
  const rote = new Cli();

  await test.step("the README's loop records, compiles and replays", async () => {
    const cwd = scratch({ token: `${gitea.token}\n` });
    const env = {
      ...rote.env,
      URL: gitea.url,
      PATH: `${join(ROOT, "bin")}:${Deno.env.get("PATH")}`,
    };
    const { code, stdout, stderr } = await execute("sh", [
      "-ec",
      example("README.md", "sh", "gitea_probe"),
    ], { cwd, env });
    assert.equal(code, 0, stderr);
    assert.match(stdout, /@1 5 matches\nissueListIssues /);
    assert.equal(stdout.trimEnd().split("\n").at(-1), '["beta comment 3"]');
    const main = join(rote.home, "flows/latest-comments/main.ts");
    const front = /---\n([^]*) \* ---/.exec(Deno.readTextFileSync(main))[1].replace(/^ \* ?/gm, "");
    assert.deepEqual(parse(front).steps, parse(example("README.md", "yaml", "steps")).steps);
    assert.match(
      await rote.ok("deno", "run", "--allow-all", main, "lab", "gamma"),
      /gamma comment 4/,
    );
  });

  await test.step("the steps in the manual run", async () => {
    const front = {
      ...parse(example("docs/steps.md", "yaml", "all_pages")),
      parameters: [{ name: "repo" }],
    };
    const play = writePlay(front, 'out.result(await ctx.query("comments", "map(length)"));');
    assert.deepEqual(await rote.result(play, "gamma"), [1, 1, 1, 1]);
  });

  await test.step("a Play of calls and a process with a secret is rehearsed, fails and is resumed", async () => {
    await gitea.api("/user/repos", { name: "runs" });
    const curl =
      `curl -sSf --noproxy '*' -H "Authorization: Bearer $TOKEN" "$0" -o /dev/null -w '%{http_code}'`;
    const play = writePlay({
      write_permissions: [{ adapter: "gitea", tool: "issueCreateIssue" }],
      steps: {
        auth: { type: "adapter.auth.ensure", endpoint: "adapter/gitea" },
        open: {
          endpoint: "adapter/gitea",
          method: "issueCreateIssue",
          depends_on: ["auth"],
          params: { owner: "lab", repo: "runs", __requestBody__: { title: "once" } },
        },
        look: exec(["sh", "-c", curl, `${gitea.url}/api/v1/repos/lab/later?after=@open{.number}`], {
          secrets: { TOKEN: "gitea" },
          read_only: true,
        }),
      },
    }, TEXTS("look"));
    assert.match(
      await rote.ok("run", play, "--rehearse", "--yes"),
      /open: POST .*runs\/issues \{"title":"once"\}/,
    );
    assert.match(await rote.fails(1, "run", play, "--yes"), /look failed: .*404/);
    await gitea.api("/user/repos", { name: "later", private: true });
    assert.deepEqual(await rote.result(play, "--resume", "latest"), ["200"]);
    assert.deepEqual((await gitea.api("/repos/lab/runs/issues")).map(({ title }) => title), [
      "once",
    ]);
  });

  await test.step("the library's example runs from another folder", async () => {
    const source = example("docs/library.md", "ts", "addAdapter").replace(
      "./rote/mod.ts",
      join(ROOT, "mod.ts"),
    );
    const cwd = scratch({ "main.ts": `const [url, token] = Deno.args;\n${source}` });
    const args = [
      "run",
      "-A",
      "--config",
      join(ROOT, "deno.json"),
      "main.ts",
      gitea.url,
      gitea.token,
    ];
    const { stdout, stderr } = await execute(Deno.execPath(), args, { cwd, env: new Cli().env });
    assert.match(stdout, /beta issue 3/, stderr);
  });

  await test.step("a write is confirmed, compiled, approved and replayed with awkward text", async () => {
    await rote.ok("init", "report");
    await rote.ok("set", "repo=alpha", "title=First");
    const create = ["gitea_call", "issueCreateIssue", {
      owner: "lab",
      repo: "$repo",
      title: "$title",
    }];
    await rote.ok(
      ...create,
      "--confirm",
      (await rote.reply(create, { exit: 5 })).error.confirm_token,
    );
    await rote.ok("play", "compile", "--params", "repo,title", "--result", "@1 .number");
    const title = 'a */ "b" $repo @1{.}';
    await rote.fails(5, "play", "run", "report", "repo=beta", `title=${title}`);
    await rote.ok("play", "approve", "report");
    assert.equal(await rote.result("report", "repo=beta", `title=${title}`), 4);
    assert.equal((await gitea.api("/repos/lab/beta/issues/4")).title, title);
  });

  await test.step("all pages give each item once, with a Link header and without", async () => {
    const names = ["a", "b", "c", "d"];
    for (const name of names) {
      await gitea.api("/repos/lab/gamma/labels", { name, color: "#000000" });
    }
    const listed = async (operation, query) => {
      const given = { owner: "lab", repo: "gamma", limit: 3 };
      const { id } = await rote.data("gitea_call", operation, given, "--all-pages");
      return rote.query(`@${id}`, query);
    };
    assert.deepEqual(await listed("issueListLabels", "map(.name)"), names);
    assert.deepEqual(await listed("issueListIssues", "map(.number) | sort"), [1, 2, 3, 4]);
  });

  await test.step("a token is created and used, by a Play, a shell script Play and a replay, and never stored", async () => {
    await rote.ok("init", "tokens");
    await rote.ok("adapter", "set", "gitea", "write_guard", "audit");
    await rote.ok("adapter", "set", "gitea", "auth", "basic");
    await rote.ok("set", "name=first", `password=${gitea.password}`);
    const wanted = { username: "lab", name: "$name", scopes: ["read:user"] };
    await rote.ok("gitea_call", "userCreateToken", { ...wanted, __credential__: "lab:$password" });
    await rote.ok("gitea_call", "userGetCurrent", { __credential__: "token @1{.sha1}" });
    assert.equal(await rote.query("@2", ".login"), "lab");
    const token = await rote.ok("token", "get", "@1{.sha1}", "--reveal");
    assert.match(token, /^[\da-f]{40}$/);
    const flags = ["--params", "name,password", "--const", "all"];
    await rote.ok("play", "compile", "tokens", "--share-fixture", ...flags);
    await rote.ok("export", "tokens.sh", ...flags);
    assert.equal(await rote.result("tokens", "second", gitea.password, "--yes"), "lab");
    assert.equal(await rote.result("./tokens.sh", "third", gitea.password, "--yes"), "lab");
    await rote.ok("decompile", "tokens");
    assert.equal((await rote.data("replay", "fourth", gitea.password)).result, "lab");
    for (const value of [token, gitea.password]) {
      assert.deepEqual([rote.home, rote.cwd].flatMap((folder) => filesHolding(folder, value)), []);
    }
  });

  assert.deepEqual(filesHolding(rote.home, gitea.token), []);
});
