/** The `skills/` folders of an assembly. */
import { reasonOf } from "../../../base/errors.ts";
import type { Skill } from "./assembly.ts";
import { skillDescription } from "./documents.ts";
import type { FaultCollector } from "./faults.ts";
import { decodeDocument, splitFrontmatter } from "./frontmatter.ts";
import { isOversized, refuseEntry } from "./sentinels.ts";
import { type File, type Folder, folderIn } from "./tree.ts";

/** The folders within one that may hold nothing else, and must hold some. */
export function membersOf(
  folder: Folder | undefined,
  noun: string,
  report: FaultCollector,
): Folder[] {
  if (folder?.children.length === 0 && !folder.partial) {
    report.add("folder-empty", folder.path, `it holds no ${noun}; add one, or remove the folder`);
  }
  return (folder?.children ?? []).flatMap((child) =>
    child.kind === "folder"
      ? child
      : refuseEntry(child, { rule: `each ${noun} is a folder of its own`, report }) ?? []
  );
}

export function skillsIn(parent: Folder, report: FaultCollector): Skill[] {
  return membersOf(folderIn(parent, "skills"), "skill", report)
    .flatMap((folder) => readSkill(folder, report) ?? []);
}

function readSkill(folder: Folder, report: FaultCollector): Skill | undefined {
  const { name, path, children, partial } = folder;
  const file = children.find((child) => child.name === "SKILL.md");
  if (file?.kind === "file") {
    const description = readDescription(file, report);
    return description === undefined ? undefined : { name, description, path };
  }
  const near = children.find((child) => child.name.toLowerCase() === "skill.md");
  const message = near?.kind === "file"
    ? `${near.name} has the wrong letter case; rename it to SKILL.md`
    : "it needs a SKILL.md with a description";
  return partial ? undefined : report.add("skill-invalid", path, message);
}

function readDescription(file: File, report: FaultCollector): string | undefined {
  if (isOversized(file, report)) return undefined;
  try {
    const { keys } = splitFrontmatter(decodeDocument(file.bytes));
    const code = "description" in keys ? "value-invalid" : "key-missing";
    return skillDescription(keys) ??
      report.add(code, file.path, "description is required, as text that says when to use it");
  } catch (error) {
    return report.add("frontmatter-invalid", file.path, reasonOf(error));
  }
}
