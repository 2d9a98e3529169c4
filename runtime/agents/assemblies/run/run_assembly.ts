/** Starts a run of an assembly, or goes on with one. */
import { RoteError, unlessMissing } from "../../../base/errors.ts";
import type { Home } from "../../../base/home.ts";
import { mapValues } from "../../../base/json.ts";
import { clip } from "../../../base/text.ts";
import type { NodeFailure } from "../../../engine/play_scope.ts";
import { describeWrite, type PastRun } from "../../../engine/runs/history.ts";
import { RunRecord } from "../../../engine/runs/record.ts";
import type { Assembly, Flow } from "../format/assembly.ts";
import { openTarget } from "../format/target.ts";
import type { InputFile } from "../../stage/brief.ts";
import { admitAssembly, type AssemblyRunOptions, type AssemblyStart } from "./admission.ts";
import type { NodeOutputs } from "./handles.ts";
import type { AssemblyContext, FlowPast } from "./context.ts";
import { type FlowResult, runFlow, subjectOf } from "./run_flow.ts";

export interface AssemblyRunHooks
  extends AssemblyRunOptions, Pick<AssemblyContext, "kinds" | "tokenBudget" | "onProgress"> {
  signal: AbortSignal;
  /** Is told the run's id before its first stage. */
  onStart?(id: string): void;
}

export type AssemblyRun = FlowResult & { tokens: number };

type Target = { assembly: Assembly; flow: Flow };
type Asked = Omit<AssemblyStart, "flow"> & { request: InputFile; labels: Record<string, string> };
type Stored = AssemblyStart & { request: string };

/** Throws, and leaves no record, if it may not start. */
export async function startAssembly(
  target: Target,
  { request, labels, ...chosen }: Asked,
  running: AssemblyRunHooks,
): Promise<AssemblyRun> {
  const [{ assembly, flow }, { gateway: { home, vault }, tokenBudget }] = [target, running];
  if (vault.redactor.bytes(request.bytes) !== request.bytes) {
    const message = "the request holds a secret of the vault, which no model may be given";
    throw new RoteError("usage", message);
  }
  const admitted = await admitAssembly(target, chosen, running);
  const start: Stored = {
    ...chosen,
    slots: mapValues(chosen.slots, (_, name) => admitted.slots[name.toUpperCase()]!.path),
    flow: flow === assembly.flowless ? undefined : flow.name,
    request: request.name,
  };
  using record = RunRecord.create(home, subjectOf(assembly, flow), {
    kind: "assembly",
    given: { start, labels: vault.redactor.value(labels), tokenBudget },
  });
  Deno.writeFileSync(home.prepare(`rote/runs/${record.id}/${request.name}`), request.bytes);
  return await run(target, { record, start, admitted }, running);
}

/** Keeps each stage that was accepted, and each choice that was made. */
export async function resumeAssembly(
  earlier: PastRun,
  { force, ...running }: AssemblyRunHooks & { force: boolean },
): Promise<AssemblyRun> {
  const [{ home }, { id, entry, digest }] = [running.gateway, earlier.row];
  const start = earlier.given.start as Stored;
  const name = start.flow === undefined ? entry : `${entry}/${start.flow}`;
  const target = await openTarget(home, name);
  const admitted = await admitAssembly(target, start, running);
  using record = RunRecord.reopen(home, earlier.row);
  const past = pastOf(earlier);
  if (!force) requireNoWrites(earlier, past);
  if (!force && target.assembly.digest !== digest) {
    throw new RoteError("usage", `cannot resume ${id}: ${target.assembly.name} has changed since`, {
      hint: "--force-resume keeps the outputs of its accepted stages all the same",
    });
  }
  const tokenBudget = running.tokenBudget ?? earlier.given.tokenBudget;
  record.restart(subjectOf(target.assembly, target.flow), { ...earlier.given, tokenBudget });
  return await run(target, { record, start, admitted, past }, { ...running, tokenBudget });
}

async function run(
  { assembly, flow }: Target,
  { record, start, admitted, past }: {
    record: RunRecord;
    start: Stored;
    admitted: Awaited<ReturnType<typeof admitAssembly>>;
    past?: FlowPast;
  },
  running: AssemblyRunHooks,
): Promise<AssemblyRun> {
  const { gateway: { home }, signal } = running;
  const folder = `rote/runs/${record.id}`;
  const context: AssemblyContext = {
    ...running,
    ...admitted,
    assembly,
    record,
    copy: copyOf(assembly, home, `${folder}/assembly`),
    sandbox: admitted.sandbox.setting({ env: { ROTE_RUN_ID: record.id } }),
  };
  running.onStart?.(record.id);
  const { request: name, overrides } = start;
  const request = { name, bytes: Deno.readFileSync(home.path(`${folder}/${name}`)) };
  const call = { flow, record, past, request, overrides, depth: 0, descent: 1, signal };
  const result = await runFlow(context, call);
  // The command's traffic would be charged to the last run to begin, which may be a stage's Play.
  home.accounts.delete("run");
  return { ...result, tokens: record.spend(0) };
}

/** What is run is what was checked, whatever happens to the folder meanwhile. */
function copyOf({ files }: Assembly, home: Home, folder: string): string {
  unlessMissing(() => Deno.removeSync(home.path(folder), { recursive: true }));
  for (const [name, { bytes, executable }] of files) {
    const mode = executable ? 0o700 : 0o600;
    Deno.writeFileSync(home.prepare(`${folder}/${name}`), bytes, { mode });
  }
  return Deno.realPathSync(home.path(folder));
}

function pastOf(earlier: PastRun): FlowPast {
  const past: FlowPast = { completed: new Map(), choices: new Map(), failures: new Map() };
  for (const event of earlier.events()) {
    if (event.type === "completed") {
      past.completed.set(event.node.path, event.handle as NodeOutputs);
    }
    if (event.type === "failed") past.failures.set(event.node.path, event.handle as NodeFailure);
    const chose = event.type === "expanded" && (event.handle as { chose?: string }).chose;
    if (chose) past.choices.set(event.node.path, chose);
  }
  return past;
}

/** A stage starts again from its beginning, and its agent would not know what it had done. */
function requireNoWrites(earlier: PastRun, { completed, choices }: FlowPast): void {
  const writes = earlier.responses()
    .filter(({ write, problem, outcomeUnknown }) =>
      write && (problem === undefined || outcomeUnknown)
    )
    .filter(({ node }) => !completed.has(node) && !choices.has(node))
    .map(describeWrite);
  if (writes.length === 0) return;
  const { id } = earlier.row;
  const lines = [
    `cannot resume ${id}: a stage that would start again has made these writes, or may have`,
    ...writes.map(({ step, request }) => `  ${step}: ${clip(request, 200)}`),
  ];
  throw new RoteError("outcome_unknown", lines.join("\n"), {
    hint: "if they are safe to repeat, add --force-resume",
    details: { run_id: id, writes },
  });
}
