/** Why an assembly is refused before anything runs. */
import { RoteError } from "../../../base/errors.ts";
import { compareText } from "../../../base/json.ts";
import { oneLine, plural } from "../../../base/text.ts";

export const FAULT_CODES = [
  "alternative-mismatch",
  "assembly-incomplete",
  "assembly-unknown",
  "body-missing",
  "body-unexpected",
  "branch-numbered",
  "chooser-invalid",
  "container-check",
  "entry-unknown",
  "flow-unknown",
  "folder-empty",
  "frontmatter-invalid",
  "gate-conflict",
  "hook-duplicate",
  "input-collision",
  "intelligence-unresolved",
  "key-missing",
  "key-unknown",
  "limit-exceeded",
  "loop-nested",
  "not-runnable",
  "number-duplicate",
  "number-invalid",
  "number-missing",
  "path-missing",
  "request-invalid",
  "schema-duplicate",
  "schema-invalid",
  "sentinel-duplicate",
  "sentinel-missing",
  "sentinel-unknown",
  "skill-invalid",
  "slot-missing",
  "slot-reserved",
  "symlink",
  "tail-container",
  "value-invalid",
] as const;

/** The last two are found only as a run starts. */
type FaultCode = typeof FAULT_CODES[number] | "model-unresolved" | "credential-missing";

export type AssemblyFault = { code: FaultCode; path: string; message: string };

/** Gathers what is wrong while reading goes on, so that it can all be told at once. */
export class FaultCollector {
  readonly faults: AssemblyFault[] = [];

  add(code: FaultCode, path: string, message: string): undefined {
    this.faults.push({ code, path, message });
  }
}

export function invalidAssembly(found: AssemblyFault[]): RoteError {
  const lineOf = ({ code, path, message }: AssemblyFault) =>
    oneLine(`${path}: ${message} [${code}]`);
  const faults = [...new Map(found.map((fault) => [lineOf(fault), fault])).values()]
    .sort((a, b) => compareText(a.path, b.path));
  const heading = `cannot use the assembly: ${plural(faults.length, "fault")}`;
  return new RoteError("invalid_assembly", [heading, ...faults.map(lineOf)].join("\n  "), {
    details: { faults },
  });
}
