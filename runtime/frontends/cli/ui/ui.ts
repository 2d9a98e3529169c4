import { randomHex } from "../../../base/hash.ts";
import { command, PORT } from "../command.ts";
import { interruptible } from "../interrupt.ts";
import { log, print } from "../terminal.ts";

export default command({
  summary: "Serve a read-only page of workspaces, Plays, runs, adapters and savings",
  flags: { port: { ...PORT, help: "The port on 127.0.0.1 (any free one)" } },
  examples: ["rote ui", "rote ui --port 8710"],
  async run(_words, { port = 0 }, { home, json }) {
    const { serveUi } = await import("../../ui/serve.ts");
    function onListen(url: string): void {
      print(`${json ? JSON.stringify({ ok: true, data: { url } }) : url}\n`);
      if (!json) log("open that address in a browser; Ctrl-C stops the server\n");
    }
    const token = randomHex(16);
    await interruptible((signal) => serveUi(home, { port, token, signal, onListen }));
    return { data: {} };
  },
});
