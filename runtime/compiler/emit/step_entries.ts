/** Names the steps, and writes each as the frontmatter has it. */
import { commandsIn, nodesIn } from "../../base/shell_syntax.ts";
import { claimName, wordsOf } from "../../base/text.ts";
import { endpointOf } from "../../plays/format/play.ts";
import { inlineCodeAt, isShell, programOf } from "../../sandbox/scripts.ts";
import { EXPRESSION } from "../../query/references.ts";
import type { BrowserRecord, ProcessRecord } from "../../workspace/trace.ts";
import { arrayAt, asText, type Json } from "../../base/json.ts";
import {
  constant,
  type PlaySelection,
  type RecordedAction,
  type StepExpectation,
} from "../normalize/actions.ts";
import { browserKeys, purposeOfBrowsing } from "../normalize/browser.ts";
import type { OrderedAction } from "../lower/order.ts";
import { copiedEntry } from "../copied_steps.ts";
import type { Templates } from "./templates.ts";

/** What `proc run` allows, which is more than a step would get. */
const RECORDING_MILLISECONDS = 600_000;

export function nameSteps(steps: RecordedAction[]): Map<number, string> {
  const copiedNames = steps.flatMap(({ copied }) => copied?.step.name ?? []);
  const taken = new Set([EXPRESSION, "resource", ...copiedNames]);
  const nameOf = (action: RecordedAction) =>
    action.copied?.step.name ?? claimName(baseNameOf(action), taken);
  return new Map(steps.map((action) => [action.id, nameOf(action)]));
}

export function baseNameOf({ record, copied, ask }: RecordedAction): string {
  if (ask) return wordsOf(ask.name).join("_").replace(/\W/g, "").replace(/^(?![a-z])/, "answer_");
  if (copied) return copied.step.name;
  const name = wordsOf(record.kind === "process" ? processPurpose(record) : actionSubject(record))
    .join("_")
    .replace(/\W/g, "");
  return /^[a-z]/.test(name) ? name : `${record.kind}_${name}`;
}

/** The operation, the Play or the program. */
export function actionSubject(record: RecordedAction["record"]): string {
  if (record.kind === "process") return record.argv[0]!;
  if (record.kind === "browser") return purposeOfBrowsing(record);
  if (record.kind === "step") return record.type;
  return record.kind === "play" ? record.play : record.operation;
}

/** A script's name, a program with its subcommand, or the first command of inline code. */
export function processPurpose({ argv, script }: ProcessRecord): string {
  if (script) return Object.keys(script.texts)[0]!.replace(/\.\w+$/, "");
  const codeAt = inlineCodeAt(argv);
  const first = codeAt !== undefined && isShell(argv) && firstCommandOf(argv[codeAt]!);
  const hasVerb = /^(git|gh|glab|docker|kubectl|npm|cargo|go|aws|gcloud|make|helm)$/.test(
    programOf(argv),
  );
  const verb = hasVerb && /^[a-z][a-z-]+$/.test(argv[1] ?? "") ? [argv[1]] : [];
  return first || [programOf(argv), ...verb].join(" ");
}

function firstCommandOf(code: string): string | undefined {
  return commandsIn(nodesIn(code)).map(([program]) => program!.value)
    .find((word) => /^[a-z][\w-]*$/.test(word) && !/^(set|cd|export)$/.test(word));
}

export function stepEntry(
  action: OrderedAction,
  { names, templates, previous }: {
    names: Map<number, string>;
    templates: Templates;
    previous?: BrowserRecord;
  },
): object {
  const { needs, after, forEach, condition, until } = action;
  const expect = expectEntries(action.expectations ?? [], templates);
  if (action.copied) {
    const entry = copiedEntry(action, templates);
    return expect ? { ...entry, expect: [...arrayAt(entry.expect), ...expect] } : entry;
  }
  const listed = (ids: number[]) => ids.length > 0 ? ids.map((id) => names.get(id)) : undefined;
  const query = until && templates.query(until.query);
  const sourceOf = ({ source }: PlaySelection) => names.get(source) ?? EXPRESSION;
  const control = {
    depends_on: listed(needs),
    after: listed(after),
    for_each: forEach && templates.query(forEach.query),
    for_each_source: forEach && String(needs) !== String(forEach.source)
      ? sourceOf(forEach)
      : undefined,
    // Writes keep the order that they were recorded in.
    max_concurrency: forEach && action.write ? 1 : undefined,
    execution: condition && {
      mode: "deferred",
      condition: {
        compare: {
          left: { step: sourceOf(condition), path: templates.query(condition.query) },
          op: "eq",
          right: true,
        },
      },
    },
    until: until?.timeoutMs ? { query, timeout_ms: until.timeoutMs } : query,
  };
  return { ...workEntry(action, { control, templates, previous }), expect };
}

export function expectEntries(expectations: StepExpectation[], templates: Templates) {
  const entries = expectations.map(({ that, shown, found }) => (
    { that: templates.query(that.query), shown, found: found && templates.query(found.query) }
  ));
  return entries.length > 0 ? entries : undefined;
}

/** `control` has the keys that say when and how often the step is done. */
function workEntry(
  action: OrderedAction,
  { control, templates, previous }: {
    control: object;
    templates: Templates;
    previous?: BrowserRecord;
  },
): object {
  const { record, forEach, ask } = action;
  if (record.kind === "step") {
    const values = ask!.data.map((pieces) => templates.pieces(pieces));
    const taken = new Set<string>();
    const nameOf = (value: Json) =>
      claimName(/^@(?!jq\{)([\w-]+)/.exec(asText(value))?.[1] ?? "item", taken);
    return {
      type: "ask",
      ...control,
      question: templates.pieces([constant(ask!.question)]),
      data: values.length > 0
        ? Object.fromEntries(values.map((value) => [nameOf(value), value]))
        : undefined,
      answer_type: ask!.type === "string" ? undefined : ask!.type,
    };
  }
  if (record.kind === "process") {
    const { secrets, okExit, plainOutput, timeoutMs = RECORDING_MILLISECONDS } = record.template;
    return {
      type: "process.exec",
      read_only: !action.write || undefined,
      ...control,
      ...templates.slots(action.slots, { keepsUnknown: !forEach }),
      secrets: Object.keys(secrets).length > 0 ? secrets : undefined,
      ok_exit: String(okExit) === "0" ? undefined : okExit,
      plain_output: plainOutput,
      timeout_ms: timeoutMs,
    };
  }
  if (record.kind === "browser") {
    const { op, template: { code, secret }, precondition } = record;
    const given = templates.slots(action.slots, { keepsUnknown: true });
    return {
      type: `browser.${op}`,
      ...control,
      ...browserKeys(record, previous),
      precondition,
      code,
      ...given,
      secret,
    };
  }
  const params = action.slots.length > 0 ? templates.slots(action.slots) : undefined;
  if (record.kind === "play") return { type: "play", play: record.target, ...control, params };
  const paging = record.paging ??
    (action.pages?.isFollowed || action.listKey === "all_pages" ? {} : undefined);
  return {
    endpoint: endpointOf(record.adapter),
    method: record.operation,
    ...control,
    all_pages: paging &&
      (paging.items || paging.maxPages
        ? { items: paging.items, max_pages: paging.maxPages }
        : true),
    whole_list: action.listKey === "up_to_size"
      ? action.listKey
      : action.listKey === "whole_list" || undefined,
    ok_status: okStatusOf(action),
    params,
  };
}

/** A loop takes as answers the statuses that any of its turns does. */
function okStatusOf(action: RecordedAction): number[] | undefined {
  const all = [action, ...action.members ?? []].flatMap(({ okStatus = [] }) => okStatus);
  return all.length > 0 ? [...new Set(all)].sort((a, b) => a - b) : undefined;
}
