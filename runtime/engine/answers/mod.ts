/** Loads the check of answers only for a Play that has any to check. */
import { SHAPES_FILE } from "../../plays/format/play.ts";
import type { PreparedPlay } from "../prepare.ts";
import type { AnswerCheck } from "./answer_check.ts";

const checks = new WeakMap<PreparedPlay, Promise<AnswerCheck | undefined>>();

export function answerCheckOf(prepared: PreparedPlay): Promise<AnswerCheck | undefined> {
  return checks.getOrInsertComputed(prepared, async () => {
    const { kinds, called, setting: { play } } = prepared;
    if (!kinds.has("adapter") && called.size === 0 && !play.files.includes(SHAPES_FILE)) {
      return undefined;
    }
    return await (await import("./answer_check.ts")).AnswerCheck.open(prepared);
  });
}
