/** One `@N` of a workspace: what was asked, what came back, and what was made of it. */
import { html } from "hono/html";
import { byteSize } from "../../base/format.ts";
import { badge, bullets, code, type Markup, terms } from "../../views/layout.ts";
import { responseFlags, responseSubject } from "../../workspace/descriptions.ts";
import { openWorkspace } from "../../workspace/locate.ts";
import type { Response, Trace } from "../../workspace/trace.ts";
import { ago, anchor, detailAnchor, detailContent, problemView, statusBadge } from "./parts.ts";
import { payloadView } from "./payloads.ts";
import { responseLink, sourcesIn } from "./trace_graph.ts";
import { link, numberIn, type PageContent, type PageRequest, wordIn } from "./page.ts";

export async function responsePage(request: PageRequest): Promise<PageContent> {
  const workspace = await openWorkspace(request.home, wordIn(request, "workspace"));
  const response = workspace.response(numberIn(request, "id") ?? 0);
  return await responseContent(request, workspace.trace(), response);
}

export async function responseContent(request: PageRequest, trace: Trace, response: Response) {
  const { id, status, bytes, createdAt } = response;
  const address = { workspace: trace.workspace, id };
  const problem = response.kind === "probe" ? undefined : response.problem;
  const marks = responseFlags(response).filter((mark) => mark !== problem);
  const body = html`
    <p class="badges">
      ${statusBadge(status)} ${marks.map((mark) => badge(mark, "notable"))}
      <span class="quiet">${byteSize(bytes)} · ${ago(createdAt)}</span>
    </p>
    ${problem && problemView({ message: problem })}
    ${relationsView(request, trace, response)}
    <h3>Request</h3>
    ${await payloadView(request, { ...address, of: "request" })}
    <h3>Response</h3>
    ${await payloadView(request, address)}
  `;
  return detailContent(`@${id} ${responseSubject(response)[0]}`, body);
}

function relationsView({ redact }: PageRequest, trace: Trace, response: Response): Markup {
  const sources = sourcesIn(trace);
  const reads = sources.get(response.id)!;
  const readers = [...sources].filter(([, all]) => all.includes(`@${response.id}`))
    .map(([id]) => `@${id}`);
  const saved = new Map(trace.bindings.map(({ query, name }) => [query, name]));
  const queries = trace.queries.filter((query) => query.response === response.id)
    .map(({ id, query }) => redact(query) + (saved.has(id) ? ` as $${saved.get(id)}` : ""));
  const run = "run" in response ? response.run : undefined;
  return terms({
    ...reads.length > 0 && { Reads: addressesView(trace, reads) },
    ...readers.length > 0 && { "Read by": addressesView(trace, readers) },
    ...queries.length > 0 && { Queries: bullets(queries, (query) => code(query)) },
    ...run && { Run: anchor(link("run", { id: run }), run) },
  });
}

function addressesView({ workspace }: Trace, addresses: string[]): Markup {
  const items = addresses.map((one) =>
    one.startsWith("@") ? detailAnchor(responseLink(workspace, one), one) : code(one)
  );
  return html`<div class="inline">${items}</div>`;
}
