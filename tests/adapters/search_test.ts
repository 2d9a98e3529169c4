import assert from "node:assert/strict";
import { join } from "node:path";
import { searchProfile } from "../../runtime/adapters/search/profile.ts";
import { parseQuery } from "../../runtime/adapters/search/query.ts";
import { termsOf } from "../../runtime/adapters/search/terms.ts";
import { Cli, scratch } from "../support/cli.ts";
import { publicSession, specSession } from "../support/library.ts";
import { CORPUS, OUTSIDE, testNeeding } from "../support/needs.ts";
import { jsonBody, openapi, operation, parameter } from "../support/servers.ts";

const text = { type: "string" };
const object = (properties, required = []) => ({ type: "object", properties, required });
const BOOKS = openapi({
  "/old/books": { get: operation("oldBooks", [], { summary: "List books", deprecated: true }) },
  "/books/{id}/reviews": { get: operation("listBookReviews", [parameter("id")]) },
  "/books": {
    get: operation("listBooks", [], { summary: "List books" }),
    post: operation("createBook", [], {
      ...jsonBody(object({ data: object({ title: text, isbn: text }, ["title"]) }, ["data"])),
    }),
  },
  "/books/{id}": {
    get: operation("getBook", [parameter("id")]),
    patch: operation("updateBook", [parameter("id")]),
    delete: operation("deleteBook", [parameter("id")]),
  },
  "/lookups": { post: operation("runLookup") },
});
const PETS = openapi({
  "/pets": { get: operation("listPets", [], { description: "With the books of their vets" }) },
  "/reviews": { get: operation("listReviews") },
});

async function cliWith(specs) {
  const rote = new Cli();
  for (const [id, spec] of Object.entries(specs)) {
    const file = join(scratch({ "api.json": JSON.stringify(spec) }), "api.json");
    await rote.ok("adapter", "new", id, file, "--base-url", "http://127.0.0.1:9");
  }
  return rote;
}

Deno.test("the verb, the number and the object of a request choose among operations", async () => {
  await using session = await specSession(BOOKS);
  const expected = {
    "show the books": "listBooks",
    "fetch book 12": "getBook",
    "add a book": "createBook",
    "Please rename the book": "updateBook",
    'remove the book "List Book Reviews"': "deleteBook",
    "which reviews does the book have?": "listBookReviews",
    "isbn": "createBook",
    '"reviews"': "listBookReviews",
  };
  for (const [query, name] of Object.entries(expected)) {
    assert.equal((await session.work.probe("api", query))[0]?.name, name, query);
  }
  for (const query of ["get the weather", '"', "* OR (", "__proto__ constructor", "天気"]) {
    assert.deepEqual(await session.work.probe("api", query), [], query);
  }
});

Deno.test("inflections and short forms are one term, and values are none", () => {
  const same = ["repos repositories", "create creates created creating", "tag tags tagged"];
  for (const forms of [...same, "status statuses", "address addresses", "setting settings"]) {
    assert.equal(new Set(termsOf(forms)).size, 1, forms);
  }
  const { terms } = parseQuery(
    "mail ada@example.com the oauth2 key of 'Top Secret' ABC-7 2024-01-01",
  );
  assert.deepEqual([...terms.keys()], termsOf("mail oauth2 key"));
});

Deno.test("an operation with no HTTP method is known by its name and by being read-only", () => {
  const tool = (name, more) => ({ name, summary: "", method: "TOOL", path: "", ...more });
  const actionOf = (one) => searchProfile(one).action;
  assert.equal(actionOf(tool("repository", { readOnly: true })), "read");
  assert.equal(actionOf(tool("issueDelete")), "delete");
  assert.equal(actionOf(tool("echo")), undefined);
  const { subject, action, many } = searchProfile(
    tool("search_nodes", { path: "grep -r {a} src/" }),
  );
  assert.deepEqual([subject, action, many], [termsOf("nodes"), "read", true]);
});

Deno.test("a match shows the fields of a required object, and the read_only setting", async () => {
  await using session = await specSession(BOOKS);
  const first = async (query) => (await session.work.probe("api", query))[0];
  assert.equal((await first("add a book")).signature, "data: {title, isbn?}");
  assert.equal((await first("createBook")).arguments[0].fields, "{title, isbn?}");
  assert.equal((await first("lookup")).write, true);
  await session.rote.setAdapter("api", { read_only: "run*" });
  assert.equal((await first("lookup")).write, false);
});

Deno.test("a probe with no query, tools and inventory list what there is", async () => {
  const rote = await cliWith({ books: BOOKS, pets: PETS });
  const { stdout, stderr } = await rote.run(["books_probe", "--limit", 2]);
  assert.match(stdout, /^2 of 8 operations\noldBooks/);
  assert.match(stderr, /rote tools adapter\/books/);
  const lines = (await rote.ok("tools", "adapter/books", "-s")).split("\n");
  assert.equal(lines.length, 8);
  assert.equal(lines[3], "createBook  POST /books  (write)");
  const { endpoints } = await rote.data("inventory");
  assert.deepEqual(endpoints.map((one) => one.endpoint), ["adapter/books", "adapter/pets"]);
});

Deno.test("explore ranks all adapters on one scale, and takes no @N", async () => {
  const rote = await cliWith({ animals: PETS, books: BOOKS });
  await rote.ok("init", "w");
  const { matches } = await rote.data("explore", "list books", "--limit", 20);
  assert.deepEqual([matches[0].adapter, matches[0].name], ["books", "listBooks"]);
  assert.ok(matches.find(({ name }) => name === "listPets").score < matches[0].score / 2);
  const named = await rote.data("explore", "list reviews of animals", "--limit", 1);
  assert.deepEqual(named.matches.map(({ adapter }) => adapter), ["animals"]);
  const { stderr } = await rote.run(["explore", "get the weather"]);
  assert.match(stderr, /rote adapter catalog search 'get the weather'/);
  assert.equal((await rote.data("books_probe", "book")).id, 1);
});

const LARGE = [
  join(OUTSIDE, "@octokit/openapi/generated/api.github.com.json"),
  join(CORPUS, "specs/guru-stripe.json"),
  join(CORPUS, "specs/guru-jira.json"),
];

testNeeding(LARGE, "any five matches of a large API fit in 2,500 bytes", async () => {
  for (const spec of LARGE) {
    const session = await publicSession(spec);
    const size = (value) => new TextEncoder().encode(JSON.stringify(value)).length;
    const all = await session.work.probe("api", "", { limit: 10_000 });
    const matches = all.toSorted((a, b) => size(b) - size(a)).slice(0, 5);
    const bytes = size({ ok: true, data: { id: 1000, total: all.length, matches } });
    assert.ok(bytes < 2500, `${spec}: ${bytes}`);
  }
});
