import { oneLine, shellQuote } from "../../../base/text.ts";
import { capture } from "../../../lifecycle/drafts/capture.ts";
import { refuseSecret } from "../../../vault/refuse_secret.ts";
import { enter } from "../cd/cd.ts";
import { command, type Context, usageError } from "../command.ts";

export default command({
  takes: "INTENT...",
  summary: "Open a workspace for a task, and print its handle",
  examples: ['rote play capture "latest comments of a repository"'],
  async run(words, _flags, context) {
    const intent = await checkedText(words, "intent", context);
    const workspace = capture(context.home, intent);
    const { path, name: handle } = enter(workspace, context);
    const note = `calls are now recorded there; at the end: rote play settle ${handle} SUMMARY`;
    const hints = [`rote explore ${shellQuote(intent)}`];
    return { data: { handle, workspace: handle, path, intent }, text: handle, note, hints };
  },
});

export async function checkedText(
  words: string[],
  what: string,
  { home }: Context,
): Promise<string> {
  const text = oneLine(words.join(" "));
  if (text === "") throw usageError(`the ${what} is empty`);
  await refuseSecret(home, text, `the ${what}`);
  return text;
}
