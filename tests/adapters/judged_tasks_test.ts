/** The requests that WAPIIBench's authors expect for their tasks, made again through rote. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { meaningOf, namesOf } from "../support/judge/requests.ts";
import { specSession } from "../support/library.ts";
import { CORPUS, testNeeding } from "../support/needs.ts";

const PREFIXES = {
  "asana.yaml": "/api/1.0",
  "google_calendar_v3.yaml": "/calendar/v3",
  "google_sheet_v4.yaml": "",
};

/** Expected requests that break their own spec, by the reason that rote gives. */
const INVALID = {
  "PUT /custom_fields/{custom_field_gid}": /^"data.workspace" is required/,
  "POST /projects/{project_gid}/addFollowers": /^"data.followers" must be a string/,
  "POST /projects/{project_gid}/duplicate": /^"data.include" must be a string/,
  "POST /tasks/{task_gid}/duplicate": /^"data.include" must be a string/,
  "POST /workspaces/{workspace_gid}/tags": /^"data.workspace" must be an object/,
};

const asNumbers = ({ body: { whole: { data } } }) => {
  for (const key of Object.keys(data)) {
    if (/_(weight|value)$/.test(key)) data[key] = Number(data[key]);
  }
};

/** Expected requests that are spelled against their spec, and how the spec spells them. */
const RESPELLED = {
  "PUT /goal_relationships/{goal_relationship_gid}": asNumbers,
  "POST /goals/{goal_gid}/addSupportingRelationship": asNumbers,
  "POST /goals/{goal_gid}/setMetric": asNumbers,
  "POST /goals/{goal_gid}/setMetricCurrentValue": asNumbers,
  // The parameter has explode: false.
  "GET /workspaces/{workspace_gid}/users": ({ query }) =>
    query.opt_fields = [query.opt_fields.join()],
};

function argumentsOf({ gold, request }, prefix) {
  const url = new URL(request.url);
  const pieces = gold.split(" ")[1].split(/\{(.+?)\}/);
  const pattern = pieces.map((piece, at) => at % 2 ? `(?<${piece}>[^/]+)` : RegExp.escape(piece));
  const { groups = {} } = new RegExp(`^${prefix}${pattern.join("")}$`).exec(url.pathname);
  const flat = {
    ...Object.fromEntries(Object.entries(groups).map(([k, text]) => [k, decodeURIComponent(text)])),
    ...Object.fromEntries(url.searchParams),
    ...request.params,
  };
  for (const [name, value] of Object.entries(request.data ?? {})) {
    flat[name in flat ? `body.${name}` : name] = value;
  }
  return flat;
}

function expectedOf({ url, method, headers, params = {}, data }) {
  const { pathname, searchParams } = new URL(url);
  const query = [...searchParams, ...Object.entries(params)]
    .map(([name, value]) => [name, [value].flat().map(String)]);
  const isMultipart = headers["Content-Type"] === "multipart/form-data";
  const part = ([name, text]) => [name, [name === "file" ? `file file: ${text}` : text]];
  return {
    method: method.toUpperCase(),
    path: pathname.split("/").map(decodeURIComponent),
    query: Object.fromEntries(query),
    headers: { authorization: headers.Authorization },
    cookies: [],
    type: data ? headers["Content-Type"] : "",
    body: isMultipart
      ? Object.fromEntries(Object.entries(data).map(part))
      : data
      ? { whole: data }
      : {},
  };
}

testNeeding([CORPUS], "rote makes the requests that a public benchmark expects", async () => {
  const tasks = Deno.readTextFileSync(join(CORPUS, "retrieval/queries.jsonl")).trim().split("\n")
    .map((line) => JSON.parse(line));
  const counts = { same: 0, respelled: 0, refused: 0 };
  for (const [file, prefix] of Object.entries(PREFIXES)) {
    await using session = await specSession(join(CORPUS, "retrieval", file), { prefix });
    await session.rote.setToken("api", "<token>");
    const names = await namesOf(session);
    for (const task of tasks.filter(({ spec }) => spec === file)) {
      const sending = session.send(names.get(task.gold), argumentsOf(task, prefix));
      if (INVALID[task.gold]) {
        await assert.rejects(
          sending,
          ({ message }) => INVALID[task.gold].test(message.replace(/^.*?: /, "")),
        );
        counts.refused++;
        continue;
      }
      const [sent, expected] = [await meaningOf(await sending), expectedOf(task.request)];
      RESPELLED[task.gold]?.(expected);
      assert.deepEqual(sent, expected, task.query);
      counts[RESPELLED[task.gold] ? "respelled" : "same"]++;
    }
  }
  assert.deepEqual(counts, { same: 211, respelled: 5, refused: 5 });
});
