/** Lists the places in a call's arguments where a position or a size could go. */
import { WHOLE_BODY } from "../../../adapters/argument_names.ts";
import { type JsonObject, mapValues, objectAt, own, typeOf } from "../../../base/json.ts";
import { alternativesOf } from "../../../contracts/merge.ts";
import { propertiesOf, type Schema, typesOf } from "../../../contracts/schema.ts";
import type { DeclaredArgument } from "./paging_arguments.ts";
import { normalizeName } from "./page.ts";

/** Object arguments whose fields may do the paging, as in `{"options": {"offset": 100}}`. */
const GROUP = /^(page|paging|pagination|pager|pageable|pagerequest|options|params|requestbody)$/;
const STATED_NUMBER =
  /(?:\b(?:defaults?|max(?:imum)?|at most|up to)(?: value)?(?: is| to| of)?\W{0,3}|\b1 ?(?:-|to|and) ?)(\d+(?:,\d{3})?)\b/gi;

type NamedArgument = DeclaredArgument & { name: string };

export function declaredArguments(
  { arguments: listed, schema }: { arguments: NamedArgument[]; schema: Schema },
  given: JsonObject,
): DeclaredArgument[] {
  const formsOf = (one: Schema) =>
    alternativesOf(one, (key) => objectAt(own(objectAt(schema.$defs), key.split("/").at(-1)!)));
  const fieldsOf = (one: Schema = {}) =>
    Object.fromEntries(formsOf(one).flatMap((form) => Object.entries(propertiesOf(form))));
  const isWhole = Object.hasOwn(given, WHOLE_BODY);
  // An open body takes fields that the spec does not name.
  const unlisted = Object.keys(given).filter((key) => !listed.some((one) => one.key === key))
    .map((key) => ({ key, name: key, in: "body", types: [typeOf(given[key]!)], description: "" }));
  const flat = listed.filter((one) => !isWhole || one.in !== "body" || one.key === WHOLE_BODY);
  return [...flat, ...unlisted].flatMap((one): DeclaredArgument[] => {
    const top = propertiesOf(schema);
    const stated = own(top, one.key) ?? own(fieldsOf(top[WHOLE_BODY]), one.name) ?? {};
    if (!GROUP.test(normalizeName(one.name))) {
      return [{ ...one, most: mostIn([stated, ...formsOf(stated)], one.description) }];
    }
    const types = new Map<string, string[]>([
      ...Object.entries(mapValues(objectAt(own(given, one.key)), (sent) => [typeOf(sent)])),
      ...Object.entries(mapValues(fieldsOf(stated), (field) => formsOf(field).flatMap(typesOf))),
    ]);
    // `page: {number, size}` reads as `page[number]` and `page[size]` do.
    const prefix = (name: string) =>
      normalizeName(one.name).startsWith("pag") && /^(number|size|after|before|token)$/.test(name)
        ? "page"
        : "";
    const inner = [...types].map(([name, types]) => (
      { key: one.key, within: [name], name: prefix(name) + name, types, description: "" }
    ));
    return [one, ...inner];
  });
}

/**
 * The largest default or maximum of an argument. Many specs give it only in words: "Results to
 * return (default 10, at most 50)".
 */
function mostIn(forms: Schema[], description: string): number {
  const said = description.matchAll(STATED_NUMBER).map(([, digits]) => digits!.replace(",", ""));
  const numbers = [...forms.flatMap((form) => [form.default, form.maximum]), ...said].map(Number);
  return Math.max(0, ...numbers.filter(Number.isInteger));
}
