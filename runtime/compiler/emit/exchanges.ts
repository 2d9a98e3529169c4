/** The fixture's exchanges: what each step must ask in a fixture test, and its recorded answer. */
import { stringifyJson } from "../../base/json.ts";
import {
  askRequest,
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

const ALL_HEADERS = /\bheaders\b(?!\??(\.\w|\.?\[?\\?"))|\$http\s*(?:[,)\]}"']|$)/m;

/**
 * `names` has each step's name, and `source` is the Play's main.ts, which says what headers are
 * read. Within a step, the exchanges are in the order of its items.
 */
export function exchangesOf(
  steps: RecordedAction[],
  names: Map<number, string>,
  source: string,
): RecordedExchange[] {
  const isRead = headersReadBy(source);
  return steps.flatMap((step) =>
    (step.members ?? [step]).flatMap((action) =>
      action.exchanges.map(({ sent, payload, status, headers = {} }) => {
        const { record, write } = action;
        const read = Object.entries(headers).filter(([name]) => isRead(name));
        const http = status && { status, headers: Object.fromEntries(read) };
        const common = { step: names.get(step.id)!, write, ...http && { http } };
        if (step.ask) return { ...common, request: askRequest(common.step), payload };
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
        const isFollowed = step.pages?.isFollowed ||
          (step.record.kind === "call" && step.record.paging);
        if (!isFollowed || !action.pages) {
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

/** `$http.headers.etag` reads one header, and `$http.headers | keys` or a bare `$http` all of them. */
function headersReadBy(source: string): (name: string) => boolean {
  if (!source.includes("$http")) return () => false;
  if (ALL_HEADERS.test(source)) return () => true;
  const named = [...source.matchAll(/\bheaders\??\.?\[?\\?"?([\w-]+)/g)].map(([, name]) => name);
  return (name) => named.includes(name);
}
