/** What is known of an answer as it arrives, beyond its payload. */
import type { Journal } from "../../actions/journal.ts";
import type { CallDetails } from "../../actions/call/gateway.ts";
import type { ResponseMetadata } from "../../actions/call/paging/signs_of_more.ts";

interface ReplyMetadata {
  /** It had no body, and its payload is null. */
  isEmpty?: boolean;
  beside: ResponseMetadata;
  /** Puts on record that this write may not have happened, so that a resume asks. */
  doubt(problem: string): void;
}

export class ReplyWatcher {
  readonly #open = new Map<number, ReplyMetadata>();

  /** Wraps a journal, in order to learn of each answer that is recorded in it. */
  watching(journal: Journal): Journal {
    return {
      ...journal,
      record: (entry, id) => {
        const response = journal.record(entry, id);
        // An entry holds the payload, so it is kept only for a write, which `doubt` may record again.
        const write = entry.write ? entry : undefined;
        const { isEmpty, next, hasLaterPages, http } =
          (entry.details as CallDetails | undefined)?.reply ?? {};
        this.#open.set(response, {
          isEmpty,
          beside: { ...http, hasNext: Boolean(next ?? hasLaterPages) },
          doubt: (problem) =>
            write && journal.record({ ...write, problem, outcomeUnknown: true }, response),
        });
        return response;
      },
    };
  }

  /** Undefined for an answer that came before the run was resumed. */
  take(response: number): ReplyMetadata | undefined {
    const arrival = this.#open.get(response);
    this.#open.delete(response);
    return arrival;
  }
}
