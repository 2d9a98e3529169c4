import assert from "node:assert/strict";
import fc from "fast-check";
import { asText } from "../../runtime/base/json.ts";
import { Templates } from "../../runtime/compiler/emit/templates.ts";
import { edgesOf, withSources } from "../../runtime/query/edges.ts";
import { substitute } from "../../runtime/query/evaluate.ts";
import { parseTemplate, splitQuery } from "../../runtime/query/references.ts";
import { closingBraces } from "../../runtime/query/syntax.ts";
import { holds, jumbleOf, mistyped, tally } from "../support/property.ts";

const names = {
  hasVariable: (name) => ["a", "repo_2"].includes(name),
  hasSource: (source) => ["1", "12", "list-all", "jq"].includes(source),
};
const scopeOf = (variable, payload) => ({
  ...names,
  variable: () => JSON.stringify(variable),
  open: (source, query) => ({ payload: source === "jq" ? "null" : JSON.stringify(payload), query }),
  timeLimit: () => 60,
});
const SIGNS = [...'$@{}()"\\# \n.a1é😀', "$a", "$b", "@1{", "@2{", "@jq{", "\\(", "@1{.a}"];

const concatenated = (part) => fc.array(part, { maxLength: 3 }).map((parts) => parts.join(""));
/** Text whose brackets, strings and comments are those of jq, with anything inside the last two. */
const { code } = fc.letrec((tie) => ({
  code: concatenated(fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(".a", " | ", "$a", "\n", '# } " ) @1{\n'),
    tie("code").map((inner) => `{${inner}}`),
    tie("code").map((inner) => `(${inner})`),
    tie("code").map((inner) => `@12{${inner}}`),
    concatenated(fc.oneof(
      fc.constantFrom(..."{}()#", '\\"', "\\\\", "\\\\(", "@1{"),
      tie("code").map((inner) => `\\(${inner})`),
    )).map((inner) => `"${inner}"`),
  )),
}));

const reference = fc.oneof(
  fc.record({ kind: fc.constant("variable"), name: fc.constantFrom("a", "repo_2") }),
  fc.record({
    kind: fc.constant("selection"),
    source: fc.constantFrom("1", "list-all"),
    query: code,
  }),
).map((one) => ({ ...one }));
const between = jumbleOf(
  [...'{}()"\\# \n', "$ ", "$ab ", "$1", "@ ", "@1 {", "@2{", "me@x.org "],
  4,
)
  .map((text) => ({ kind: "text", text: `/${text}` }));
const segments = fc.array(fc.tuple(reference, between), { maxLength: 4 }).map((all) => all.flat());
const written = (all) =>
  all.map(({ text, name, source, query }) => text ?? (name ? `$${name}` : `@${source}{${query}}`))
    .join("");

Deno.test("references are read back as they were written, whatever lies in and between them", () => {
  holds(
    fc.property(segments, (all) => assert.deepEqual(parseTemplate(written(all), names), all)),
    1000,
  );
});

/** Reads forwards by recursion. Gives the offset of the first of `ends` that is its own. */
function endOfCode(text, start, ends) {
  for (let at = start; at < text.length; at++) {
    if (ends.includes(text[at])) return at;
    if (text[at] === "#") at = `${text}\n`.indexOf("\n", at);
    else if (text[at] === "{") at = endOfCode(text, at + 1, "}");
    else if (text[at] === '"' || (text[at] === "(" && ends.includes(")"))) {
      at = text[at] === "(" ? endOfCode(text, at + 1, ")}") : endOfString(text, at + 1);
      if (text[at] === "}") return at;
    }
  }
  return Infinity;
}

function endOfString(text, start) {
  for (let at = start; at < text.length; at++) {
    if (text[at] === '"') return at;
    if (text[at] !== "\\" || text[++at] !== "(") continue;
    at = endOfCode(text, at + 1, ")}");
    if (text[at] === "}") return at;
  }
  return Infinity;
}

const anyText = fc.oneof(jumbleOf(SIGNS, 30), mistyped(segments.map(written), SIGNS));

Deno.test("any text is split without loss, and its braces close where a plain reading says", () => {
  const seen = tally();
  holds(
    fc.property(anyText, (text) => {
      const closingOf = closingBraces(text);
      for (const { index } of text.matchAll(/\{/g)) {
        assert.equal(closingOf(index) ?? Infinity, endOfCode(text, index + 1, "}"));
        seen.add(closingOf(index) ? "closed" : "unclosed");
      }
      for (const parse of [parseTemplate, splitQuery]) {
        assert.equal(withSources(parse(text, names), names, (source) => source), text);
      }
      assert.ok([...edgesOf(text, names).sources].every(names.hasSource));
    }),
    2000,
  );
  seen.reaches({ closed: 0.3, unclosed: 0.1 });
});

Deno.test("a Play sends recorded text, and never scans what it puts in", async () => {
  const text = jumbleOf(SIGNS, 4);
  const piece = fc.oneof(
    text.map((value) => ({ kind: "constant", value })),
    fc.constant({ kind: "parameter", name: "a" }),
    fc.constant({ kind: "selection", source: 1, query: ".a" }),
  );
  // The compiler joins text that stands side by side.
  const pieces = fc.array(piece, { minLength: 1, maxLength: 5 }).map((all) =>
    all.filter((one, at) => one.kind !== "constant" || all[at - 1]?.kind !== "constant")
  );
  const value = fc.oneof(text, fc.integer(), fc.array(text, { maxLength: 2 }));
  const templates = new Templates(new Map([[1, "list-all"]]), ["a"]);
  await holds(
    fc.asyncProperty(pieces, value, value, fc.boolean(), async (all, given, found, isProcess) => {
      const meant = all.map((one) => one.value ?? (one.kind === "parameter" ? given : found));
      assert.deepEqual(
        await substitute(templates.pieces(all, isProcess), scopeOf(given, { a: found })),
        meant.length === 1 ? meant[0] : meant.map((one) => asText(one)).join(""),
      );
    }),
    1000,
  );
});

Deno.test("any text is filled in or refused as a query, and stays if it names nothing", async () => {
  const sound = fc.constantFrom("@1{.a}", '@1{"\\(.a)" + $a}', "$a/@1{{b: @12{.a}}}", "@jq{[$a]}");
  const seen = tally();
  await holds(
    fc.asyncProperty(fc.oneof(anyText, mistyped(sound, SIGNS)), async (text) => {
      let filled;
      try {
        filled = await substitute(text, scopeOf("x", { a: "y" }));
      } catch (error) {
        seen.add("refused");
        return assert.match(error.code ?? error.stack, /^(invalid_query|query_failed)$/);
      }
      seen.add(filled === text ? "kept" : "filled in");
      if (!/\$(a|repo_2)\b|@(1|12|list-all|jq)\{/.test(text)) assert.equal(filled, text);
    }),
    500,
  );
  seen.reaches({ refused: 0.1, kept: 0.1, "filled in": 0.1 });
});

Deno.test("a reference after any number of unclosed ones is still found", () => {
  for (const opening of ["@1{", '@1{"', "@1{#\n", '@1{\\"', '@1{"\\("']) {
    const text = opening.repeat(50_000);
    assert.deepEqual(parseTemplate(`${text}@12{.a}`, names), [
      { kind: "text", text },
      { kind: "selection", source: "12", query: ".a" },
    ]);
  }
});
