import assert from "node:assert/strict";

export const daysAgo = (days) =>
  new Date(Date.now() - days * 86_400_000).toISOString().replace(/\.\d+/, "");

/** A repository on a test's Gitea, read and changed without rote. */
export class Repository {
  constructor(gitea, name) {
    this.gitea = gitea;
    this.name = name;
  }

  /** Issues name their milestone by its title, and commits give their age in days. */
  static async create(gitea, name, { labels = [], milestones = [], issues = [], commits = {} }) {
    await gitea.api("/user/repos", { name });
    const repository = new Repository(gitea, name);
    for (const name of labels) await repository.send("POST", "labels", { name, color: "#336699" });
    const ids = {};
    for (const title of milestones) {
      ids[title] = (await repository.send("POST", "milestones", { title })).id;
    }
    for (const { comments = [], milestone, ...issue } of issues) {
      const { number } = await repository.send("POST", "issues", {
        ...issue,
        milestone: ids[milestone],
      });
      for (const body of comments) await repository.comment(number, body);
    }
    for (const [message, age] of Object.entries(commits)) {
      const dates = { author: daysAgo(age), committer: daysAgo(age) };
      await repository.send("POST", `contents/${age}.txt`, { message, dates, content: btoa("x") });
    }
    return repository;
  }

  async send(method, path, body) {
    const response = await fetch(`${this.gitea.url}/api/v1/repos/lab/${this.name}/${path}`, {
      method,
      headers: { authorization: `Bearer ${this.gitea.token}`, "content-type": "application/json" },
      body: JSON.stringify(body),
    });
    const text = await response.text();
    assert.ok(response.ok, `${method} ${path}: ${text}`);
    return JSON.parse(text);
  }

  /** Every list in these repositories fits into Gitea's largest page. */
  list(path, filters = {}) {
    return this.send("GET", `${path}?${new URLSearchParams({ ...filters, limit: 50 })}`);
  }

  comment(number, body) {
    return this.send("POST", `issues/${number}/comments`, { body });
  }

  /** All that the tasks can change, without the ids and times in which twins differ. */
  async state() {
    const issues = await this.list("issues", { state: "all" });
    const comments = await this.list("issues/comments");
    const milestones = await this.list("milestones", { state: "all" });
    return {
      issues: Object.fromEntries(issues.map((issue) => [issue.number, {
        title: issue.title,
        body: issue.body,
        state: issue.state,
        milestone: issue.milestone?.title,
        labels: issue.labels.map(({ name }) => name),
        comments: comments.filter(({ issue_url }) => issue_url.endsWith(`/${issue.number}`))
          .map(({ body }) => body),
      }])),
      labels: (await this.list("labels")).map(({ name }) => name),
      milestones: milestones.map(({ title, state }) => [title, state]).sort(),
    };
  }
}
