/** Reads deps.toml: the programs and files that a Play needs on the machine. */
import { parse, TomlError } from "smol-toml";
import { isObject, type Json } from "../../base/json.ts";
import { didYouMean } from "../../base/nearest.ts";
import { toSemverRange } from "./versions.ts";

const TOP_KEYS = ["schema_version", "tools", "files", "readiness"];

export interface RequiredTool {
  id: string;
  command: string;
  required: boolean;
  /** Such as ">=3.1". */
  version?: string;
  /** Ways to install it, for people to read. rote never runs them. */
  install: string[];
}

export interface DependencyManifest {
  tools: RequiredTool[];
  files: string[];
}

/** Throws a plain error that names the line or key at fault. */
export function readDependencyManifest(toml: string): DependencyManifest {
  let document: Json;
  try {
    document = parse(toml) as Json;
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const reason = error.message.split("\n")[0]!.replace(/^Invalid TOML document: /, "");
    throw new Error(`${reason} at line ${error.line}`);
  }
  const top = table(document, "the manifest");
  const unknown = Object.keys(top).find((key) => !TOP_KEYS.includes(key));
  if (unknown !== undefined) {
    throw new Error(`${unknown} is not one of its keys${didYouMean(unknown, TOP_KEYS)}`);
  }
  if (String(top.schema_version ?? 1) !== "1") {
    throw new Error(`schema_version is ${top.schema_version}, and this rote reads 1`);
  }
  return {
    tools: list(top.tools, "tools").map((entry, at) => toolOf(entry, `tools.${at}`)),
    files: list(table(top.files ?? {}, "files").required, "files.required")
      .map((path) => text(path, "each of files.required")),
  };
}

function toolOf(entry: Json, key: string): RequiredTool {
  const { id, command = id, required = true, version_requirement, install } = table(entry, key);
  if (typeof required !== "boolean") throw new Error(`${key}.required must be true or false`);
  const version = version_requirement === undefined || version_requirement === ""
    ? undefined
    : text(version_requirement, `${key}.version_requirement`);
  if (version !== undefined && toSemverRange(version) === undefined) {
    throw new Error(`${key}.version_requirement must be like ">=3.1", got "${version}"`);
  }
  return {
    command: text(command, `${key}.command`),
    id: text(id ?? command, `${key}.id`),
    required,
    version,
    install: list(install, `${key}.install`).map((one) => {
      const { manager, package: name, command: words } = table(one, `${key}.install`);
      return words === undefined ? `${name} (${manager})` : [words].flat().join(" ");
    }),
  };
}

function table(value: Json, key: string) {
  if (isObject(value)) return value;
  throw new Error(`${key} must be a table`);
}

function list(value: Json | undefined, key: string): Json[] {
  if (value === undefined || Array.isArray(value)) return value ?? [];
  throw new Error(`${key} must be a list`);
}

function text(value: Json | undefined, key: string): string {
  if (typeof value === "string" && value !== "") return value;
  throw new Error(`${key} must be a string`);
}
