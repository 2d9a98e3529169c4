/** Writes paths as jq, and reads back the queries that are nothing more. */

export type PathKey = string | number;

const STEP = /\.([A-Za-z_]\w*)|\.?\[(\d+)\]/y;

/** `[0, "state"]` gives `.[0].state`. */
export function pathText(path: readonly PathKey[]): string {
  const steps = path.map((key) =>
    /^[A-Za-z_]\w*$/.test(String(key)) ? `.${key}` : `[${JSON.stringify(key)}]`
  ).join("");
  return steps.startsWith(".") ? steps : `.${steps}`;
}

/** Nothing if the query does more than follow keys and positions. */
export function queryPath(query: string): PathKey[] | undefined {
  const text = query.replace(/\s*\|\s*/g, "").trim();
  const path: PathKey[] = [];
  for (STEP.lastIndex = 0; text !== "." && STEP.lastIndex < text.length;) {
    const [found, key, position] = STEP.exec(text) ?? [];
    if (found === undefined) return undefined;
    path.push(key ?? Number(position));
  }
  return path;
}

/** Joins the stages of a query, and leaves out those that do nothing. */
export function piped(...stages: string[]): string {
  const kept = stages.filter((stage) => stage !== "" && stage !== ".");
  return kept.map((stage, at) => at < kept.length - 1 && stage.includes("#") ? `${stage}\n` : stage)
    .join(" | ") || ".";
}
