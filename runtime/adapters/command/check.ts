/** Reads a declaration, and refuses one that would not do what it seems to say. */
import { Ajv2020, type ValidateFunction } from "ajv/dist/2020.js";
import { reasonOf, refuseNewerFormat, RoteError } from "../../base/errors.ts";
import { asText, type Json, objectAt, own } from "../../base/json.ts";
import { didYouMean } from "../../base/nearest.ts";
import { checked, describeFaults } from "../../base/schema.ts";
import { savedText } from "../../base/utf8.ts";
import { parseYaml } from "../../base/yaml.ts";
import { parseDocument } from "../schemas/documents.ts";
import { displayLocation, type SpecDocument } from "../source.ts";
import { validationFaults } from "../validate.ts";
import { LENIENT, rounded } from "../validator.ts";
import {
  type CommandParameter,
  DECLARATION,
  type Declaration,
  FORMAT_VERSION,
  type OperationEntry,
} from "./declaration.ts";
import { type ArgvPart, placeholderNames, soleName } from "./template.ts";

const FAULTS_SHOWN = 5;

/** For the schemas of parameters, which are their author's. */
const ajv = new Ajv2020(LENIENT);

export async function readDeclaration(spec: SpecDocument): Promise<Declaration> {
  const subject = `cannot import ${displayLocation(spec.location)}`;
  if (!spec.location.startsWith("file:")) {
    throw new RoteError("invalid_spec", `${subject}: a command declaration must be a local file`, {
      hint: "it runs programs on this machine: download it, read it, and give its path",
    });
  }
  const { command_adapter: version } = objectAt(await parseDocument(spec));
  refuseNewerFormat(displayLocation(spec.location), version, FORMAT_VERSION);
  const refuse = (faults: string[]) =>
    new RoteError("invalid_spec", `${subject}: ${faults.slice(0, FAULTS_SHOWN).join("; ")}`);
  let document: Json;
  try {
    // Unlike a published spec, it may not repeat a key, and its word 1.10 is not the number 1.1.
    document = parseYaml(savedText(spec.bytes), { asSpelled: true });
  } catch (error) {
    throw refuse([reasonOf(error)]);
  }
  const declaration = checked(DECLARATION, document, { code: "invalid_spec", prefix: subject });
  const faults = [...declarationFaults(declaration)];
  if (faults.length > 0) throw refuse(faults);
  return declaration;
}

export function templateOf({ args }: OperationEntry): ArgvPart[] {
  return args.map((part) => Array.isArray(part) ? part.map((word) => asText(word)) : asText(part));
}

/** A parameter as plain JSON Schema. */
export function parameterSchema({ required, ...schema }: CommandParameter): Json {
  return Array.isArray(required) ? { ...schema, required } : schema;
}

function* declarationFaults({ program, env = {}, secrets = {}, operations }: Declaration) {
  if (placeholderNames(program).length > 0) yield `program cannot hold a parameter`;
  for (const name of Object.keys(secrets).filter((name) => Object.hasOwn(env, name))) {
    yield `secrets.${name} is also set by env.${name}`;
  }
  for (const [name, operation] of Object.entries(operations)) {
    yield* operationFaults(operation, `operations.${name}`);
  }
}

function* operationFaults(operation: OperationEntry, key: string) {
  const { parameters = {}, stdin = "" } = operation;
  const template = templateOf(operation);
  const used = placeholderNames([...template.flat(), stdin]);
  const unknown = used.filter((name) => !own(parameters, name));
  for (const name of unknown) {
    const advice = didYouMean(name, Object.keys(parameters)) || `; write <<${name}>> for that text`;
    yield `${key} uses <${name}>, which is not in its parameters${advice}`;
  }
  if (unknown.length > 0) return;
  for (const [name, parameter] of Object.entries(parameters)) {
    const fault = used.includes(name)
      ? parameterFault(parameter)
      : `is not used: put <${name}> in args or stdin`;
    if (fault) yield `${key}.parameters.${name} ${fault}`;
  }
  for (const [at, part] of template.entries()) {
    const fault = partFault(part, parameters);
    if (fault) yield `${key}.args.${at} ${fault}`;
  }
  const optional = placeholderNames(stdin).find((name) => mayBeAbsent(parameters[name]!));
  if (optional && !soleName(stdin)) {
    yield `${key}.stdin has text around the optional <${optional}>: require it or give it a default`;
  }
}

function parameterFault(parameter: CommandParameter): string | undefined {
  let fits: ValidateFunction;
  try {
    fits = ajv.compile(rounded(parameterSchema(parameter)));
  } catch (error) {
    return `is not a valid schema: ${reasonOf(error)}`;
  }
  if (parameter.default === undefined) return undefined;
  if (parameter.required === true) return "is required, so its default would never be used";
  if (fits(rounded(parameter.default))) return undefined;
  const faults = validationFaults(fits.errors!, parameter.default);
  return `has a default that does not fit: ${describeFaults(faults)}`;
}

function partFault(part: ArgvPart, parameters: Record<string, CommandParameter>) {
  const [words, names] = [[part].flat(), placeholderNames(part)];
  const isSwitch = (word: string) => own(parameters, soleName(word) ?? "")?.type === "boolean";
  if (words.every(isSwitch)) {
    return `is a switch with no words to turn on: write [--option, ${words[0]}]`;
  }
  if (names.filter((name) => parameters[name]!.type === "array").length > 1) {
    return "holds two lists, and can repeat for only one";
  }
  const optional = names.find((name) => mayBeAbsent(parameters[name]!));
  if (optional === undefined || Array.isArray(part)) return undefined;
  return `holds the optional <${optional}>: set required: true, or put it in brackets ` +
    `with the words that go when it is absent, as in [${part}]`;
}

function mayBeAbsent(parameter: CommandParameter): boolean {
  return parameter.required !== true && parameter.default === undefined;
}
