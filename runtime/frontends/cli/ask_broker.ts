/** How a rote within a sandbox asks the one that runs it. */
import { type ErrorCode, RoteError } from "../../base/errors.ts";
import { type Json, type JsonObject, parseArgumentJson, stringifyJson } from "../../base/json.ts";
import { LineSplitter } from "../../daemon/lines.ts";

type Reply = { value?: Json } | {
  code: ErrorCode;
  error: string;
  hint?: string;
  details?: JsonObject;
};

export async function askBroker(request: object): Promise<Json> {
  const path = Deno.env.get("ROTE_BROKER");
  if (!path) throw new RoteError("not_granted", "a gate or a hook cannot use rote");
  const connection = await Deno.connect({ transport: "unix", path });
  const frame = new TextEncoder().encode(`${stringifyJson({ ...request, id: 1 })}\n`);
  await connection.writable.getWriter().write(frame);
  const splitter = new LineSplitter();
  for await (const bytes of connection.readable) {
    for (const line of splitter.push(bytes)) {
      const reply = parseArgumentJson(line) as Reply;
      if ("error" in reply) throw new RoteError(reply.code, reply.error, reply);
      return reply.value ?? null;
    }
  }
  throw new RoteError("internal", "the rote that runs this gave no answer");
}
