/** The names that a declared slot may have. */
import type { FaultCollector } from "./faults.ts";

export const MANIFEST = "ASSEMBLY.md";

const VARIABLES = "PWD INPUT OUTPUT TMP TMPDIR SKILLS SUBFLOWS CAUSE REASON PATH HOME".split(" ");

const FLAGS =
  "in json script yes intelligence timeout retries correlation help workspace credential".split(
    " ",
  );

/** Reports the faults of the slots' names, which do not depend on how a run is started. */
export function checkSlotNames(names: string[], report: FaultCollector): void {
  for (const [at, name] of names.entries()) {
    const clash = clashOf(name, names.slice(0, at));
    if (!/^[A-Za-z_]\w*$/.test(name)) {
      const message = `the slot ${name} must be named with letters, digits and _, as a variable is`;
      report.add("value-invalid", MANIFEST, message);
    } else if (clash) refuseSlotName(name, clash, report);
  }
}

export function refuseSlotName(name: string, reason: string, report: FaultCollector): void {
  report.add("slot-reserved", MANIFEST, `rename the slot ${name}: ${reason}`);
}

function clashOf(name: string, earlier: string[]): string | undefined {
  const variable = name.toUpperCase();
  if (VARIABLES.includes(variable)) return `$${variable} already has a meaning in a stage`;
  if (variable.startsWith("ROTE_")) return "variables that start with ROTE_ are rote's own";
  if (FLAGS.includes(name.toLowerCase())) return `--${name.toLowerCase()} is a flag of run start`;
  const twin = earlier.find((other) => other.toUpperCase() === variable);
  return twin && `the slot ${twin} is $${variable} too`;
}
