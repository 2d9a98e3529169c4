/** Numbers the nodes of a graph from 1: each is one deeper than the deepest that it needs. */
export function layersOf(needs: Map<string, string[]>): Map<string, number> {
  const layers = new Map<string, number>();
  function layerOf(name: string): number {
    if (!layers.has(name)) layers.set(name, 1 + Math.max(0, ...needs.get(name)!.map(layerOf)));
    return layers.get(name)!;
  }
  for (const name of needs.keys()) layerOf(name);
  return layers;
}
