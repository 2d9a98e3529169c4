import { isAlias, isCollection, isPair, isScalar, parseDocument, visit } from "yaml";
import { isNumberLiteral, type Json, parseNumber } from "./json.ts";
import { MAX_LEVELS, TOO_DEEP } from "./nesting.ts";

const MAX_GROWTH = 100;
const [MIN_ROOM, MAX_ROOM] = [2 ** 20, 128 * 2 ** 20];
/** The bytes that are counted for a value on top of its text, for its punctuation. */
const VALUE_BYTES = 4;

/** Reads one YAML document with the digits of its numbers intact. Throws with the line at fault. */
export function parseYaml(text: string, { uniqueKeys = true, asSpelled = false } = {}): Json {
  const document = parseDocument(text, { schema: "core", merge: true, uniqueKeys });
  const [fault] = document.errors;
  if (fault?.code === "RESOURCE_EXHAUSTION") throw new Error(`it is ${TOO_DEEP}`);
  if (fault) throw new Error(fault.message.split("\n")[0]!.replace(/:$/, ""));
  const room = Math.min(Math.max(text.length * MAX_GROWTH, MIN_ROOM), MAX_ROOM);
  const resolveAliases = checkAliases(document.contents, room);
  visit(document, {
    Scalar(key, node) {
      if (key === "key" || typeof node.value !== "number") return;
      // 007 and 0x1F are numbers to YAML, and far more often text to the author of a call.
      if (isNumberLiteral(node.source ?? "")) node.value = parseNumber(node.source!, asSpelled);
      else if (asSpelled) node.value = node.source;
    },
  });
  resolveAliases();
  return document.toJS();
}

/** The size and depth that a node has once its aliases are expanded. */
interface Extent {
  node: unknown;
  bytes: number;
  levels: number;
}

/**
 * Throws if aliases make the value too large or too deep, and gives a function that puts each one's
 * node in its place. The library's own guard passes a bomb of empty lists, and its look-up of
 * anchors takes quadratic time.
 */
function checkAliases(root: unknown, room: number): () => void {
  const anchors = new Map<string, Extent | "open">();
  const replacements: (() => void)[] = [];
  let added = 0;

  function follow(name: string): Extent {
    const target = anchors.get(name);
    if (target === undefined) throw new Error(`the alias *${name} has no anchor before it`);
    if (target === "open") throw new Error(`the alias *${name} contains itself`);
    added += target.bytes;
    if (added <= room) return target;
    throw new Error(`its aliases stand for more than ${Math.floor(room / 2 ** 20)} MiB`);
  }

  function member<Holder>(holder: Holder, key: keyof Holder): Extent {
    const node = holder[key];
    if (!isAlias(node)) return measure(node);
    const target = follow(node.source);
    replacements.push(() => holder[key] = target.node as Holder[keyof Holder]);
    return target;
  }

  function measure(node: unknown): Extent {
    const extent = { node, bytes: VALUE_BYTES, levels: 0 };
    if (!isScalar(node) && !isCollection(node)) return extent;
    if (node.anchor) anchors.set(node.anchor, "open");
    if (isScalar(node)) extent.bytes += node.source?.length ?? 0;
    const items = isCollection(node) ? node.items : [];
    const members = items.flatMap((item, at) =>
      isPair(item) ? [member(item, "key"), member(item, "value")] : [member(items, at)]
    );
    for (const { bytes, levels } of members) {
      extent.bytes += bytes;
      extent.levels = Math.max(extent.levels, levels + 1);
    }
    if (extent.levels > MAX_LEVELS) throw new Error(`it is ${TOO_DEEP}`);
    // A nested node may have redefined the anchor, and in YAML the later definition wins.
    if (node.anchor && anchors.get(node.anchor) === "open") anchors.set(node.anchor, extent);
    return extent;
  }

  measure(root);
  return () => replacements.forEach((replace) => replace());
}
