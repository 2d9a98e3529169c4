/** Reads deps.toml: the programs and files that a Play needs on the machine. */
import { parse, TomlError } from "smol-toml";
import * as z from "zod";
import { assertShape, text } from "../../base/schema.ts";
import { toSemverRange } from "./versions.ts";

const isRequirement = (written: string) => toSemverRange(written) !== undefined;

const TOOL = z.object({
  id: text.optional(),
  command: text.optional(),
  required: z.boolean().optional(),
  version_requirement: z.string().refine(isRequirement, 'must be like ">=3.1"').optional(),
  /** Ways to install it, for people to read. rote never runs them. */
  install: z.array(z.looseObject({})).optional(),
}).refine(({ id, command }) => id ?? command, "needs an id or a command");

const DEPS_TOML = z.strictObject({
  schema_version: z.literal([1, "1"]).optional(),
  tools: z.array(TOOL).optional(),
  files: z.object({ required: z.array(text).optional() }).optional(),
  readiness: z.unknown().optional(),
});

export type RequiredTool = ReturnType<typeof toolOf>;
export type DependencyManifest = { tools: RequiredTool[]; files: string[] };

/** Throws a plain error that names the line or key at fault. */
export function readDependencyManifest(toml: string): DependencyManifest {
  let document: unknown;
  try {
    document = parse(toml);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const reason = error.message.split("\n")[0]!.replace(/^Invalid TOML document: /, "");
    throw new Error(`${reason} at line ${error.line}`);
  }
  assertShape(DEPS_TOML, document);
  return { tools: document.tools?.map(toolOf) ?? [], files: document.files?.required ?? [] };
}

function toolOf(tool: z.input<typeof TOOL>) {
  const { id, command = id!, required = true, version_requirement } = tool;
  const install = (tool.install ?? []).map(({ manager, package: name, command: words }) =>
    words === undefined ? `${name} (${manager})` : [words].flat().join(" ")
  );
  return {
    command,
    id: id ?? command,
    required,
    version: version_requirement || undefined,
    install,
  };
}
