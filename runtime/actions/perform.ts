/**
 * The one way to act. Every call, process, browser action and agent's turn, whoever asks for it,
 * is checked, put on record, done, redacted and put on record again here.
 */
import type { Redactor } from "../vault/redaction.ts";
import type { ActionIntent, Journal, JournalEntry } from "./journal.ts";

export interface Action<Details> {
  intent: ActionIntent;
  /** Throws if it may not be done. It then leaves no record. */
  check?(): Promise<void>;
  /** A failure is an outcome. If this throws, a write stays on record with an unknown outcome. */
  act(): Promise<ActionOutcome<Details>>;
}

export interface ActionOutcome<Details> extends Pick<JournalEntry, "problem" | "warning" | "http"> {
  /** JSON text. */
  payload: string;
  /** The payload had to be redacted earlier, as before its bytes were encoded. */
  isRedacted?: true;
  /** It failed, and may have done some or all of its work. */
  uncertain?: boolean;
  /** It turned out to be no write: a click that never reached the page, a server that was stopped. */
  changedNothing?: boolean;
  details: Details;
}

export interface Performed<Details> extends JournalEntry<Details> {
  /** Its number in the journal. */
  id: number;
  details: Details;
}

interface PerformOptions<Details> {
  journal: Journal<Details>;
  redactor: Redactor;
  /** Gives even a read its number before it starts. */
  reserve?: boolean;
}

export async function perform<Details>(
  action: Action<Details>,
  { journal, redactor, reserve }: PerformOptions<NoInfer<Details>>,
): Promise<Performed<Details>> {
  if (action.check) await action.check();
  const intent = redacted(action.intent, redactor);
  const { kind, write } = intent;
  // A write is on record before it starts, in case this process does not live to see its end.
  const problem = kind === "call" ? "no answer" : "no end";
  const open = { ...intent, payload: "null", problem, outcomeUnknown: write };
  const reserved = write || reserve ? journal.record(open) : undefined;
  if (write && journal.sync) await journal.sync();

  const outcome = await action.act();
  const entry = {
    ...intent,
    write: write && !outcome.changedNothing,
    payload: outcome.isRedacted
      ? outcome.payload
      : (outcome.problem ? redactor : redactor.forData).json(outcome.payload),
    problem: outcome.problem && redactor.text(outcome.problem),
    outcomeUnknown: write && outcome.uncertain === true,
    warning: outcome.warning && redactor.text(outcome.warning),
    ...outcome.http && { http: outcome.http },
    details: outcome.details,
  };
  return { ...entry, id: journal.record(entry, reserved) };
}

/** Gives an action its number while it waits for its turn, and the journal to perform it with. */
export function awaitingTurn<Details>(
  intent: ActionIntent,
  journal: Journal<Details>,
  redactor: Redactor,
): Journal<Details> {
  const waiting = { payload: "null", problem: "no start", outcomeUnknown: false };
  const id = journal.record({ ...redacted(intent, redactor), ...waiting });
  return { record: (entry) => journal.record(entry, id), sync: journal.sync?.bind(journal) };
}

function redacted(intent: ActionIntent, redactor: Redactor): ActionIntent {
  return {
    ...intent,
    ...intent.arguments && { arguments: redactor.value(intent.arguments) },
    ...intent.argv && { argv: redactor.value(intent.argv) },
  };
}
