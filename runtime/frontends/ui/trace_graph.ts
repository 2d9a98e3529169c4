/** A trace as a graph: what each response read, and which ones led nowhere. */
import type { HealthFinding } from "../../compiler/health.ts";
import type { GraphStep } from "../../views/graph_step.ts";
import type { Tone } from "../../views/layout.ts";
import { edgesIn, responseFlags, responseSubject } from "../../workspace/descriptions.ts";
import type { Response, Trace } from "../../workspace/trace.ts";
import { link, type PageRequest } from "./page.ts";

export const TRACE_LEGEND: [Tone, string][] = [
  ["accent", "Read"],
  ["notable", "Write or finding"],
  ["bad", "Failed"],
  ["faded", "Skipped or probe"],
];

export function responseLink(workspace: string, address: string): string {
  return link("response", { workspace, id: address.slice(1) });
}

export function isDeadEnd({ status, skipped }: Response): boolean {
  return skipped || status === "failed";
}

/** As `edgesIn`, and with the page of an extraction and what a loop or a condition went by. */
export function sourcesIn(trace: Trace): Map<number, string[]> {
  const edges = edgesIn(trace);
  return new Map(trace.responses.map((response) => {
    const rule = "rule" in response ? response.rule : undefined;
    const page = response.kind === "browser" ? response.page : undefined;
    const others = [page, rule?.forEach?.response, rule?.condition?.response]
      .flatMap((id) => id ? `@${id}` : []);
    return [response.id, [...new Set([...edges.get(response.id)!, ...others])]];
  }));
}

export function traceSteps({ redact }: PageRequest, trace: Trace, findings: HealthFinding[]) {
  const sources = sourcesIn(trace);
  const found = findingsById(findings);
  const known = new Set(trace.responses.map(({ id }) => `@${id}`));
  return trace.responses.map((response): GraphStep => {
    const address = `@${response.id}`;
    const own = found.get(response.id) ?? [];
    const stated = sources.get(response.id)!.filter((one) => known.has(one) && one !== address);
    const pasted = own.filter(({ kind }) => kind === "pasted").map(({ ids }) => `@${ids[1]}`);
    const inferred = [...new Set(pasted)].filter((one) => !stated.includes(one));
    const [what, detail] = responseSubject(response);
    const marks = [...responseFlags(response), ...new Set(own.map(({ kind }) => kind))];
    const isCommand = response.kind === "process" || response.kind === "flow";
    return {
      name: address,
      needs: [...stated, ...inferred],
      inferred,
      action: redact(isCommand ? detail : what),
      detail: isCommand ? undefined : redact(detail),
      marks: marks.map(redact),
      notable: marks.length > 0,
      tone: toneOf(response, marks),
      link: responseLink(trace.workspace, address),
    };
  });
}

/** A pasted value is a finding about where it went, and not about where it came from. */
function findingsById(findings: HealthFinding[]): Map<number, HealthFinding[]> {
  const found = new Map<number, HealthFinding[]>();
  for (const finding of findings) {
    const ids = finding.kind === "pasted" ? finding.ids.slice(0, 1) : finding.ids;
    for (const id of ids) found.getOrInsert(id, []).push(finding);
  }
  return found;
}

function toneOf({ kind, status, skipped }: Response, marks: string[]): Tone {
  if (skipped || kind === "probe") return "faded";
  if (status === "failed") return "bad";
  return marks.length > 0 ? "notable" : "accent";
}
