import assert from "node:assert/strict";
import { join } from "node:path";
import { parse as parseYaml } from "yaml";
import { parseCommandLine, takeGlobalFlags } from "../../runtime/frontends/cli/parse.ts";
import { expand, loadCommand, splitName } from "../../runtime/frontends/cli/table.ts";
import { execute, filesUnder, ROOT } from "../support/cli.ts";
import { example } from "../support/manual.ts";
import { Shop } from "../support/servers.ts";
import { User } from "./user.ts";

/** A shell in which rote is this checkout's, and the first failure ends the script. */
function shellOf(user) {
  const env = { ...user.env, PATH: `${ROOT}/bin:${user.env.PATH}` };
  return async (script) => {
    const { code, stdout, stderr } = await execute("sh", ["-ec", script], { cwd: user.cwd, env });
    assert.equal(code, 0, `${script}\n${stdout}${stderr}`);
    return stdout;
  };
}

Deno.test("the installed skills are small, and valid Agent Skills", async () => {
  const user = new User();
  await user.ok("install", "skill", "--dir", user.path("."));
  for (const name of ["rote", "play"]) {
    const front = parseYaml(/^---\n(.*?)\n---\n/s.exec(user.read(`${name}/SKILL.md`))[1]);
    assert.deepEqual(Object.keys(front), ["name", "description", "compatibility"]);
    assert.equal(front.name, name);
    assert.match(front.description, /^[^<>]{1,1024}$/);
    assert.ok(Deno.statSync(user.path(`${name}/SKILL.md`)).size <= 6000);
    // Claude Code would put the user's words in place of the one, and run the other.
    assert.doesNotMatch(user.read(`${name}/SKILL.md`), /\$\d|!`/);
  }
});

Deno.test("every command in the skills and their manual is in the command table", async (test) => {
  const pages = [...filesUnder(join(ROOT, "skills")), join(ROOT, "docs/agents.md")];
  const lines = pages.map((page) => Deno.readTextFileSync(page)).flatMap((text) => [
    ...(text.match(/^```sh\n.*?^```/gms) ?? []).flatMap((block) => block.match(/^rote .*/gm) ?? []),
    ...text.match(/(?<=`)rote [^`]+(?=`)/g) ?? [],
  ]);
  assert.ok(lines.length > 40);
  for (const line of new Set(lines)) {
    await test.step(line, async () => {
      const { stdout } = await execute("sh", ["-fc", `printf '%s\\n' ${line}`]);
      const argv = expand(takeGlobalFlags(stdout.trimEnd().split("\n").slice(1)).rest);
      const found = splitName(argv);
      assert.ok(found, "there is no such command");
      await parseCommandLine(await loadCommand(found.name), found.rest);
    });
  }
});

Deno.test("the skill's examples do the whole job, from a search to a release", async () => {
  await using shop = new Shop();
  const user = await new User().connect(shop, "confirm");
  const shell = shellOf(user);
  const block = (text) => example("skills/rote/SKILL.md", "sh", text);
  assert.match(await shell(block("rote explore")), /no released Play matches.*listOrders/s);
  assert.match(await shell(block("rote init")), /\["label of a1","label of a2"\]\n$/);
  await shell(block("pending write"));
  const [save, ...trials] = block("pending save").split("\n");
  await shell(await shell(save));
  assert.match(await shell(trials.join("\n")), /label of b3/);
  assert.match(await shell(block("play release")), /- order-labels: "Labels of/);
  assert.match(await shell(block("rote explore")), /^order-labels /);
});

Deno.test("a subagent's commands stay in its workspace while another is the current one", async () => {
  await using shop = new Shop();
  const user = await new User().connect(shop, "confirm");
  const words = {
    ADAPTER: "shop",
    WORKSPACE: "theirs",
    INTENT: "orders",
    OPERATION: "listOrders",
    NAME: "customer",
    VALUE: "ada",
    key: "customer",
  };
  const run = (text) =>
    shellOf(user)(
      example("skills/subagent.md", "sh", text).replace(/[A-Z]+|key/g, (one) => words[one] ?? one),
    );
  await run("rote init");
  await user.ok("cd", "w");
  await run("rote set");
  await run("pending write");
  assert.match(await run("rote ls"), /@2 +shop listOrders.*\$first = "a1".*pending/s);
  assert.deepEqual((await user.data("ls")).responses, []);
});
