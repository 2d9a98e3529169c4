/** Finds the steps whose arguments an operation would refuse by name. Values are known only in a run. */
import { isFilledBy, parseAuth } from "../../adapters/auth.ts";
import { OWN_CREDENTIAL, WHOLE_BODY } from "../../adapters/argument_names.ts";
import type { FoundOperation } from "../../actions/call/target.ts";
import type { AdapterStep, Play } from "../../plays/format/play.ts";
import type { CheckedUse } from "./pin_check.ts";

export function argumentMismatches(
  play: Play,
  { adapter, operation, current, auth }: Omit<CheckedUse, "isPinned" | "changes">,
): string[] {
  if (!current) return [];
  return play.steps.filter((step) => step.kind === "adapter")
    .filter((step) => step.adapter === adapter && step.operation === operation)
    .flatMap((step) =>
      argumentFaults(step, current, auth)
        .map((fault) => `steps.${step.name}.params ${fault}; edit ${play.entry}`)
    );
}

function argumentFaults(step: AdapterStep, { operation }: FoundOperation, auth: string): string[] {
  const { name, arguments: taken, body, openBody, upload } = operation;
  const given = Object.keys(step.arguments).filter((key) => key !== OWN_CREDENTIAL);
  const known = [WHOLE_BODY, ...[...taken, ...upload?.arguments ?? []].map(({ key }) => key)];
  const unknown = openBody || upload?.openBody ? [] : given.filter((key) => !known.includes(key));
  const inUrlOrHeaders = taken.filter((one) => one.in !== "body").map(({ key }) => key);
  const hasBody = body?.required || given.some((key) => !inUrlOrHeaders.includes(key));
  // An upload has other fields, and only its values say whether a call is one.
  const needsFields = hasBody && !upload && !given.includes(WHOLE_BODY);
  const missing = taken
    .filter((one) => one.required && !given.includes(one.key) && !isFilledBy(parseAuth(auth), one))
    .filter((one) => one.in !== "body" || needsFields);
  return [
    ...missing.map(({ key }) => `lacks "${key}", which ${name} requires`),
    ...unknown.map((key) => `has "${key}", which ${name} does not take`),
  ];
}
