/** Reads what `introspect` wrote: each tool is an operation, and resources and prompts add a few. */
import { RoteError } from "../../base/errors.ts";
import {
  isObject,
  type Json,
  type JsonObject,
  objectAt,
  parseJson,
  stringifyJson,
} from "../../base/json.ts";
import { clip, oneLine } from "../../base/text.ts";
import type { Schema } from "../../contracts/schema.ts";
import { jsonShape } from "../../contracts/shape.ts";
import type { Description, Operation } from "../protocol.ts";
import { importSchema } from "../schemas/standalone.ts";
import { liveSourceOf, type SpecDocument } from "../source.ts";
import type { McpBinding } from "./request.ts";

const COMMON = { method: "MCP", tags: [], deprecated: false, anonymous: false };
const TEXT = { type: "string" };

const AUXILIARY: Method[] = [
  { name: "resources/list", summary: "List the server's resources" },
  { name: "resources/templates/list", summary: "List the server's resource templates" },
  {
    name: "resources/read",
    summary: "Read a resource",
    input: { type: "object", required: ["uri"], properties: { uri: TEXT } },
  },
  { name: "prompts/list", summary: "List the server's prompts" },
  {
    name: "prompts/get",
    summary: "Fill in a prompt",
    input: {
      type: "object",
      required: ["name"],
      properties: { name: TEXT, arguments: { type: "object", additionalProperties: TEXT } },
    },
  },
];

type Method = { name: string; summary: string; input?: Schema };
type Schemas = Map<string, Schema>;

export function describe(spec: SpecDocument): Description {
  const address = liveSourceOf(spec.location)?.address;
  const document = address && parseJson(new TextDecoder().decode(spec.bytes));
  if (!address || !isObject(document) || !Array.isArray(document.tools)) {
    throw new RoteError("invalid_spec", `${spec.location} is not the address of an MCP server`, {
      hint: "give it as mcp+https://…",
    });
  }
  return { ...describeListing({ ...document, tools: document.tools }), baseUrl: address };
}

/** Reads a list of tools, which says nothing of where their server is. */
export function describeListing(document: JsonObject & { tools: Json[] }): Description {
  const [server, capabilities] = [objectAt(document.server), objectAt(document.capabilities)];
  const schemas: Schemas = new Map();
  const warnings: string[] = [];
  const operations = new Map<string, Operation>();
  const offered = AUXILIARY.filter(({ name }) => capabilities[name.split("/")[0]!]);
  for (const tool of document.tools.map(objectAt)) {
    const name = stringAt(tool.name);
    if (name === "") warnings.push("a tool with no name is left out");
    else if (operations.has(name)) {
      warnings.push(`a second tool named ${oneLine(name)} is left out`);
    } else operations.set(name, toolOperation(name, tool, schemas));
  }
  for (const method of offered) {
    if (operations.has(method.name)) warnings.push(`a tool hides the method ${method.name}`);
    else operations.set(method.name, auxiliaryOperation(method, schemas));
  }
  return {
    title: oneLine(stringAt(server.title) || stringAt(server.name)),
    version: oneLine(stringAt(server.version)),
    baseUrl: null,
    auth: "none",
    operations: [...operations.values()],
    schemas,
    warnings,
  };
}

function toolOperation(name: string, tool: JsonObject, schemas: Schemas): Operation {
  const annotations = objectAt(tool.annotations);
  const description = stringAt(tool.description);
  const [firstSentence = ""] = description.trim().split(/(?<=[.!?])\s|\n\s*\n/);
  const input = isObject(tool.inputSchema) ? tool.inputSchema : { type: "object" };
  const inputText = stringifyJson(input);
  const binding: McpBinding = { method: "tools/call", tool: name };
  if (inputText.includes('"x-mcp-header"')) binding.headerSchema = inputText;
  const output = isObject(tool.outputSchema)
    ? importSchema(tool.outputSchema, `${name} output`, schemas)
    : {};
  const taken = takesNothing(input) ? undefined : importSchema(input, `${name} input`, schemas);
  const summary = firstSentence || stringAt(tool.title) || stringAt(annotations.title);
  return {
    ...COMMON,
    ...jsonShape(taken, output),
    name,
    path: `/tools/${name}`,
    summary: clip(oneLine(summary), 200),
    description,
    readOnly: annotations.readOnlyHint === true,
    binding,
    fault: objectAt(tool.execution).taskSupport === "required"
      ? "it runs only as an MCP task, which rote does not start"
      : undefined,
  };
}

function auxiliaryOperation({ name, summary, input }: Method, schemas: Schemas): Operation {
  const binding: McpBinding = { method: name };
  const shape = { path: `/${name}`, ...jsonShape(input && importSchema(input, name, schemas), {}) };
  return {
    ...COMMON,
    ...shape,
    name,
    summary,
    description: "",
    readOnly: true,
    auxiliary: true,
    binding,
  };
}

/** Servers write "no arguments" as an object with an empty list of properties, or as a closed one. */
function takesNothing(schema: JsonObject): boolean {
  const { properties, additionalProperties, required = [], ...rest } = schema;
  const isBare = Object.keys(rest).every((key) => /^(type|\$schema|title|description)$/.test(key));
  const isClosed = additionalProperties === false ||
    (isObject(properties) && additionalProperties === undefined);
  return isBare && isClosed && Object.keys(objectAt(properties)).length === 0 &&
    stringifyJson(required) === "[]";
}

function stringAt(value: Json | undefined): string {
  return typeof value === "string" ? value : "";
}
