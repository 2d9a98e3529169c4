/** Sentinels: the files, such as STAGE.md and LOOP.md, whose names say what their folder is. */
import { reasonOf } from "../../../base/errors.ts";
import { didYouMean } from "../../../base/nearest.ts";
import { listOf } from "../../../base/text.ts";
import { nestingFault } from "../../markdown.ts";
import { MAX_DOCUMENT_KIB, withoutComments } from "./documents.ts";
import type { FaultCollector } from "./faults.ts";
import { decodeDocument, hasByteOrderMark, splitFrontmatter } from "./frontmatter.ts";
import { type Keys, validKeys } from "./keys.ts";
import type { Child, File, Folder } from "./tree.ts";

type SentinelKind = Exclude<keyof Keys, "request">;

export const FLOW_KINDS = ["FLOW", "DESCEND"] as const;
export const ENTRY_KINDS = ["STAGE", "LOOP", "PARALLEL", "CHOOSE", "FANOUT"] as const;

const KINDS: readonly SentinelKind[] = ["ASSEMBLY", ...FLOW_KINDS, ...ENTRY_KINDS];

/** A folder, with its sentinel set apart from the rest. */
export interface SentinelFolder<K extends SentinelKind = SentinelKind> extends Folder {
  type: K;
  sentinel: File;
}

const fileName = (kind: SentinelKind) => `${kind}.md`;

/** In whatever letter case. */
function kindOf({ kind, name }: Child): SentinelKind | undefined {
  return kind === "file" ? KINDS.find((one) => `${one}.MD` === name.toUpperCase()) : undefined;
}

export function looksLikeSentinel(child: Child): child is File {
  return kindOf(child) !== undefined ||
    child.kind === "file" && /^[A-Z][A-Z\d_-]+\.md$/.test(child.name);
}

/** A miscased sentinel, such as stage.md, is reported and still used, so reading can go on. */
export function findSentinel<K extends SentinelKind>(
  folder: Folder,
  allowed: readonly K[],
  report: FaultCollector,
): SentinelFolder<K> | undefined {
  const candidates = folder.children.filter(looksLikeSentinel);
  const fitting = candidates.filter((file) => allowed.includes(kindOf(file) as K));
  const exact = fitting.filter((file) => file.name === fileName(kindOf(file)!));
  for (const file of candidates.filter((one) => !exact.includes(one))) {
    refuseSentinel(file, allowed, report);
  }
  if (exact.length > 1) {
    const names = listOf(exact.map(({ name }) => name), "and");
    return report.add("sentinel-duplicate", folder.path, `it holds ${names}; keep one`);
  }
  const sentinel = exact[0] ?? fitting[0];
  if (candidates.length === 0 && !folder.partial) {
    report.add("sentinel-missing", folder.path, `it needs ${listOf(allowed.map(fileName), "or")}`);
  }
  const children = folder.children.filter((child) => !looksLikeSentinel(child));
  return sentinel && { ...folder, children, sentinel, type: kindOf(sentinel) as K };
}

export function refuseSentinel(
  file: File,
  allowed: readonly SentinelKind[],
  report: FaultCollector,
): void {
  const kind = kindOf(file);
  const names = allowed.map(fileName);
  const message = kind === undefined
    ? `names in capitals are kept for sentinels and README.md${didYouMean(file.name, names)}`
    : allowed.includes(kind)
    ? `its name has the wrong letter case; rename it to ${fileName(kind)}`
    : `${fileName(kind)} does not belong here, where ${listOf(names, "or")} does`;
  report.add("sentinel-unknown", file.path, message);
}

/** `known` are the names that it might have been meant to have. */
export function refuseEntry(
  { name, path }: Child,
  { rule, known = [], report }: { rule: string; known?: string[]; report: FaultCollector },
): undefined {
  const meant = [...known, "README.md"]
    .find((one) => one !== name && one.toLowerCase() === name.toLowerCase());
  const message = meant
    ? `its name has the wrong letter case; rename it to ${meant}`
    : rule + (known.includes(name) ? "" : didYouMean(name, known));
  return report.add("entry-unknown", path, message);
}

export function isOversized(file: File, report: FaultCollector): boolean {
  if (file.bytes.length <= MAX_DOCUMENT_KIB * 1024) return false;
  const message = `it is over ${MAX_DOCUMENT_KIB} KiB; move the bulk to another file of a skill`;
  report.add("limit-exceeded", file.path, message);
  return true;
}

/** A file that cannot be read has no keys, and its body is not known. */
export function readSentinel<K extends SentinelKind>(
  kind: K,
  file: File,
  report: FaultCollector,
): { keys: Keys[K]; body?: string } {
  if (isOversized(file, report)) return { keys: {} };
  try {
    const { keys, rest } = splitFrontmatter(strictTextOf(file));
    const sound = validKeys(kind, keys, { path: file.path, report });
    const body = withoutComments(rest);
    const fault = nestingFault(body);
    if (!fault) return { keys: sound, body };
    report.add("limit-exceeded", file.path, fault);
    return { keys: sound };
  } catch (error) {
    report.add("frontmatter-invalid", file.path, reasonOf(error));
    return { keys: {} };
  }
}

function strictTextOf({ bytes }: File): string {
  if (hasByteOrderMark(bytes)) {
    throw new Error("it starts with a byte order mark (BOM); save it as UTF-8 without one");
  }
  const text = decodeDocument(bytes);
  if (!/^\s+---/.test(text)) return text;
  throw new Error("blank lines or spaces stand before its first ---; remove them");
}
