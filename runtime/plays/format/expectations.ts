/** Brings `expect`, of a Play or of a step, to one spelling. */
import { edgesOf } from "../../query/edges.ts";
import { EXPRESSION } from "../../query/references.ts";
import { enclose } from "../../query/syntax.ts";
import type { Expectation } from "./play.ts";
import type { ExpectEntry } from "./step_schema.ts";

export function readExpectations(written: ExpectEntry | undefined): Expectation[] | undefined {
  if (!written?.length) return undefined;
  return written.map((one) => typeof one === "string" ? { that: one } : one);
}

export function expectationQueries(expectations: Expectation[] = []): string[] {
  return expectations.flatMap(({ that, found }) => found === undefined ? [that] : [that, found]);
}

/** Throws a plain error if the Play's own `expect` reads a step. */
export function refuseStepReads(expectations: Expectation[] | undefined): void {
  const templates = expectationQueries(expectations).map((one) =>
    enclose(`@${EXPRESSION}{`, one, "}")
  );
  const { sources } = edgesOf(templates, { hasVariable: () => false, hasSource: () => true });
  const step = [...sources].find((source) => source !== EXPRESSION);
  if (step === undefined) return;
  throw new Error(
    `expect is checked before any step, so it cannot read @${step}: move it to a step`,
  );
}
