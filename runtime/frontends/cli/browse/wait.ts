import { command, usageError } from "../command.ts";
import { act, COMMON } from "./action.ts";

export default command({
  takes: "[TEXT]",
  tooMany: "the text is one word: put it in single quotes",
  summary: "Wait until the page shows a text; a bare number is milliseconds",
  flags: {
    text: { value: "TEXT", help: "Wait until the page shows this text" },
    gone: { value: "TEXT", help: "Wait until this text is gone" },
    url: { value: "TEXT", help: "Wait until the URL contains this" },
    ms: { value: "MS", help: "Wait this many milliseconds" },
    ...COMMON,
  },
  examples: ["rote browse wait 'Report ready'", "rote browse wait --gone Loading"],
  run([word], { text, gone, url, ms, ...flags }, context) {
    const given = { text, gone, url, ms };
    const key = /^\d+$/.test(word ?? "") ? "ms" : "text";
    if (word !== undefined && given[key] !== undefined) {
      throw usageError(`give the word or --${key}, and not both`);
    }
    given[key] ??= word;
    const pause = /^\d{1,7}$/.test(given.ms ?? "") ? Number(given.ms) : given.ms;
    return act({ op: "wait", ...given, ms: pause }, flags, context);
  },
});
