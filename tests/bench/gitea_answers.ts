/** What a real Gitea answers to each of its reads, over repositories that differ as real ones do. */
import { startGitea } from "../support/gitea/server.ts";

const VALUES = {
  owner: ["lab"],
  repo: ["full", "alpha", "bare"],
  org: ["guild", "idle"],
  username: ["lab", "bo"],
  user: ["lab", "bo"],
  collaborator: ["bo"],
  index: [1, 2, 3, 4],
  id: [1, 2, 10],
  branch: ["main", "topic"],
  ref: ["main", "topic"],
  sha: ["main", "topic"],
  tag: ["v1", "v2"],
  filepath: ["README.md", "docs/a.md"],
  pageName: ["Home"],
  basehead: ["main...topic", "main...main"],
  name: ["Go", "MIT", "Default"],
};

async function fill({ api, url, token }) {
  const full = (path, body) => api(`/repos/lab/full/${path}`, body);
  const password = crypto.randomUUID();
  await api("/admin/users", { username: "bo", email: "bo@example.com", password });
  await api("/user/repos", { name: "full", auto_init: true, description: "All", license: "MIT" });
  await api("/user/repos", { name: "bare", private: true });
  for (const username of ["guild", "idle"]) await api("/orgs", { username });
  await api("/orgs/guild/teams", { name: "core", units: ["repo.code"], permission: "read" });
  await api("/orgs/guild/labels", { name: "shared", color: "#00ff00" });
  await full("forks", { organization: "guild" });
  await full("labels", { name: "bug", color: "#ff0000", description: "Wrong" });
  await full("milestones", { title: "One", due_on: "2030-01-01T00:00:00Z" });
  await full("milestones", { title: "Two" });
  await full("issues", {
    title: "All set",
    body: "x",
    assignees: ["lab"],
    labels: [2],
    milestone: 1,
    due_date: "2030-01-01T00:00:00Z",
  });
  await full("issues", { title: "Plain" });
  await full("issues", { title: "Done", closed: true });
  await full("contents/docs/a.md", { content: btoa("a"), new_branch: "topic" });
  await full("pulls", { title: "Change", head: "topic", base: "main" });
  await full("pulls/4/reviews", { event: "COMMENT", body: "Fine" });
  await full("issues/1/comments", { body: "See #2" });
  await full("issues/1/reactions", { content: "+1" });
  await full("issues/1/times", { time: 60 });
  await full("issues/1/dependencies", { index: 2, owner: "lab", repo: "full" });
  await full("releases", { tag_name: "v1", name: "First", body: "Notes" });
  await full("releases", { tag_name: "v2", prerelease: true });
  await full("statuses/main", { state: "success", context: "ci" });
  await full("branch_protections", { rule_name: "main" });
  await full("wiki/new", { title: "Home", content_base64: btoa("Hello") });
  for (
    const path of [
      "repos/lab/full/collaborators/bo",
      "repos/lab/full/topics/go",
      "user/starred/lab/full",
      "user/following/bo",
    ]
  ) {
    const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
    await (await fetch(`${url}/api/v1/${path}`, { method: "PUT", headers, body: "{}" })).text();
  }
}

function pathsOf(template) {
  const [, name] = /\{([^}]+)\}/.exec(template) ?? [];
  if (name === undefined) return [template];
  return (VALUES[name] ?? []).flatMap((value) => pathsOf(template.replace(`{${name}}`, value)));
}

/** The spec, and the JSON answers with status 200 by "GET path". */
export async function giteaAnswers() {
  await using gitea = await startGitea();
  await fill(gitea);
  const spec = await (await fetch(`${gitea.url}/swagger.v1.json`)).json();
  const headers = { authorization: `Bearer ${gitea.token}` };
  const answers = new Map();
  for (const [template, { get }] of Object.entries(spec.paths)) {
    for (const path of get ? pathsOf(template) : []) {
      const address = `${gitea.url}/api/v1${path}?state=all`;
      const response = await fetch(address, { headers, redirect: "manual" });
      const text = await response.text();
      if (response.status !== 200 || !response.headers.get("content-type")?.includes("json")) {
        continue;
      }
      answers.getOrInsert(`GET ${template}`, []).push(JSON.parse(text));
    }
  }
  return { spec, answers };
}
