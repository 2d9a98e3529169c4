import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { readDefinition } from "../../runtime/plays/format/definition.ts";
import { Cli, filesHolding, scratch, writeFiles } from "../support/cli.ts";
import { testNeeding } from "../support/needs.ts";

const read = (...parts) => Deno.readTextFileSync(join(...parts));
const definitionOf = ({ path }) => readDefinition(read(path), "");

async function started(files = {}) {
  const rote = new Cli();
  writeFiles(rote.cwd, files);
  await rote.ok("init", "w");
  return rote;
}

const look = (rote, ...argv) => rote.ok("proc", "run", "--read-only", "--no-net", "--", ...argv);

Deno.test("a script is bundled, and runs in whichever folder it is given", async () => {
  const rote = await started({ "count.sh": "wc -l < list.txt\n", "list.txt": "a\nb\n" });
  await look(rote, "sh", "count.sh");
  await rote.ok("@1", ".stdout.text | fromjson");
  const play = await rote.data("play", "compile");
  const folder = dirname(play.path);
  assert.deepEqual(play.parameters, [{ name: "dir", type: "path", default: "." }]);
  assert.deepEqual(play.steps.map(({ name }) => name), ["count"]);
  assert.equal(read(folder, "resources/count.sh"), "wc -l < list.txt\n");
  assert.match(read(folder, "deps.toml"), /command = "sh"/);
  assert.match(read(play.path), /permissions:\n.*read:[^]*\$dir[^]*net: false/);
  assert.ok(!read(play.path).includes(rote.cwd));
  Deno.removeSync(join(rote.cwd, "count.sh"));
  assert.equal(await rote.result("w", `dir=${scratch({ "list.txt": "a\nb\nc\n" })}`), 3);
  assert.equal(await rote.result("w"), 2);
  await rote.ok("play", "lint", "w");
  await rote.ok("play", "test", "w");
});

Deno.test("compile points out an input, the folder or a date that a script holds", async () => {
  const rote = await started();
  writeFiles(rote.cwd, { "show.sh": `echo "$1" ada 2024-03-01 ${rote.cwd}/list.txt\n` });
  await look(rote, "sh", "show.sh", "ada");
  const text = await rote.ok("play", "compile", "--param", "who=ada");
  for (const what of ["value of who", "value of dir", "date 2024-03-01"]) {
    assert.match(text, new RegExp(`check +show runs show.sh, which holds .*${what}`));
  }
});

Deno.test("a script that the trace wrote is written again, and not bundled", async () => {
  const rote = await started();
  await rote.ok("proc", "run", "--", "sh", "-c", "echo 'echo ada' > made.sh");
  await look(rote, "sh", "made.sh");
  await rote.ok("play", "compile", "--param", "who=ada");
  assert.equal(await rote.result("w", "who=bo", `dir=${scratch()}`, "--yes"), "bo\n");
});

testNeeding(["python3"], "long inline code becomes a file, and keeps its arguments", async () => {
  const rote = await started();
  await look(rote, "sh", "-c", 'echo "hello $1"\necho bye', "sh", "ada");
  await look(rote, "python3", "-c", "import sys\nprint(sys.argv[1].upper())", "@1{.stdout.text}");
  await rote.ok("@2", ".stdout.text");
  const play = await rote.data("play", "compile", "--param", "who=ada");
  assert.ok(existsSync(join(dirname(play.path), "resources/echo.sh")));
  assert.equal(await rote.result("w", "who=bo"), "HELLO BO\nBYE\n\n");
  await rote.ok("play", "lint", "w");
});

Deno.test("a value within shell code stays text, however it was quoted", async () => {
  const rote = await started();
  await rote.ok("set", "who=ada");
  await look(rote, "sh", "-c", `printf '%s|' $who "to $who" 'for $who'`);
  await rote.ok("@1", ".stdout.text");
  await rote.ok("play", "compile", "--params", "who");
  const odd = `o'neil; echo "$(echo run)" *`;
  assert.equal(await rote.result("w", `who=${odd}`), `${odd}|to ${odd}|for ${odd}|`);
  await rote.ok("play", "lint", "w");
});

Deno.test("a comment or an earlier substitution does not confuse the quoting of a value", async () => {
  const rote = await started();
  const code = `# it's a greeting\nset -u; word=$(echo hello)\necho ada "$word $(echo to) ada"`;
  await look(rote, "sh", "-c", code);
  const { steps } = await rote.data("play", "compile", "--param", "who=ada");
  assert.equal(steps[0].name, "echo");
  assert.equal(await rote.result("w", "who=b  o"), "b  o hello to b  o\n");
});

testNeeding(
  ["python3", "awk"],
  "a value within another language's code is refused, since it could be run",
  async () => {
    const rote = await started();
    const commands = [
      ["python3", "-c", "print('ada')"],
      ["awk", 'BEGIN { print "ada" }'],
      ["sed", "s/x/ada/", "/dev/null"],
      ["sh", "-c", `python3 -c 'print("ada")'`],
      ["sh", "-c", `echo x | awk -F , '{ print "ada" }'`],
    ];
    for (const [at, argv] of commands.entries()) {
      await look(rote, ...argv);
      const refusal = await rote.fails(2, "play", "compile", "--param", "who=ada");
      assert.match(refusal, /could be run as code[^]*--env/);
      await rote.ok("play", "compile", "--force", "--const", /--const (\S+)/.exec(refusal)[1]);
      await rote.ok("skip", `@${at + 1}`);
    }
    await look(rote, "sh", "-c", "awk -v who=ada 'BEGIN { print who }'");
    await rote.ok("play", "compile", "--force", "--param", "who=ada");
    assert.equal(await rote.result("w", "who=bo"), "bo\n");
  },
);

Deno.test("a shell's options are no literals, and hold when its code moves to a file", async () => {
  const rote = await started({ a: "" });
  await look(rote, "bash", "-o", "pipefail", "-ec", "cat a\necho done");
  assert.deepEqual((await rote.data("play", "compile")).undecided, []);
  assert.doesNotMatch(await rote.ok("play", "lint", "w"), /warning/);
  assert.equal(await rote.result("w"), "done\n");
  assert.match(await rote.fails(1, "play", "run", "w", `dir=${scratch()}`), /exit status 1/);
});

testNeeding(
  ["python3"],
  "a script that is run by its path needs the program of its first line",
  async () => {
    const rote = await started({ "greet": "#!/usr/bin/env python3\nprint('hello')\n" });
    Deno.chmodSync(join(rote.cwd, "greet"), 0o755);
    await look(rote, "./greet");
    const { path } = await rote.data("play", "compile");
    assert.match(read(dirname(path), "deps.toml"), /command = "python3"/);
    assert.equal(await rote.result("w", `dir=${scratch()}`), "hello\n");
  },
);

Deno.test("a process's secret is named, and its value is in no file of the Play", async () => {
  const rote = await started();
  await rote.run(["token", "set", "deploy"], { stdin: "key-71c0ffee9d2b\n" });
  const flags = ["--read-only", "--secret", "KEY=deploy"];
  await rote.ok("proc", "run", ...flags, "--", "sh", "-c", 'echo "${#KEY}"');
  await rote.ok("@1", ".stdout.text | fromjson");
  const play = await rote.data("play", "compile");
  assert.match(read(play.path), /KEY: "?deploy/);
  assert.deepEqual(filesHolding(dirname(play.path), "key-71c0ffee9d2b"), []);
  await rote.run(["token", "set", "deploy"], { stdin: "key-0123456789abcdef\n" });
  assert.equal(await rote.result("w", "--yes"), 20);
});

Deno.test("a process that may write keeps its place, and read-only ones run together", async () => {
  const rote = await started({ "a.txt": "one\n" });
  await rote.ok("proc", "run", "--", "cp", "a.txt", "b.txt");
  await look(rote, "cat", "b.txt");
  await look(rote, "ls");
  await rote.ok("proc", "run", "--", "rm", "b.txt");
  await rote.ok("@2", "[.stdout.text, @3{.stdout.text}]");
  const play = await rote.data("play", "compile");
  const waits = definitionOf(play).steps.map((
    { name, needs, after = [] },
  ) => [name, ...needs, ...after]);
  assert.deepEqual(waits.slice(0, 3), [["cp"], ["cat", "cp"], ["ls", "cp"]]);
  const other = scratch({ "a.txt": "two\n" });
  assert.deepEqual(await rote.result("w", `dir=${other}`, "--yes"), ["two\n", "a.txt\nb.txt\n"]);
  assert.ok(!existsSync(join(other, "b.txt")));
});

Deno.test("a process repeated for each line of an output becomes a loop", async () => {
  const rote = await started({ "alpha.txt": "1", "beta.txt": "2" });
  await look(rote, "ls");
  await rote.ok("proc", "run", "--", "cp", "alpha.txt", "alpha.txt.bak");
  await rote.ok("proc", "run", "--", "cp", "beta.txt", "beta.txt.bak");
  await rote.ok("play", "compile");
  const other = scratch({ "x y": "7", "b": "8", "c": "9" });
  await rote.result("w", `dir=${other}`, "--yes");
  assert.deepEqual(["x y", "b", "c"].map((name) => read(other, `${name}.bak`)), ["7", "8", "9"]);
});

Deno.test("--for-each on a process runs for as many values as there are next time", async () => {
  const rote = await started({ a: "1", b: "2" });
  await look(rote, "ls");
  const each = ["--for-each", '@1 .stdout.text | split("\\n")[] | select(. != "")'];
  await rote.ok("proc", "run", "--read-only", ...each, "--", "sh", "-c", "cat $item");
  await rote.ok("@2", "map(.stdout.text)");
  await rote.ok("play", "compile");
  const other = scratch({ "p; q": "7", r: "8", s: "9" });
  assert.deepEqual(await rote.result("w", `dir=${other}`), ["7", "8", "9"]);
  assert.deepEqual(await rote.result("w", `dir=${scratch()}`), []);
  await rote.ok("play", "lint", "w");
});

Deno.test("--if on a process is asked again, and what follows a skipped write still runs", async () => {
  const rote = await started();
  await look(rote, "ls");
  await rote.ok("proc", "run", "--if", '@1 .stdout.text == ""', "--", "mkdir", "made");
  await look(rote, "find", ".", "-mindepth", "1");
  await rote.ok("@3", ".stdout.text");
  await rote.ok("play", "compile");
  assert.equal(await rote.result("w", `dir=${scratch()}`, "--yes"), "./made\n");
  assert.equal(await rote.result("w", `dir=${scratch({ old: "" })}`, "--yes"), "./old\n");
});

Deno.test("--until on a process waits again in each run", async () => {
  const rote = await started({ ticks: "\n" });
  const until = ["--until", ".stdout.text | fromjson >= 2"];
  await rote.ok("proc", "run", ...until, "--", "sh", "-c", "echo >> ticks; wc -l < ticks");
  await rote.ok("@1", ".stdout.text | fromjson");
  await rote.ok("play", "compile");
  assert.equal(await rote.result("w", `dir=${scratch()}`, "--yes"), 2);
});

Deno.test("a field that only --until reads is the item's, though a variable has its name", async () => {
  const rote = await started();
  await rote.ok("set", "word=other");
  await look(rote, "echo", '[{"word": "go"}]');
  const rules = ["--for-each", "@1 .stdout.text | fromjson[]", "--until", ".stdout.text == $word"];
  await rote.ok("proc", "run", "--read-only", ...rules, "--", "printf", "go");
  await rote.ok("@2", "map(.stdout.text)");
  const play = await rote.data("play", "compile");
  assert.ok(!read(play.path).includes('("other") as'));
  assert.deepEqual(await rote.result("w", "--yes"), ["go"]);
});

Deno.test("standard input, variables, exit statuses and absolute paths carry over", async () => {
  const rote = await started({ "log.txt": "ok\nbad\n" });
  await look(rote, "cat", join(rote.cwd, "log.txt"));
  const flags = ["--stdin", "@1{.stdout.text}", "--env", "WORD=bad", "--ok-exit", "0,1"];
  await rote.ok("proc", "run", "--read-only", ...flags, "--", "sh", "-c", 'grep -c "$WORD"');
  await rote.ok("@2", ".stdout.text | fromjson");
  const play = await rote.data("play", "compile", "--param", "word=bad");
  assert.ok(!read(play.path).includes(rote.cwd));
  const other = `dir=${scratch({ "log.txt": "no\nno\nno\n" })}`;
  assert.equal(await rote.result("w", other, "word=no"), 3);
  assert.equal(await rote.result("w", other), 0);
});

Deno.test("a file outside the folder can be a parameter, which the Play may then read", async () => {
  const rote = await started();
  const [first, second] = ["one", "two"].map((text) => join(scratch({ "f.txt": text }), "f.txt"));
  await rote.ok("proc", "run", "--read-only", "--allow-read", first, "--", "cat", first);
  await rote.ok("@1", ".stdout.text");
  const play = await rote.data("play", "compile", "--param", `file=${first}`);
  assert.equal(play.parameters.find(({ name }) => name === "file").type, "path");
  assert.equal(await rote.result("w", `file=${second}`, "--yes"), "two");
  assert.deepEqual(read(play.path).split(first).length, 2, "only the default names it");
});

Deno.test("what was allowed beside the folder, or within a parameter's, moves with it", async () => {
  const rote = await started();
  const [first, second] = ["one", "two"].map((text) =>
    scratch({ "here/.keep": "", "beside/f": text, "source/f": text })
  );
  const allowed = `../beside,${first}/source`;
  const argv = ["sh", "-c", `cat ../beside/f ${first}/source/f`];
  await rote.run(["proc", "run", "--read-only", "--allow-read", allowed, "--", ...argv], {
    cwd: `${first}/here`,
  });
  await rote.ok("play", "compile", "--param", `source=${first}/source`);
  const inputs = [`dir=${second}/here`, `source=${second}/source`];
  assert.equal(await rote.result("w", ...inputs, "--yes"), "twotwo");
});

Deno.test("the same commands in another folder and home give the same bytes", async () => {
  const sources = [];
  for (const _ of [1, 2]) {
    const rote = await started({ "show.sh": "cat a\n", a: "1" });
    Deno.copyFileSync("/usr/bin/true", join(rote.cwd, "built"));
    await rote.ok("proc", "run", "--", join(rote.cwd, "built"));
    await look(rote, "sh", join(rote.cwd, "show.sh"));
    sources.push(read((await rote.data("play", "compile")).path));
  }
  assert.equal(sources[0], sources[1]);
});

Deno.test("a file that a script sources from beside itself is bundled with it", async () => {
  const rote = await started({
    "greet.sh": '. "$(dirname "$0")/lib.sh"; hi "$1"\n',
    "lib.sh": 'hi() { echo "hi $1"; }\n',
  });
  await look(rote, "sh", "greet.sh", "ada");
  await rote.ok("play", "compile", "--param", "who=ada");
  assert.equal(await rote.result("w", "who=bo", `dir=${scratch()}`), "hi bo\n");
});
