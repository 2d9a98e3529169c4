/** Writes the code that presents a Play's result. */
import { type Transform, transformCode } from "../../query/transform.ts";

type StepQuery = { step: string; query: string };

const LINE_WIDTH = 100;
const SHOW = "out.human(readable(result));\nout.summary(headline(result));\nout.result(result);";
const SHOW_NAMES = "FlowOutput, headline, loadPresentationContext, readable, stepName";

export function emitBody(
  result: {
    step: string;
    query: string;
    transform?: Transform;
    mayBeSkipped: boolean;
    others: StepQuery[];
  },
): string {
  const { step, query, transform, mayBeSkipped } = result;
  if (result.others.length > 0) {
    return bodyWith(`${firstDone([result, ...result.others])}\n\n${SHOW}`, SHOW_NAMES);
  }
  const name = transform ? "response" : "result";
  const parts = [`stepName(${JSON.stringify(step)})`, stringLiteral(query)];
  const opening = `const ${name} = ${mayBeSkipped ? "wasSkipped ? null : " : ""}await ctx.query(`;
  const short = `${opening}${parts.join(", ")});`;
  const lines = [
    mayBeSkipped && `const wasSkipped = ctx.step(${parts[0]}).outcome.status === "skipped";`,
    short.length <= LINE_WIDTH ? short : `${opening}\n  ${parts.join(",\n  ")},\n);`,
    transform && transformCode(transform),
  ];
  const code = lines.filter(Boolean).join("\n");
  // A whole answer, such as "ok", was not chosen for what it says, and may not say what was written.
  if (query === "." && !transform) {
    return bodyWith(`${code}\n\nawait out.report(result, ${parts[0]});`);
  }
  return bodyWith(
    `${code}\n\n${SHOW}`,
    SHOW_NAMES,
  );
}

/** The result of a job with branches is that of the branch that was taken. */
function firstDone(alternatives: StepQuery[]): string {
  const branches = alternatives.map(({ step, query }) => {
    const name = `stepName(${JSON.stringify(step)})`;
    return `if (ctx.step(${name}).outcome.status !== "skipped") {\n  result = await ctx.query(${name}, ${
      stringLiteral(query)
    });\n}`;
  });
  return `let result = null;\n${branches.join(" else ")}`;
}

/** The result says which of these steps wrote, with what arguments, and what each was answered. */
export function reportBody(steps: string[]): string {
  const names = steps.map((step) => `  stepName(${JSON.stringify(step)}),\n`).join("");
  return bodyWith(`const writes = [\n${names}];
const wrote = [];
for (const step of writes.filter((name) => ctx.step(name).outcome.status !== "skipped")) {
  wrote.push({ step, arguments: await ctx.sent(step), answer: await ctx.query(step, ".") });
}

await out.report({ wrote });`);
}

function bodyWith(code: string, imports = "FlowOutput, loadPresentationContext, stepName"): string {
  return `const { ${imports} } = await import(
  "__ROTE_PRESENTATION_SDK__"
);

const out = new FlowOutput();
const ctx = await loadPresentationContext();

${code}
`;
}

/** Single quotes spare a query full of jq strings its backslashes. */
function stringLiteral(text: string): string {
  const literal = JSON.stringify(text);
  if (!text.includes('"') || text.includes("'")) return literal;
  const inner = literal.slice(1, -1);
  return `'${inner.replace(/\\(.)/g, (escape, next) => next === '"' ? next : escape)}'`;
}
