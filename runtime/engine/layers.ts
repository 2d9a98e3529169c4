/** Numbers the nodes of a graph from 1: each is one deeper than the deepest that it needs. */
export function layersOf(needs: Map<string, string[]>): Map<string, number> {
  const layers = new Map<string, number>();
  const layerOf = (name: string): number =>
    layers.getOrInsertComputed(name, () => 1 + Math.max(0, ...needs.get(name)!.map(layerOf)));
  for (const name of needs.keys()) layerOf(name);
  return layers;
}
