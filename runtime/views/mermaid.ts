/** A graph as the text of a Mermaid flowchart. */
import { type GraphStep, labelLines } from "./graph_step.ts";
import { shown } from "./layout.ts";

const LONGEST_LINE = 80;
/**
 * Whatever could end a label, or be read as HTML, Markdown, a directive or an icon. Mermaid finds
 * `direction TB` even within quotes.
 */
const SPECIAL = /[^\p{L}\p{N} ,./=@_…-]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|(?<=direction) /gu;

export function mermaidOf(steps: GraphStep[]): string {
  // A step may be called "end", or by another word of Mermaid's own.
  const ids = new Map(steps.map(({ name }, at) => [name, `s${at + 1}`]));
  const nodes = steps.map((step) => `${ids.get(step.name)}["${labelOf(step)}"]`);
  const edges = steps.flatMap(({ name, needs }) =>
    needs.map((need) => `${ids.get(need)} --> ${ids.get(name)}`)
  );
  const writes = steps.filter(({ notable }) => notable).map(({ name }) => ids.get(name));
  const styles = writes.length === 0
    ? []
    : ["classDef writes stroke:#c2690f,stroke-width:2px", `class ${writes.join(",")} writes`];
  return ["flowchart TD", ...nodes, ...edges, ...styles].join("\n  ");
}

function labelOf(step: GraphStep): string {
  return labelLines(step).map((line) => shown(line, LONGEST_LINE))
    .map((line) => line.replace(SPECIAL, (mark) => `#${mark.codePointAt(0)};`))
    .join("<br>");
}
