import { RoteError } from "../base/errors.ts";
import { listOf } from "../base/text.ts";
import { withJqRoot } from "../query/syntax.ts";
import type { Workspace } from "./workspace.ts";

const PARTS = new Map([
  ["stdout", ".stdout.text"],
  ["stderr", ".stderr.text"],
  ["exit", ".status.exit"],
  ["status", ".status"],
  ["files", ".files"],
]);

/** Reads `@proc.last.stdout` or `@proc.3.exit` as a response, and a query that starts at that part. */
export function processQuery(
  workspace: Workspace,
  address: string,
  typed: string,
): { id: number; query: string } {
  const [, which, part] = /^@proc\.(last|\d{1,15})(?:\.(\w+))?$/.exec(address) ?? [];
  if (which === undefined || (part !== undefined && !PARTS.has(part))) {
    throw new RoteError("usage", `${address} is not the address of a process`, {
      hint: `write @proc.last or @proc.N, then a dot and ${listOf([...PARTS.keys()], "or")}`,
    });
  }
  const id = which === "last" ? workspace.lastProcess() : Number(which);
  if (id === undefined || workspace.response(id).kind !== "process") {
    throw new RoteError("not_found", `${address} is no process of workspace ${workspace.name}`, {
      hint: "rote ls lists the responses",
    });
  }
  if (part === undefined) return { id, query: typed };
  const rest = withJqRoot(typed);
  return { id, query: rest === "." ? PARTS.get(part)! : `${PARTS.get(part)} | ${rest}` };
}
