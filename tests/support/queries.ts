/** Generates JSON texts and queries in and around the subset that the fast path knows. */
import fc from "fast-check";

const words = (text) => fc.constantFrom(...text.split(" "));
const mostly = (usual, rare, weight) => fc.oneof({ weight, arbitrary: usual }, rare);
const joined = (...parts) =>
  fc.tuple(...parts.map((part) => typeof part === "string" ? fc.constant(part) : part))
    .map((texts) => texts.join(""));
const listOf = (item) => fc.array(item, { maxLength: 3 }).map((items) => `[${items.join(", ")}]`);
const objectOf = (members) => `{${members.map(([key, value]) => `"${key}": ${value}`).join(",")}}`;

const digits = (maxLength) =>
  fc.string({ unit: words("0 0 1 5 9"), minLength: 1, maxLength, size: "max" });
const oddNumber = joined(
  fc.constantFrom("", "-"),
  fc.oneof(fc.constant("0"), joined("9", digits(20))),
  fc.oneof(fc.constant(""), joined(".", digits(18)), joined(".00000", digits(3))),
  mostly(fc.constant(""), joined(words("e E e+ E-"), digits(3)), 3),
  fc.constantFrom("", " ", "\n"),
);
const oddString = fc.array(
  fc.oneof(
    words(String.raw`a 1 12 1.0] -0, 1e2} : \" \\ \/ \n \b \u0000 \u001f \u0031 \u007f \u00e9`),
    words(String.raw`\ud83d \ude00 \ud83d\ude00 \\u0031 12345678901234567890`),
    words("é 😀 \x7f \x80 \u2028 \ufeff \uffff \ud83d"),
  ),
  { maxLength: 3 },
).map((parts) => `"${parts.join("")}"`);
const number = mostly(words("0 1 2 -3 2.5 100"), oddNumber, 30);
const string = mostly(words('"a" "b" "" "é😀"'), oddString, 20);
const scalar = fc.oneof(number, string, words("null true false"));

/** Values that the functions are for, which chance would seldom give. */
const date = joined(
  words('"2026-03-01 "2024-02-29 "2026-02-30 "2026-13-01 "1970-01-01 "1969-12-31 "0000-01-01'),
  fc.constantFrom("", "T09:30", " 09:30:05", "T23:59:60", "T24:00:00", "T09:30:05.250"),
  fc.constantFrom('"', '"', 'Z"', ' Z"', '+02:00"', '-0930"', '\\n"'),
);
const phrase = fc.constantFrom(
  ...["a b", "A.b", "ab a", "a_b", "b,a,", "É a", "ß", "a\nb", "7", "-2.5", "07", "1e2", "."]
    .map((text) => JSON.stringify(text)),
);
const plain = fc.oneof(
  number,
  words("1.0 1.50 -0 0.0 1e2 100 12345678901234567890 12345678901234567891 0.30000000000000004"),
  words("-0.5 1.5 0.1 0.0002 999999999999999"),
  string,
  phrase,
  date,
);

const FUNCTIONS = words(
  "length fromjson not type keys to_entries first last reverse sort unique min max any all add " +
    "sum avg floor round tostring tonumber ascii_downcase ascii_upcase epoch empty now",
);
const OPENINGS = words(
  "map( select( ( has( startswith( endswith( contains( mentions( split( join( any( all( IN( " +
    "first( sort_by( group_by( unique_by( min_by( max_by( any(.[]?; all(.[];",
);
const OPERATORS = fc.constantFrom(
  ..."| , == != < <= > >= + - * / //".split(" ").flatMap((one) => [one, ` ${one} `]),
  ...[" and ", " or ", " as $v | ", " as $w | ", " ", ""],
);

const key = words("a b id constructor __proto__ length if and true null __loc__ e1");
const writtenKey = mostly(key, oddString.map((text) => text.slice(1, -1)), 8);

export const { anyJson } = fc.letrec((tie) => ({
  anyJson: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(scalar, oddNumber, oddString),
    listOf(tie("anyJson")),
    fc.array(fc.tuple(writtenKey, tie("anyJson")), { maxLength: 3 }).map(objectOf),
    tie("anyJson").map((text) => JSON.stringify(text)),
  ),
}));

/** A query that takes no heed of what it runs on. */
export const { anyQuery } = fc.letrec((tie) => {
  const query = tie("anyQuery");
  return {
    anyQuery: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(
        words(". . .[] .[0] .[-1] .[7] .[-7] .[-0] .[4294967296] $v $v.a $w $none []"),
        // jq takes two slices of one list for equal if they have the same length, so these start alike.
        words(".[]? .a? .[0]? .a?.b .[1:] .[1:-1] .[1:9] .[:] .[0.5] .[$v.a]"),
        FUNCTIONS,
        joined(".", key),
        joined("{", key, "}"),
        joined(".[", scalar, "]"),
        scalar,
      ),
      joined(OPENINGS, query, ")"),
      joined('"a\\(', query, words(')" )\\n\\(1)"')),
      joined(
        "if ",
        query,
        " then ",
        query,
        fc.constantFrom(" else 1", " elif . then 2", ""),
        " end",
      ),
      joined(query, "[", query, words("] ]? :]")),
      joined("[", query, "]"),
      joined("{", key, ": ", query, "}"),
      joined(query, OPERATORS, query),
      joined(query, " | ", query),
    ),
  };
});

const operand = fc.oneof(
  plain,
  scalar,
  listOf(plain),
  listOf(number),
  listOf(listOf(number)),
  listOf(
    fc.array(fc.tuple(words("a b a b 7"), fc.oneof(scalar, number)), { maxLength: 2 }).map(
      objectOf,
    ),
  ),
);

/** The same values as an input, where numbers keep their spelling and keys can be any text. */
export const operands = fc.tuple(operand, operand).map((both) => `[${both}]`);

/** One function, or one operator, on `operands`. */
export const application = fc.oneof(
  joined(".[0] | ", FUNCTIONS),
  joined(".[1] as $w | .[0] | ", OPENINGS, words('. .a .[] $w ","'), ")"),
  joined(".[0]", OPERATORS, ".[1]"),
  words('.[0][] .[0][]? "\\(.[0])"'),
);

/** One function, or a few operators, on values that are spelled out. */
export const calculation = fc.oneof(
  joined(operand, " | ", FUNCTIONS),
  joined(operand, " | ", OPENINGS, fc.oneof(operand, words('. .a .[] "a" "," .a,.b -.')), ")"),
  joined(fc.oneof(phrase, string), " | mentions(", fc.oneof(phrase, scalar), ")"),
  joined(date, " | epoch"),
  joined(
    operand,
    "[",
    fc.oneof(number, fc.constant("")),
    ":",
    fc.oneof(number, fc.constant("")),
    "]",
  ),
  joined(operand, OPERATORS, operand),
  joined(words("{a: ["), number, OPERATORS, number, OPERATORS, words("2 $w null"), words("} ]")),
  joined(number, OPERATORS, number, OPERATORS, number, OPERATORS, words("2 $w null")),
);

/** Like a response of an API: each field has one type, though it may be null or missing. */
function recordOf(depth) {
  const fields = { id: number, name: string, note: scalar, tags: listOf(string) };
  if (depth > 0) {
    const inner = recordOf(depth - 1);
    Object.assign(fields, { owner: inner, items: listOf(inner), text: inner.map(JSON.stringify) });
  }
  const members = Object.entries(fields).map(([name, value]) =>
    mostly(value.map((text) => [[name, text]]), fc.constantFrom([], [[name, "null"]]), 8)
  );
  return fc.tuple(...members).map((some) => objectOf(some.flat()));
}

export const response = recordOf(1);

const field = words(
  '.owner\t.id .["a\\"b"] .id .name .note .absent .absent.id .["name"] .tags[0] .tags[-1] .tags[5]',
);
const value = fc.oneof(
  field,
  field,
  words("(.tags|length) (.name|length) (.note|not) $v.a"),
  words(
    '.absent? .absent.id? .tags[1:] .tags[1:][3] .tags[$v.a] (.absent//1) "#\\(.note)" (.id+1)',
  ),
);
const test = fc.oneof(
  value,
  joined(value, fc.constantFrom(" == ", " != ", " < ", " and "), fc.oneof(scalar, value)),
);
const ofRecord = fc.oneof(
  value,
  test,
  words(". .[] .tags[] length {id,name} {note,absent} [.tags[]|length]"),
  joined("{id, n: ", value, "}"),
  joined("[", value, ", ", test, "]"),
);
const toRecords = fc.oneof(
  words('. .owner .["owner"] .items[] .items[0] .items[-1] .text|fromjson .owner,.items[]'),
  joined(".items[] | select(", test, ")"),
);

/** A query as an agent would write it for a `response`. */
export const fittingQuery = fc.oneof(
  joined(toRecords, " | ", ofRecord),
  joined("[", toRecords, " | ", ofRecord, "]"),
  joined("(", toRecords, ")", words(".id .name .tags[0]")),
  joined(".items | map(select(", test, ") | ", ofRecord, ")", words("[0] |length |.")),
  joined(".items | ", words("sort_by( group_by( max_by( all(.[]?; any("), test, ")"),
);
