/** Proves rules against the trace, and stores them if all of them hold. Nothing is sent. */
import { RoteError } from "../../base/errors.ts";
import {
  asText,
  canonicalJson,
  type Json,
  mapScalars,
  parseJson,
  stringifyJson,
} from "../../base/json.ts";
import { clip } from "../../base/text.ts";
import { holds } from "../../engine/control/conditions.ts";
import { substitute } from "../../query/evaluate.ts";
import { queryList } from "../../query/iteration.ts";
import { enclose, variablesIn } from "../../query/syntax.ts";
import { refuseSecret } from "../../vault/refuse_secret.ts";
import { workspaceScope } from "../../workspace/scope.ts";
import type { CommandReads, Response, RuleStatement, StatedRule } from "../../workspace/trace.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { pairWithItems } from "./pairing.ts";
import { argumentIn, requestsOf, type TargetRequest, targetsIn } from "./targets.ts";

type ResponseQuery = { id: number; query: string };
type Proved = RuleStatement & { targets: number[] };

export interface RuleRequest {
  targets: (number | string)[];
  forEach?: ResponseQuery;
  condition?: ResponseQuery;
  /** Each is `ARGUMENT=REFERENCE`. Here and in `constants`, `@2.ARGUMENT` names its own target. */
  bind: string[];
  constants: string[];
}

/** What one rule is proved with. */
interface Evidence {
  requests: TargetRequest[];
  scope: ReturnType<typeof workspaceScope>;
  /** The error for a rule that does not fit. */
  refusal(reason: string, hint?: string): RoteError;
}

/** Gives the new rules, and the ids of the earlier ones that they replace in whole or in part. */
export async function stateRules(workspace: Workspace, request: RuleRequest) {
  const { forEach, condition, bind, constants } = request;
  const typed = [forEach?.query, condition?.query, ...bind, ...constants].join("\n");
  await refuseSecret(workspace.home, typed, "a rule");
  const given = targetsIn(workspace, request.targets);
  const proved: (Proved & { reads: CommandReads })[] = [];

  async function prove(flag: string, own: string | undefined, proof: Proof): Promise<void> {
    const targets = own === undefined ? given : targetsIn(workspace, [own]);
    const evidence = evidenceFor(flag, targets, workspace);
    const rule = { ...await proof(evidence), reads: evidence.scope.reads() };
    requireEarlier(rule.reads, evidence, workspace);
    proved.push(rule);
  }

  const spell = ({ id, query }: ResponseQuery) => `@${id} ${query}`;
  if (forEach) await prove(`--for-each ${spell(forEach)}`, undefined, loopProof(forEach));
  if (condition) await prove(`--if ${spell(condition)}`, undefined, conditionProof(condition));
  for (const word of bind) {
    const [, own, argument, reference] = /^(?:(@\d+)\.)?([^=]+)=(.+)$/s.exec(word) ?? [];
    if (reference === undefined) {
      const hint = "rote rule @3 --bind 'id=@1{.items[0].id}'";
      throw new RoteError("usage", `--bind ${word} is not ARGUMENT=REFERENCE`, { hint });
    }
    await prove(`--bind ${word}`, own, bindingProof(argument!, reference));
  }
  for (const word of constants) {
    const [, own, argument] = /^(?:(@\d+)\.)?(.*)$/s.exec(word)!;
    await prove(`--const ${word}`, own, constantProof(argument!));
  }
  return workspace.database.write(() => store(proved, workspace));
}

type Proof = (evidence: Evidence) => Proved | Promise<Proved>;

function evidenceFor(flag: string, targets: Response[], workspace: Workspace): Evidence {
  const [first, said] = [targets[0], clip(flag, 120)];
  if (!first) {
    const hint = "name them first, as in rote rule @2 @3 --for-each '@1 .items[]'";
    throw new RoteError("usage", `${said} does not say which responses it is about`, { hint });
  }
  // A filter such as `.updated > now - 86400` is asked as of when the work was done.
  const scope = Object.assign(workspaceScope(workspace), { now: secondsAt(first) });
  const refusal = (reason: string, hint?: string) =>
    new RoteError("usage", `${said} does not fit the trace: ${reason}`, { hint });
  return { requests: targets.flatMap(requestsOf), scope, refusal };
}

export function secondsAt({ createdAt }: Response): number {
  return Date.parse(createdAt) / 1000;
}

function idsOf(requests: TargetRequest[]): number[] {
  return [...new Set(requests.map(({ id }) => id))];
}

function loopProof({ id: response, query: typed }: ResponseQuery): Proof {
  return async (evidence) => {
    const { requests, scope, refusal } = evidence;
    requireUnruled(evidence, "forEach");
    const [first] = requests as [TargetRequest];
    const other = requests.find(({ operation }) => operation !== first.operation);
    if (other) {
      const alike = idsOf(requests.filter(({ operation }) => operation === first.operation));
      throw refusal(
        `${first.label} is ${first.operation}, and ${other.label} is ${other.operation}`,
        `give each operation a rule of its own, starting with @${alike.join(" @")}`,
      );
    }
    const source = String(response);
    const { payload, query } = scope.open(source, typed);
    const list = await queryList(payload, query, { scope, source, label: `--for-each ${query}` });
    const items = parseJson(list) as Json[];
    const paired = pairWithItems(requests, { items, source: parseJson(payload) });
    if (typeof paired === "string") {
      throw refusal(paired, "the query must give one item for each request, and no other");
    }
    const targets = idsOf(paired);
    const inOrder = targets.flatMap((id) => requests.filter((one) => one.id === id));
    const moved = inOrder.find((one, at) => one !== paired[at]);
    if (!moved) return { kind: "for_each", targets, response, query };
    const hint = "sort the items as the batch has them";
    throw refusal(`${moved.label} is not in the order of the items`, hint);
  };
}

function conditionProof({ id: response, query: typed }: ResponseQuery): Proof {
  return async (evidence) => {
    const { requests, scope, refusal } = evidence;
    requireUnruled(evidence, "condition");
    const { query } = scope.open(String(response), typed);
    const left = { step: String(response), path: typed };
    if (await holds({ compare: { left, op: "eq", right: true } }, scope)) {
      return { kind: "if", targets: idsOf(requests), response, query };
    }
    const hint = "the query must be true of the responses as they were recorded";
    throw refusal(`it is not true, yet ${requests[0]!.label} was done`, hint);
  };
}

function requireUnruled({ requests, refusal }: Evidence, part: "forEach" | "condition"): void {
  for (const { label, rule, isBrowser } of requests) {
    if (isBrowser) {
      throw refusal(`${label} is a browser action, which takes only --bind and --const`);
    }
    if (rule?.[part] || rule?.held === false) {
      throw refusal(`${label} was recorded with ${rule.condition ? "--if" : "--for-each"}`);
    }
  }
}

function bindingProof(argument: string, typed: string): Proof {
  const [, source, query = "."] = /^@(\d+)(?:\s+(.+))?$/s.exec(typed) ?? [];
  const reference = source === undefined ? typed : enclose(`@${source}{`, query, "}");
  return async ({ requests, scope, refusal }) => {
    const sent = requests.map((one) => ({ ...one, ...argumentIn(one, argument) }));
    const value = await substitute(reference, scope);
    const { variables, selections } = scope.reads();
    const unknown = variablesIn(asText(value)).find((name) => reference.includes(`$${name}`));
    const hint = unknown && `$${unknown} is no variable: rote set ${unknown}=VALUE makes it one`;
    if (Object.keys(variables).length + selections.length === 0) {
      throw refusal("it reads no response and no variable", hint ?? "--const keeps a literal");
    }
    for (const { label, values } of sent) {
      if (values.length === 0) throw refusal(`${label} sent nothing`);
      const at = values.findIndex((one) => !isSame(one, value));
      if (at < 0) continue;
      throw refusal(`it gives ${shown(value)}, and ${label} sent ${shown(values[at])}`, hint);
    }
    return { kind: "bind", targets: idsOf(requests), argument, reference };
  };
}

function constantProof(argument: string): Proof {
  return ({ requests, refusal }) => {
    for (const request of requests) {
      const { typed, values } = argumentIn(request, argument);
      if (values.every((value) => isSame(typed, value))) continue;
      const how = typed === undefined ? "within a reference" : `as ${shown(typed)}`;
      throw refusal(`${request.label} was given ${argument} ${how}, which is no literal`);
    }
    return { kind: "const", targets: idsOf(requests), argument };
  };
}

/** An operation's schema turns "7" into 7, so the two are one value here. */
function isSame(a: Json | undefined, b: Json | undefined): boolean {
  const [left, right] = [a, b].map((one) =>
    one === undefined ? undefined : canonicalJson(mapScalars(one, asText))
  );
  return left === right;
}

function shown(value: Json | undefined): string {
  return value === undefined ? "nothing" : clip(stringifyJson(value), 200);
}

/** A step can wait only for what came before it, also where it reads that through a variable. */
function requireEarlier(reads: CommandReads, evidence: Evidence, workspace: Workspace): void {
  const { bindings, queries } = workspace.trace();
  const sourcesOf = ({ variables, selections }: CommandReads): number[] => [
    ...selections.map(({ response }) => response),
    ...Object.values(variables).flatMap((binding) => {
      const saved = bindings.find(({ id }) => id === binding)!.query;
      const origin = queries.find(({ id }) => id === saved);
      return origin ? [origin.response, ...sourcesOf(origin.reads)] : [];
    }),
  ];
  const first = evidence.requests[0]!.id;
  for (const id of sourcesOf(reads)) {
    if (id >= first) throw evidence.refusal(`it reads @${id}, which did not come before @${first}`);
    if (!workspace.response(id).skipped) continue;
    const hint = `rote skip --undo @${id} brings it back`;
    throw evidence.refusal(`it reads @${id}, which is skipped`, hint);
  }
}

function store(proved: (Proved & { reads: CommandReads })[], workspace: Workspace) {
  // `--bind` and `--const` both say where an argument comes from, so one replaces the other.
  const subjectOf = (rule: Proved) => "argument" in rule ? `.${rule.argument}` : rule.kind;
  const [added, replaced] = [[] as number[], new Set<number>()];
  for (const rule of proved) {
    for (const earlier of workspace.rules().filter((one) => subjectOf(one) === subjectOf(rule))) {
      const targets = earlier.targets.filter((id) => !rule.targets.includes(id));
      if (targets.length === earlier.targets.length) continue;
      replaced.add(earlier.id);
      // A loop was proved for all its targets together.
      if (targets.length === 0 || earlier.kind === "for_each") workspace.removeRule(earlier.id);
      else workspace.storeRule({ ...earlier, targets });
    }
    added.push(workspace.storeRule(rule));
  }
  const rules: StatedRule[] = workspace.rules().filter(({ id }) => added.includes(id));
  return { rules, replaced: [...replaced] };
}
