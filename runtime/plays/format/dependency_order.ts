/**
 * Puts each item after those that it needs. A cycle ends with the item that it starts with. There
 * is one for each item that any cycle leads back to, since there can be as many as there are edges.
 */
export function dependencyOrder<Item>(items: Item[], needsOf: (item: Item) => Item[]) {
  const [ordered, trail] = [new Set<Item>(), new Set<Item>()];
  const cycles = new Map<Item, Item[]>();
  function visit(item: Item): void {
    if (ordered.has(item) || cycles.has(item)) return;
    if (trail.has(item)) {
      cycles.set(item, [...[...trail].slice([...trail].indexOf(item)), item]);
      return;
    }
    trail.add(item);
    needsOf(item).forEach(visit);
    trail.delete(item);
    ordered.add(item);
  }
  items.forEach(visit);
  return { ordered: [...ordered], cycles: [...cycles.values()] };
}
