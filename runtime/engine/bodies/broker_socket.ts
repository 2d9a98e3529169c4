/** Carries frames, a line of JSON each, between the broker and a script that is a process. */
import { delay } from "../../base/time/delay.ts";
import { stringifyJson } from "../../base/json.ts";
import { LineSplitter } from "../../daemon/lines.ts";
import { OUTPUT_LIMIT_MIB } from "../../sandbox/run_process.ts";
import { parseFrame, type SandboxListener } from "../../sandbox/deno_sandbox.ts";

/** What a script sent just before it ended is still on its way. */
const DRAIN_MILLISECONDS = 1000;

export interface FrameSocket {
  /** Is aborted if the script sent what it must be ended for. */
  refused: AbortSignal;
  close(): Promise<void>;
}

export function listenForFrames(path: string, broker: SandboxListener): FrameSocket {
  const listener = Deno.listen({ transport: "unix", path });
  const refusal = new AbortController();
  const served = new Set<Promise<unknown>>();

  let size = 0;

  async function serve(connection: Deno.Conn): Promise<void> {
    const [splitter, writer] = [new LineSplitter(), connection.writable.getWriter()];
    const reply = (message: object) =>
      writer.write(new TextEncoder().encode(`${stringifyJson(message)}\n`)).catch(() => {});
    for await (const bytes of connection.readable) {
      size += bytes.length;
      if (size > OUTPUT_LIMIT_MIB * 2 ** 20) return refusal.abort();
      for (const line of splitter.push(bytes)) {
        if (broker.onFrame(parseFrame(line), reply)) return refusal.abort();
      }
    }
  }

  const accepting = (async () => {
    for await (const connection of listener) {
      const serving = serve(connection).catch(() => {}).finally(() => served.delete(serving));
      served.add(serving);
    }
  })().catch(() => {});

  return {
    refused: refusal.signal,
    async close() {
      listener.close();
      await accepting;
      const drained = new AbortController();
      await Promise.race([Promise.all(served), delay(DRAIN_MILLISECONDS, drained.signal)]);
      drained.abort();
    },
  };
}
