/** Turns a command declaration into operations. */
import { dirname } from "node:path";
import { pathOf } from "../../base/home.ts";
import { asText, canonicalJson, mapValues, sortKeys } from "../../base/json.ts";
import { oneLine } from "../../base/text.ts";
import type { Schema } from "../../contracts/schema.ts";
import { asJson, type Media } from "../../contracts/shape.ts";
import { toGrant } from "../../sandbox/grant.ts";
import { expandPath } from "../../sandbox/paths.ts";
import type { Description, Operation } from "../protocol.ts";
import { importSchema } from "../schemas/standalone.ts";
import type { SpecDocument } from "../source.ts";
import { parameterSchema, readDeclaration, templateOf } from "./check.ts";
import type { CommandOutputMode, Declaration, OperationEntry } from "./declaration.ts";
import { type CommandBinding, UNDECLARED } from "./template.ts";

const OUTPUTS: Record<CommandOutputMode, Record<string, Media>> = {
  text: { "text/plain": { schema: { type: ["string"] } } },
  lines: { "text/plain": { schema: { type: ["array"], items: { type: ["string"] } } } },
  json: asJson({}),
  json_lines: { "application/jsonl": { schema: { type: ["array"] } } },
};

export async function describe(spec: SpecDocument): Promise<Description> {
  const declaration = await readDeclaration(spec);
  const { program, title = program } = declaration;
  const folder = dirname(pathOf(new URL(spec.location)));
  const located = program.includes("/") ? expandPath(program, folder) : program;
  const schemas = new Map<string, Schema>();
  const operations = Object.entries(declaration.operations).map(([name, entry]): Operation => {
    const binding = bindingOf(declaration, entry);
    return {
      name,
      summary: oneLine(entry.summary),
      description: entry.description ?? "",
      tags: [],
      deprecated: false,
      readOnly: entry.read_only ?? false,
      anonymous: true,
      method: "RUN",
      path: synopsisOf(binding),
      parameters: [],
      body: bodyOf(name, entry, schemas),
      responses: Object.fromEntries(
        binding.okExit.map((status) => [`exit ${status}`, OUTPUTS[binding.output]]),
      ),
      binding: { ...binding, program: located },
    };
  });
  const baseUrl = `process:${program}`;
  return { title, version: "", baseUrl, auth: "none", operations, schemas, warnings: [] };
}

function bindingOf(declaration: Declaration, entry: OperationEntry): CommandBinding {
  const defaults = Object.entries(entry.parameters ?? {})
    .flatMap(([name, { default: value }]) => value === undefined ? [] : [[name, value]]);
  return {
    program: declaration.program,
    args: templateOf(entry),
    stdin: entry.stdin ?? "",
    defaults: Object.fromEntries(defaults),
    okExit: (entry.ok_exit ?? [0]).map((status) => Number(asText(status))),
    output: entry.output ?? "text",
    grant: declaration.permissions ? toGrant(declaration.permissions) : UNDECLARED,
    env: mapValues(declaration.env ?? {}, (value) => asText(value)),
    secrets: declaration.secrets ?? {},
  };
}

function bodyOf(name: string, { parameters = {} }: OperationEntry, shared: Map<string, Schema>) {
  const names = Object.keys(parameters);
  if (names.length === 0) return undefined;
  const properties = mapValues(parameters, parameterSchema);
  const required = names.filter((one) => parameters[one]!.required === true);
  const source = { type: "object", properties, required, additionalProperties: false };
  return { required: true, content: asJson(importSchema(source, name, shared)) };
}

/**
 * The command and all that it is given, on one line. As the operation's path it is what a user
 * confirms and a Play pins, so its wording can never change and no two bindings may share it.
 */
function synopsisOf(binding: CommandBinding): string {
  const { program, args, stdin, defaults, grant, env, secrets } = binding;
  const words = args.map((one) =>
    Array.isArray(one) ? `[${one.map(quote).join(" ")}]` : quote(one)
  );
  const listed = (items: string[]) => [...new Set(items)].sort().map(quote);
  const pairs = (values: Record<string, string>) =>
    Object.entries(sortKeys(values)).map(([name, value]) => `${name}=${value}`);
  const terms = Object.entries({
    stdin: stdin === "" ? [] : [quote(stdin)],
    default: pairs(mapValues(defaults, canonicalJson)),
    read: listed(grant.read),
    write: listed(grant.write),
    net: grant.net ? ["on"] : [],
    env: [...listed(grant.env), ...pairs(mapValues(env, quote))],
    secret: pairs(secrets),
  }).flatMap(([term, items]) => items.length === 0 ? [] : `${term} ${items.join(" ")}`);
  const line = [quote(program), ...words].join(" ");
  return terms.length === 0 ? line : `${line} (${terms.join("; ")})`;
}

function quote(word: string): string {
  return /^[\w@%+=:,./<>~-]+$/.test(word) ? word : JSON.stringify(word);
}
