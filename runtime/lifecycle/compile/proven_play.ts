/** Compiles recordings, and picks the first candidate that does what each of them did. */
import { RoteError } from "../../base/errors.ts";
import type { Home } from "../../base/home.ts";
import { type Json, parseJson, stringifyJson } from "../../base/json.ts";
import { compile, type CompileResult } from "../../compiler/compile.ts";
import type { Proof } from "../../compiler/verify/proofs.ts";
import type { Variation } from "../../compiler/verify/variations.ts";
import { compileError, type Decisions, type Recording } from "../../compiler/decisions.ts";
import { runTransform } from "../../engine/transform.ts";
import { type Fixture, FIXTURE_FORMAT, SHARED_FIXTURE } from "../../plays/format/fixture.ts";
import { emptyScope, evaluate } from "../../query/evaluate.ts";
import { marksIn, REDACTION_MARK } from "../../query/sealed_marks.ts";
import { Vault } from "../../vault/vault.ts";
import { differencesOf } from "../fixtures/differences.ts";
import { withRulesApplied } from "../rules/apply.ts";
import { fixtureText } from "./fixture_text.ts";
import { scopeOfQuery } from "./recording.ts";

/** A shared fixture is among the files. If no candidate passes, the error is about the first. */
export async function provenPlay(
  home: Home,
  recorded: Recording[],
  { shareFixture, ...decisions }: Decisions & { shareFixture?: boolean },
): Promise<Pick<CompileResult, "files" | "report"> & { fixture?: Fixture }> {
  const recordings: Recording[] = [];
  for (const one of recorded) recordings.push(await withRulesApplied(one, home));
  let refusal: RoteError | undefined;
  try {
    for (const { files, report, proofs, variations } of compile(recordings, decisions)) {
      await refuseSecrets(home, files);
      const tested = await testVariations(home, variations) ??
        await testProofs(home, { files, proofs }, recordings);
      if (tested instanceof RoteError) {
        refusal ??= tested;
        continue;
      }
      return shareFixture
        ? { files: { ...files, [SHARED_FIXTURE]: [...fixtureText(tested)].join("") }, report }
        : { files, report, fixture: tested };
    }
  } catch (error) {
    if (!refusal || !(error instanceof RoteError)) throw error;
  }
  throw refusal;
}

async function refuseSecrets(home: Home, files: Record<string, string>): Promise<void> {
  for (const text of Object.values(files)) {
    await new Vault(home).refuseSecret(text, "a Play");
    if (text.includes(REDACTION_MARK) || marksIn(text).length > 0) {
      throw compileError("a script or a value held a secret", "take it out, and use --secret");
    }
  }
}

/** Gives the fixture of the first proof if all of them pass. */
async function testProofs(
  home: Home,
  { files, proofs }: Pick<CompileResult, "files" | "proofs">,
  recordings: Recording[],
): Promise<Fixture | RoteError> {
  let first: Fixture | undefined;
  for (const proof of proofs) {
    const recording = recordings[proof.recording]!;
    const { parameters, exchanges, clock } = proof;
    const result = await resultAsRecorded(home, proof, recording);
    const fixture = { format: FIXTURE_FORMAT, parameters, exchanges, clock, result };
    const differences = await differencesOf(home, { files }, fixture);
    if (differences.length > 0) {
      const trace = recordings.length > 1 ? `the trace of ${recording.workspace}` : "the trace";
      return compileError(
        [`the Play would not do what ${trace} did`, ...differences].join("\n  "),
        "say what was meant with --bind, --const or --result, or record the rule with --for-each or --all-pages",
      );
    }
    first ??= fixture;
  }
  return first!;
}

async function testVariations(home: Home, variations: Variation[]): Promise<RoteError | undefined> {
  for (const { at, answers, query, variables, clock, isRight } of variations) {
    const [output] = await evaluate(stringifyJson(answers), query, {
      ...emptyScope(home),
      hasVariable: (name) => Object.hasOwn(variables, name),
      variable: (name) => stringifyJson(variables[name]),
      now: Date.parse(clock) / 1000,
    });
    const results = parseJson(output!) as (Json[] | null)[];
    if (results.every((taken, which) => taken === null || isRight(taken, which))) continue;
    return compileError(
      `on a changed list of @${at}, the Play would go on where it is not known which items are meant`,
      "say which are with rote rule, by --for-each or --bind",
    );
  }
}

/** Nothing if the recording does not show the Play's result. */
async function resultAsRecorded(
  home: Home,
  { expected, clock }: Proof,
  recording: Recording,
): Promise<Json | undefined> {
  if (!expected) {
    const result = recording.replayed?.result;
    return result === undefined ? undefined : parseJson(result);
  }
  const { record: { query, transform }, payloads, isList } = expected;
  const scope = {
    ...scopeOfQuery({ home }, recording, expected.record),
    now: Date.parse(clock) / 1000,
  };
  const outputs: string[] = [];
  for (const payload of payloads) outputs.push(...await evaluate(payload, query, scope));
  const input = isList ? `[${outputs.join(",")}]` : outputs[0]!;
  return parseJson(transform ? await runTransform(home, { input, transform }, () => {}) : input);
}
