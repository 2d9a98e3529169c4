/** Chooses what a call selects when its caller does not say. */
import {
  getNamedType,
  type GraphQLField,
  type GraphQLNamedType,
  GraphQLNonNull,
  type GraphQLOutputType,
  type GraphQLSchema,
  GraphQLString,
  type GraphQLUnionType,
  isInterfaceType,
  isLeafType,
  isObjectType,
  isRequiredArgument,
  isUnionType,
} from "graphql";
import { compareText } from "../../base/json.ts";

/** An object with no `id` and no more leaves than this is taken to wrap what the caller wants. */
const FEW_LEAVES = 3;

export type GraphqlField = GraphQLField<unknown, unknown>;

export interface SelectedField {
  name: string;
  alias?: string;
  type: GraphQLOutputType;
  /** Absent for a scalar or an enum. */
  selection?: SelectionSet;
}

export interface SelectionSet {
  fields: SelectedField[];
  /** For a union, what is selected of each member. */
  members?: Member[];
}

interface Member {
  name: string;
  fields: SelectedField[];
}

interface Rules {
  schema: GraphQLSchema;
  /** How far to go: to the leaves; into a connection too; below few leaves too; below any number. */
  reach: "leaves" | "connections" | "wrappers" | "payloads";
}

const TYPENAME: SelectedField = { name: "__typename", type: new GraphQLNonNull(GraphQLString) };

export function printSelection({ fields, members = [] }: SelectionSet): string {
  const fragments = members.filter((member) => member.fields.length > 0)
    .map((member) => `... on ${member.name} ${printSelection(member)}`);
  return `{ ${[...fields.map(printField), ...fragments].join(" ")} }`;
}

/** Some schemas group mutations under one field. Selecting that group's leaves would run them all. */
export function groupsMutations(field: GraphqlField): boolean {
  const type = getNamedType(field.type);
  if (!isObjectType(type)) return false;
  if (type.name.endsWith("Mutations")) return true;
  if (field.args.length > 0 || type.getFields().id) return false;
  return type.name.endsWith("Mutation") ||
    Object.values(type.getFields()).some(({ args }) => args.length > 0);
}

function printField({ name, alias, selection }: SelectedField): string {
  return [alias && `${alias}:`, name, selection && printSelection(selection)].filter(Boolean)
    .join(" ");
}

export function select({ name, type }: GraphqlField, rules: Rules): SelectedField {
  const named = getNamedType(type);
  if (isLeafType(named)) return { name, type };
  if (isUnionType(named)) {
    return { name, type, selection: { fields: [TYPENAME], members: selectMembers(named, rules) } };
  }
  const page = rules.reach === "leaves" ? undefined : selectConnection(named, rules.schema);
  const fields = page ?? selectFields(named, rules);
  const isNamed = isInterfaceType(named) || fields.length === 0;
  return { name, type, selection: { fields: isNamed ? [TYPENAME, ...fields] : fields } };
}

function selectFields(type: GraphQLNamedType, { schema, reach }: Rules): SelectedField[] {
  const fields = plainFields(type);
  const leaves = fields.filter((field) => isLeafType(getNamedType(field.type)));
  const descends = !leaves.some(({ name }) => name === "id") &&
    (reach === "payloads" || (reach === "wrappers" && leaves.length <= FEW_LEAVES));
  const chosen = descends ? fields.filter((field) => isWorthFollowing(field, schema)) : leaves;
  return chosen.map((field) => select(field, { schema, reach: "connections" }));
}

/** Servers refuse a connection that is given no page size, and a root type leads to everything. */
function isWorthFollowing(field: GraphqlField, schema: GraphQLSchema): boolean {
  const type = getNamedType(field.type);
  const isPaged = field.args.length > 0 && fieldOf(type, "pageInfo") !== undefined;
  return !isPaged && type !== schema.getQueryType() && type !== schema.getMutationType();
}

function selectConnection(type: GraphQLNamedType, schema: GraphQLSchema) {
  const pick = (parent: GraphQLNamedType, names: string[]) =>
    names.flatMap((name) => fieldOf(parent, name) ?? [])
      .map((field) => select(field, { schema, reach: "leaves" }));
  const pickWithin = (name: string, names: string[]): SelectedField[] => {
    const parent = fieldOf(type, name);
    const fields = parent ? pick(getNamedType(parent.type), names) : [];
    return parent && fields.length > 0 ? [{ name, type: parent.type, selection: { fields } }] : [];
  };
  const [items] = [...pick(type, ["nodes"]), ...pickWithin("edges", ["node"])];
  const [paging] = pickWithin("pageInfo", ["hasNextPage", "endCursor"]);
  return items && paging && [items, ...pick(type, ["totalCount"]), paging];
}

function selectMembers(union: GraphQLUnionType, rules: Rules): Member[] {
  const members = union.getTypes().toSorted((a, b) => compareText(a.name, b.name))
    .map((type) => ({ name: type.name, fields: selectFields(type, rules) }));
  const usual = usualForms(members.flatMap(({ fields }) => fields));
  return members.map(({ name, fields }) => ({
    name,
    fields: fields.map((field) =>
      usual.get(field.name) === formOf(field) ? field : { ...field, alias: `${field.name}_${name}` }
    ),
  }));
}

/** GraphQL lets members share a key only if its type is the same, so the commonest type keeps it. */
function usualForms(fields: SelectedField[]): Map<string, string> {
  const usual = new Map<string, string>();
  const groups = [...Map.groupBy(fields, formOf)].sort(([, a], [, b]) => b.length - a.length);
  for (const [form, [first]] of groups) usual.getOrInsert(first!.name, form);
  return usual;
}

function formOf({ name, type }: SelectedField): string {
  return `${name}: ${type}`;
}

function fieldOf(type: GraphQLNamedType, name: string): GraphqlField | undefined {
  return plainFields(type).find((field) => field.name === name);
}

/** The fields that can be selected without giving an argument. */
function plainFields(type: GraphQLNamedType): GraphqlField[] {
  if (!isObjectType(type) && !isInterfaceType(type)) return [];
  return Object.values(type.getFields()).filter(({ args }) => !args.some(isRequiredArgument));
}
