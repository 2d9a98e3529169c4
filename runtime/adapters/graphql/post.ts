/** Sends a GraphQL document over HTTP, and tells its data from its errors. */
import {
  asText,
  type Json,
  objectAt,
  own,
  parseArgumentJson,
  stringifyJson,
} from "../../base/json.ts";
import { oneLine } from "../../base/text.ts";
import { outgoingOf } from "../http/send.ts";
import type { AdapterConnection, Outgoing, Reply } from "../protocol.ts";

interface Post {
  address: string;
  query: string;
  variables?: Json;
  /** The one root field that the query asks for. Its value becomes the payload. */
  field: string;
  readOnly: boolean;
}

export function post(given: Post, connection: AdapterConnection): Outgoing {
  const { address, query, variables, field, readOnly } = given;
  const headers = new Headers({ "content-type": "application/json" });
  // Some APIs turn on features by a media type, so the adapter's own setting goes first.
  headers.set("accept", connection.settings.headers.accept ?? "application/json");
  const body = new TextEncoder().encode(stringifyJson({ query, variables }));
  const request = { method: "POST", url: new URL(address), headers, body };
  const outgoing = outgoingOf(request, { accepts: ["application/json"], readOnly }, connection);
  return {
    ...outgoing,
    async send(credential) {
      const { next: _next, follow: _follow, http: _, ...reply } = await outgoing.send(credential);
      return reply.problem === undefined ? unwrap(reply, field) : reply;
    },
  };
}

function unwrap(reply: Reply, field: string): Reply {
  // This parse keeps each number as it was spelled.
  const response = "json" in reply.body ? parseArgumentJson(reply.body.json) : null;
  const { data, errors } = objectAt(response);
  const [first, ...more] = [errors ?? []].flat();
  if (first !== undefined) {
    const others = more.length > 0 ? ` and ${more.length} more` : "";
    return {
      ...reply,
      problem: `the GraphQL error "${oneLine(asText(at(first, "message") ?? first))}"${others}`,
      unauthorized: at(at(first, "extensions"), "code") === "UNAUTHENTICATED",
      // A response has data, if only null, once execution has begun: a mutation may have run.
      uncertain: data !== undefined,
    };
  }
  const value = at(data, field);
  if (value !== undefined) return { ...reply, body: { json: stringifyJson(value) } };
  return { ...reply, problem: `an answer with neither data.${field} nor errors`, uncertain: true };
}

function at(value: Json | undefined, key: string): Json | undefined {
  return own(objectAt(value), key);
}
