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
  return bodyWith(lines.filter(Boolean).join("\n"));
}

/** The result says which of these steps wrote, and what each was answered. */
export function reportBody(steps: string[]): string {
  const names = steps.map((step) => `  stepName(${JSON.stringify(step)}),\n`).join("");
  return bodyWith(`const writes = [\n${names}];
const wrote = [];
for (const step of writes.filter((name) => ctx.step(name).outcome.status !== "skipped")) {
  wrote.push({ step, answer: await ctx.query(step, ".") });
}
const result = { wrote };`);
}

function bodyWith(code: string): string {
  return `const { FlowOutput, headline, loadPresentationContext, readable, stepName } = await import(
  "__ROTE_PRESENTATION_SDK__"
);

const out = new FlowOutput();
const ctx = await loadPresentationContext();

${code}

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
