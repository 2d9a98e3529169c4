/** How a `rote` within a sandbox asks the one that runs it. */
import type { BodyRequest } from "../../../sdk/ts/messages.ts";
import { type ErrorCode, RoteError } from "../../base/errors.ts";
import {
  isObject,
  type Json,
  type JsonObject,
  parseArgumentJson,
  stringifyJson,
} from "../../base/json.ts";
import { LineSplitter } from "../../daemon/lines.ts";

/** An error as the broker sends it. */
type SentError = { code: ErrorCode; error: string; hint?: string; details?: JsonObject };

export async function askBroker(request: BodyRequest): Promise<Json> {
  const path = Deno.env.get("ROTE_BROKER");
  if (!path) throw new RoteError("not_granted", "a gate or a hook cannot use rote");
  const connection = await Deno.connect({ transport: "unix", path });
  const frame = new TextEncoder().encode(`${stringifyJson({ ...request, id: 1 })}\n`);
  await connection.writable.getWriter().write(frame);
  const splitter = new LineSplitter();
  for await (const bytes of connection.readable) {
    for (const line of splitter.push(bytes)) {
      const reply = parseArgumentJson(line) as { value?: Json } | SentError;
      if ("error" in reply) throw errorOf(reply);
      return reply.value ?? null;
    }
  }
  throw new RoteError("internal", "the rote that runs this gave no answer");
}

/** Has the run do an operation for its stage, and gives what the operation gave. */
export async function askStage(name: string, input: object): Promise<unknown> {
  const output = await askBroker({ type: "operation", name, input: input as JsonObject });
  return isObject(output) && output.error
    ? { ...output, error: errorOf(output.error as SentError) }
    : output;
}

function errorOf(sent: SentError): RoteError {
  return new RoteError(sent.code, sent.error, sent);
}
