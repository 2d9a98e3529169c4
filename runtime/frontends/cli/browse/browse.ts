import { command, usageError } from "../command.ts";
import { act, COMMON } from "./action.ts";

export default command({
  takes: "URL [WORD...]",
  summary: "Open a page in the workspace's browser, and keep its snapshot as @N",
  flags: {
    profile: { value: "NAME", help: "Start from this saved login" },
    headed: { help: "Show the window, so that a person can log in" },
    ...COMMON,
  },
  examples: [
    "rote browse https://example.com",
    "rote browse '$site/issues?q=$word' --profile work",
  ],
  async run([url, ...extra], { profile, headed, ...flags }, context) {
    if (extra.length > 0 || /^[a-z]+$/i.test(url!) && url !== "localhost") await refuseVerb(url!);
    return act({ op: "navigate", url: url!, profile, headed }, flags, context);
  },
});

async function refuseVerb(word: string): Promise<never> {
  const { didYouMean } = await import("../../../base/nearest.ts");
  const verbs = (await import("../help/names.ts")).wordsAfter(["browse"]);
  const message = `browse takes one URL, or one of ${verbs.join(", ")}${didYouMean(word, verbs)}`;
  throw usageError(message, "rote help browse");
}
