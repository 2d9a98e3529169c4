/** Checks the answers to a script Play's calls against their spec, since it has no recording. */
import type { Trap } from "../../../sdk/ts/traps.ts";
import { CodeReads } from "../../answers/code_reads.ts";
import { mismatchesIn } from "../../answers/mismatches.ts";
import type { ReadTree } from "../../answers/reads.ts";
import type { ScriptReads } from "../../answers/script_reads.ts";
import type { Expected } from "../../answers/shape.ts";
import { statedShape } from "../../answers/stated_shape.ts";
import { RoteError } from "../../base/errors.ts";
import type { Json } from "../../base/json.ts";
import type { CallRequest } from "../../actions/call/checked_call.ts";
import type { CallTarget } from "../../actions/call/target.ts";
import type { Play } from "../../plays/format/play.ts";
import { CODE_HINT, mismatchText } from "./messages.ts";

const SCRIPT_HINT = "if the API has changed for good, edit what the script reads\n" +
  "if that answer is fine, write .field? for a field that may be absent";
const WAS_SENT = "that write was sent, and --resume does not send it again";

export class ScriptAnswers {
  readonly #code: CodeReads | ScriptReads;
  readonly #expected = new Map<string, Expected>();
  readonly #reads = new Map<string, ReadTree>();

  /** Only a shell script loads the shell parser. */
  static async of({ entry, body }: Play): Promise<ScriptAnswers> {
    const Reads = body === "shell"
      ? (await import("../../answers/script_reads.ts")).ScriptReads
      : CodeReads;
    return new ScriptAnswers(new Reads(Deno.readTextFileSync(entry)));
  }

  private constructor(code: CodeReads | ScriptReads) {
    this.#code = code;
  }

  /**
   * Gives the traps to set in an answer, or throws if a read's answer is wrong as a whole. A
   * write's answer may well go unread. A shell script cannot be trapped, so there a wrong field
   * throws too.
   */
  trapsIn(
    answer: Json,
    request: CallRequest & { number?: number; isItem?: boolean },
    { operation, contract }: CallTarget,
  ): Trap[] {
    const code = this.#code;
    const key = `${operation.name} ${operation.fingerprint} ${!request.paging}`;
    const expected = this.#expected.getOrInsertComputed(key, () => (
      { stated: statedShape(JSON.parse(contract), request.paging) }
    ));
    if (!(code instanceof CodeReads)) {
      const mismatch = code.mismatchesIn(answer, expected, request)
        .find(({ isRead }) => isRead || operation.readOnly);
      if (!mismatch) return [];
      const hint = operation.readOnly ? SCRIPT_HINT : `${SCRIPT_HINT}\n${WAS_SENT}`;
      throw new RoteError("drift", mismatchText(request, mismatch), { hint });
    }
    const reads = this.#reads.getOrInsertComputed(key, () => code.of(request.operation, expected));
    const mismatches = mismatchesIn(answer, { reads, expected }, { answersAt: 0, isCode: true });
    return [...mismatches].flatMap((one) => {
      const message = mismatchText(request, one);
      if (one.path.length > 0) return { path: one.path, message, stopsCopies: code.makesCopies };
      if (!operation.readOnly) return [];
      throw new RoteError("drift", message, { hint: CODE_HINT });
    });
  }
}
