/**
 * Counts false stops and catches of the check of answers, on what a real Gitea answers and on the
 * examples in the public specs. With --list it prints each false stop and miss.
 */
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe } from "../../runtime/adapters/openapi/describe.ts";
import { isObject } from "../../runtime/base/json.ts";
import { contractOf } from "../../runtime/contracts/contract.ts";
import { operationsOf } from "../support/judge/requests.ts";
import { loadSpec } from "../support/judge/samples.ts";
import { CORPUS } from "../support/needs.ts";
import { faultsIn } from "../support/services/shapes.ts";
import { giteaAnswers } from "./gitea_answers.ts";

const MAX_ANSWERS = 8;
const DEEPEST = 3;

/** Each "METHOD path" with its contract. */
async function contractsOf(location, bytes = Deno.readFileSync(new URL(location))) {
  const load = (other) =>
    Deno.readFile(new URL(other)).then((bytes) => ({ location: other, bytes }));
  const { operations, schemas } = await describe({ location, bytes }, load);
  const lookup = (key) => schemas.get(key);
  return new Map(
    operations.map((one) => [`${one.method} ${one.path}`, () => contractOf(one, lookup)]),
  );
}

async function* corpusAnswers() {
  for (const { name } of Deno.readDirSync(join(CORPUS, "specs"))) {
    if (!/\.(json|yaml)$/.test(name) || name.startsWith("discovery")) continue;
    const file = join(CORPUS, "specs", name);
    const contracts = await contractsOf(pathToFileURL(file).href);
    for (const { method, path, responses = {} } of operationsOf(loadSpec(file))) {
      const answers = Object.entries(responses).filter(([status]) => status.startsWith("2"))
        .flatMap(([, { content, examples }]) => {
          const media = content?.["application/json"] ?? {};
          const named = Object.values(media.examples ?? {}).map(({ value }) => value);
          return [media.example, media.schema?.example, examples?.["application/json"], ...named];
        }).filter((one) => typeof one === "object" && one !== null);
      const route = `${method.toUpperCase()} ${path}`;
      if (answers.length === 0 || !contracts.has(route)) continue;
      yield { route: `${name} ${route}`, contract: contracts.get(route)(), answers };
    }
  }
}

/** For each field, a query that gives a wrong answer and no error if the field is not as it was. */
function* fieldsOf(values, path = ".", depth = 0) {
  const items = values.filter(Array.isArray).flat();
  if (items.length > 0) yield* fieldsOf(items, `${path} | .[]`, depth);
  const objects = values.filter(isObject);
  for (const name of new Set(depth < DEEPEST ? objects.flatMap(Object.keys) : [])) {
    const present = objects.map((one) => one[name] ?? null).filter((one) => one !== null);
    if (present.length === 0) continue;
    const [value, field] = [present[0], `.[${JSON.stringify(name)}]`];
    const test = typeof value === "object"
      ? `(${field} | length) > 0`
      : typeof value === "boolean"
      ? field
      : `${field} == ${JSON.stringify(value)}`;
    const query = `[${path} | select(${test})] | length`;
    yield { name, objects, query };
    yield* fieldsOf(present, `${path} | ${field}`, depth + 1);
  }
}

function changed(value, objects, change) {
  if (objects.includes(value)) return change(value);
  if (Array.isArray(value)) return value.map((item) => changed(item, objects, change));
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, member]) => [name, changed(member, objects, change)]),
  );
}

const FIELD_CHANGES = {
  "Field renamed": (name) => ({ [name]: value, ...rest }) =>
    value === undefined ? rest : { ...rest, zq: value },
  "Field removed": (name) => ({ [name]: _value, ...rest }) => rest,
  "Field of another type": (name) => (object) =>
    (object[name] ?? null) === null
      ? object
      : { ...object, [name]: typeof object[name] === "object" ? "x" : { value: object[name] } },
};

const WHOLE_CHANGES = [
  () => ({ error: "maintenance" }),
  () => ({ message: "Try again later" }),
  () => "Service unavailable",
  () => null,
  (answer) => ({ payload: answer, next: null }),
];

function* trialsOf({ contract, answers: given }) {
  // A list of one item is the least that a recording can show, and the least that a run can meet.
  const singles = given.filter(Array.isArray).flatMap((list) => list.map((item) => [item]));
  const distinct = (all) =>
    [...new Set(all.map((one) => JSON.stringify(one)))].map((one) => JSON.parse(one));
  const answers = distinct([given, singles].flatMap((all) => distinct(all).slice(0, MAX_ANSWERS)));
  for (const recorded of answers) {
    const fields = [...fieldsOf([recorded])];
    const counts = Array.isArray(recorded) ? ["length"] : [];
    const evidence = { Both: { contract, recorded }, Spec: { contract }, Recording: { recorded } };
    for (const [column, known] of Object.entries(evidence)) {
      for (const query of [".", ...counts, ...fields.map(({ query }) => query)]) {
        for (const answer of answers.filter((one) => one !== recorded || column === "Spec")) {
          yield { row: "False stops", column, answer, query, ...known };
        }
      }
      for (const query of [...counts, fields[0]?.query ?? []].flat().slice(0, 1)) {
        for (const change of WHOLE_CHANGES) {
          const answer = change(recorded);
          yield {
            row: "Whole answer replaced",
            column,
            answer,
            query,
            isEmpty: answer === null,
            ...known,
          };
        }
      }
      for (const { name, objects, query } of fields) {
        for (const [row, change] of Object.entries(FIELD_CHANGES)) {
          yield { row, column, answer: changed(recorded, objects, change(name)), query, ...known };
        }
      }
    }
  }
}

async function measure(title, operations) {
  const [table, listed] = [{}, new Set()];
  let count = 0;
  for await (const operation of operations) {
    count++;
    for (const { row, column, answer, ...terms } of trialsOf(operation)) {
      const [fault] = faultsIn(answer, terms);
      const cell = (table[row] ??= {})[column] ??= { stops: 0, trials: 0 };
      cell.trials++;
      if (fault) cell.stops++;
      if (Boolean(fault) !== (row === "False stops")) continue;
      listed.add(`${row}, ${column}: ${operation.route}: ${fault ?? terms.query}`.slice(0, 240));
    }
  }
  if (Deno.args.includes("--list")) console.log([...listed].join("\n"));
  console.log(`\n${title}: ${count} operations`);
  for (const [row, cells] of Object.entries(table)) {
    const texts = Object.entries(cells).map(([column, { stops, trials }]) =>
      `${column} ${stops} of ${trials} (${(100 * stops / trials).toFixed(2)}%)`
    );
    console.log(`  ${row}: ${texts.join("; ")}`);
  }
}

const { spec, answers } = await giteaAnswers();
const contracts = await contractsOf(
  "file:///gitea.json",
  new TextEncoder().encode(JSON.stringify(spec)),
);
await measure(
  "Gitea",
  [...answers].map(([route, all]) => ({ route, contract: contracts.get(route)(), answers: all })),
);
await measure("Examples in the corpus", corpusAnswers());
