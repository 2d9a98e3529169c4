/** Writes the code that presents a Play's result. */
import { type Transform, transformCode } from "../../query/transform.ts";

const LINE_WIDTH = 100;

export function emitBody(
  result: { step: string; query: string; transform?: Transform; mayBeSkipped: boolean },
): string {
  const { step, query, transform, mayBeSkipped } = result;
  const name = transform ? "response" : "result";
  const parts = [`stepName(${JSON.stringify(step)})`, stringLiteral(query)];
  const opening = `const ${name} = ${mayBeSkipped ? "wasSkipped ? null : " : ""}await ctx.query(`;
  const short = `${opening}${parts.join(", ")});`;
  const lines = [
    mayBeSkipped && `const wasSkipped = ctx.step(${parts[0]}).outcome.status === "skipped";`,
    short.length <= LINE_WIDTH ? short : `${opening}\n  ${parts.join(",\n  ")},\n);`,
    transform && transformCode(transform),
  ];
  return `const { FlowOutput, headline, loadPresentationContext, readable, stepName } = await import(
  "__ROTE_PRESENTATION_SDK__"
);

const out = new FlowOutput();
const ctx = await loadPresentationContext();

${lines.filter(Boolean).join("\n")}

out.human(readable(result));
out.summary(headline(result));
out.result(result);
`;
}

/** Single quotes spare a query full of jq strings its backslashes. */
function stringLiteral(text: string): string {
  const literal = JSON.stringify(text);
  if (!text.includes('"') || text.includes("'")) return literal;
  const inner = literal.slice(1, -1);
  return `'${inner.replace(/\\(.)/g, (escape, next) => next === '"' ? next : escape)}'`;
}
