/** The JSON that a workspace or a run has kept, and the page that gives any part of it. */
import { RoteError } from "../../base/errors.ts";
import { stringifyJson } from "../../base/json.ts";
import { findRun } from "../../engine/runs/history.ts";
import { jsonTree, type JsonTreePart } from "../../views/json_tree.ts";
import { openWorkspace } from "../../workspace/locate.ts";
import type { Response } from "../../workspace/trace.ts";
import { link, numberIn, type PageContent, type PageRequest, wordIn } from "./page.ts";
import { detailContent } from "./parts.ts";

/** A response by its number. With `of`: its request, or a run's result or parameters. */
type Address =
  | { workspace: string; id: number; of?: "request" }
  | { run: string; id: number; of?: "request" }
  | { run: string; of: "result" | "parameters" };

export async function payloadView(request: PageRequest, address: Address, part?: JsonTreePart) {
  const linkTo = ({ path, from }: JsonTreePart) =>
    link("payload", { ...address, path: path.join("."), from });
  return jsonTree({ text: await textAt(request, address), linkTo, redact: request.redact }, part);
}

export async function payloadPage(request: PageRequest): Promise<PageContent> {
  const { path = "" } = request.query;
  if (!/^(\d+(\.\d+)*)?$/.test(path)) {
    throw new RoteError("usage", "path in the address must be positions, such as 0.3");
  }
  const positions = path.match(/\d+/g)?.map(Number) ?? [];
  const part = { path: positions, from: numberIn(request, "from") ?? 0 };
  const address = addressIn(request);
  const title = "id" in address ? `A part of @${address.id}` : `A part of the ${address.of}`;
  return detailContent(title, await payloadView(request, address, part));
}

function addressIn(request: PageRequest): Address {
  const { workspace, of } = request.query;
  if (of === "result" || of === "parameters") return { run: wordIn(request, "run"), of };
  const within = workspace === undefined ? { run: wordIn(request, "run") } : { workspace };
  return { ...within, id: numberIn(request, "id") ?? 0, of: of === "request" ? of : undefined };
}

async function textAt({ home }: PageRequest, address: Address): Promise<string> {
  if ("workspace" in address) {
    const workspace = await openWorkspace(home, address.workspace);
    const response = workspace.response(address.id);
    return address.of ? stringifyJson(requestOf(response)) : workspace.payload(response);
  }
  const run = findRun(home, address.run);
  if (!("id" in address)) {
    if (address.of === "parameters") return run.row.parameters;
    return stringifyJson(run.ending().output?.result);
  }
  const note = address.of && run.responses().find(({ id }) => id === address.id);
  const text = note ? stringifyJson(note.argv ?? note.arguments) : run.payload(address.id);
  if (text !== undefined) return text;
  throw new RoteError("not_found", `${run.row.id} has no @${address.id}`);
}

function requestOf(response: Response): unknown {
  switch (response.kind) {
    case "probe":
      return response.query;
    case "flow":
      return response.request;
    case "batch":
      return response.calls.map((one) => ({ operation: one.operation, arguments: one.arguments }));
    case "process":
      return response.each ?? response.argv;
    default:
      return response.each ?? response.arguments;
  }
}
