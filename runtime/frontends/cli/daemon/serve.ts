import { command } from "../command.ts";

export default command({
  summary: "Run the daemon in the foreground; rote starts it by itself when it needs it",
  examples: ["rote daemon serve"],
  async run(_words, _flags, { home }) {
    const [{ Daemon }, { daemonServices }] = await Promise.all([
      import("../../../daemon/server.ts"),
      import("../../../api/wiring.ts"),
    ]);
    const daemon = await Daemon.start(home, await daemonServices());
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
      Deno.addSignalListener(signal, () => daemon.stop());
    }
    // One connection's stray failure must not leave the servers of all others without an owner.
    addEventListener("unhandledrejection", (event) => event.preventDefault());
    await daemon.finished;
    return { data: { stopped: true } };
  },
});
