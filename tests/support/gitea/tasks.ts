/**
 * Tasks on Gitea. Each has the contents of the `recorded` and the `replayed` repository, what an
 * agent did to `record` it, the literals that become `parameters` besides the repository, the
 * values of its `runs`, and how it is done `directly`.
 */
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { daysAgo, Repository } from "./repository.ts";

const titled = (...titles) => titles.map((title) => ({ title }));
const numbered = (word, count) => Array.from({ length: count }, (_, at) => `${word} ${at + 10}`);
const titlesOf = (list) => list.map(({ title }) => title);

const digest = {
  promise: "a digest of the last seven days does not keep the recorded date",
  recorded: { commits: { "Start the shop": 20, "Add a basket": 3 } },
  replayed: { commits: { "Start the blog": 30, "Add tags": 8, "Add a feed": 6, "Fix dates": 1 } },
  async record(agent) {
    await agent.probe("list the commits of a repository");
    await agent.call("repoListBranches");
    const commits = await agent.call("repoGetAllCommits", { since: daysAgo(7) });
    await agent.look(commits, "map(.commit.message)");
  },

  async directly(repository) {
    const commits = await repository.list("commits", { since: daysAgo(7) });
    assert.equal(commits.length, 2);
    return commits.map(({ commit }) => commit.message);
  },
};

const close = {
  promise: "the issue with a title is closed, wherever it stands in the list",
  recorded: { issues: titled("Slow search", "Broken login", "Old logo", "Typo in footer") },
  replayed: { issues: titled('Feed has "no" $title', "Dark theme", "Lost drafts") },
  async record(agent) {
    await agent.fail("issueGetIssue", { index: 99 });
    const issues = await agent.call("issueListIssues");
    const seen = await agent.look(issues, "map({number, title})");
    const { number } = seen.find(({ title }) => title === "Broken login");
    await agent.call("issueCreateComment", { index: number, body: "This is fixed." });
    const closed = await agent.call("issueEditIssue", { index: number, state: "closed" });
    await agent.look(closed, "{number, state}");
  },
  parameters: ["title=Broken login"],
  runs: [{ title: 'Feed has "no" $title' }, { title: "Lost drafts" }],
  async directly(repository, { title }) {
    const { number } = (await repository.list("issues")).find((issue) => issue.title === title);
    await repository.comment(number, "This is fixed.");
    const { state } = await repository.send("PATCH", `issues/${number}`, { state: "closed" });
    return { number, state };
  },
};

const label = {
  promise: "a label is picked by name from a list that has outgrown its page",
  recorded: { labels: ["bug", "docs", "urgent", "wontfix"], issues: titled("Slow", "Crash") },
  replayed: {
    labels: [...numbered("area", 33), "security"],
    issues: titled("Leak", "Spam", "Open redirect"),
  },
  async record(agent) {
    await agent.probe("add a label to an issue");
    const labels = await agent.call("issueListLabels");
    const seen = await agent.look(labels, "map({id, name})");
    const { id } = seen.find(({ name }) => name === "urgent");
    const added = await agent.call("issueAddLabel", { index: 2, labels: [id] });
    await agent.look(added, "map(.name)");
  },
  parameters: ["label=urgent", "issue=2"],
  runs: [{ label: "security", issue: 3 }],
  async directly(repository, { label, issue }) {
    const added = await repository.send("POST", `issues/${issue}/labels`, { labels: [label] });
    return added.map(({ name }) => name);
  },
};

const sync = {
  promise: "a sync between two repositories is run twice and duplicates nothing",
  recorded: { issues: titled("alpha issue 1") },
  replayed: { issues: titled("Only here", "gamma issue 3") },
  async record(agent) {
    await agent.fail("issueListIssues", { repo: "alhpa" });
    const theirs = await agent.call("issueListIssues", { repo: "alpha" });
    const ours = await agent.call("issueListIssues", { state: "all" });
    await agent.look(theirs, "map(.title)");
    await agent.save(ours, "map(.title)", "known");
    const copies = await agent.call(
      "issueCreateIssue",
      { title: "$title", body: "Copied from $html_url" },
      "--for-each",
      `${theirs} .[] | select(.title | IN($known[]) | not)`,
    );
    await agent.look(copies, "map(.title) | sort");
  },
  parameters: ["source=alpha"],
  runs: [{ source: "gamma" }, { source: "gamma" }],
  async directly(repository, { source }) {
    const known = titlesOf(await repository.list("issues", { state: "all" }));
    const theirs = await new Repository(repository.gitea, source).list("issues");
    const missing = theirs.filter(({ title }) => !known.includes(title));
    for (const { title, html_url } of missing) {
      await repository.send("POST", "issues", { title, body: `Copied from ${html_url}` });
    }
    return titlesOf(missing).sort();
  },
};

const ensure = {
  promise: "a milestone is created only if it is missing",
  recorded: { milestones: ["Spring"] },
  replayed: { milestones: ["Summer", "Autumn"] },
  async record(agent) {
    await agent.probe("create a milestone");
    const before = await agent.call("issueGetMilestonesList");
    const isMissing = `${before} all(.title != "Summer")`;
    await agent.call("issueCreateMilestone", { title: "Summer" }, "--if", isMissing);
    await agent.look(await agent.call("issueGetMilestonesList"), "map(.title) | sort");
  },
  parameters: ["title=Summer"],
  runs: [{ title: "Autumn" }, { title: "Winter" }, { title: "Winter" }],
  async directly(repository, { title }) {
    const titles = async () => titlesOf(await repository.list("milestones")).sort();
    if (!(await titles()).includes(title)) await repository.send("POST", "milestones", { title });
    return titles();
  },
};

const pages = {
  promise: "pages fetched one by one become all the pages",
  recorded: { issues: titled(...numbered("Order", 5)) },
  replayed: { issues: titled(...numbered("Post", 10)) },
  async record(agent) {
    const first = await agent.call("issueListIssues", { limit: 3, page: 1 });
    await agent.look(first, "length");
    const second = await agent.call("issueListIssues", { limit: 3, page: 2 });
    await agent.look(second, "length");
    await agent.aggregate(`${first}..${second}`, ".[].title");
  },
  directly: async (repository) => titlesOf(await repository.list("issues")),
};

const threads = {
  promise: "calls repeated by hand over a list follow a longer list",
  recorded: {
    issues: [
      { title: "Slow search", comments: ["Needs an index", "Agreed"] },
      { title: "Old logo" },
      { title: "Broken login", comments: ["Only on phones"] },
    ],
  },
  replayed: {
    issues: [
      { title: "Dark theme", comments: ["Yes please"] },
      { title: "Spam", closed: true, comments: ["Gone"] },
      { title: "Lost drafts", comments: ["Twice today", "Here too"] },
      ...titled("Tags", "Feed"),
    ],
  },
  async record(agent) {
    await agent.call("repoGet");
    const issues = await agent.call("issueListIssues", { state: "open" });
    const threads = [];
    for (const index of await agent.look(issues, "map(.number)")) {
      threads.push(await agent.call("issueGetComments", { index }));
    }
    await agent.aggregate(`${threads[0]}..${threads.at(-1)}`, "map(.body)");
  },
  async directly(repository) {
    const issues = await repository.list("issues", { state: "open" });
    const threads = issues.map(({ number }) => repository.list(`issues/${number}/comments`));
    return (await Promise.all(threads)).map((thread) => thread.map(({ body }) => body));
  },
};

const finish = {
  promise: "a batch closes the issues of a milestone, and then the milestone is closed",
  recorded: {
    milestones: ["Basket", "Checkout"],
    issues: [
      { title: "Add items", milestone: "Basket" },
      { title: "Cards", milestone: "Checkout" },
      { title: "Receipts", milestone: "Checkout" },
    ],
  },
  replayed: {
    milestones: ["Editor", "Feeds", "Themes"],
    issues: [
      { title: "Drafts", milestone: "Editor" },
      { title: "Atom", milestone: "Feeds" },
      { title: "Preview", milestone: "Editor" },
      { title: "Undo", milestone: "Editor" },
    ],
  },
  async record(agent) {
    const milestones = await agent.call("issueGetMilestonesList");
    const seen = await agent.look(milestones, "map({id, title})");
    const { id } = seen.find(({ title }) => title === "Checkout");
    const issues = await agent.call("issueListIssues", { milestones: "Checkout" });
    const numbers = await agent.look(issues, "map(.number)");
    await agent.batch("issueEditIssue", numbers.map((index) => ({ index, state: "closed" })));
    const closed = await agent.call("issueEditMilestone", { id: String(id), state: "closed" });
    await agent.look(closed, "{title, state, closed_issues}");
  },
  parameters: ["milestone=Checkout"],
  runs: [{ milestone: "Editor" }],
  async directly(repository, { milestone }) {
    const closing = { state: "closed" };
    for (const { number } of await repository.list("issues", { milestones: milestone })) {
      await repository.send("PATCH", `issues/${number}`, closing);
    }
    const closed = await repository.send("PATCH", `milestones/${milestone}`, closing);
    return { title: closed.title, state: closed.state, closed_issues: closed.closed_issues };
  },
};

const checksum = {
  promise: "what a process makes of the newest issue is posted as a comment",
  recorded: { issues: [{ title: "Old" }, { title: "Prices", body: "apple 3\npear 4" }] },
  replayed: { issues: [...titled("Old", "Older"), { title: "Authors", body: "Ada\n'Bo' $HOME" }] },
  async record(agent) {
    const issues = await agent.call("issueListIssues");
    const { number } = await agent.look(issues, ".[0] | {number, title}");
    const body = `${issues}{.[0].body}`;
    const summed = await agent.process("--read-only", "--stdin", body, "--", "sha256sum");
    await agent.look(summed, ".stdout.text");
    await agent.save(summed, '.stdout.text | split(" ")[0]', "sum");
    const posted = await agent.call("issueCreateComment", {
      index: number,
      body: "Checksum: $sum",
    });
    await agent.look(posted, ".body");
  },
  async directly(repository) {
    const [{ number, body }] = await repository.list("issues");
    const sum = createHash("sha256").update(body).digest("hex");
    return (await repository.comment(number, `Checksum: ${sum}`)).body;
  },
};

const plan = {
  promise: "ids pasted from one write into the next are those of the new run",
  recorded: { issues: titled(...numbered("Order", 6)) },
  replayed: { milestones: ["Someday"], issues: titled("Tags") },
  async record(agent) {
    await agent.probe("create a milestone");
    await agent.skip(await agent.call("repoListTags"));
    const created = await agent.call("issueCreateMilestone", { title: "v1.4" });
    const milestone = await agent.look(created, ".id");
    await agent.fail("issueCreateIssue", { title: "", milestone });
    const issue = await agent.call("issueCreateIssue", { title: "Release v1.4", milestone });
    const index = await agent.look(issue, ".number");
    await agent.call("issueCreateComment", { index, body: "Tag v1.4 when the tests pass." });
    const checked = await agent.call("issueGetIssue", { index });
    await agent.look(checked, "{number, comments, milestone: .milestone.title}");
  },
  parameters: ["version=v1.4"],
  runs: [{ version: "v2.0" }],
  async directly(repository, { version }) {
    const { id } = await repository.send("POST", "milestones", { title: version });
    const issue = { title: `Release ${version}`, milestone: id };
    const { number } = await repository.send("POST", "issues", issue);
    await repository.comment(number, `Tag ${version} when the tests pass.`);
    return { number, comments: 1, milestone: version };
  },
};

export const TASKS = { digest, close, label, sync, ensure, pages, threads, finish, checksum, plan };
