/** Turns the tree into the flat steps of a Play: loops into `for_each`, branches into conditions, and so on. */
import { asText, type Json } from "../../base/json.ts";
import { clip } from "../../base/text.ts";
import type { ChosenTree } from "../choose/choose.ts";
import type { ExplainContext } from "../explain/context.ts";
import { type Expr, keyOf, type TypedQuery } from "../ir/expression.ts";
import { type Binder, loopsAround, type TreeExpectation, type TreeNode } from "../ir/tree.ts";
import { type Term, termsOf } from "../ir/walk.ts";
import {
  constant,
  NO_SOURCE,
  type PlaySelection,
  type RecordedAction,
  type SlotPiece,
  type StepExpectation,
  tidy,
} from "../normalize/actions.ts";
import type { Demonstration } from "../normalize/demonstration.ts";
import { mapSelections, Sources } from "../sources.ts";
import { JqPrinter } from "./jq.ts";
import { asOpenRule, commandsFor, formsFor } from "./questions.ts";

export class Lowering {
  readonly printer: JqPrinter;
  readonly #context: ExplainContext;
  readonly #positions: Map<TreeNode, number>;
  readonly #sources = new Map<Demonstration, Sources>();
  readonly #inputs = new Map<string, string>();

  constructor(context: ExplainContext) {
    this.#context = context;
    this.#positions = new Map(context.nodes.map((node, at) => [node, at]));
    this.printer = new JqPrinter({
      source: ({ id }) => id,
      parameter: (expr) => `$${this.#nameOf(expr)}`,
      typed: (source, query) => this.#typed(source, query),
    });
  }

  /** Each expectation goes to the last step that it reads, which is as early as it can be checked. */
  steps(
    { nodes, expectations }: ChosenTree,
  ): { steps: RecordedAction[]; ofInputs: StepExpectation[] } {
    const steps = new Map(nodes.map((node) => [node.id, this.#step(node)]));
    const [ofInputs, known] = [[] as StepExpectation[], new Set<string>()];
    for (
      const expectation of [
        ...expectations.slice(0, 1),
        ...nodes.flatMap((node) => node.expectations),
        ...expectations.slice(1),
      ]
    ) {
      if (this.#isAlwaysTrue(expectation)) continue;
      const lowered = this.#expectation(expectation);
      const { source, query } = lowered.that;
      if (known.has(`${source} ${query}`)) continue;
      known.add(`${source} ${query}`);
      (source === NO_SOURCE ? ofInputs : steps.get(source)!.expectations!).push(lowered);
    }
    return { steps: [...steps.values()], ofInputs };
  }

  selection(term: Term, loop?: Binder): PlaySelection {
    if (term.kind === "holds") return this.selection(term.value, loop);
    if (term.kind === "typed" && term.on) {
      return this.printer.selection(term, { host: term.on.id, loop });
    }
    if (term.kind !== "typed") {
      return this.printer.selection(term, { host: this.#hostOf([term]), loop });
    }
    const { source } = this.#typed(term.source, term.query);
    return this.printer.selection(term, { host: source === NO_SOURCE ? undefined : source, loop });
  }

  /** Knows which step does the work of each `@N` of a demonstration. */
  sourcesOf(demo: Demonstration): Sources {
    return this.#sources.getOrInsertComputed(demo, () => {
      const steps = this.#context.nodes.filter(({ ask }) => !ask).flatMap(
        ({ id, groups, loop, forEach }) => {
          const [first, ...rest] = groups.get(demo) ?? [];
          const members = loop || (forEach && !first?.forEach) || rest.length > 0
            ? groups.get(demo)
            : undefined;
          return first ? { action: first, step: { ...first, id, members } } : [];
        },
      );
      return new Sources(steps, demo.filtered, demo.laterPages);
    });
  }

  #typed(source: number, { text, demo }: TypedQuery): PlaySelection {
    const sources = this.sourcesOf(demo);
    return source === NO_SOURCE
      ? { kind: "selection", source, query: sources.within(text) }
      : sources.typed({ kind: "selection", source, query: text });
  }

  #hostOf(terms: Term[]): number | undefined {
    const nodes = this.#context.nodesIn(terms);
    return nodes.length > 0
      ? nodes.reduce((a, b) => this.#positions.get(a)! > this.#positions.get(b)! ? a : b).id
      : undefined;
  }

  /** A value that the compiler found to be an input becomes a parameter when a step first needs it. */
  #nameOf(expr: Expr & { kind: "param" | "input" }): string {
    if (expr.kind === "param") return expr.name;
    const { demos } = this.#context;
    return this.#inputs.getOrInsertComputed(keyOf(expr.values), () => {
      const recorded = expr.values.get(demos[0]!) ?? [...expr.values.values()][0]!;
      const { name } = demos[0]!.parameters.add(expr.wanted, { ...expr.details, recorded }, {
        isNew: demos.length > 1,
      });
      for (const demo of demos) demo.parameters.supply(name, expr.values.get(demo));
      return name;
    });
  }

  #step(node: TreeNode): RecordedAction {
    const { model, demo, loop, branch, ask } = node;
    const idsOf = (ids: number[]) =>
      ids.flatMap((id) => this.#context.nodesAt(demo, id)).map(({ id }) => id);
    const members = loop && ([...node.groups.values()].find(({ length }) => length > 0) ?? [model]);
    const isTyped = branch?.test.kind === "holds";
    return {
      ...model,
      id: node.id,
      slots: node.slots.map(({ value, ...slot }) => ({
        ...slot,
        pieces: this.#pieces(value, loop),
      })),
      ...members &&
        {
          members,
          value: members.map(({ value }) => value),
          exchanges: members.flatMap(({ exchanges }) => exchanges),
        },
      forEach: loop
        ? this.printer.items(
          loop,
          this.#hostOf(loop.parent ? this.#loopTerms(node) : [loop.list!])!,
        )
        : node.forEach && this.selection(node.forEach),
      condition: branch &&
        (isTyped
          ? this.selection(branch.test)
          : this.printer.selection(branch.test, { host: this.#hostOf([branch.test]) })),
      until: node.until &&
        { ...model.until, query: this.printer.selection(node.until, { loop }).query },
      okStatus: [
        ...new Set([...node.groups.values()].flat().flatMap(({ okStatus = [] }) => okStatus)),
      ],
      buildsOn: idsOf(model.buildsOn === undefined ? [] : [model.buildsOn])[0],
      copied: model.copied &&
        { ...model.copied, needs: idsOf(model.copied.needs), inputs: idsOf(model.copied.inputs) },
      ask: ask && {
        name: ask.argument ?? (ask.type === "boolean" ? "proceed" : "items"),
        question: ask.text,
        forms: ask.rules.flatMap((rule) => formsFor(rule, this.#context)),
        type: ask.type,
        data: ask.data.map((one) => this.#pieces(one, loop)),
      },
      expectations: [],
    };
  }

  #loopTerms(node: TreeNode): Term[] {
    return termsOf(
      { ...node, slots: [], ask: undefined, branch: undefined, until: undefined },
      false,
    );
  }

  #pieces(value: Expr, loop: Binder | undefined): SlotPiece[] {
    if (value.kind === "agreed") return this.#pieces(value.value, loop);
    if (value.kind === "const") return [constant(value.value)];
    if (value.kind === "piece") return [value.piece];
    if (value.kind === "param" || value.kind === "input") {
      return [{ kind: "parameter", name: this.#nameOf(value) }];
    }
    if (value.kind === "concat") {
      return tidy([
        constant(""),
        ...value.parts.flatMap((part) => this.#pieces(part, loop)),
      ]);
    }
    const [root, path] = value.kind === "path" ? [value.of, value.path] : [value, []];
    if (root.kind !== "item" || path.some((key) => typeof key === "number" && key < 0)) {
      return [this.selection(value, loop)];
    }
    const depth = loopsAround(loop).indexOf(root.loop);
    return [{
      kind: "item",
      path: [...Array(depth).fill("outer"), ...root.loop.parent ? ["inner"] : [], ...path],
    }];
  }

  /** The agent's own query `length` and the length that the compiler counts are one explanation. */
  #isAlwaysTrue({ test, loop }: TreeExpectation): boolean {
    const own = test.kind === "or" ? test.tests.at(-1)! : test;
    if (own.kind !== "compare" || own.operator !== "==" || own.scale !== "text") return false;
    const [left, right] = [own.left, own.right].map((side) => this.selection(side, loop));
    return left!.source === right!.source && left!.query === right!.query;
  }

  #expectation({ test, loop, shown, found, answers, isRoutine }: TreeExpectation): StepExpectation {
    const around = loop ? termsOf({ slots: [], loop } as unknown as TreeNode, false) : [];
    const host = this.#hostOf([test, ...around]);
    const words = shown.map((part) =>
      typeof part === "string" ? part : this.#described(part, { host, loop })
    );
    const commands = [...new Set(answers.flatMap((answer) => commandsFor(answer, this.#context)))];
    const rules = commands.length > 0 ? [] : answers.flatMap(asOpenRule).slice(0, 1);
    return {
      that: loop
        ? this.printer.inEveryTurn(test, { host, loop })
        : this.printer.selection(test, { host }),
      shown: words.join(""),
      isRoutine,
      found: found && !loop ? this.printer.selection(found, { host }) : undefined,
      commands,
      forms: rules.flatMap((rule) => formsFor(rule, this.#context)),
    };
  }

  /** A term within a sentence, without the conversions that only jq needs. */
  #described(term: Term, place: { host?: number; loop?: Binder }): string {
    if (term.kind === "const") return clip(asText(term.value as Json), 80);
    // The reader knows a step by its `@N`.
    const { query } = mapSelections(this.printer.selection(term, place), (one) => ({
      ...one,
      source: this.#context.nodes.find(({ id }) => id === one.source)?.model.at ?? one.source,
    }));
    const plain = query.replace(/^\. as \$_answer \| /, "").replace(/[.\w$]+ != null and /g, "")
      .replace(/\(([^()]+?) \| (tostring( \| ascii_downcase)?|tonumber|epoch)\)/g, "$1")
      .replace(/\(now \| strflocaltime\("[^"]*"\) \| epoch\)/g, "today");
    return `\`${clip(plain, 160)}\``;
  }
}
