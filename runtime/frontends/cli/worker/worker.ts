import { requireSdk } from "../../../../packages/temporal/src/sdk.ts";
import { Gateway } from "../../../actions/call/gateway.ts";
import { oneLine } from "../../../base/text.ts";
import { KEY_PATTERN } from "../../../registry/package/signing.ts";
import { STEP_KINDS } from "../../step_kinds.ts";
import { command, usageError } from "../command.ts";
import { ALLOW_FLAGS, allowedBy } from "../shared/allow_flags.ts";
import { QUEUE_FLAGS, targetFor } from "../shared/temporal_flags.ts";
import { log } from "../terminal.ts";

const SLOTS = 32;

export default command({
  summary: "Run the steps of approved Plays for Temporal, with this home's adapters and vault",
  flags: {
    ...QUEUE_FLAGS,
    trust: { value: "KEY", repeats: true, help: "Also run any package that this key has signed" },
    slots: { value: "N", help: `The most steps that run at once (${SLOTS})` },
    ...ALLOW_FLAGS,
  },
  examples: ["rote worker --temporal localhost:7233 --queue nightly"],
  async run(_words, flags, { home }) {
    requireSdk();
    if (!flags.trust.every((key) => new RegExp(KEY_PATTERN).test(key))) {
      throw usageError("--trust takes a publisher's key, as rote registry key prints it");
    }
    const gateway = await Gateway.open(home);
    const target = await targetFor(flags, gateway);
    const { serveWorker } = await import("../../../../packages/temporal/src/worker/serve.ts");
    await serveWorker(target, gateway, {
      kinds: STEP_KINDS,
      trustedKeys: flags.trust,
      choices: { allowed: allowedBy(flags), unconfined: flags["no-sandbox"] },
      slots: flags.slots ?? SLOTS,
      signal: stopSignal(),
      say: (line) => log(`${oneLine(line)}\n`),
    });
    return { data: { queue: target.queue } };
  },
});

/** The first signal lets the steps under way finish. The second does not. */
function stopSignal(): AbortSignal {
  const stop = new AbortController();
  for (const [signal, status] of [["SIGINT", 130], ["SIGTERM", 143]] as const) {
    Deno.addSignalListener(signal, () => {
      if (stop.signal.aborted) Deno.exit(status);
      log("stopping, once the steps under way have ended\n");
      stop.abort();
    });
  }
  return stop.signal;
}
