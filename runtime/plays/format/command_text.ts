import { asText } from "../../base/json.ts";
import { shellQuote } from "../../base/text.ts";
import type { ProcessStep } from "./play.ts";

/** A step's command as people are shown it. A word that is one reference is left bare. */
export function commandOf({ argv }: Pick<ProcessStep, "argv">): string {
  return argv.map((word) => asText(word))
    .map((word) => /^[$@][^\s']+$/.test(word) ? word : shellQuote(word)).join(" ");
}
