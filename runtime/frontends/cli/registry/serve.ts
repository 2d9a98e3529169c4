import { command, PORT } from "../command.ts";
import { interruptible } from "../interrupt.ts";
import { log } from "../terminal.ts";
import { DATA, folderOf, publicUrl, URL_FLAG } from "./host.ts";

const DEFAULTS = { host: "127.0.0.1", port: 7684, rateLimit: 3000 };

export default command({
  summary: "Run a registry of Plays and adapters",
  flags: {
    port: { ...PORT, help: `The port (${DEFAULTS.port}), or 0 for any free one` },
    data: DATA,
    host: { value: "ADDRESS", help: `The address to listen on (${DEFAULTS.host})` },
    url: URL_FLAG,
    "rate-limit": {
      value: "N",
      range: [0],
      help: `Requests a minute for each token or address (${DEFAULTS.rateLimit}); 0 for no limit`,
    },
    "trust-proxy": { help: "Take a caller's address from the end of X-Forwarded-For" },
  },
  examples: ["rote registry serve --port 8080 --data ./registry"],
  async run(_words, flags, { home, warn }) {
    const options = {
      host: flags.host?.replace(/^\[(.*)\]$/, "$1") ?? DEFAULTS.host,
      port: flags.port ?? DEFAULTS.port,
      url: publicUrl(flags.url),
      rateLimit: flags["rate-limit"] ?? DEFAULTS.rateLimit,
      trustProxy: flags["trust-proxy"],
      onListen: (url: string) => log(`serving the registry at ${url}\n`),
      warn,
    };
    const { serve } = await import("../../../registry/server/serve.ts");
    await interruptible((signal) => serve(folderOf(flags, home), { ...options, signal }));
    return { data: {} };
  },
});
