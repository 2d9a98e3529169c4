/**
 * Asks the user to approve something, by MCP elicitation. A question ends the tool call, and the
 * client repeats the call with the answer (for a client with a session, the SDK repeats it). The
 * tool then runs from its start, and the answer counts only if it comes to the same question.
 */
import {
  inputRequired,
  type InputRequiredResult,
  inputResponse,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { type ErrorCode, RoteError } from "../../base/errors.ts";
import { randomHex, sha256 } from "../../base/hash.ts";
import { canonicalJson } from "../../base/json.ts";

export const PATIENCE_MILLISECONDS = 600_000;
const LONGEST_MESSAGE = 32_000;
const MAX_OPEN = 1000;
const KEY = "consent";

export interface Question {
  /** All that the user is shown. */
  lines: string[];
  /** What is approved. An answer counts only for a question with an equal subject. */
  subject: unknown;
  /** The label of a box that the user may tick beside their yes. */
  option?: string;
  /** The error if the user does not agree. `instead` is another way for them to do the work. */
  refusal: { code: ErrorCode; what: string; instead: string };
}

/** Returns only if the user agreed, and says whether they ticked the box. */
export type Ask = (question: Question) => Promise<boolean>;

/** Stops a tool at its question, before it has changed anything. `result` goes to the client. */
export class Unanswered extends Error {
  constructor(readonly result: InputRequiredResult) {
    super("the user has yet to answer");
  }
}

/** The unanswered questions. The client gets only a random id for each, which it can use once. */
export class Questions {
  readonly #open = new Map<string, { hash: string; expiresAt: number }>();

  /** Gives the `ask` for one request, which may bring the answer to an earlier question. */
  asker({ mcpReq }: ServerContext, { canAsk }: { canAsk: boolean }): Ask {
    const asked = this.#take(mcpReq.requestState<string>());
    const answer = inputResponse(mcpReq.inputResponses, KEY);
    return async (question) => {
      const hash = await sha256(canonicalJson(question.subject));
      mcpReq.signal.throwIfAborted();
      if (hash === asked && answer.kind === "elicit") {
        if (answer.action === "accept") return answer.content?.option === true;
        throw refusalOf(question, answer.action);
      }
      if (!canAsk) throw refusalOf(question, "unsupported");
      const inputRequests = { [KEY]: formOf(question) };
      throw new Unanswered(inputRequired({ inputRequests, requestState: this.#add(hash) }));
    };
  }

  #add(hash: string): string {
    const name = randomHex(16);
    if (this.#open.size >= MAX_OPEN) this.#open.delete(this.#open.keys().next().value!);
    this.#open.set(name, { hash, expiresAt: Date.now() + PATIENCE_MILLISECONDS });
    return name;
  }

  #take(name = ""): string | undefined {
    const question = this.#open.get(name);
    this.#open.delete(name);
    return question && question.expiresAt > Date.now() ? question.hash : undefined;
  }
}

function formOf(question: Question) {
  const { lines, option: title } = question;
  const message = lines.map(visible).join("\n");
  if (message.length > LONGEST_MESSAGE) throw refusalOf(question, "long");
  const option = { type: "boolean", title, default: false } as const;
  const requestedSchema = { type: "object", properties: title ? { option } : {} } as const;
  const form = { message, requestedSchema } as Parameters<typeof inputRequired.elicit>[0];
  return inputRequired.elicit(form);
}

/** Escapes control characters, with which text from the model could hide or reorder the rest. */
function visible(line: string): string {
  return line.replace(
    /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu,
    (character) => `\\u{${character.codePointAt(0)!.toString(16)}}`,
  );
}

const REASONS = {
  decline: "the user declined",
  cancel: "the user closed the question",
  unsupported: "this client cannot ask the user",
  long: "it is too long to show to the user",
};

function refusalOf({ refusal }: Question, reason: keyof typeof REASONS): RoteError {
  const { code, what, instead } = refusal;
  return new RoteError(code, `${what}, and ${REASONS[reason]}; nothing was done`, {
    hint: reason === "decline" ? `do not try again unless the user asks; ${instead}` : instead,
  });
}
