/** A step that runs once for each value of a list. */
import { RoteError } from "../../base/errors.ts";
import { isObject, type Json, type JsonObject, parseArgumentJson } from "../../base/json.ts";
import { clip } from "../../base/text.ts";
import type { Step } from "../../plays/play.ts";
import { evaluateOne } from "../../query/evaluate.ts";
import { enclose, isStream, withJqRoot } from "../../query/syntax.ts";
import type { Expansion, Failure, Frame, Success } from "../frame.ts";

export class FanOut {
  readonly expansion: Expansion;
  readonly size: number;
  /** Every field that any of the items has. */
  readonly fields: string[];
  readonly #frame: Frame;
  readonly #step: Step;
  readonly #items: Json[];

  private constructor(frame: Frame, step: Step, list: number) {
    this.#frame = frame;
    this.#step = step;
    this.expansion = { list, startedAt: Date.now() };
    this.#items = parseArgumentJson(frame.run.record.payload(list)) as Json[];
    this.size = this.#items.length;
    this.fields = [...new Set(this.#items.filter(isObject).flatMap((item) => Object.keys(item)))];
  }

  /** A resumed run keeps its list, since its finished items are known by their positions. */
  static async open(frame: Frame, step: Step): Promise<FanOut> {
    const path = frame.pathOf(step.name);
    const list = frame.run.past.expanded.get(path)?.list ??
      frame.site(path).save({ kind: "list" }, await listOf(frame, step));
    return new FanOut(frame, step, list);
  }

  variablesOf(at: number): JsonObject {
    const item = this.#items[at]!;
    return { ...isObject(item) ? item : {}, item, item_index: at };
  }

  /** Once all items have settled. Throws if one of them failed. */
  gather(): Success {
    const nodes = this.#items.map((_, at) => this.#frame.node(this.#step.name, at));
    const duration = Date.now() - this.expansion.startedAt;
    const failed = nodes.filter(({ status }) => status !== "completed");
    if (failed.length > 0) {
      const { code, message, hint, details } = failed[0]!.handle as Failure;
      const count = `${failed.length} of ${nodes.length} items failed`;
      const first = `item ${nodes.indexOf(failed[0]!)}: ${message}`;
      throw new RoteError(code, `${count}; ${first}`, { hint: hint ?? undefined, details });
    }
    const handles = nodes.map(({ handle }) => handle as Success);
    const withheld = handles.find((handle) => "withheld" in handle);
    if (withheld) return { ...withheld, duration };
    const items = handles.map((handle) => (handle as { response: number }).response);
    const warned = handles.filter(({ warning }) => warning !== undefined);
    if (warned.length === 0) return { duration, items };
    const warning = `${warned.length} of ${items.length} items; the first: ${warned[0]!.warning}`;
    return { duration, items, warning };
  }
}

async function listOf(frame: Frame, step: Step): Promise<string> {
  const { source, query } = step.forEach!;
  const [payload, scope] = [frame.body(source), frame.scope()];
  const whole = isStream(query) ? enclose("[", withJqRoot(query), "]") : query;
  const list = await evaluateOne(payload, whole, {
    scope,
    label: `for_each ${query}`,
    asItems: true,
  });
  if (!list.startsWith("[")) {
    throw new RoteError(
      "query_failed",
      `for_each ${query} gives ${clip(list, 80)}, which is no list`,
      {
        hint: list === "null" ? "end the query with // [] if that means none" : undefined,
      },
    );
  }
  // A parameter may hold a secret, and the list is stored.
  if (frame.setting.gateway.vault.redactor.find(list) === undefined) return list;
  throw new RoteError("step_failed", `for_each ${query} gives a list that holds a secret`);
}
