/** Carries frames, a line of JSON each, between the broker and a script that is a process. */
import { withTimeout } from "../../base/time/delay.ts";
import { stringifyJson } from "../../base/json.ts";
import { LineSplitter } from "../../daemon/lines.ts";
import { OUTPUT_LIMIT_MIB } from "../../sandbox/run_process.ts";
import { parseFrame, type SandboxListener } from "../../sandbox/deno_sandbox.ts";

/** How long to wait for the frames that a script sent just before it exited. */
const DRAIN_MILLISECONDS = 1000;

export function listenForFrames(path: string, broker: SandboxListener) {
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
    /** Is aborted if the script sent too much, or a frame that the broker refused. */
    refused: refusal.signal,
    async close() {
      listener.close();
      await accepting;
      await withTimeout(Promise.all(served), DRAIN_MILLISECONDS, undefined);
    },
  };
}
