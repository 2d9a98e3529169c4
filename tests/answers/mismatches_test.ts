import assert from "node:assert/strict";
import { faultsIn } from "../support/services/shapes.ts";

const text = { type: "string" };
const properties = {
  id: { type: "integer" },
  state: text,
  owner: text,
  tags: { type: "array", items: text },
};
const listOf = (more) => ({ type: "array", items: { type: "object", properties, ...more } });
const STRICT = listOf({ required: ["id", "state"] });
const LOOSE = listOf();
const rows = (change = (row) => row) =>
  [1, 2, 3].map((id) => change({ id, state: "open", owner: "ada", tags: ["a"] }, id));
const without = (name, more) => ({ [name]: _, ...rest }) => ({ ...rest, ...more });

const OPEN = 'map(select(.state == "open")) | length';
const OWNED = 'map(select(.owner == "ada")) | length';
const EVIDENCE = {
  "a strict spec": { schema: STRICT },
  "a loose spec": { schema: LOOSE },
  "a recording": { recorded: rows() },
  "a strict spec and a recording": { schema: STRICT, recorded: rows() },
  "a loose spec and a recording": { schema: LOOSE, recorded: rows() },
};

for (const [name, evidence] of Object.entries(EVIDENCE)) {
  Deno.test(`with ${name}, an answer of another shape is a mismatch`, () => {
    for (const query of ["length", OPEN, ". // [] | length", "[.[]?.id]"]) {
      const others = [
        { error: "down" },
        { message: "Try later" },
        { items: rows() },
        {},
        "Down",
        7,
      ];
      for (const answer of others) {
        assert.match(faultsIn(answer, { query, ...evidence })[0] ?? "", /^\. is /, query);
      }
      assert.match(faultsIn(null, { query, ...evidence, isEmpty: true })[0], /^\. is empty/);
    }
    for (const other of ["status", "State", "phase"]) {
      const renamed = rows(without("state", { [other]: "open" }));
      assert.equal(
        faultsIn(renamed, { query: OPEN, ...evidence })[0],
        `.0.state is missing, and there is a new field "${other}"`,
      );
    }
    for (const state of [1, { name: "open" }, ["open"]]) {
      const [fault] = faultsIn(rows((row) => ({ ...row, state })), { query: OPEN, ...evidence });
      assert.match(fault, /^\.0\.state is .*, and .* text$/);
    }
    const wrapped = rows((row) => ({ node: row }));
    assert.match(faultsIn(wrapped, { query: OPEN, ...evidence })[0], /^\.0\.state is missing/);
  });

  Deno.test(`with ${name}, honest variation and changes to what is not read are none`, () => {
    const answers = [
      [],
      rows((row) => ({ ...row, added: "x", error: "of this row" })),
      rows((row) => ({ ...row, owner: null, tags: null })),
      rows((row, id) => id === 2 ? without("owner", { added: "x" })(row) : row),
      rows((row) => ({ ...row, tags: [] })),
      rows(without("id", { key: 1 })),
      rows((row) => ({ ...row, id: "a1" })),
    ];
    for (const query of [".", OPEN, OWNED, "map(.tags | length)", "map({owner})"]) {
      for (const answer of answers) assert.deepEqual(faultsIn(answer, { query, ...evidence }), []);
    }
    for (const query of ['map(.owner // "none")', "map(select(.owner))", "map(.owner?)"]) {
      assert.deepEqual(faultsIn(rows(without("owner")), { query, ...evidence }), []);
    }
  });
}

Deno.test("a field that every item lacks is a mismatch unless the spec makes it optional", () => {
  const faults = (query, name, evidence) => faultsIn(rows(without(name)), { query, ...evidence });
  assert.match(faults(OPEN, "state", { schema: STRICT })[0], /the spec requires it/);
  assert.match(faults(OPEN, "state", { recorded: rows() })[0], /was there when recorded/);
  assert.match(faults(OPEN, "state", { schema: LOOSE, recorded: rows() })[0], /was there/);
  assert.deepEqual(faults(OWNED, "owner", { schema: STRICT, recorded: rows() }), []);
  assert.deepEqual(faults(OWNED, "owner", { schema: LOOSE }), []);
  assert.deepEqual(faults("map(.tags | length)", "tags", { schema: LOOSE, recorded: rows() }), []);
  const sometimes = [...rows(), { id: 4, state: "open" }];
  assert.deepEqual(faults(OWNED, "owner", { recorded: sometimes }), []);
  const flags = { query: "map(select(.draft))", recorded: [{ id: 1, draft: true, locked: true }] };
  assert.deepEqual(faultsIn([{ id: 1, locked: true }], flags), []);
  assert.match(faultsIn([{ id: 1, locked: false }], flags)[0], /^\.0\.draft is missing/);
  const nulls = rows((row) => ({ ...row, state: null }));
  assert.match(faultsIn(nulls, { query: OPEN, schema: STRICT })[0], /^\.0\.state is null/);
});

Deno.test("a spec that the recording or the Play's own words contradict does no harm", () => {
  const numbered = rows((row) => ({ ...row, state: 1 }));
  const page = { items: rows() };
  const cases = [
    [numbered, { query: "map(select(.state == 1))" }],
    [numbered, { query: "map(.state)" }],
    [numbered, { query: "map(.state | length)", recorded: numbered }],
    [rows(without("state")), { query: OPEN, recorded: [...rows(), { id: 4 }] }],
    [page, { query: ".items | length" }],
    [page, { query: "." }],
    [page, { code: "out.result(ctx.requireCompleted('a').body.items.length)" }],
    ["a\nb", { query: 'split("\\n") | length' }],
    ["a\nb", { code: "const { body } = ctx.requireCompleted('a'); body.split('\\n').length" }],
    [rows(), { query: "length", schema: STRICT.items }],
    [null, { query: "length", schema: LOOSE, recorded: rows() }],
  ];
  for (const [answer, terms] of cases) {
    assert.deepEqual(faultsIn(answer, { schema: STRICT, ...terms }), [], terms.query ?? terms.code);
  }
});

Deno.test("an error with the status of a success is a mismatch, unless the Play looks at it", () => {
  const recorded = { ok: true, members: ["ada"] };
  const failed = { ok: false, error: "ratelimited" };
  for (const evidence of [{}, { recorded }]) {
    for (const query of [".", "length", ".members // [] | length", "[.members[]?]"]) {
      assert.match(faultsIn(failed, { query, ...evidence })[0] ?? "", /reports an error/, query);
    }
    for (const query of [".error", "if .error then 0 else .members | length end", ".ok"]) {
      assert.deepEqual(faultsIn(failed, { query, ...evidence }), [], query);
    }
    const partly = (members) =>
      faultsIn({ members, error: "down" }, { query: ".members", ...evidence });
    assert.deepEqual(partly(["bo"]), []);
    assert.match(partly([])[0], /reports an error/);
  }
  assert.deepEqual(faultsIn({ valid: false, errors: ["too long"] }, { query: "." }), []);
  assert.deepEqual(faultsIn({ message: "deleted" }, { query: "." }), []);
  assert.deepEqual(faultsIn({ message: "hello" }, { query: ".message" }), []);
  assert.deepEqual(faultsIn({ Rust: 9 }, { query: ".Go // 0", recorded: { Go: 1 } }), []);
  assert.match(faultsIn("Service unavailable", { query: "length" })[0], /reads it as a list/);
});

Deno.test("an empty list beside a sign of failure is not counted", () => {
  const faults = (good, answer, reader = { query: ".data | length" }) =>
    faultsIn(answer, { ...reader, recorded: good && { ...good, data: [{ status: "open" }] } });
  const code = 'body.data.filter((one) => one.status === "open").length';
  for (
    const [good, bad] of [
      [{ success: true }, { success: false, message: "db down", data: [] }],
      [{ success: true, page: 1 }, { success: false, page: 1, has_more: false, data: [] }],
      [{ success: true }, { status: "error", data: [] }],
      [{ status: "OK" }, { status: "REQUEST_DENIED", data: [] }],
      [{ code: 0, msg: "ok" }, { code: 500, msg: "busy", data: null }],
      [{ code: 1 }, { code: 0, data: [] }],
      [{ errcode: 0, errmsg: "ok" }, { errcode: 40001, errmsg: "bad", data: [] }],
      [{ errors: [] }, { errors: ["timeout"], data: [] }],
      [undefined, { code: 503, data: [] }],
    ]
  ) {
    for (const reader of [undefined, { code }]) {
      assert.match(faults(good, bad, reader)[0] ?? "", /reports an error/, JSON.stringify(bad));
    }
  }
  for (
    const [good, fine] of [
      [{ code: 1, msg: "done" }, { code: 1, msg: "done", data: [] }],
      [{ code: 0 }, { code: 404, msg: "No data", data: [] }],
      [{ code: "US" }, { code: "AQ", data: [] }],
      [{ status: "OK" }, { status: "ZERO_RESULTS", data: [] }],
      [{ status: "success" }, { status: "queued", data: [] }],
      [{ status: "failed" }, { status: "failed", data: [] }],
      [{ id: 1, status: "success" }, { id: 2, status: "failed", data: [] }],
      [{ success: true }, { success: true, message: "No errors found", data: [] }],
    ]
  ) assert.deepEqual(faults(good, fine), [], JSON.stringify(fine));
  const nested = { code: 500, data: { list: [], total: 0, page: 1 } };
  assert.match(faultsIn(nested, { query: ".data.list | length" })[0], /reports an error/);
  const query = "[.items[]?] | length";
  assert.match(faultsIn({ message: "Service unavailable" }, { query })[0], /reports an error/);
  assert.deepEqual(faultsIn({ message: "No results" }, { query }), []);
  assert.deepEqual(faultsIn({ status: "failed" }, { query: "." }), []);
});

Deno.test("a field is followed through an object that is keyed by the items", () => {
  const renamed = rows(without("state", { phase: "open" }));
  for (
    const query of [
      "INDEX(.id) | map(.state)",
      'INDEX(.[]; .id) | .["1"].state',
      "INDEX(.id) as $by | map($by[.id | tostring].state)",
      "map({key: (.id | tostring), value: .}) | from_entries | map(.state)",
    ]
  ) {
    assert.match(
      faultsIn(renamed, { query, recorded: rows() })[0] ?? "",
      /state is missing/,
      query,
    );
  }
});

Deno.test("of alternatives in a spec, any one will do", () => {
  const schema = {
    oneOf: [
      { type: "object", required: ["kind", "a"], properties: { kind: text, a: text } },
      { type: "object", required: ["kind"], properties: { kind: text, a: { type: "integer" } } },
    ],
  };
  const query = '[.kind == "x", .a == "y"]';
  assert.deepEqual(faultsIn({ kind: "b" }, { query, schema }), []);
  assert.deepEqual(
    faultsIn({ kind: "b", a: 1 }, { query, schema, recorded: { kind: "a", a: "y" } }),
    [],
  );
  assert.match(faultsIn({ a: 1 }, { query, schema })[0], /^\.kind is missing/);
});

Deno.test("a script's queries are found however it is quoted or piped", () => {
  const renamed = rows(without("state", { phase: "open" }));
  for (
    const script of [
      `# it's a count\nrote @1 -r '${OPEN}'`,
      `rote query @$last "${OPEN.replaceAll('"', '\\"')}"`,
      `n="$(rote @1 '${OPEN}')"`,
      `timeout 5 sh -c 'n=$(rote @1 "map(.state)")'`,
      `n=$(rote shop_call issues --json | jq '.data | ${OPEN}')`,
      `rote @1 . | jq -c '.[]' | while read -r one; do echo "$one" | jq -r .state; done`,
      `rote shop_call note '{"text": "@1{.[0].state}"}'`,
      `rote shop_call note '{"text": "$state"}' --for-each '@1 .'`,
      `echo "Open in 'a': $(rote @1 '${OPEN}')"`,
      `cat <<END\nIt's\n# Open: $(rote @1 '${OPEN}')\nEND`,
      'rote @1 "map(select(.state == \\"open\\" and .id > ${min} and .id < $1))"',
      `QUERY='${OPEN}'\nrote @1 \\\n  "$QUERY" >out`,
      `rote @1 . | jq -r --arg state open 'map(.state == $state)'`,
      `rote @1 'map(.state + "it'\\''s")'`,
    ]
  ) {
    assert.match(
      faultsIn(renamed, { script, schema: STRICT })[0] ?? "",
      /state is missing/,
      script,
    );
  }
  for (const script of ["rote @1 length # by .state", "rote @1 'map(.state?)'", "echo $state"]) {
    assert.deepEqual(faultsIn(renamed, { script, schema: STRICT }), [], script);
  }
  assert.deepEqual(faultsIn("# Read me", { script: "rote @1 .; rote @2 length" }), []);
  assert.deepEqual(faultsIn(renamed, { script: `rote @2 '${OPEN}'`, schema: STRICT }), []);
  assert.deepEqual(
    faultsIn({ status: "failed", error: "full" }, { script: "rote @1 .status" }),
    [],
  );
  assert.equal(faultsIn("oops", { script: "rote @1 . | jq length" }).length, 1);
  assert.equal(
    faultsIn({ items: rows() }, { script: "rote @$n length", schema: STRICT }).length,
    1,
  );
});

Deno.test("a text may be measured or searched where the spec says that it is one", () => {
  const contract = {
    responses: { 200: { "text/plain": { schema: { type: "string" } } } },
    $defs: {},
  };
  assert.deepEqual(faultsIn("# Read me", { query: "length", contract }), []);
  const read = 'text = await api.call("a")\n';
  assert.deepEqual(faultsIn("# Read me", { code: `${read}len(text)`, contract }), []);
  assert.deepEqual(faultsIn("# Read me", { code: `${read}"me" in text` }), []);
});

Deno.test("a default or a computed key does not hide a new name", () => {
  const renamed = rows(without("state", { phase: "open" }));
  for (const code of ['one.get("state", "")', '[one.get(key) for key in ("id", "state")]']) {
    assert.match(faultsIn(renamed, { code, schema: STRICT })[0], /missing/);
  }
});

Deno.test("errors that come as a list, or as a notice, are not counted", () => {
  const lists = [[{ error: "x" }], [{ errorCode: "LIMIT", message: "No" }], [...rows(), {
    error: { type: 1 },
  }]];
  for (const evidence of [...Object.values(EVIDENCE), {}, { recorded: [] }]) {
    for (const answer of lists) {
      assert.match(faultsIn(answer, { query: "length", ...evidence })[0] ?? "", /reports an error/);
    }
    assert.deepEqual(faultsIn(lists[0], { query: "map(.error)", ...evidence }), []);
  }
  const log = [{ message: "timed out", timestamp: 1 }, {
    path: "/a",
    status: 500,
    error: "no disk",
  }];
  assert.deepEqual(faultsIn(log, { query: "length" }), []);

  const notices = [{ Note: "Our call frequency is 5 a minute" }, { "Error Message": "Bad call" }];
  for (const evidence of [{}, { recorded: { Go: 1 } }, { recorded: { team: "web" } }]) {
    for (const answer of notices) {
      for (const query of ["length", ".items | length"]) {
        assert.match(faultsIn(answer, { query, ...evidence })[0] ?? "", /reports an error/);
      }
      assert.deepEqual(faultsIn(answer, { query: "to_entries[0]", ...evidence }).length, 1);
    }
  }
  assert.equal(faultsIn({ Hinweis: "später" }, { query: "length", recorded: { Go: 1 } }).length, 1);
  assert.deepEqual(faultsIn({ Rust: 9 }, { query: "length", recorded: { Go: 1 } }), []);
  assert.deepEqual(
    faultsIn({ note: "owned by team a", about: "Error tracking" }, {
      query: "length",
      recorded: { team: "web" },
    }),
    [],
  );
  assert.deepEqual(faultsIn(notices[0], { query: ".Note" }), []);
});

Deno.test("a field that no spec or recording has shown must be there to be relied on", () => {
  const renamed = rows(without("state", { phase: "open" }));
  assert.match(faultsIn(renamed, { query: OPEN, recorded: [] })[0], /state is missing/);
  assert.match(
    faultsIn({ items: renamed }, { query: `.items | ${OPEN}`, recorded: { items: [] } })[0],
    /state is missing/,
  );
  assert.match(faultsIn(rows(without("state", { status: "open" })), { query: OPEN })[0], /missing/);
  assert.match(faultsIn({ results: rows() }, { query: ".items | length" })[0], /items is missing/);
  for (const evidence of [{}, { recorded: [] }]) {
    const some = rows((row, id) => id === 2 ? row : without("state")(row));
    assert.deepEqual(faultsIn(some, { query: OPEN, ...evidence }), []);
    for (const query of ["map(.state?)", 'map(.state // "new")', "map(select(.draft))"]) {
      assert.deepEqual(faultsIn(renamed, { query, ...evidence }), []);
    }
  }
  assert.deepEqual(faultsIn(rows(without("owner")), { query: OWNED }), []);
  const nested = [{ id: 1, owner: { name: "x" } }];
  assert.deepEqual(faultsIn(nested, { query: 'map(.name // "-")', recorded: [] }), []);
  assert.deepEqual(faultsIn({ kind: "list" }, { query: ".items | length" }), []);
});
