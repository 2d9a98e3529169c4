/** What has been explained so far, which is what the next value can be explained by. */
import { asText, canonicalJson, isObject, type Json } from "../../base/json.ts";
import { wordsOf } from "../../base/text.ts";
import type { PathKey } from "../../query/paths.ts";
import { valueOf } from "../ir/evaluate.ts";
import { type Expr, pathOf, type TypedQuery } from "../ir/expression.ts";
import { mentions } from "../ir/scalars.ts";
import { type Binder, loopsAround, type TreeNode, type TurnScope } from "../ir/tree.ts";
import { type Term, termsIn, termsOf } from "../ir/walk.ts";
import { type RecordedAction, type Slot, slotName } from "../normalize/actions.ts";
import { isAboutRequest, isNaming } from "../normalize/affinity.ts";
import type { Demonstration } from "../normalize/demonstration.ts";
import type { IndexedDocument, ValueLocation } from "../normalize/value_index.ts";
import { selectionsIn } from "../sources.ts";
import { explainQuery } from "./queries.ts";

/** How far back a decision or a figure is looked for. A pasted value is found at any distance. */
const RECENT_NODES = 8;
/** `Coverage:`, `[bot]`, `## Report` or `<!-- size -->` at the start of a text. */
const MARKER =
  /^(\p{L}[\p{L} -]{2,30}:(?= )|\[[\p{L} -]{2,30}\]|#+ [\p{L} -]{2,30}(?=\n)|<!--.{1,60}?-->)/u;

/** What was sent in one place at one moment. */
export interface Observation {
  scope: TurnScope;
  action: RecordedAction;
  value: Json;
  /** Set if the agent typed where the value is from. */
  pinned?: ValueLocation;
}

/** A value to explain. Its first observation is that of `action`. */
export interface Hole {
  slot: Slot;
  action: RecordedAction;
  loop?: Binder;
  observations: Observation[];
  /** It is only the text around a reference, or a part of a longer text. */
  isPart?: boolean;
  /** It is one part of a joined text or of a list, and holds no such run itself. */
  isLine?: boolean;
}

/** A value that was sent before, and how it was explained. */
export interface Precedent {
  node: TreeNode;
  slot: Slot;
  value: Expr;
}

export type PickExpr = Expr & { kind: "pick" };

export class ExplainContext {
  readonly nodes: TreeNode[] = [];
  readonly loops: Binder[] = [];
  readonly picks: { pick: PickExpr; loop?: Binder }[] = [];
  /** By the text that the model sent. */
  readonly precedents = new Map<string, Precedent[]>();
  /** The demonstrations that the Play cannot replay, each with the reason. */
  readonly deviations = new Map<Demonstration, string>();
  /** The actions that are turns of a loop. */
  readonly folded = new Set<RecordedAction>();
  /** The nodes that another takes something from. */
  readonly used = new Set<TreeNode>();
  /** The inputs that some node goes by. */
  readonly usedInputs = new Set<string>();
  /** By an argument's name, the labels that the texts written to it start with. */
  readonly markers = new Map<string, Set<string>>();
  readonly #nodeOf = new Map<RecordedAction, TreeNode>();
  readonly #views = new Map<IndexedDocument, TypedQuery>();
  readonly #idle = new Map<string, boolean>();
  readonly #ids = new Map<string, boolean>();
  #lastId: number;

  /**
   * The first demonstration is the one that the Play follows most closely. `judged` has the answers of
   * which an item is known to need judgment, each by its demonstration's position and its action's id.
   */
  constructor(readonly demos: Demonstration[], readonly judged = new Set<string>()) {
    const ids = demos.flatMap(({ actions, recording }) => [...actions, ...recording.responses]);
    this.#lastId = ids.reduce((most, { id }) => Math.max(most, id), 0);
    for (const { write, slots } of demos.flatMap(({ actions }) => actions)) {
      for (const { path, sent } of write ? slots : []) {
        const marker = typeof sent === "string" && MARKER.exec(sent)?.[0];
        if (marker) this.markers.getOrInsert(String(path.at(-1)), new Set()).add(marker);
      }
    }
  }

  newId(): number {
    return ++this.#lastId;
  }

  add(node: TreeNode): void {
    // A question comes as early as it can, so that no write is made before it needlessly.
    const sources = node.ask && this.nodesIn(termsOf(node));
    this.nodes.splice(
      sources
        ? this.nodes.findLastIndex((one) => one.ask || sources.includes(one) || !one.model.write) +
          1
        : this.nodes.length,
      0,
      node,
    );
    for (const action of node.ask ? [] : [...node.groups.values()].flat()) {
      this.#nodeOf.set(action, node);
    }
    const terms = termsOf(node, false);
    for (const other of this.nodesIn(terms)) this.used.add(other);
    for (const term of terms.flatMap((one) => [...termsIn(one, false)])) {
      if (term.kind === "param") this.usedInputs.add(term.name);
    }
  }

  nodeOf(action: RecordedAction | undefined): TreeNode | undefined {
    return action && this.#nodeOf.get(action);
  }

  /** The nodes that do the work of an `@N`. */
  nodesAt(demo: Demonstration, id: number): TreeNode[] {
    const actions = demo.filtered.batches.get(id) ?? [demo.actionOf(id)];
    return actions.flatMap((action) => this.nodeOf(action) ?? []);
  }

  /** The nodes whose answers these terms read. */
  nodesIn(terms: Term[], rivals = false): TreeNode[] {
    const typed = (source: number, { text, demo }: TypedQuery) =>
      selectionsIn({ kind: "selection", source, query: text })
        .flatMap((one) => this.nodesAt(demo, one.source));
    return terms.flatMap((term) => [...termsIn(term, rivals)]).flatMap((term) => {
      if (term.kind === "typed") {
        return [...term.on ? [term.on] : [], ...typed(term.source, term.query)];
      }
      if (term.kind === "status") return [term.node];
      if (term.kind !== "result") return [];
      return [term.node, ...term.view ? typed(0, term.view.query) : []];
    });
  }

  /** The expression for a document, unless its action has yet to be explained. */
  rootOf(document: IndexedDocument, demo: Demonstration): Expr | undefined {
    const { action, prefix, order } = document;
    const node = this.nodeOf(action);
    if (!node || prefix === "") return node && { kind: "result", node };
    if (!this.#views.has(document)) {
      const isTyped = document.decides !== undefined;
      const plain = { text: prefix, holes: [], demo };
      // Set first, since a value within the query may be looked for in its own output.
      this.#views.set(document, plain);
      if (isTyped) this.#views.set(document, explainQuery(prefix, { demo, action, order }, this));
    }
    return {
      kind: "result",
      node,
      view: { key: prefix, query: this.#views.get(document)!, isAggregate: document.isAggregate },
    };
  }

  /** The answers that came last, the latest first, and what the agent's queries showed of them. */
  recent(): { node: TreeNode; value: Expr; look?: IndexedDocument }[] {
    return this.nodes.slice(-RECENT_NODES).reverse().filter(({ ask }) => !ask).flatMap((node) => {
      const { demo, model } = node;
      const looks = demo.looks.map(({ document }) => document).filter(({ action }) =>
        action === model
      );
      return [
        ...looks.filter((look) => !look.isAggregate).map((look) => ({
          node,
          look,
          value: this.rootOf(look, demo)!,
        })),
        { node, value: this.rootOf(demo.index.of(model), demo)! },
      ];
    });
  }

  /** The items at hand: those of the loops around, and those that were picked. */
  itemsIn(loop: Binder | undefined): Expr[] {
    const around = loopsAround(loop);
    return [
      ...around.filter(({ list }) => list).map((one): Expr => ({ kind: "item", loop: one })),
      ...this.picks.slice(-RECENT_NODES).filter((one) => !one.loop || around.includes(one.loop))
        .filter(({ pick }) => !pick.agreeOn).map(({ pick }) => pick),
    ];
  }

  /** Whether no request of the first demonstration has an input's value, so that it may be what something was chosen by. */
  isIdle(name: string): boolean {
    return this.#idle.getOrInsertComputed(
      name,
      () => !this.demos[0]!.actions.some((one) => this.sends(one, name)),
    );
  }

  /** Whether a request names something by an input, which is then no quantity. A write may have its value by chance. */
  isId(name: string): boolean {
    return this.#ids.getOrInsertComputed(name, () =>
      this.demos[0]!.actions.some((action) => {
        const slot = this.sends(action, name);
        return slot !== undefined && isNaming(slotName(slot, action)) &&
          (!action.write || slot.pieces.some(({ kind }) => kind === "parameter"));
      }));
  }

  sends(action: RecordedAction, name: string, demo = this.demos[0]!): Slot | undefined {
    const value = demo.parameters.valueOf(name);
    return action.slots.find(({ sent, pieces }) =>
      pieces.some((piece) => piece.kind === "parameter" && piece.name === name) ||
      (value !== undefined &&
        (/^\d{1,3}$/.test(asText(value))
          ? asText(sent ?? "") === asText(value)
          : mentions(asText(sent ?? ""), value)))
    );
  }

  inputs(): (Expr & { kind: "param" })[] {
    return this.demos[0]!.parameters.given().map(({ name }) => ({ kind: "param", name }));
  }
}

export function isConstant({ observations }: Pick<Hole, "observations">): boolean {
  const first = canonicalJson(observations[0]!.value);
  return observations.every(({ value }) => canonicalJson(value) === first);
}

/** The same hole outside its loop, if all the turns of each demonstration have one value. */
export function atRoot(hole: Hole): Hole | undefined {
  if (!hole.loop) return hole;
  const groups = [...Map.groupBy(hole.observations, ({ scope }) => scope.demo)];
  if (hole.isLine || !groups.every(([, observations]) => isConstant({ observations }))) {
    return undefined;
  }
  const observations = groups.map(([{ root }, [first]]) => ({ ...first!, scope: root }));
  return { ...hole, loop: undefined, observations };
}

/** Whether a read's answer is a list with no item, or holds only such lists. */
export function foundNothing({ write, value, record }: RecordedAction): boolean {
  const lists = (isObject(value) ? Object.values(value) : [value]).filter(Array.isArray);
  return !write && record.kind === "call" && lists.length > 0 &&
    lists.every(({ length }) => length === 0);
}

/** The paths of the fields of some values, down to two keys. A value that is no object has only `[]`. */
export function fieldsOf(values: Json[], depth = 2): PathKey[][] {
  const objects = values.filter(isObject);
  if (objects.length === 0 || depth === 0) return [[]];
  const keys = new Set(objects.flatMap((one) => Object.keys(one).slice(0, 200)));
  return [...keys].flatMap((key) => {
    const members = objects.map((one) => one[key] ?? null);
    const inner = fieldsOf(members, depth - 1).map((path) => [key, ...path]);
    return members.includes(null) && inner[0]?.length !== 1 ? [[key], ...inner] : inner;
  });
}

/**
 * The same without those of a page that only say how it was asked for or how long that took, or that
 * a list which was followed to its end has lost.
 */
export function dataFieldsOf(values: Json[]): PathKey[][] {
  const isPage = values.every((one) => isObject(one) && Object.values(one).some(Array.isArray));
  return fieldsOf(values).filter(([key]) =>
    !isPage ||
    (!isAboutRequest(String(key)) && values.every((one) => Object.hasOwn(one as object, key!)))
  );
}

/** The value itself if it is a list, or else the lists among its fields. */
export function listsIn(root: Expr, scope: TurnScope): Expr[] {
  return fieldsOf([valueOf(root, scope) ?? null]).map((path) => pathOf(root, path))
    .filter((expr) => Array.isArray(valueOf(expr, scope)));
}

/** "3 tasks" is the length of the `items` of `listTasks`. */
export function nameOfList(list: Expr, context: ExplainContext): string {
  const operation = context.nodesIn([list])[0]?.model.operation?.operation ?? "";
  return `${list.kind === "path" ? list.path.at(-1) : ""} ${wordsOf(operation).at(-1) ?? ""}`;
}
