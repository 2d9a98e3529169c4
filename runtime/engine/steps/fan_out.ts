/** A step that runs once for each value of a list. */
import { RoteError } from "../../base/errors.ts";
import type { Json, JsonObject } from "../../base/json.ts";
import type { Step } from "../../plays/format/play.ts";
import { iterationItems, queryList, variablesOf } from "../../query/iteration.ts";
import { loopFailure } from "../control/loop.ts";
import { type Expansion, HeldBack, type NodeSuccess, type PlayScope } from "../play_scope.ts";
import { haltAmong } from "../runs/halts.ts";

export class FanOut {
  readonly expansion: Expansion;
  readonly size: number;
  /** Every field that any of the items has. */
  readonly fields: string[];
  readonly #frame: PlayScope;
  readonly #step: Step;
  readonly #items: Json[];

  private constructor(frame: PlayScope, step: Step, list: number) {
    this.#frame = frame;
    this.#step = step;
    this.expansion = { list, startedAt: Date.now() };
    ({ values: this.#items, fields: this.fields } = iterationItems(frame.run.record.payload(list)));
    this.size = this.#items.length;
  }

  /** A resumed run keeps its list, since its finished items are known by their positions. */
  static async open(frame: PlayScope, step: Step): Promise<FanOut> {
    const path = frame.pathOf(step.name);
    const list = frame.run.past.expanded.get(path)?.list ??
      frame.stepContext(path).save({ kind: "list" }, await listFor(frame, step));
    return new FanOut(frame, step, list);
  }

  variablesOf(at: number): JsonObject {
    return variablesOf(this.#items[at]!, at);
  }

  /** Once all items have settled. Throws if one of them failed. */
  gather(): NodeSuccess {
    const nodes = this.#items.map((_, at) => this.#frame.node(this.#step.name, at));
    const duration = Date.now() - this.expansion.startedAt;
    const failure = haltAmong(nodes) ?? loopFailure(nodes);
    if (failure) throw failure;
    if (nodes.some(({ status }) => status === "blocked")) throw new HeldBack();
    const handles = nodes.map(({ handle }) => handle as NodeSuccess);
    const withheld = handles.find((handle) => "withheld" in handle);
    if (withheld) return { ...withheld, duration };
    const items = handles.map((handle) => (handle as { response: number }).response);
    const warned = handles.filter(({ warning }) => warning !== undefined);
    const answer = { duration, items, ...this.#mayReadItems() && { list: this.expansion.list } };
    if (warned.length === 0) return answer;
    const warning = `${warned.length} of ${items.length} items; the first: ${warned[0]!.warning}`;
    return { ...answer, warning };
  }

  /** `$http[].item` needs the list, which would otherwise travel between workers for nothing. */
  #mayReadItems(): boolean {
    if (this.#step.kind !== "adapter") return false;
    const { play } = this.#frame;
    const mayRead = (file: string) =>
      /\.(m?[jt]s|ya?ml)$/.test(file) &&
      Deno.readTextFileSync(`${play.folder}/${file}`).includes("$http");
    return this.#step.okStatus !== undefined || play.files.some(mayRead);
  }
}

async function listFor(frame: PlayScope, step: Step): Promise<string> {
  const { source, query } = step.forEach!;
  const options = { scope: frame.scope(), label: `for_each ${query}`, source };
  const list = await queryList(frame.input(source), query, options);
  // A parameter may hold a secret, and the list is stored.
  if (frame.setting.gateway.vault.redactor.find(list) === undefined) return list;
  throw new RoteError("step_failed", `for_each ${query} gives a list that holds a secret`);
}
