/** Reads a Play's source into a valid definition, or says what is wrong. */
import { asText, isObject, type Json, mapValues, stringifyJson } from "../../base/json.ts";
import { didYouMean } from "../../base/nearest.ts";
import { assertShape } from "../../base/schema.ts";
import { edgesOf } from "../../query/edges.ts";
import { readOrigins } from "./browser_steps.ts";
import { expectationQueries, readExpectations, refuseStepReads } from "./expectations.ts";
import { readFrontmatter } from "./frontmatter.ts";
import {
  BROWSING,
  FRONTMATTER,
  type Frontmatter,
  PARAMETER_TYPES,
  type ParameterEntry,
} from "./frontmatter_schema.ts";
import { refuseMistypedKeys } from "./mistyped_keys.ts";
import { SCRIPT_FILE } from "../library/names.ts";
import { isRelative, readValue } from "./parameters.ts";
import { adapterOf, type PlayDefinition, type PlayParameter, type Step } from "./play.ts";
import { holdsPlay } from "./script_export.ts";
import { refuseMistypedReferences, typoWarnings } from "./typo_warnings.ts";
import { STEP_TYPES } from "./step_schema.ts";
import { type Mention, readSteps } from "./steps.ts";

/** Throws a plain error that names the line or key at fault. */
export function readDefinition(
  source: string,
  fileName: string,
): PlayDefinition & { mentions: Mention[] } {
  if (source.trim() === "") throw new Error("it is empty");
  if (/^#!.*[/ ](ba|da|k|z)?sh\b/.test(source) && !SCRIPT_FILE.test(fileName)) {
    throw new Error("it is a shell script, so its name must end in .sh; a link to it may have any");
  }
  const written = readFrontmatter(source, fileName);
  const front = check(written === undefined ? { name: fileName } : written);
  const { metadata } = front;
  const parameters = readParameters(front);
  const names = parameters.map(({ name }) => name);
  const { steps, mentions } = readSteps(front.steps ?? {}, names);
  refuseMistypedReferences(front.steps ?? {}, names);
  const expect = readExpectations(front.expect);
  refuseStepReads(expect);
  const model = metadata?.execution_model ?? (steps.length > 0 ? "steps_only" : "legacy");
  const language = languageOf(fileName, source);
  if (language !== "typescript" && model !== "legacy") {
    throw new Error("steps need a main.ts: a shell or Python script does its own work");
  }
  const writes = (front.write_permissions ?? metadata?.write_permissions ?? [])
    .map(({ adapter, tool }) => ({ adapter: adapterOf(adapter), operation: tool }));
  const version = metadata?.version ?? front.version ?? undefined;
  const presentation = model === "steps_with_presentation" ? "presentation" : undefined;
  return {
    name: front.name,
    description: asText(front.description ?? ""),
    version: version === undefined ? undefined : asText(version),
    parameters,
    ...expect && { expect },
    steps: model === "legacy" ? [] : steps,
    body: model === "legacy" ? language : presentation,
    bodyTimeoutMs: front.timeout_ms,
    endpoints: written === undefined ? undefined : endpointsOf(front, writes),
    writes,
    describedWrites: Array.isArray(front.writes) ? front.writes.map((one) => asText(one)) : [],
    pins: mapValues(metadata?.pins ?? {}, (pins) => pins ?? {}),
    permissions: readPermissions(front, names),
    browser: readOrigins(declaredOrigins(front, steps), model === "legacy" ? [] : steps),
    mentions: [
      ...expectationQueries(expect).map((query) => ({ query })),
      ...model === "legacy" ? [] : mentions,
    ],
    outputSchema: isObject(front.output) ? front.output.schema : undefined,
    warnings: typoWarnings(front, names, source),
  };
}

function languageOf(fileName: string, source: string) {
  if (/\.py$/i.test(fileName)) return "python";
  return /\.sh$/i.test(fileName) && !holdsPlay(source) ? "shell" : "typescript";
}

function check(front: Json): Frontmatter {
  if (isObject(front)) refuseMistypedKeys(front);
  const known = isObject(front) && isObject(front.steps)
    ? { ...front, steps: mapValues(front.steps, knownPartOf) }
    : front;
  assertShape(FRONTMATTER, known, "the frontmatter");
  return front as Frontmatter;
}

/** A step without its author's own `x-` keys. A wrong type is refused here, to say what was meant. */
function knownPartOf(step: Json, name: string): Json {
  if (!isObject(step)) return step;
  const { type } = step;
  if (type === undefined && step.argv) throw new Error(`steps.${name} needs type: process.exec`);
  if (type !== undefined && !STEP_TYPES.includes(asText(type))) {
    const problem = `is not a supported step type${didYouMean(asText(type), STEP_TYPES)}`;
    throw new Error(`steps.${name}.type: ${stringifyJson(type)} ${problem}`);
  }
  return Object.fromEntries(Object.entries(step).filter(([key]) => !key.startsWith("x-")));
}

function declaredOrigins(front: unknown, steps: Step[]) {
  if (!steps.some(({ kind }) => kind === "browser")) return undefined;
  assertShape(BROWSING, front);
  return front.browser;
}

function readParameters(front: Frontmatter): PlayParameter[] {
  const parameters = (front.parameters ?? front.metadata?.parameters ?? []).map(readParameter);
  const unseen = new Set(parameters.map(({ name }) => name));
  const repeated = parameters.find(({ name }) => !unseen.delete(name));
  if (repeated) throw new Error(`the parameter ${repeated.name} is declared twice`);
  const written = stringifyJson(front.steps);
  const unusable = parameters.find(({ name }) =>
    name.includes("-") && written.includes(`$${name}`)
  );
  if (!unusable) return parameters;
  throw new Error(`$${unusable.name} cannot be a reference: write its name with _ for -`);
}

function readParameter(entry: ParameterEntry): PlayParameter {
  const type = PARAMETER_TYPES[entry.param_type ?? entry.type ?? "string"];
  const items = type === "list" ? PARAMETER_TYPES[entry.items ?? "string"] : undefined;
  const parameter: PlayParameter = {
    name: entry.name,
    type,
    ...items && { items },
    required: String(entry.required) === "true",
    description: asText(entry.description ?? ""),
    ...(entry.example ?? null) !== null && { example: entry.example },
    ...(entry.secret ?? null) !== null && { secret: String(entry.secret) === "true" },
  };
  const read = (subject: PlayParameter, written: Json) => {
    const value = readValue(subject, written);
    return isRelative(subject) ? written : value;
  };
  if (entry.valid_values?.length) {
    parameter.choices = entry.valid_values.filter((choice) => choice !== null)
      .map((choice) => read({ ...parameter, type: items ?? type }, choice));
  }
  if (isPlaceholder(entry.default ?? null, parameter)) return parameter;
  // An empty default is how authors say "none of the choices".
  const subject = entry.default === "" ? { ...parameter, choices: undefined } : parameter;
  return { ...parameter, default: read(subject, entry.default!) };
}

/** Scaffolds in the wild write "null" or "" where a parameter has no default. */
function isPlaceholder(value: Json, { type, required }: PlayParameter): boolean {
  if (value === "null") return required || !["string", "json"].includes(type);
  return value === null || (value === "" && !["string", "list", "path"].includes(type));
}

function endpointsOf(front: Frontmatter, writes: PlayDefinition["writes"]): string[] {
  const required = front.requires_endpoints ?? front.metadata?.requires_endpoints ?? [];
  const servers = front.mcp_servers ?? front.metadata?.mcp_servers;
  const named = [...required, ...isObject(servers) ? Object.keys(servers) : []].map(adapterOf);
  return [...new Set([...named, ...writes.map(({ adapter }) => adapter)])];
}

function readPermissions(front: Frontmatter, parameters: string[]): PlayDefinition["permissions"] {
  const { permissions: declared = front.metadata?.permissions } = front;
  if (declared === undefined) return undefined;
  for (const key of ["read", "write"] as const) {
    const everything = { hasVariable: () => true, hasSource: () => true };
    const { variables, sources } = edgesOf(declared?.[key] ?? [], everything);
    const unknown = [...variables].find((name) => !parameters.includes(name));
    if (unknown !== undefined) {
      const advice = unknown === "HOME" ? "; write ~" : didYouMean(unknown, parameters);
      throw new Error(`permissions.${key}: there is no parameter ${unknown}${advice}`);
    }
    if (sources.size > 0) throw new Error(`permissions.${key} can hold parameters, but no query`);
  }
  return declared ?? {};
}
