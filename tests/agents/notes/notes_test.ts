import assert from "node:assert/strict";
import { Rote } from "../../../mod.ts";
import { readSpec, setTaskStatuses } from "../../../runtime/agents/notes/spec.ts";
import { Home } from "../../../runtime/base/home.ts";
import { connect } from "../../support/mcp/client.ts";
import { Cli, filesHolding, scratch, writeFiles } from "../../support/cli.ts";

const block = (title, body = "## Objective\nDo it.") => `@@@task\n# ${title}\n${body}\n@@@\n`;
const link = ({ title, noteId, taskId }, box = " ") =>
  `- [${box}] [${title}](task://${noteId}) (task: ${taskId})\n`;

const LOGIN = `## Objective
Let people in.
Keep others out.
## Scope
src/login.ts
## Definition of Done
- Accepts a password
- Refuses a wrong one
## Verification
- make test
- make lint`;
const SPEC = `# Goal\n\n${block("Login", LOGIN)}\n${block("Logout")}`;

/** The library in a scratch home, and what a plan would see and do there. */
function session() {
  const root = scratch();
  const warnings = [];
  const rote = new Rote({ home: root, onWarning: (message) => warnings.push(message) });
  const home = new Home(root);
  const notes = rote.notes("w");
  return {
    root,
    rote,
    notes,
    warnings,
    write: (content) => notes.setNoteContent({ noteId: "spec", content }),
    read: async (noteId = "spec") => (await notes.readNote({ noteId })).content,
    planned: () => readSpec(home, "w").tasks,
    accept: ({ taskId }) => setTaskStatuses(home, "w", { [taskId]: "COMPLETED" }),
    [Symbol.dispose]() {
      rote.close();
      home.close();
    },
  };
}

Deno.test("over MCP a spec becomes tasks, which an agent is given and reports on", async () => {
  const rote = new Cli();
  await using mcp = await connect(rote, { flags: ["--notes", "full"] });
  const made = await mcp.ok("set_note_content", { noteId: "spec", content: SPEC });
  const [login, logout] = made.tasks;
  assert.deepEqual([made.tasksCreated, made.contentLength], [2, SPEC.length]);
  assert.equal(login.noteId, `task-${login.taskId.slice(0, 8)}`);
  const spec = await mcp.ok("read_note", { noteId: "spec" });
  assert.equal(spec.content, `# Goal\n\n${link(login)}\n${link(logout)}`);

  const handover = { callerAgentId: "lead", specialist: "CRAFTER", waitMode: "after_all" };
  const { agentId } = await mcp.ok("delegate_task_to_agent", { ...handover, taskId: login.taskId });
  await mcp.ok("append_to_note", { noteId: login.noteId, content: "Half done." });
  assert.deepEqual(await mcp.ok("get_my_task", { agentId }), [{
    ...login,
    content: `${LOGIN}\n\nHalf done.`,
    linkedTaskId: login.taskId,
    taskStatus: "IN_PROGRESS",
    objective: "Let people in.\nKeep others out.",
    scope: "src/login.ts",
    acceptanceCriteria: ["Accepts a password", "Refuses a wrong one"],
    verificationCommands: ["make test", "make lint"],
    status: "IN_PROGRESS",
  }]);
  const { metadata } = await rote.data("note", "read", login.noteId);
  assert.deepEqual([metadata.parentNoteId, metadata.assignedAgentIds], ["spec", [agentId]]);

  assert.match(await mcp.fails("not_found", "read_note", { noteId: "nope" }), /list_notes/);
  await mcp.fails("not_found", "delegate_task_to_agent", { ...handover, taskId: "Login" });
  await mcp.fails("not_found", "get_my_task", { agentId: "nobody" });
  await mcp.fails("not_found", "get_my_task", { agentId, workspaceId: "other" });
  await mcp.fails("already_exists", "create_note", { title: "Again", noteId: "spec" });
  await mcp.fails("invalid_arguments", "list_notes", { type: "memo" });
});

Deno.test("essential mode lacks two tools, and keeps to the workspace it started in", async () => {
  const rote = new Cli();
  await using mcp = await connect(rote, { flags: ["--notes", "essential"] });
  const names = (await mcp.client.listTools()).tools.map(({ name }) => name);
  assert.deepEqual(names.filter((name) => /_(notes?|task)(_|$)/.test(name)), [
    "create_note",
    "read_note",
    "list_notes",
    "set_note_content",
    "convert_task_blocks",
    "delegate_task_to_agent",
  ]);
  const made = await mcp.ok("create_note", { title: "Long", content: "x".repeat(300) });
  await rote.ok("init", "later");
  const [listed] = await mcp.ok("list_notes", { type: "general" });
  assert.deepEqual([listed.noteId, listed.contentPreview], [made.noteId, "x".repeat(200)]);
  assert.deepEqual(await mcp.ok("list_notes", { type: "general", workspaceId: "later" }), []);
  assert.match(await rote.fails(2, "mcp", "serve", "--notes", "all"), /essential or full/);
});

Deno.test("commands take a word, a file or standard input, in any line ending", async () => {
  const rote = new Cli();
  writeFiles(rote.cwd, { "spec.md": `\uFEFF${SPEC.replaceAll("\n", "\r\n")}` });
  const { tasks } = await rote.data("note", "set", "spec", "@spec.md");
  const converted = await rote.ok("note", "read", "spec");
  await rote.run(["note", "set", "spec"], { stdin: SPEC });
  assert.match(await rote.fails(2, "note", "set", "spec"), /no content was given/);
  assert.match(await rote.fails(2, "note", "set", "spec", "@"), /no such file/);
  assert.equal(await rote.ok("note", "read", "spec"), converted);
  assert.equal((await rote.data("task", "show", tasks[0].noteId)).content, LOGIN);

  await rote.ok("note", "create", "Later", block("Audit"), "--id", "later");
  await rote.ok("note", "append", "later", "- wrote this");
  assert.match(await rote.ok("note", "convert", "later"), /^1 task, 1 new\n.*Audit$/);
  assert.match(await rote.ok("note", "read", "later"), /^- \[ \] \[Audit\].*\n+- wrote this$/);
  const agentId = await rote.ok("task", "delegate", tasks[1].taskId);
  assert.match(await rote.ok("task", "mine", agentId), /^# Logout\nIN_PROGRESS/);
  assert.match(await rote.ok("task", "list"), /PENDING +Login\n.*IN_PROGRESS +Logout\n.*Audit$/);
  assert.equal(await rote.ok("task", "list", "-w", "other"), "no tasks");
});

Deno.test("appends from many processes to a new store all survive", async () => {
  const rote = new Cli();
  await rote.ok("version");
  const lines = Array.from({ length: 12 }, (_, index) => `line ${index}`);
  await Promise.all(lines.map((line) => rote.ok("note", "append", "spec", line)));
  assert.deepEqual((await rote.ok("note", "read", "spec")).split("\n\n").sort(), lines.sort());
});

Deno.test("a rewritten spec keeps its ids and what agents added, and links match", async () => {
  using work = session();
  const [login, logout] = (await work.write(SPEC)).tasks;
  await work.notes.appendToNote({ noteId: logout.noteId, content: "Started." });
  const again = await work.write(block("Logout", "New.") + block("Audit") + block("Login", LOGIN));
  const audit = again.tasks[1];
  assert.deepEqual([again.tasksCreated, again.tasks], [1, [logout, audit, login]]);
  assert.equal(await work.read(), link(logout) + link(audit) + link(login));
  assert.equal(await work.read(logout.noteId), "New.\n\nStarted.");
  assert.equal((await work.notes.listNotes({ type: "task" })).length, 3);
});

Deno.test("the converted spec can be written back, alone or with more blocks", async () => {
  using work = session();
  await work.write(SPEC + block("Logout", "A namesake."));
  const [text, tasks] = [await work.read(), work.planned()];
  assert.equal(tasks.length, 3);
  await work.write(text);
  assert.deepEqual([await work.read(), work.planned()], [text, tasks]);
  await work.write(text + block("Audit"));
  assert.deepEqual(work.planned().slice(0, -1), tasks);
});

Deno.test("a dropped task goes away unless someone has taken it up", async () => {
  using work = session();
  const [login] = (await work.write(SPEC)).tasks;
  await work.notes.delegateTaskToAgent({ ...login, callerAgentId: "lead", specialist: "CRAFTER" });
  await work.write("Nothing to do.");
  assert.deepEqual((await work.notes.listNotes()).map(({ title }) => title), ["Spec", "Login"]);
  assert.deepEqual(work.planned(), []);
  assert.deepEqual((await work.write(block("Login", LOGIN))).tasks, [login]);
});

Deno.test("blocks that were appended stay text until converted, and are counted", async () => {
  using work = session();
  const [login, logout] = (await work.write(SPEC)).tasks;
  const content = `${block("Login", LOGIN)}@@@task\nno title\n@@@\n${block("Audit")}`;
  await work.notes.appendToNote({ noteId: "spec", content });
  assert.equal(work.planned().length, 2);
  const { tasks, ...counts } = await work.notes.convertTaskBlocks({ noteId: "spec" });
  assert.deepEqual(counts, { blocksConverted: 1, skippedDuplicates: 1, invalidBlocks: 1 });
  assert.deepEqual(
    work.planned().map(({ id }) => id),
    [login, logout, tasks[1]].map((task) => task.taskId),
  );
  assert.equal((await work.notes.convertTaskBlocks({ noteId: "spec" })).blocksFound, 0);
});

Deno.test("a block with no title or no end is reported", async () => {
  using work = session();
  await work.write(`@@@task\nno title\n@@@\n${block("Login")}@@@task\n# Open\n`);
  assert.match(work.warnings.join("\n"), /1 block with no title.*\n.*not closed/);
});

Deno.test("a plan is given each task's dependencies and files", async () => {
  using work = session();
  const second = block("B", "## Depends on\n- A\n- C\n## Touches\n- b.ts\n- b_test.ts");
  await work.write(block("A", "## Depends on\nNone") + second);
  assert.deepEqual(work.planned().map(({ dependsOn }) => dependsOn), [[], ["A", "C"]]);
  assert.equal(work.planned()[1].sections.touches, "- b.ts\n- b_test.ts");
});

Deno.test("only acceptance ticks a box, and a changed block clears it", async () => {
  using work = session();
  const [login, logout] = (await work.write(SPEC)).tasks;
  await work.write(link(login, "x") + link(logout, "X"));
  await work.notes.createNote({
    noteId: "report",
    title: "Report",
    content: `> ${link(login, "x")}`,
  });
  await work.notes.appendToNote({ noteId: "report", content: link(logout, "x") });
  assert.equal(await work.read(), link(login) + link(logout));
  assert.doesNotMatch(await work.read("report"), /\[x\]/);

  work.accept(login);
  await work.write(block("Login", LOGIN) + link(logout));
  assert.equal(await work.read(), link(login, "x") + link(logout));
  assert.match(await work.read("report"), /^> - \[x\]/);

  await work.write(block("Login", "Something else.") + link(logout));
  assert.deepEqual(work.planned().map(({ status }) => status), ["PENDING", "PENDING"]);
  assert.doesNotMatch(await work.read() + await work.read("report"), /\[x\]/);
});

Deno.test("a secret of the vault is refused wherever it stands", async () => {
  using work = session();
  const secret = "s3cret-0123456789-abcdefghij";
  await work.rote.setToken("shop", secret);
  const [{ taskId }] = (await work.write(SPEC)).tasks;
  const attempts = [
    () => work.write(block("Login", secret)),
    () => work.notes.appendToNote({ noteId: "spec", content: `use ${secret}` }),
    () => work.notes.createNote({ title: secret }),
    () => work.notes.createNote({ title: "T", noteId: secret }),
    () => work.notes.createNote({ title: "T", workspaceId: secret }),
    () => work.notes.delegateTaskToAgent({ taskId, callerAgentId: secret, specialist: "GATE" }),
  ];
  for (const attempt of attempts) await assert.rejects(attempt, /holds the credential shop/);
  assert.deepEqual(filesHolding(work.root, secret), []);
});

Deno.test("input that is refused changes nothing", async () => {
  using work = session();
  await work.write(SPEC);
  const before = await work.notes.listNotes();
  const tooLong = "x".repeat(1_000_001);
  const longWithLinks = block("New", "") + tooLong.slice(50);
  const tooMany = block("T").repeat(501);
  for (const content of [7, "a\0b", tooLong, longWithLinks, tooMany, block("t".repeat(301))]) {
    await assert.rejects(work.write(content), { code: "invalid_arguments" });
  }
  await assert.rejects(work.notes.createNote({ title: " " }), { code: "invalid_arguments" });
  assert.deepEqual(await work.notes.listNotes(), before);
});
