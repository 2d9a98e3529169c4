/** The commands that draw what the others print. */
import { randomHex } from "../../base/hash.ts";
import { type Command, command } from "./command.ts";
import { wholeNumber } from "./input.ts";
import { interruptible } from "./interrupt.ts";
import { log, print } from "./terminal.ts";

export const commands: Command[] = [
  command({
    name: "ui",
    summary: "Serve a read-only page of workspaces, Plays, runs, adapters and savings",
    flags: { port: { value: "N", help: "The port on 127.0.0.1 (any free one)" } },
    examples: ["rote ui", "rote ui --port 8710"],
    async run(_words, flags, { home, json }) {
      const port = wholeNumber("port", flags.port, [0, 65535]) ?? 0;
      const { serveUi } = await import("../ui/serve.ts");
      function onListen(url: string): void {
        print(`${json ? JSON.stringify({ ok: true, data: { url } }) : url}\n`);
        if (!json) log("open that address in a browser; Ctrl-C stops the server\n");
      }
      await interruptible((signal) =>
        serveUi(home, { port, token: randomHex(16), signal, onListen })
      );
      return { data: {} };
    },
  }),
  command({
    name: "play graph",
    takes: "PLAY",
    summary: "Print a Play's steps as a Mermaid flowchart",
    examples: ["rote play graph latest-comments"],
    async run([target], _flags, { home, warn }) {
      const [play, { graphStepsOf }, { mermaidOf }, { Vault }] = await Promise.all([
        (await import("../../api/wiring.ts")).findPlay(home, target!, { warn }),
        import("../../views/play_steps.ts"),
        import("../../views/mermaid.ts"),
        import("../../vault/vault.ts"),
      ]);
      const { redactor } = await new Vault(home).open();
      const all = graphStepsOf(play, (text) => redactor.text(text));
      if (all.length === 0) warn(`${play.name} has no steps: its code does the work`);
      const mermaid = mermaidOf(all);
      const steps = all.map(({ name, action, needs, marks }) => (
        { name, action, depends_on: needs, marks }
      ));
      return { data: { name: play.name, steps, mermaid }, text: mermaid };
    },
  }),
];
