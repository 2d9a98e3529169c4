/** The gates and hooks of a stage. */
import { listOf, shellQuote } from "../../../base/text.ts";
import type { Stage } from "./assembly.ts";
import type { FaultCollector } from "./faults.ts";
import { hasByteOrderMark, isUtf16 } from "./frontmatter.ts";
import { refuseEntry } from "./sentinels.ts";
import type { Child, File, Folder } from "./tree.ts";

const HOOKS = ["before", "success", "failure"];

export const SCRIPT_STEMS = ["gate", ...HOOKS];

function stemOf({ name }: Child): string {
  return name.split(".")[0]!;
}

export function isScript(child: Child): boolean {
  return child.kind === "file" ? SCRIPT_STEMS.includes(stemOf(child)) : child.name === "gate";
}

export function readGates(stage: Folder, report: FaultCollector): string[] {
  const found = stage.children.filter((child) => isScript(child) && stemOf(child) === "gate");
  if (found.length > 1) {
    const names = listOf(found.map(({ name }) => name), "and");
    report.add("gate-conflict", stage.path, `it holds ${names}; put several gates in gate/`);
  }
  return found.flatMap((gate) => gate.kind === "file" ? gate : gatesIn(gate, report))
    .map((file) => runnable(file, report));
}

function gatesIn(folder: Folder, report: FaultCollector): File[] {
  if (folder.children.length === 0 && !folder.partial) {
    report.add("folder-empty", folder.path, "it holds no gate; add one, or remove the folder");
  }
  return folder.children.flatMap((child) => {
    if (child.kind === "file" && !HOOKS.includes(stemOf(child))) return child;
    const rule = child.kind === "file"
      ? "a gate cannot have the name of a hook; rename it, or move it up beside STAGE.md"
      : "gate/ holds only scripts";
    return refuseEntry(child, { rule, report }) ?? [];
  });
}

export function readHooks(stage: Folder, report: FaultCollector): Stage["hooks"] {
  const hooks: Record<string, string> = {};
  for (const child of stage.children) {
    const hook = stemOf(child);
    if (child.kind !== "file" || !HOOKS.includes(hook)) continue;
    const path = runnable(child, report);
    if (hook in hooks) report.add("hook-duplicate", path, `the stage has another ${hook} hook`);
    else hooks[hook] = path;
  }
  return hooks;
}

function runnable({ path, name, bytes, executable }: File, report: FaultCollector): string {
  const problems = [
    problemAtStart(bytes),
    executable ? undefined : `it is not executable; run chmod +x ${shellQuote(name)} in its folder`,
  ].filter(Boolean);
  if (problems.length > 0) report.add("not-runnable", path, problems.join(". Also, "));
  return path;
}

function problemAtStart(bytes: Uint8Array): string | undefined {
  if (isUtf16(bytes)) return "it is UTF-16 text; save it as UTF-8 without a byte order mark";
  if (hasByteOrderMark(bytes)) {
    return "a byte order mark (BOM) hides its #! line; save it as UTF-8 without one";
  }
  const start = new TextDecoder().decode(bytes.subarray(0, 8000));
  if (/^#![^\n]*\r/.test(start)) {
    return "its #! line ends in a carriage return (CRLF); save it with LF line ends";
  }
  if (/^#![ \t]*\S/.test(start) || start.includes("\0")) return undefined;
  return /^\s+#!/.test(start)
    ? "blank lines or spaces stand before its #! line; remove them"
    : "its first line must name an interpreter, such as #!/bin/sh";
}
