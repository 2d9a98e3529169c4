import { randomHex } from "../../../base/hash.ts";
import { command } from "../command.ts";
import { wholeNumber } from "../input.ts";
import { interruptible } from "../interrupt.ts";
import { log, print } from "../terminal.ts";

export default command({
  summary: "Serve a read-only page of workspaces, Plays, runs, adapters and savings",
  flags: { port: { value: "N", help: "The port on 127.0.0.1 (any free one)" } },
  examples: ["rote ui", "rote ui --port 8710"],
  async run(_words, flags, { home, json }) {
    const port = wholeNumber("port", flags.port, [0, 65535]) ?? 0;
    const { serveUi } = await import("../../ui/serve.ts");
    function onListen(url: string): void {
      print(`${json ? JSON.stringify({ ok: true, data: { url } }) : url}\n`);
      if (!json) log("open that address in a browser; Ctrl-C stops the server\n");
    }
    await interruptible((signal) =>
      serveUi(home, { port, token: randomHex(16), signal, onListen })
    );
    return { data: {} };
  },
});
