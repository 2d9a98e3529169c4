import { secretCheck } from "../../api/wiring.ts";
import { RoteError } from "../../base/errors.ts";
import { oneLine, plural, shellQuote } from "../../base/text.ts";
import { command, type Context } from "./command.ts";

export const commands = [
  command({
    name: "play capture",
    takes: "INTENT...",
    summary: "Open a workspace for a task, and print its handle",
    examples: ['rote play capture "latest comments of a repository"'],
    async run(words, _flags, context) {
      const intent = await textOf(words, "intent", context);
      const workspace = (await import("../../lifecycle/drafts/capture.ts")).capture(
        context.home,
        intent,
      );
      const { path, name: handle } = (await import("./workspace.ts")).enter(workspace, context);
      return {
        data: { handle, workspace: handle, path, intent },
        text: handle,
        note: `calls are now recorded there; at the end: rote play settle ${handle} SUMMARY`,
        hints: [`rote explore ${shellQuote(intent)}`],
      };
    },
  }),
  command({
    name: "play settle",
    takes: "HANDLE SUMMARY...",
    summary: "Turn what was recorded under a handle into a pending Play",
    flags: { name: { value: "NAME", help: "The Play's name; by default made from the intent" } },
    examples: ['rote play settle cap_3f9a1c77 "Lists the comments of the newest issue"'],
    async run([handle, ...words], flags, context) {
      const { openWorkspace } = await import("../../workspace/locate.ts");
      const { checkPlayName } = await import("../../lifecycle/drafts/template.ts");
      const workspace = await openWorkspace(context.home, handle!.trim()).catch((error) => {
        if (!(error instanceof RoteError) || error.code !== "not_found") throw error;
        throw new RoteError(error.code, error.message, {
          hint: "rote workspace ls lists the handles",
        });
      });
      const pending = await (await import("../../lifecycle/drafts/capture.ts")).settle(workspace, {
        summary: await textOf(words, "summary", context),
        name: flags.name && checkPlayName(flags.name),
      });
      const count = plural(pending.responses.length, "recorded step");
      return {
        data: { handle: workspace.name, ...pending },
        text: `${pending.name} is pending in ${workspace.name}, with ${count}`,
        note: "ask the user whether to keep it",
        hints: [`rote play pending save ${workspace.name}`],
      };
    },
  }),
];

async function textOf(words: string[], what: string, { home }: Context): Promise<string> {
  const text = oneLine(words.join(" "));
  if (text === "") throw new RoteError("usage", `the ${what} is empty`);
  await secretCheck(home)(text, `the ${what}`);
  return text;
}
