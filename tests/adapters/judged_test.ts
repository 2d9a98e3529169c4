/** rote's requests beside swagger-client's, over the public specs. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { IS_THOROUGH, oneIn } from "../support/depth.ts";
import { JUDGE_FAULTS, leaveOut } from "../support/judge/faults.ts";
import {
  argumentsOf,
  caseOf,
  judgedRequest,
  meaningOf,
  namesOf,
  operationsOf,
} from "../support/judge/requests.ts";
import { loadSpec } from "../support/judge/samples.ts";
import { publicSession } from "../support/library.ts";
import { CORPUS, OUTSIDE, testNeeding } from "../support/needs.ts";

const SAMPLED = 8;

/** Calls for which the sampler makes no valid value. rote must refuse them. */
const UNFIT = {
  "readme-3.0-circular-request-bodies.yaml POST /direct": "a required field contains itself",
  "openai.yaml POST /images/edits": "two of its fields exclude each other",
};

function sampled(operations) {
  if (IS_THOROUGH || operations.length <= SAMPLED) return operations;
  const subset = fc.subarray(operations, { minLength: SAMPLED, maxLength: SAMPLED });
  return fc.sample(subset, { seed: 1, numRuns: 1 })[0];
}

function fieldsOf({ given, mediaType, body = {}, encoding = {} }) {
  const members = mediaType.includes("form") ? Object.entries(body) : [];
  return [
    ...given,
    { in: "type", value: mediaType },
    ...members.map(([name, value]) => ({ ...encoding[name], in: "form", name, value })),
  ];
}

/** Gives "same", or the faults of the judge that explain every difference. Throws otherwise. */
function compare(ours, theirs, operation, made) {
  if (isDeepStrictEqual(ours, theirs)) return ["same"];
  const [fields, reasons] = [fieldsOf(made), new Set()];
  for (const field of fields) {
    const fault = JUDGE_FAULTS.find(({ covers }) => covers(field, fields));
    if (!fault) continue;
    fault.checkInstead?.(ours, field);
    reasons.add(fault.reason);
    for (const meaning of [ours, theirs]) leaveOut(meaning, field, operation.path);
  }
  assert.deepEqual(ours, theirs);
  return ["explained", ...reasons];
}

async function* verdictsOn(file) {
  const path = join(CORPUS, "specs", file);
  const spec = loadSpec(path);
  const session = await publicSession(path);
  await session.rote.setAdapter("api", { auth: "none" });
  const names = await namesOf(session);
  for (const operation of sampled(operationsOf(spec))) {
    const route = `${operation.method.toUpperCase()} ${operation.path}`;
    for (const all of [false, true]) {
      const made = caseOf(spec, operation, all);
      try {
        const sent = await session.send(names.get(route), argumentsOf(operation, made));
        const judged = await judgedRequest(spec, operation, made);
        yield* compare(await meaningOf(sent), await meaningOf(judged), operation, made);
      } catch (error) {
        const isUnfit = error.code === "invalid_arguments" && UNFIT[`${file} ${route}`];
        yield isUnfit ? "unfit" : new Error(`${file} ${route}: ${error.message}`);
      }
    }
  }
}

testNeeding([CORPUS, OUTSIDE], "rote's requests mean what swagger-client's do", async () => {
  const files = Deno.readTextFileSync(join(CORPUS, "specs/INDEX.tsv")).split("\n")
    .map((line) => line.split("\t"))
    .flatMap(([file, format]) => format?.startsWith("openapi") ? [file] : []);
  const [counts, failures] = [{}, []];
  for (const file of oneIn(2, files)) {
    for await (const verdict of verdictsOn(file)) {
      if (verdict instanceof Error) failures.push(verdict.message);
      else counts[verdict] = (counts[verdict] ?? 0) + 1;
    }
  }
  if (IS_THOROUGH) console.log(counts);
  assert.ok(failures.length === 0, failures.join("\n"));
  assert.ok(counts.same > 150);
});
