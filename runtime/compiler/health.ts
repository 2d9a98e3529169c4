/** Finds what makes a trace hard or impossible to compile. */
import { RoteError } from "../base/errors.ts";
import { asText, canonicalJson, parseJson } from "../base/json.ts";
import { clip, listOf } from "../base/text.ts";
import type { Response } from "../workspace/trace.ts";
import {
  actionKind,
  argumentOf,
  hasRule,
  literalOf,
  type RecordedAction,
} from "./normalize/actions.ts";
import { affinity, FITS } from "./normalize/affinity.ts";
import { isManner } from "./normalize/browser.ts";
import type { Recording } from "./decisions.ts";
import { Expressions } from "./expressions.ts";
import { filter, type FilteredActions, hasSameAnswer } from "./normalize/filter.ts";
import { undeclaredLogins } from "./normalize/logins.ts";
import { isUnlikelyCoincidence, ValueIndex } from "./normalize/value_index.ts";
import { isPlace, isSize } from "./normalize/pages.ts";

const DIRTY_SCORE = 50;
const WEIGHTS = { pasted: 4, overwritten: 25, repeated: 25, outside: 10, undeclared: 10 };
/** What only a system would make up: a UUID, a hash, or a prefix with a random part. */
const OPAQUE =
  /^([a-f\d]{8}-[a-f\d-]{27}|[a-f\d]{16,}|[A-Za-z]{1,12}[_-](?=\w*\d)(?=\w*[A-Za-z])\w{7,})$/;

export interface HealthFinding {
  kind: keyof typeof WEIGHTS;
  /** The `@N` that it is about. */
  ids: number[];
  message: string;
  way_out: string;
  /** Whether the compiler refuses the workspace for it. */
  blocks: boolean;
}

export interface Health {
  /** From 0 to 100. From 50 up, the compiler refuses. */
  score: number;
  findings: HealthFinding[];
}

/** `known` are its actions, if the caller has them: parsing a large response twice would double the memory. */
export function healthOf(recording: Recording, known?: FilteredActions): Health {
  const outside = recording.responses.filter((one) => isOutside(one) && !one.skipped);
  const responses = recording.responses.map((one) =>
    isOutside(one) || ("outcomeUnknown" in one && one.outcomeUnknown)
      ? { ...one, skipped: true }
      : one
  );
  const { actions, repeats } = known ??
    filter({ ...recording, responses }, new Expressions(recording, []));
  const origins = new ValueIndex(actions);
  const findings = [
    ...pastedOrForeign(actions.filter(({ copied }) => !copied), origins),
    ...overwritten(recording, actions, origins),
    ...repeated(actions, responses),
    ...outside.map((one): HealthFinding => ({
      kind: "outside",
      ids: [one.id],
      message: `@${one.id} ${natureOf(one)}, which no step can repeat`,
      way_out: `rote skip @${one.id}`,
      blocks: true,
    })),
    ...undeclared(actions),
    ...undeclaredLogins(recording.responses),
    ...recording.responses.length > 0 ? [] : [{
      kind: "outside" as const,
      ids: [],
      message: "nothing was recorded, so any work was done outside rote",
      way_out: "do it through rote ID_call, rote proc run and rote browse",
      blocks: true,
    }],
  ];
  const weigh = (some: HealthFinding[]) => some.reduce((sum, { kind }) => sum + WEIGHTS[kind], 0);
  const clutter = repeats.size + recording.responses.filter(({ skipped }) => skipped).length;
  const blocking = findings.filter(({ blocks }) => blocks);
  const harmless = findings.filter(({ blocks }) => !blocks);
  const mild = Math.min(DIRTY_SCORE - 1, weigh(harmless) + 2 * clutter);
  const score = blocking.length === 0 ? mild : Math.min(100, DIRTY_SCORE + weigh(blocking) + mild);
  return { score, findings };
}

export function healthError(findings: HealthFinding[]): string {
  if (findings.some(({ blocks }) => blocks)) return "dirty, so the compiler refuses it";
  return findings.length > 0 ? "fit to compile" : "clean";
}

export function requireHealth(recording: Recording, actions: FilteredActions): void {
  const findings = healthOf(recording, actions).findings.filter(({ blocks }) => blocks);
  if (findings.length === 0) return;
  const lines = findings.map(({ message, way_out }) => `${message}\n    way out: ${way_out}`);
  throw new RoteError(
    "cannot_compile",
    [`cannot compile: workspace ${recording.workspace} is dirty`, ...lines].join("\n  "),
    {
      hint: `rote workspace health ${recording.workspace} checks it again`,
      details: { findings: findings.map((one) => ({ ...one })) },
    },
  );
}

function natureOf(outside: Response): string {
  if (outside.kind !== "flow") return "ran in the background";
  return outside.isJudgment
    ? `marks an agent's own work (${outside.request})`
    : "is the work of a script Play";
}

function isOutside(response: Response): boolean {
  if (response.kind === "flow") return response.run === undefined;
  return response.kind === "process" && response.lease !== undefined;
}

function pastedOrForeign(actions: RecordedAction[], origins: ValueIndex): HealthFinding[] {
  const own = new Set<string>();
  return actions.flatMap((action) =>
    action.slots.flatMap((slot): HealthFinding[] => {
      const value = literalOf(slot);
      const text = asText(value ?? "");
      if (
        value === undefined || own.has(text) || isManner(slot, action) || isSize(slot) ||
        isPlace(slot, action)
      ) return [];
      const seen = origins.before(action, value);
      const origin = seen.find((one) =>
        isUnlikelyCoincidence(text) || affinity({ slot, action }, one) >= FITS
      );
      const subject = `@${action.at}.${argumentOf(slot)} is ${clip(text, 60)}`;
      if (seen.length === 0) own.add(text);
      if (origin) {
        const source = origin.document.action.at;
        const way_out =
          `write @${source}{QUERY} in its place; the compiler does so itself if there is no doubt`;
        const message = `${subject}, pasted from @${source}`;
        return [{ kind: "pasted", ids: [action.at, source], message, way_out, blocks: false }];
      }
      if (seen.length > 0 || !OPAQUE.test(text)) return [];
      const way_out = `record the call that gives it, or compile with --param NAME=${text}`;
      const message = `${subject}, an id that nothing in the trace gave`;
      return [{ kind: "outside", ids: [action.at], message, way_out, blocks: false }];
    })
  );
}

/**
 * Finds variables that were set by hand to several values. One whose values all came from a
 * response is a loop, and is fine.
 */
function overwritten(
  { bindings }: Recording,
  actions: RecordedAction[],
  origins: ValueIndex,
): HealthFinding[] {
  const byHand = new Map(
    bindings.filter(({ query }) => query === null).map((one) => [one.id, one]),
  );
  const uses = actions.flatMap((action) =>
    Object.values(action.record.reads.variables).flatMap((id) =>
      byHand.has(id) ? { action, ...byHand.get(id)! } : []
    )
  );
  return [...Map.groupBy(uses, ({ name }) => name)].flatMap(([name, all]) => {
    const values = [...new Set(all.map(({ value }) => value))];
    const wasPasted = all.every(({ action, value }) =>
      origins.before(action, parseJson(value)).length > 0
    );
    if (values.length < 2) return [];
    const stale = all.filter(({ value }) => value !== all.at(-1)!.value).map(({ action }) =>
      `@${action.at}`
    );
    const shown = clip(listOf(values, "and"), 200);
    const earlier = [...new Set(stale)].join(" ");
    return {
      kind: "overwritten" as const,
      ids: all.map(({ action }) => action.at),
      message: `${name} was set again, and used with different values: ${shown}`,
      way_out: `rote skip ${earlier} keeps the last; two inputs need two names`,
      blocks: !wasPasted,
    };
  });
}

/** Finds repeated reads with no write in between, since a write may change the answer. */
function repeated(actions: RecordedAction[], responses: Response[]): HealthFinding[] {
  const writes = responses.filter((one) =>
    one.kind === "batch" ? one.calls.some(({ write }) => write) : "write" in one && one.write
  );
  const reads = actions.filter((action) => !action.write && !hasRule(action));
  const keyOf = (action: RecordedAction) =>
    canonicalJson([
      actionKind(action),
      action.exchanges[0]!.sent,
      "paging" in action.record && action.record.paging,
      writes.findLast(({ id }) => id < action.at)?.id ?? 0,
    ]);
  return [...Map.groupBy(reads, keyOf).values()]
    .filter((same) => same.some((action) => !hasSameAnswer(action, same[0]!)))
    .map((same) => {
      const addresses = same.map(({ at }) => `@${at}`);
      const all = listOf(addresses, "and");
      const earlier = addresses.slice(0, -1).join(" ");
      return {
        kind: "repeated",
        ids: same.map(({ at }) => at),
        message: `${all} asked the same and were told different things, with no write between`,
        way_out: `rote skip ${earlier} keeps the last; --until QUERY records a wait`,
        blocks: true,
      };
    });
}

/** Files that were there before any process of the trace could have made them, and the caller's variables. */
function undeclared(actions: RecordedAction[]): HealthFinding[] {
  const firstWrite =
    actions.find(({ write, record }) => write && record.kind === "process")?.order ??
      Infinity;
  return actions.flatMap(({ at, order, record }) => {
    if (record.kind !== "process") return [];
    const leanings = [
      ...order <= firstWrite
        ? (record.files ?? []).map((file) => `the file ${file}, which the trace did not make`)
        : [],
      ...record.allowed.env.map((name) => `the variable ${name} of the caller's`),
      ...record.untraced ? [record.untraced] : [],
    ];
    return leanings.map((what) => ({
      kind: "undeclared" as const,
      ids: [at],
      message: `@${at} leaned on ${what}`,
      way_out: record.untraced === what
        ? `repeat it with --allow-read, --allow-write, --allow-env or --stdin, then rote skip @${at}`
        : "record how it is made, or make it an input with --param or --env",
      blocks: record.untraced === what,
    }));
  });
}
