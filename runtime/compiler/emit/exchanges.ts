/** The fixture's exchanges: what each step must ask in a fixture test, and its recorded answer. */
import { stringifyJson } from "../../base/json.ts";
import {
  browserRequest,
  callOfPlay,
  callRequest,
  fixtureRequest,
  processRequest,
  type RecordedExchange,
} from "../../plays/format/fixture.ts";
import { inlineCodeAt } from "../../sandbox/scripts.ts";
import type { RecordedAction } from "../normalize/actions.ts";
import { isPlace, listedItems } from "../normalize/pages.ts";

/** `names` has each step's name. Within a step, they are in the order of its items. */
export function exchangesOf(
  steps: RecordedAction[],
  names: Map<number, string>,
): RecordedExchange[] {
  return steps.flatMap((step) =>
    (step.members ?? [step]).flatMap((action) =>
      action.exchanges.map(({ sent, payload }) => {
        const { record, write } = action;
        const common = { step: names.get(step.id)!, write };
        if (action.copied || record.kind === "step") {
          const { request, values } = fixtureRequest(action.copied!.step, sent);
          return { ...common, request, code: values.join(" ") || undefined, payload };
        }
        if (record.kind === "process") {
          const argv = sent.argv as string[];
          const isBundled = step.slots.some(({ pieces }) => pieces[0]?.kind === "resource");
          const request = processRequest(sent, isBundled ? record.script?.at : undefined);
          return { ...common, request, code: argv[inlineCodeAt(argv) ?? -1], payload };
        }
        if (record.kind === "browser") {
          return { ...common, request: browserRequest(record, sent), payload };
        }
        if (record.kind === "play") {
          return { ...common, request: callRequest(callOfPlay(record.target), sent), payload };
        }
        if (!step.pages?.isFollowed) {
          return { ...common, request: callRequest(record, sent), payload };
        }
        const kept = Object.entries(sent).filter(([key]) =>
          !isPlace({ path: [key], pieces: [], sent: null }, action)
        );
        const request = callRequest(record, Object.fromEntries(kept));
        return { ...common, request, payload: stringifyJson(listedItems(action)) };
      })
    )
  );
}
