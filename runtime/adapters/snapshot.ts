/** One version of a spec, read to be compared. Nothing is installed or indexed. */
import { RoteError } from "../base/errors.ts";
import type { Adapter } from "./adapter.ts";
import { detectProtocol } from "./detect.ts";
import { describeListing } from "./mcp/describe.ts";
import { savedTools } from "./mcp/saved_listing.ts";
import type { AdapterConnection, Description } from "./protocol.ts";
import { type ProtocolName, PROTOCOLS } from "./protocols.ts";
import { displayLocation, loadDocument, type SpecDocument } from "./source.ts";

export interface SpecSnapshot extends Description {
  protocol: ProtocolName;
  root: SpecDocument;
  /** A saved list of MCP tools does not say whether its server has resources or prompts. */
  toolsOnly?: true;
}

export async function snapshotAt(
  location: string,
  connection: AdapterConnection,
): Promise<SpecSnapshot> {
  const root = await loadDocument(location, connection);
  const protocol = await detectProtocol(root);
  const tools = protocol === "openapi" ? await savedTools(root) : undefined;
  if (tools) return { ...describeListing({ tools }), protocol: "mcp", root, toolsOnly: true };
  const load = (other: string) => loadDocument(other, connection);
  return { ...await PROTOCOLS[protocol].describe(root, load), protocol, root };
}

/** The spec as it was when the adapter last indexed it. */
export async function indexedSpec(adapter: Adapter): Promise<SpecSnapshot> {
  const { protocol } = adapter.state();
  const documents = adapter.database.all<SpecDocument>("SELECT * FROM documents ORDER BY rowid");
  const root = documents[0]!;
  function load(location: string): Promise<SpecDocument> {
    const kept = documents.find((document) => document.location === location);
    if (kept) return Promise.resolve(kept);
    const reason = `${adapter.id} has no copy of ${displayLocation(location)}`;
    return Promise.reject(new RoteError("invalid_spec", reason));
  }
  return { ...await PROTOCOLS[protocol].describe(root, load), protocol, root };
}
