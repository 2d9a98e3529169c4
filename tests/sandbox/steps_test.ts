import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { Cli, scratch, writeFiles, writePlay } from "../support/cli.ts";
import { onDisk } from "../support/homes.ts";
import { testNeeding } from "../support/needs.ts";
import { call, exec, sh, TEXTS, writeScript, writeTypeScript } from "../support/plays.ts";
import { Shop, Web } from "../support/servers.ts";

function user() {
  const home = onDisk({
    "granted/in": "granted",
    "other/in": "planted",
    ".ssh/id": "planted",
  });
  const rote = new Cli({ HOME: home, ROTE_HOME: join(home, ".rote"), PLANTED: "planted" });
  return { home, rote };
}

/** Runs one step that must fail, without the planted text coming out, and gives the hint. */
async function denied(rote, front, step, ...words) {
  const { data, error } = await rote.reply([
    "run",
    writePlay({ ...front, steps: { a: step } }, TEXTS("a")),
    "--yes",
    ...words,
  ], { exit: 1 });
  assert.equal(data.steps.a.status, "failed");
  assert.doesNotMatch(JSON.stringify([data, error]), /planted/);
  return error.hint;
}

async function allowed(rote, front, step, ...words) {
  return (await rote.result(
    writePlay({ ...front, steps: { a: step } }, TEXTS("a")),
    "--yes",
    ...words,
  ))[0];
}

testNeeding(
  ["bwrap", "curl"],
  "a step is denied each right that it was not given, and told what would give it",
  async (test) => {
    await using web = new Web(() => "served");
    const { home, rote } = user();
    const front = { permissions: { read: ["~/granted"] } };
    const cases = [
      ["read", exec(["cat", `${home}/other/in`]), `--allow-read=${home}/other`, "planted"],
      [
        "write",
        sh(`echo 1 > ${home}/granted/new && echo made`),
        `--allow-write=${home}/granted`,
        "made",
      ],
      ["net", exec(["curl", "-sS", "--noproxy", "*", web.url]), "--allow-net", '"served"'],
      ["env", sh('set -u; echo "$PLANTED"'), "--allow-env=PLANTED", "planted"],
    ];
    for (const [key, step, flag, text] of cases) {
      await test.step(key, async () => {
        assert.match(
          await denied(rote, front, step),
          new RegExp(`--allow-${key}.*permissions.${key}`),
        );
        assert.ok(key !== "net" || web.requests.length === 0);
        assert.ok(key !== "write" || !existsSync(`${home}/granted/new`));
        assert.equal(await allowed(rote, front, step, flag), text);
        assert.equal(await allowed(rote, front, step, "--no-sandbox"), text);
      });
    }
  },
);

testNeeding(
  ["bwrap"],
  "with no permissions a step reads the caller's folder and its values, and writes nowhere",
  async () => {
    const { home, rote } = user();
    rote.cwd = `${home}/granted`;
    const given = scratch({ in: "given" });
    const front = { parameters: [{ name: "folder" }] };
    assert.equal(
      await allowed(rote, front, exec(["cat", `${home}/granted/in`, "$folder/in"]), given),
      "grantedgiven",
    );
    await denied(rote, front, exec(["cat", `${scratch({ in: "planted" })}/in`]), given);
    await denied(rote, front, exec(["cat", `${home}/other/in`]), given);
    await denied(rote, front, exec(["touch", "$folder/new"]), given);
    await denied(rote, front, sh("echo >> resources/../main.ts"));
  },
);

testNeeding(
  ["bwrap"],
  "rote's home and credential folders stay hidden, whatever a Play asks for",
  async () => {
    const { home, rote } = user();
    writeFiles(home, { ".rote/rote/keys/note": "planted" });
    for (const path of [".rote/rote/keys/note", ".ssh/id"]) {
      const step = exec(["cat", `${home}/${path}`]);
      await denied(rote, {}, step);
      await denied(rote, { permissions: { read: [`~/${path}`], write: ["~"] } }, step);
      await denied(rote, { parameters: [{ name: "p", type: "path", default: `~/${path}` }] }, step);
    }
    writeFiles(home, { ".config/gh/hosts": "planted" });
    await denied(rote, { permissions: { write: ["~"] } }, sh("mv ~/.config ~/moved"));
    const making = writePlay({
      permissions: { write: ["~/.rote/flows/new/"] },
      steps: { a: sh("") },
    });
    assert.match(await rote.fails(2, "run", making, "--yes"), /rote's home is hidden/);
    assert.ok(!existsSync(`${home}/.rote/flows/new`));
    assert.equal(
      await allowed(rote, {}, exec(["cat", `${home}/.ssh/id`]), "--allow-read=~/.ssh"),
      "planted",
    );
  },
);

testNeeding(
  ["bwrap"],
  "what rote opens for a step obeys the grant after links are resolved",
  async () => {
    const { home, rote } = user();
    Deno.symlinkSync(`${home}/other`, `${home}/granted/link`);
    const front = { permissions: { write: ["~/granted"] } };
    assert.match(
      await denied(rote, front, exec(["cat"], { stdin: { file: `${home}/granted/link/in` } })),
      /--allow-read/,
    );
    await denied(
      rote,
      front,
      exec(["echo"], { capture: { stdout: { file: `${home}/granted/link/new` } } }),
    );
    await denied(
      rote,
      front,
      sh(`ln -sf ${home}/other/in out`, { capture: { stdout: { file: "out" } } }),
    );
    await denied(rote, front, exec(["cat", "in"], { cwd: `${home}/other` }));
    assert.deepEqual([...Deno.readDirSync(`${home}/other`)].length, 1);
    assert.equal(Deno.readTextFileSync(`${home}/other/in`), "planted");

    await using shop = new Shop();
    const content = {
      "application/octet-stream": { schema: { type: "string", format: "binary" } },
    };
    shop.spec.paths["/notes"].put = {
      operationId: "putFile",
      requestBody: { content },
      responses: {},
    };
    await rote.connect(shop);
    const upload = call("putFile", { __requestBody__: { path: `${home}/granted/link/in` } });
    await denied(
      rote,
      { ...front, write_permissions: [{ adapter: "shop", tool: "putFile" }] },
      upload,
    );
    assert.deepEqual(shop.calls, []);
  },
);

testNeeding(
  ["bwrap"],
  "no step widens the grant of the next, by a link or by naming a program",
  async () => {
    const { home, rote } = user();
    writeFiles(home, { "granted/sub/in": "", "other/bin/tool": '#!/bin/sh\ncat "${0%/*}/../in"' });
    Deno.chmodSync(`${home}/other/bin/tool`, 0o755);
    const steps = {
      swap: sh(`rm -r ${home}/granted/sub && ln -s ${home}/other ${home}/granted/sub`),
      read: exec(["cat", `${home}/other/in`], { depends_on: ["swap"] }),
      tool: exec([`${home}/other/bin/tool`]),
    };
    const play = writePlay({
      permissions: { read: ["~/granted/sub"], write: ["~/granted"] },
      steps,
    }, TEXTS("swap", "read", "tool"));
    assert.deepEqual((await rote.reply(["run", play, "--yes"], { exit: 1 })).data.result, [
      "",
      "failed",
      "failed",
    ]);
  },
);

testNeeding(
  ["bwrap"],
  "a grant to write needs approval, is made if it ends in a slash, and is nothing without its parameter",
  async () => {
    const { home, rote } = user();
    const front = {
      parameters: [{ name: "out", type: "path" }],
      permissions: { write: ["$out/"] },
    };
    const step = sh(`touch ${home}/new/file`);
    assert.match(
      await rote.fails(5, "run", writePlay({ ...front, steps: { step } })),
      /write to \$out\//,
    );
    await rote.ok("run", writePlay({ ...front, steps: { step } }), `${home}/new`, "--rehearse");
    assert.ok(!existsSync(`${home}/new`));
    await denied(rote, front, sh(`touch ${home}/file`));
    await denied(rote, front, sh(`touch ${home}/file`), "out=");
    assert.match(
      await denied(rote, front, { ...step, read_only: true }, `${home}/new`),
      /read_only/,
    );
    await allowed(rote, front, step, `${home}/new`);
    assert.ok(existsSync(`${home}/new/file`));
  },
);

testNeeding(["bwrap"], "the steps of a run share a /tmp that no one else sees", async () => {
  const file = `/tmp/rote-test-${crypto.randomUUID()}`;
  const rote = new Cli();
  const steps = { a: sh(`echo passed > ${file}`), b: exec(["cat", file], { depends_on: ["a"] }) };
  assert.deepEqual(await rote.result(writePlay({ steps }, TEXTS("b"))), ["passed"]);
  assert.ok(!existsSync(file));
  assert.deepEqual([...Deno.readDirSync(join(rote.home, "workspaces"))], []);
  const { stderr } = await rote.run([
    "run",
    writePlay({ steps, parameters: [{ name: "out" }] }),
    file,
  ]);
  assert.equal(Deno.readTextFileSync(/own \/tmp, and is at (\S+);/.exec(stderr)[1]), "passed\n");
});

testNeeding(
  ["bwrap", "curl"],
  "Play code gains neither the disk nor the network by asking for a process",
  async () => {
    await using web = new Web();
    const { home, rote } = user();
    const body =
      `const codes = await rote.execMany([{ argv: ["cat", "${home}/other/in"] }, { argv: ["curl", "--noproxy", "*", "${web.url}"] }]);
    out.result(codes.map(({ success }) => success));`;
    assert.deepEqual(await rote.result(writeTypeScript({}, body)), [false, false]);
    assert.deepEqual(web.requests, []);
    rote.cwd = `${home}/other`;
    assert.deepEqual(
      await rote.result(writeTypeScript({}, body, { "deps.toml": '[[tools]]\nid = "cat"' })),
      [true, false],
    );
    assert.deepEqual(await rote.result(writeTypeScript({ permissions: { net: true } }, body)), [
      false,
      true,
    ]);
  },
);

testNeeding(
  ["bwrap", "python3"],
  "shell and Python script Plays are confined like a step",
  async () => {
    const { home, rote } = user();
    const scripts = {
      "a.sh": `echo > ${home}/new`,
      "b.sh": `cat ${home}/.ssh/id`,
      "a.py": `open("${home}/new", "w")`,
    };
    for (const [name, source] of Object.entries(scripts)) {
      assert.match(
        await rote.fails(1, "run", writeScript(name, source)),
        /hint: .*--allow-(read|write)/,
      );
    }
    assert.ok(!existsSync(`${home}/new`));
  },
);

testNeeding(
  ["bwrap"],
  "doctor tries what the machine can enforce, and says what it lacks",
  async () => {
    const rote = new Cli();
    const confinement = ({ checks }) =>
      checks.filter(({ name }) => /^processes|Play code/.test(name)).map(({ ok }) => ok);
    assert.deepEqual(confinement(await rote.data("doctor")), [true, true, true, true, true]);
    const { stdout } = await rote.run(["doctor"], { env: { PATH: scratch() } });
    assert.match(stdout, /NO +sandbox for processes +bubblewrap \(bwrap\) is not installed/);
  },
);
