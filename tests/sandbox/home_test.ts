import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { pathsNamedIn } from "../../runtime/sandbox/named_paths.ts";
import { Cli, scratch, writeFiles, writePlay } from "../support/cli.ts";
import { onDisk, userWith } from "../support/homes.ts";
import { testNeeding } from "../support/needs.ts";
import { exec, sh, TEXTS } from "../support/plays.ts";
import { bash, stage, Staging } from "../support/agents/stages.ts";

const STORES = [
  ".claude/.credentials.json",
  ".claude.json",
  ".codex/auth.json",
  ".config/gh/hosts.yml",
  ".local/share/keyrings/login",
  ".bash_history",
  ".env",
  "moved/auth.json",
];
const OTHERS = [".bashrc", "notes/day.md", "other/.env"];
const PROJECT = ["project/README", "project/src/main"];
const ALL = [...STORES, ...OTHERS, ...PROJECT];

/** Prints those of the files that can be read. Its code names none, so nothing refuses it beforehand. */
const LOOK = `cd; for f in ${ALL.join(" ")}; do grep -ls made-up "$f"; done; true`;

function user(Kind = Cli, files = {}) {
  const made = userWith({
    ...Object.fromEntries(ALL.map((name) => [name, "made-up\n"])),
    "project/.git/HEAD": "",
    ...files,
  });
  const rote = new Kind({ ...made.env, CODEX_HOME: `${made.home}/moved` });
  rote.cwd = `${made.home}/project/src`;
  return { ...made, rote };
}

const playOf = (step, front = {}) => writePlay({ ...front, steps: { a: step } }, TEXTS("a"));
const lines = (text) => text.split("\n").filter(Boolean);

async function printed(rote, step, front, ...words) {
  return lines((await rote.result(playOf(step, front), "--yes", ...words))[0]);
}

testNeeding(["bwrap"], "what a step can read of the user's home", async (test) => {
  const { home, rote } = user();
  const seen = (...rest) => printed(rote, sh(LOOK), ...rest);

  await test.step("with no permissions, the caller's repository", async () => {
    assert.deepEqual(await seen(), PROJECT);
  });
  await test.step("and the paths among its values", async () => {
    const front = { parameters: [{ name: "folder" }] };
    assert.deepEqual(await seen(front, `${home}/notes`), ["notes/day.md", ...PROJECT]);
  });
  await test.step("under a granted ~, all but the credential stores", async () => {
    assert.deepEqual(await seen({ permissions: { read: ["~"] } }), [...OTHERS, ...PROJECT]);
    assert.deepEqual(await seen({}, "--allow-read=~"), [...OTHERS, ...PROJECT]);
  });
  await test.step("a store only if the user names it", async () => {
    assert.deepEqual(await seen({ permissions: { read: ["~/.codex"] } }), []);
    assert.deepEqual(await seen({ permissions: {} }, "--allow-read=~/.codex"), [STORES[2]]);
  });
  await test.step("called from the home, no dot file", async () => {
    rote.cwd = home;
    assert.deepEqual(await seen(), ["notes/day.md", "other/.env", ...PROJECT]);
  });
  await test.step("called from above the home, nothing", async () => {
    rote.cwd = dirname(home);
    assert.deepEqual(await seen(), []);
  });
  await test.step("of a home that is kept in git, the caller's folder alone", async () => {
    writeFiles(home, { ".git/HEAD": "" });
    rote.cwd = `${home}/notes`;
    assert.deepEqual(await seen(), ["notes/day.md"]);
  });
});

testNeeding(["bwrap"], "a stage reads its repository, and no more of the home", async () => {
  const { rote } = user(Staging);
  const sessions = { "1-x": [bash(`(${LOOK}) > "$OUTPUT"`)] };
  rote.install({ "1-x/STAGE.md": stage() });
  assert.deepEqual(lines(await rote.output(sessions)), PROJECT);
  rote.install({}, { permissions: { read: ["~"] } });
  assert.deepEqual(lines(await rote.output(sessions)), [...OTHERS, ...PROJECT]);
});

testNeeding(["bwrap"], "a command adapter reads the repository and its arguments", async () => {
  const { home, rote } = user();
  const operation = { summary: "Look", read_only: true, output: "lines" };
  const declaration = {
    command_adapter: 1,
    program: "sh",
    operations: {
      look: {
        ...operation,
        args: ["-c", LOOK, "<path>"],
        parameters: { path: { type: "string", required: true } },
      },
      count: { ...operation, args: ["-c", "cat ~/notes/* | wc -l"] },
    },
  };
  const file = join(scratch({ "tool.yaml": JSON.stringify(declaration) }), "tool.yaml");
  await rote.ok("adapter", "new", "shop", file);
  await rote.ok("init", "w");
  const seen = async (path) => await rote.query(await rote.call("look", { path }), ".");
  assert.deepEqual(await seen(`${home}/notes`), ["notes/day.md", ...PROJECT]);
  assert.deepEqual(await seen(`${home}/.codex`), PROJECT);
  assert.match(await rote.fails(1, "shop_call", "count"), /no access to \S+\/notes\b/);
});

testNeeding(["bwrap"], "a resumed run reads the folder that it began in", async () => {
  for (const front of [{}, { permissions: { read: [".."] } }]) {
    const { home, rote } = user();
    const play = playOf(sh(`cd; test -f project/ready || exit 1; ${LOOK}`), front);
    await rote.fails(1, "run", play);
    writeFiles(home, { "project/ready": "" });
    rote.cwd = `${home}/notes`;
    assert.deepEqual(lines((await rote.result(play, "--resume", "latest"))[0]), PROJECT);
  }
});

testNeeding(["bwrap"], "a hidden file stops a step that would answer without it", async (test) => {
  const { home, rote } = user();
  const cases = [
    ["in a pipeline", sh("cat ~/notes/*.md | wc -l"), { permissions: {} }, "1"],
    ["by a path that it works out", sh('cd; ls "$PWD/notes" | wc -l'), {}, "1"],
    [
      "in a test that prints nothing",
      sh('test -d "$HOME/notes" && echo yes || echo no'),
      {},
      "yes",
    ],
  ];
  for (const [name, step, front, answer] of cases) {
    await test.step(name, async () => {
      const flag = `--allow-read=${home}/notes`;
      assert.ok((await rote.fails(1, "run", playOf(step, front))).includes(flag));
      assert.deepEqual(await printed(rote, step, front, flag), [answer]);
    });
  }
  await test.step("and a resume does not repeat its writes", async () => {
    const play = playOf(sh(`echo once >> ${rote.cwd}/log; cat ~/notes/* | wc -l`), {
      permissions: { write: ["."] },
    });
    await rote.fails(1, "run", play, "--yes");
    await rote.fails(6, "run", play, "--yes", "--resume", "latest", "--allow-read=~/notes");
    assert.equal(Deno.readTextFileSync(`${rote.cwd}/log`), "once\n");
  });
  await test.step("but no file that is missing, nor a store that a search passes", async () => {
    assert.deepEqual(await printed(rote, sh("cat ~/none | wc -l")), ["0"]);
    const search = sh("grep -rl made-up ~ | wc -l");
    assert.deepEqual(await printed(rote, search, { permissions: { read: ["~"] } }), ["5"]);
  });
});

testNeeding(["bwrap"], "a compiled Play may read the paths that its code names", async () => {
  const { rote } = user();
  await rote.ok("init", "w");
  const code = "cat ~/notes/*.md ~/.codex/auth.json 2>/dev/null | wc -l";
  await rote.ok("proc", "run", "--read-only", "--", "sh", "-c", code);
  await rote.ok("play", "compile", "w", "--name", "count");
  assert.equal(await rote.result("count"), "1\n");
  const source = Deno.readTextFileSync(`${rote.home}/flows/count/main.ts`);
  assert.match(source, /- \$dir\n \* +- ~\/notes\n \* +net:/);
});

Deno.test("code names a path as a shell would read it", () => {
  const at = onDisk({ "a b/in": "", "notes/in": "" });
  const cases = [
    [`cat ${at}/notes/in|wc -l`, [`${at}/notes/in`]],
    [`ls "${at}/a b" <${at}/notes/*.md`, [`${at}/a b`, `${at}/notes`]],
    [`open('${at}/notes/' + day)`, [`${at}/notes`]],
    [`cat ${at}/notes/$day ${at}/none`, [`${at}/notes`]],
    [`# ${at}/notes\nscp host:${at}/notes \${1:-${at}/notes} / ~ "/"`, []],
  ];
  for (const [code, paths] of cases) assert.deepEqual(pathsNamedIn(code), paths);
});

testNeeding(
  ["bwrap", "git"],
  "tools in the home work, with no secret of their settings",
  async () => {
    const loading = (file) => `#!/bin/sh\ncat "$(dirname "$(readlink -f "$0")")/${file}"\n`;
    const { home, rote, shell } = user(Cli, {
      ".nvm/versions/node/v1/lib/node_modules/a/cli.js": loading("../b/data"),
      ".nvm/versions/node/v1/lib/node_modules/b/data": "nvm\n",
      ".local/share/uv/tools/b/bin/b": loading("../lib/data"),
      ".local/share/uv/tools/b/lib/data": "uv\n",
      "src/c-1.2/c.sh": loading("data"),
      "src/c-1.2/data": "clone\n",
      "notes/d": "#!/bin/sh\necho lone\n",
      ".gitconfig": "[include]\n\tpath = dotfiles/git\n[github]\n\ttoken = made-up\n",
      "dotfiles/git": '[user]\nname = Included\n[url "https://me:made-up@host/"]\ninsteadOf = h:\n',
    });
    await shell(`mkdir .local/bin; cd .local/bin; ln -s ~/.nvm/*/*/*/*/*/a/cli.js a
    ln -s ../share/uv/tools/b/bin/b b; ln -s ~/src/c-1.2/c.sh c; ln -s ~/notes/d d`);
    assert.deepEqual(await printed(rote, sh(`a; b; c; d; ${LOOK}`), { permissions: {} }), [
      "nvm",
      "uv",
      "clone",
      "lone",
    ]);
    assert.deepEqual(await printed(rote, exec(["git", "config", "--global", "--includes", "-l"])), [
      "include.path=dotfiles/git",
      "user.name=Included",
      "url.https://host/.insteadof=h:",
    ]);
    assert.match(Deno.readTextFileSync(`${home}/.gitconfig`), /made-up/);
  },
);

testNeeding(["bwrap"], "a tool can fill its cache, and the user's own is left alone", async () => {
  const { home, rote } = user(Cli, { ".npm/old": "made-up" });
  Deno.symlinkSync(onDisk({ "ms-playwright/browser": "" }), `${home}/.cache`);
  assert.deepEqual(await printed(rote, sh("cd; touch .npm/new; ls .npm")), ["new"]);
  assert.deepEqual([...Deno.readDirSync(`${home}/.npm`)].map(({ name }) => name), ["old"]);
});

testNeeding(["bwrap"], "the agent of a step may look for a hidden file and go on", async () => {
  const { rote } = user(Staging);
  rote.command('cat ~/notes/day.md; echo none > "$OUTPUT"');
  const play = writePlay(
    { steps: { a: { type: "agent", prompt: "Look." } } },
    'out.result(ctx.requireCompleted("a").body.output);',
  );
  assert.equal((await rote.result(play)).trim(), "none");
});
