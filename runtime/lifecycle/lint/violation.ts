/** What a check found. Only an error fails it. */
export type Violation = { code: string; severity: "error" | "warning"; message: string };

export function error(code: string, message: string): Violation {
  return { code, severity: "error", message };
}

export function warning(code: string, message: string): Violation {
  return { code, severity: "warning", message };
}

export function errorsAmong(violations: Violation[]): Violation[] {
  return violations.filter(({ severity }) => severity === "error");
}
