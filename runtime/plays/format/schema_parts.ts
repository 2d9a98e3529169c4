/** The pieces that the schemas of a frontmatter are made of. */

export const text = { type: "string", minLength: 1 };
export const count = { type: "integer", minimum: 1, maximum: 2 ** 31 - 1 };
export const mapOf = (values: object) => ({
  type: ["object", "null"],
  additionalProperties: values,
});
export const listOf = (items: object) => ({ type: ["array", "null"], items });
export const closed = (properties: object, required: string[] = []) => ({
  type: "object",
  ...required.length > 0 ? { required } : {},
  properties,
  additionalProperties: false,
});

export const paths = { type: "array", items: text };
export const GRANT = closed({
  read: paths,
  write: paths,
  net: { type: "boolean" },
  env: { type: "array", items: { type: "string", pattern: "^[A-Za-z_]\\w*$" } },
});
