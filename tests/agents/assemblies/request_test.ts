import assert from "node:assert/strict";
import { join } from "node:path";
import { readRequest } from "../../../runtime/agents/assemblies/format/request.ts";
import { execute, ROOT, scratch } from "../../support/cli.ts";

const fileWord = (name, content) => `@${join(scratch({ [name]: content }), name)}`;

async function read(word) {
  const { extension, bytes, options } = await readRequest(word);
  return [extension, new TextDecoder().decode(bytes), options];
}

Deno.test("a word is the request as typed, whatever it looks like", async () => {
  const word = "---\nretries: 1\n---\nx";
  assert.deepEqual(await read(word), ["txt", word, {}]);
});

Deno.test("a file keeps its extension and its bytes", async () => {
  const bytes = new Uint8Array([0x89, 0x50, 0xff, 0, 13, 10]);
  const request = await readRequest(fileWord("shot.v2.png", bytes));
  assert.deepEqual(request, { extension: "png", bytes, options: {} });
  assert.deepEqual(await read(fileWord("TASK", "x")), ["txt", "x", {}]);
  for (
    const [name, text] of [["a.diff", "--- a/x\n+++ b/x\n"], ["a.yaml", "---\na: 1\n---\nb: 2"]]
  ) {
    assert.equal((await read(fileWord(name, text)))[1], text);
  }
});

Deno.test("a file's frontmatter gives options and is removed, however it was saved", async () => {
  const clean = "---\nintelligence: größer\nretries: 0\n---\n";
  for (const front of [clean, clean.replaceAll("\n", "\r\n"), `\uFEFF${clean}`, `\n${clean}`]) {
    assert.deepEqual(await read(fileWord("task.md", `${front}Zähle.\r\n`)), [
      "md",
      "Zähle.\r\n",
      { intelligence: "größer", retries: 0 },
    ]);
  }
});

Deno.test("a request that cannot be used is refused with the cause", async () => {
  for (
    const [word, cause] of [
      [" \n", /empty/],
      [`@${scratch()}/none`, /no such file/],
      [`@${scratch()}`, /folder/],
      [fileWord("a.md", "---\nretries: 1\n---\n"), /empty/],
      [fileWord("a.md", "---\nretries: 1\nx"), /not closed/],
      [fileWord("a.md", "---\nretrys: 1\ntimeout: 0\n---\nx"), /did you mean retries.*timeout/],
      [fileWord("a.txt", new Uint8Array([0xff, 0xfe, 65, 0])), /UTF-16/],
      [fileWord("a.txt", "x".repeat(2 ** 22 + 1)), /4 MiB/],
    ]
  ) {
    await assert.rejects(readRequest(word), ({ exitStatus, details: { faults: [fault] } }) => {
      assert.deepEqual([exitStatus, fault.code], [2, "request-invalid"]);
      assert.match(fault.message, cause);
      return true;
    });
  }
  assert.equal((await readRequest("x".repeat(2 ** 22))).bytes.length, 2 ** 22);
});

Deno.test("with no word the request is standard input", async () => {
  const code = `import { readRequest } from "./runtime/agents/assemblies/format/request.ts";
    Deno.stdout.writeSync((await readRequest(undefined)).bytes);`;
  const { stdout } = await execute(Deno.execPath(), ["eval", code], { stdin: "a\n", cwd: ROOT });
  assert.equal(stdout, "a\n");
});
