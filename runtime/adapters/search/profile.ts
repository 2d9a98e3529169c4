/** What the index keeps of one operation. */
import { partsOf } from "../../contracts/merge.ts";
import { propertiesOf, type Schema, type SchemaLookup } from "../../contracts/schema.ts";
import type { Operation } from "../protocol.ts";
import { actionOfVerb, type CrudAction, crudAction } from "./actions.ts";
import { isPlural, termsOf } from "./terms.ts";

const LONGEST_DESCRIPTION = 250;

export interface SearchProfile {
  name: string[];
  summary: string[];
  /** The fixed parts of its URL path, if it has one. */
  path: string[];
  /** The last of those, or else its name, which is what the operation acts on. */
  subject: string[];
  action?: CrudAction;
  /** Whether it is about several things. */
  many: boolean;
  deprecated: boolean;
}

export function searchProfile(operation: Operation): SearchProfile {
  const name = termsOf(operation.name);
  const summary = termsOf(operation.summary);
  const titles = summary.slice(0, 1).concat(name);
  const route = routeOf(operation);
  const fixed = route.replace(/\{.*?\}|\bv?\d\w*/g, "");
  const last = fixed.split("/").findLast((segment) => /[^\s.:-]/.test(segment)) ?? "";
  return {
    name,
    summary,
    path: route === operation.path ? termsOf(fixed) : [],
    subject: termsOf(last).filter((term, _, all) => all.length === 1 || !actionOfVerb(term)),
    action: crudAction(operation, titles),
    many: !/\}\/?$/.test(route) &&
      (titles.includes("list") || titles.includes("search") || isPlural(last.toLowerCase())),
    deprecated: operation.deprecated,
  };
}

/** A GraphQL field, an MCP tool or a command has no URL path, and its name stands in. */
function routeOf({ name, path }: Operation): string {
  return /^\S*\/\S*$/.test(path) ? path : name;
}

/**
 * How strongly each term speaks of the operation, from 0 to 1. Its name and summary count more than
 * its description.
 */
export function strengthsOf(operation: Operation, profile: SearchProfile, lookup: SchemaLookup) {
  const fields: [terms: string[], weight: number, usualLength: number][] = [
    [profile.name, 1, 4],
    [profile.summary, 1.5, 5],
    [profile.path, 0.8, 4],
    [termsOf(operation.tags.join(" ")), 0.3, 2],
    [termsOf(proseOf(operation)), 0.4, 20],
    [termsOf(argumentNames(operation, lookup).join(" ")), 0.25, 20],
  ];
  const counts = new Map<string, number>();
  for (const [terms, weight, usualLength] of fields) {
    const each = weight / Math.max(1, Math.sqrt(terms.length / usualLength));
    new Set(terms).forEach((term) => counts.set(term, (counts.get(term) ?? 0) + each));
  }
  counts.forEach((count, term) => counts.set(term, count / (count + 1)));
  return counts;
}

function proseOf({ description }: Operation): string {
  return description.slice(0, LONGEST_DESCRIPTION).replace(/<\/?\w+>|https?:\/\/\S+/g, " ");
}

function argumentNames({ parameters, body }: Operation, lookup: SchemaLookup): string[] {
  const [media] = Object.values(body?.content ?? {});
  const fieldsOf = (schema: Schema) =>
    partsOf(schema, lookup).flatMap((part) => Object.entries(propertiesOf(part)));
  const fields = media ? fieldsOf(media.schema) : [];
  // A body of one field is an envelope, and the fields that say something are inside it.
  const inner = fields.length === 1 ? fieldsOf(fields[0]![1]) : [];
  return [...parameters.map(({ name }) => name), ...[...fields, ...inner].map(([name]) => name)];
}
