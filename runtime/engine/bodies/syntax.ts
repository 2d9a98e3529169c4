/** Finds a body that cannot be loaded before any step has run. None of its code runs for that. */
import { RoteError } from "../../base/errors.ts";
import { statOf } from "../../plays/library/file_stamp.ts";
import { clip, oneLine } from "../../base/text.ts";
import type { PlayOutline } from "../prepare.ts";
import { Body } from "./body.ts";

/** A check takes a process of its own, so each version of a Play is checked only once. */
export async function checkBodies({ setting, called }: PlayOutline): Promise<void> {
  const { play, gateway: { home } } = setting;
  const mark = `cache/checked/${play.digest.replace(":", "-")}`;
  if (play.body !== undefined && !home.has(mark)) {
    const fault = play.body === "shell" || play.body === "python"
      ? await (await import("./script_syntax.ts")).scriptFault(play)
      : await Body.loadFault(setting);
    if (fault !== undefined) {
      const reason = clip(withPlainCause(oneLine(fault)), 400);
      throw new RoteError("invalid_play", `the body of ${play.name} cannot be loaded: ${reason}`, {
        hint: `nothing was run; mend ${play.entry}`,
      });
    }
    home.writeFile(mark, "");
  }
  for (const inner of called.values()) await checkBodies(inner);
}

/** The sandbox shows only the files of the Play, so Deno asks for access to one that is missing. */
function withPlainCause(fault: string): string {
  return fault.replace(/Requires read access to "([^"]+)".*?(?= at \S+:\d|$)/, (_all, path) => {
    const cause = statOf(path) ? "is not under the lib/ or vendor/ of a main.ts" : "does not exist";
    return `it imports ${path}, which ${cause},`;
  });
}
