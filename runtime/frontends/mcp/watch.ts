/** Watches the folder of Plays, so that clients can be told when the list of tools changes. */
import { reasonOf } from "../../base/errors.ts";
import { writeText } from "../../base/standard_streams.ts";
import { FLOWS } from "../../plays/library/names.ts";
import type { McpService } from "./service.ts";

/** A release or a compile writes several files, so the list is read only after a pause. */
const QUIET_MILLISECONDS = 150;

export function watchPlays(service: McpService, onChange: () => void): Disposable {
  const complain = (error: unknown) =>
    void writeText("stderr", `warning: cannot tell clients of new Plays: ${reasonOf(error)}\n`);
  const current = () => service.playTools().then(JSON.stringify, complain);
  let watcher: Deno.FsWatcher | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let known: ReturnType<typeof current>;

  async function compare(): Promise<void> {
    const [before, after] = await Promise.all([known, known = known.then(current)]);
    if (after !== before) onChange();
  }

  async function watch(): Promise<void> {
    watcher = Deno.watchFs(service.home.prepare(`${FLOWS}/`));
    known = current();
    for await (const { kind } of watcher) {
      if (kind === "access") continue;
      clearTimeout(timer);
      timer = setTimeout(compare, QUIET_MILLISECONDS);
    }
  }

  watch().catch(complain);
  return {
    [Symbol.dispose]() {
      clearTimeout(timer);
      watcher?.close();
    },
  };
}
