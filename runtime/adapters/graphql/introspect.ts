/** Asks an endpoint for its schema. Each run of a Play does, so the graphql package stays unloaded. */
import { arrayAt, compareText, objectAt, parseJson, stringifyJson } from "../../base/json.ts";
import { clip, oneLine } from "../../base/text.ts";
import type { AdapterConnection, Credential, Reply } from "../protocol.ts";
import { textAt } from "../schemas/documents.ts";
import { unauthorizedSource } from "../source.ts";
import { paced } from "../http/pacing.ts";
import { post } from "./post.ts";

/** Enough for `[[[Float!]!]!]!`. */
const WRAPPERS = 7;

export async function introspect(address: string, connection: AdapterConnection): Promise<string> {
  const credential = await connection.credential(new URL(address).origin);
  const terms = { readOnly: true, seconds: connection.seconds, onLongWait() {} };
  const ask = (query: string) =>
    paced(post({ address, query, field: "__schema", readOnly: true }, connection), terms)
      .send(credential);
  let reply = await ask(introspectionQuery("(includeDeprecated: true)"));
  // Older servers do not know that an argument can be deprecated, and refuse the question.
  if (reply.problem && !reply.unauthorized && /"errors"/.test(replyText(reply))) {
    reply = await ask(introspectionQuery(""));
  }
  if (reply.unauthorized || reply.problem === "HTTP 403") {
    throw unauthorizedSource(address, connection, credential);
  }
  if (reply.problem) throw new Error(`introspection failed with ${explain(reply, credential)}`);
  const schema = objectAt(parseJson(replyText(reply)));
  // Some servers list their types in another order each time that they start.
  const types = arrayAt(schema.types).map(objectAt)
    .sort((a, b) => compareText(textAt(a.name), textAt(b.name)));
  return stringifyJson({ __schema: { ...schema, types } });
}

function introspectionQuery(inputFilter: string): string {
  const reference = "kind name ofType { ".repeat(WRAPPERS) + "kind name" + " }".repeat(WRAPPERS);
  return `query IntrospectionQuery {
    __schema {
      queryType { name }
      mutationType { name }
      types {
        kind name description
        fields(includeDeprecated: true) {
          name description isDeprecated deprecationReason
          args${inputFilter} { ...Input }
          type { ...Reference }
        }
        inputFields${inputFilter} { ...Input }
        interfaces { kind name }
        possibleTypes { kind name }
        enumValues(includeDeprecated: true) { name }
      }
    }
  }
  fragment Input on __InputValue { name description defaultValue type { ...Reference } }
  fragment Reference on __Type { ${reference} }`;
}

function explain(reply: Reply, credential: Credential | undefined): string {
  const said = reply.problem!.startsWith("HTTP") ? `: ${replyText(reply)}` : "";
  const text = reply.problem + said;
  return clip(oneLine(credential ? text.replaceAll(credential.secret, "[redacted]") : text), 300);
}

function replyText({ body }: Reply): string {
  return "json" in body ? body.json : "";
}
