import { VERSION } from "../../base/version.ts";
import { command } from "./command.ts";
import { helpFor } from "./help.ts";
import { log, print } from "./terminal.ts";

export const commands = [
  command({
    name: "demo",
    summary: "Record, compile, replay and catch drift on a bundled API, in a scratch home",
    examples: ["rote demo"],
    async run(_words, _flags, { json }) {
      const { runDemo } = await import("../../demo/tour.ts");
      return { data: { commands: await runDemo(json ? log : print) } };
    },
  }),
  command({
    name: "help",
    takes: "[COMMAND...]",
    summary: "List the commands, or explain one",
    flags: { all: { help: "With what each one takes and does" } },
    examples: ["rote help play run", "rote help --all"],
    run: (words, { all }, context) => helpFor(words, context, all),
  }),
  command({
    name: "version",
    summary: "Print the versions of rote and its Deno",
    examples: ["rote version"],
    run: () => ({
      data: { version: VERSION, deno: Deno.version.deno },
      text: `rote ${VERSION} (deno ${Deno.version.deno})`,
    }),
  }),
];
