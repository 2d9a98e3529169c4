/** The code of the two scaffolds. What the author typed stands only in their frontmatter. */

export const SAMPLE_STEPS = {
  work: {
    type: "process.exec",
    read_only: true,
    argv: ["echo", "Replace this step with the work."],
  },
};

export const SAMPLE_MANIFEST = `schema_version = 1

[[tools]]
id = "echo"
command = "echo"
required = true
`;

export const STEPS_BODY =
  `const { FlowOutput, loadPresentationContext, stepName } = await import("__ROTE_PRESENTATION_SDK__");

const out = new FlowOutput();
const ctx = await loadPresentationContext();

const text = ctx.requireCompleted(stepName("work")).body.stdout.text.trimEnd();

out.human(text);
out.summary(\`\${ctx.flow.name}: \${ctx.run.status}\`);
out.result({ params: ctx.params, text });
`;

export function scriptBody(endpoints: string[]): string {
  return `const { FlowOutput, Rote, initAutoTracking, runPreflight } = await import(
  \`\${Deno.env.get("HOME")}/.rote/lib/sdk/ts/mod.ts\`
);

const out = new FlowOutput();
const params = FlowOutput.params;

const rote = await Rote.workspace();
await initAutoTracking(rote.executor);
const { adapters } = await runPreflight(rote, {
  adapters: [${endpoints.map((endpoint) => JSON.stringify(endpoint)).join(", ")}],
});

// Do the work here. An operation that writes must be listed under write_permissions.
// const answer = await adapters[${JSON.stringify(endpoints[0])}].call("OPERATION", {});
const ready = Object.keys(adapters);

out.human(\`\${rote.name} can call \${ready.join(", ")}.\`);
out.summary(\`\${rote.name}: ready\`);
out.result({ params, adapters: ready });
`;
}
