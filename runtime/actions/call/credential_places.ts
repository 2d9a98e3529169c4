/** What an operation and its adapter say about where a call has credentials. */
import { matchesName } from "../../adapters/adapter.ts";
import { OWN_CREDENTIAL, WHOLE_BODY } from "../../adapters/argument_names.ts";
import { isObject, type JsonObject, own, stringifyJson } from "../../base/json.ts";
import {
  dereference,
  listed,
  propertiesOf,
  type Schema,
  UNORDERED,
} from "../../contracts/schema.ts";
import type { Contract } from "../../contracts/shape.ts";
import { isDistinctive } from "../../vault/detect/credential_names.ts";
import { purposeOfRequest } from "../../vault/detect/command_purpose.ts";
import {
  type DetectionContext,
  findCredentials,
  type FoundCredential,
  type SchemaCursor,
} from "../../vault/detect/find_credentials.ts";
import type { CallTarget } from "./target.ts";

const PAGE_SIZE = /^(limit|count|size|top|per.?page|page.?size|max.?(results|items|count))$/i;

type Definitions = Record<string, Schema>;

export function credentialsInArguments(given: JsonObject, target: CallTarget): FoundCredential[] {
  const { operation } = target;
  const { schema } = operation;
  const request = describe([schema], schema.$defs as Definitions);
  const described: SchemaCursor = {
    isPassword: false,
    member: (key) => request?.member(key) ?? request?.member(WHOLE_BODY)?.member(key),
  };
  const context = detectionContext(target);
  const isSecret = (name: string) => name === OWN_CREDENTIAL || context.isSecret(name);
  const found = findCredentials(given, { ...context, described, isSecret });
  // A short value that another argument has too is not sealed: with `admin` for both user and
  // password, that would hide nothing.
  const text = stringifyJson(given);
  // In `/secrets/{secret}`, the argument is only the name of a secret.
  const isName = ({ name, value }: FoundCredential) =>
    !isDistinctive(value) &&
    operation.arguments.some((one) => one.key === name && one.in === "path");
  return found.filter((one) => !isName(one)).filter(({ value }) =>
    value.length >= 12 ||
    text.split(`:${JSON.stringify(value)}`).length - 1 <=
      found.filter((one) => one.value === value).reduce((sum, { count }) => sum + count!, 0)
  );
}

export function credentialsInAnswer(payload: string, target: CallTarget): FoundCredential[] {
  const { responses, $defs }: Contract = JSON.parse(target.contract);
  const schemas = Object.entries(responses).filter(([status]) => /^(2|default)/.test(status))
    .flatMap(([, content]) => Object.values(content).map(({ schema }) => schema));
  return findCredentials(JSON.parse(payload), {
    ...detectionContext(target),
    described: describe(schemas, $defs),
    isAnswer: true,
    purpose: operationPurpose(target),
  });
}

export function credentialsInHeaders(json: string, target: CallTarget): FoundCredential[] {
  return findCredentials(JSON.parse(json), { ...detectionContext(target), isAnswer: true });
}

function detectionContext({ adapter: { settings }, operation }: CallTarget) {
  const isAmong = (patterns: string[]) => {
    const answers = new Map<string, boolean>();
    return (name: string) =>
      patterns.length > 0 &&
      answers.getOrInsertComputed(name, () => patterns.some((one) => matchesName(one, name)));
  };
  const keys = operation.arguments.map(({ key }) => key);
  // In `listItems({limit, token})`, and in its answer, `token` is the place in the list.
  const hasCursor = keys.some((key) => PAGE_SIZE.test(key)) && keys.includes("token");
  const isPlain = isAmong(settings.plain_fields);
  const isSecret = isAmong(settings.secret_fields);
  return { isPlain, isSecret, cursor: hasCursor ? "token" : undefined } satisfies DetectionContext;
}

/** `userCreateToken` and `POST /login` issue a credential. `GET /tokens/{id}` may show one. */
export function operationPurpose({ operation }: CallTarget): DetectionContext["purpose"] {
  const { name, path, method, readOnly } = operation;
  const segment = path.split("/").findLast((one) => one !== "" && !one.startsWith("{")) ?? "";
  return purposeOfRequest([name, segment], { readOnly, deletes: method === "DELETE" });
}

/** A value is a password if any of the schemas that may describe it says so. */
function describe(schemas: Schema[], definitions: Definitions): SchemaCursor | undefined {
  const all = new Set(schemas.map((one) => dereference(one, definitions)));
  for (const schema of all) {
    for (const part of UNORDERED.flatMap((keyword) => listed(schema, keyword))) {
      if (isObject(part)) all.add(dereference(part, definitions));
    }
  }
  if (all.size === 0) return undefined;
  const members = new Map<string | undefined, SchemaCursor | undefined>();
  const inner = (schema: Schema, key?: string) =>
    key === undefined
      ? schema.items
      : own(propertiesOf(schema), key) ?? schema.additionalProperties;
  const memberAt = (key?: string) =>
    describe([...all].map((one) => inner(one, key)).filter(isObject), definitions);
  const isPassword = [...all].some(({ format }) => format === "password");
  return { isPassword, member: (key) => members.getOrInsertComputed(key, memberAt) };
}
