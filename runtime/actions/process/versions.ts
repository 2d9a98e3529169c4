/** Compares what a program says of its version with a requirement of deps.toml. */
import satisfies from "semver/functions/satisfies.js";
import validRange from "semver/ranges/valid.js";

/** Requirements are written as Cargo writes them: commas join, and a bare 1.2 means ^1.2. */
export function toSemverRange(requirement: string): string | undefined {
  const parts = requirement.split(",").map((part) => part.trim().replace(/^==/, "="));
  const range = parts.map((part) => /^[\d.]+$/.test(part) ? `^${part}` : part).join(" ");
  return validRange(range, { loose: true }) ?? undefined;
}

/** The first dotted number in a program's answer, with three parts. */
export function versionIn(output: string): string | undefined {
  const parts = /(?<![\d.])(\d+)\.(\d+)(?:\.(\d+))?/.exec(output)?.slice(1);
  return parts?.map((part) => Number(part ?? 0)).join(".");
}

export function meetsRequirement(version: string, requirement: string): boolean {
  return satisfies(version, toSemverRange(requirement)!);
}
