/** A verifier's answer. One that is missing or malformed never passes. */
import * as z from "zod";
import { stringifyJson } from "../../base/json.ts";
import { jsonSchemaOf, nonBlank } from "../../base/schema.ts";
import type { SchemaSource } from "../assemblies/format/assembly.ts";
import { compileSchema } from "../checks/schema.ts";
import { headAndTail } from "../endings.ts";
import type { Judgment } from "./state.ts";
import type { TaskContract } from "./format/plan.ts";

const EVIDENCE_BYTES = 4000;

export const VERDICT_FORM =
  '{"criteria":[{"index":1,"verdict":"ACCEPT|REJECT|BLOCKED","evidence":"…"}]}';

const ANSWER = z.object({
  index: z.int(),
  verdict: z.enum(["ACCEPT", "REJECT", "BLOCKED"]),
  evidence: nonBlank,
});

export const VERDICT_SCHEMA: SchemaSource = {
  kind: "json",
  text: stringifyJson(jsonSchemaOf(z.object({ criteria: z.array(ANSWER) }))),
};

export function verdictFaults(text: string, { criteria }: TaskContract): string[] {
  const faults = compileSchema(VERDICT_SCHEMA)(text);
  if (faults.length > 0) return faults;
  const indexes = answersIn(text).map(({ index }) => index);
  return [
    ...criteria.flatMap((_, at) => {
      const { length } = indexes.filter((index) => index === at + 1);
      return length === 1 ? [] : `criterion ${at + 1} needs one answer, and has ${length}`;
    }),
    ...indexes.filter((index) => index < 1 || index > criteria.length)
      .map((index) => `there is no criterion ${index}`),
  ];
}

/** For a text that has no faults. */
export function criteriaOf(text: string, { criteria }: TaskContract): Judgment["criteria"] {
  return answersIn(text).sort((a, b) => a.index - b.index).map(({ index, verdict, evidence }) => ({
    index,
    criterion: criteria[index - 1]!,
    verdict,
    evidence: headAndTail(evidence.trim(), EVIDENCE_BYTES),
  }));
}

function answersIn(text: string): z.input<typeof ANSWER>[] {
  return JSON.parse(text).criteria;
}
