import { command } from "../command.ts";
import { act, ACTING } from "./action.ts";

export default command({
  takes: "REF [TEXT]",
  tooMany: "the text is one word: put it in single quotes",
  summary: "Put text into a field, in place of what it holds",
  flags: {
    secret: { value: "NAME", help: "Type this secret of the vault, and record only its name" },
    submit: { help: "Press Enter afterwards" },
    ...ACTING,
  },
  examples: [
    "rote browse type e7 '$city' --submit",
    "rote browse type e9 --secret shop-password",
  ],
  run: ([ref, text], { secret, submit, ...flags }, context) =>
    act({ op: "type", ref: ref!, text, secret, submit }, flags, context),
});
