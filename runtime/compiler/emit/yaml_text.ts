import { Document, isMap, isScalar, Scalar, type ScalarTag, visit } from "yaml";
import { LongDecimal } from "../../base/json.ts";

/** Text that the comment around the YAML, or the trimming of its lines, would change. */
const NEEDS_ESCAPES = /\*\/|[\p{Cc}\p{Cs}\u2028\u2029\ufeff]|^\s|\s$|^<<$/u;

/** Writes every digit of a number such as 1.10, which a JavaScript number would change. */
const EXACT_NUMBER: ScalarTag = {
  tag: "!exact",
  default: true,
  identify: (value) => value instanceof LongDecimal,
  resolve: (text) => text,
  stringify: ({ value }) => String(value),
};

/** YAML that can stand in a comment, laid out as a person would write it. */
export function toYaml(value: object, options: { spacedKeys: string[] }): string {
  const document = new Document(
    value,
    (_key, one) => one instanceof LongDecimal ? new Scalar(one) : one,
    { aliasDuplicateObjects: false, customTags: [EXACT_NUMBER] },
  );
  visit(document, {
    Scalar(_key, node) {
      const isRisky = typeof node.value === "string" && NEEDS_ESCAPES.test(node.value);
      if (isRisky) node.type = Scalar.QUOTE_DOUBLE;
    },
    Seq(_key, node) {
      node.flow = node.items.every((item) =>
        isScalar(item) && /^[\w/.-]{1,40}$/.test(String(item.value))
      );
    },
  });
  for (const { key } of isMap(document.contents) ? document.contents.items : []) {
    if (isScalar(key) && options.spacedKeys.includes(key.value as string)) key.spaceBefore = true;
  }
  const text = document.toString({
    lineWidth: 0,
    singleQuote: true,
    doubleQuotedAsJSON: true,
    flowCollectionPadding: false,
  });
  // Only double-quoted strings hold these two characters, and there the escape changes nothing.
  return text.replaceAll("*/", "*\\/");
}
