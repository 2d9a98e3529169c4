import { RoteError } from "../../../base/errors.ts";
import { command } from "../command.ts";
import { act, COMMON } from "./action.ts";

export default command({
  takes: "[TEXT]",
  tooMany: "the text is one word: put it in single quotes",
  summary: "Wait until the page shows a text; a bare number is milliseconds",
  flags: {
    text: { value: "TEXT", help: "Until it shows this" },
    gone: { value: "TEXT", help: "Until it no longer shows this" },
    url: { value: "TEXT", help: "Until its address holds this" },
    ms: { value: "N", help: "For this long" },
    ...COMMON,
  },
  examples: ["rote browse wait 'Report ready'", "rote browse wait --gone Loading"],
  run([word], { text, gone, url, ms, ...flags }, context) {
    const given = { text, gone, url, ms };
    const key = /^\d+$/.test(word ?? "") ? "ms" : "text";
    if (word !== undefined && given[key] !== undefined) {
      throw new RoteError("usage", `give the word or --${key}, and not both`);
    }
    given[key] ??= word;
    const pause = /^\d{1,7}$/.test(given.ms ?? "") ? Number(given.ms) : given.ms;
    return act({ op: "wait", ...given, ms: pause }, flags, context);
  },
});
