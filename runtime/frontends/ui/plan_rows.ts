/** The timeline of a plan: each task, with the attempts at it below. */
import { INTEGRATED, type PlanTask } from "../../agents/plans/format/plan.ts";
import { sourceAt } from "../../agents/plans/format/source.ts";
import { shortTaskId } from "../../agents/plans/report.ts";
import { type PlanEvent, PlanState, type VerifierVerdict } from "../../agents/plans/state.ts";
import { RoteError } from "../../base/errors.ts";
import type { Home } from "../../base/home.ts";
import type { PastRun } from "../../engine/runs/history.ts";
import { endOf } from "../../engine/runs/times.ts";
import type { GraphStep } from "../../views/graph_step.ts";
import type { Bar, TimelineRow } from "../../views/timeline.ts";
import type { Timeline } from "./node_rows.ts";
import { link } from "./page.ts";
import { toneOf } from "./parts.ts";

type Timed = PlanEvent & { at: string };

/** How the events that end an attempt leave it. */
const ENDS: Partial<Record<PlanEvent["type"], string>> = {
  accepted: "accepted",
  abandoned: "interrupted",
  voided: "void",
};

interface AttemptBar {
  run: string;
  from: number;
  to?: number;
  status?: string;
}

/** A plan as its record has it. Whether files have changed since is not looked into. */
export class PlanRecord {
  readonly planState: PlanState;
  /** As they are written now, if that can still be read. */
  readonly tasks: Map<string, PlanTask>;
  readonly #run: PastRun;
  readonly #events: Timed[];

  constructor(home: Home, run: PastRun) {
    this.#run = run;
    this.#events = run.notes() as unknown as Timed[];
    this.planState = new PlanState(this.#events);
    this.tasks = new Map(writtenTasks(home, run).map((task) => [task.id, task]));
  }

  get ids(): string[] {
    const recorded = this.#events.flatMap((event) => "task" in event ? event.task : []);
    return [...new Set([...this.tasks.keys(), ...recorded])];
  }

  stateOf(id: string): string {
    const task = this.tasks.get(id);
    const { state, history } = this.planState.of(id);
    // An agent outside works on with no process of rote's.
    const needsProcess = ["running", "verifying"].includes(state) && !history.at(-1)?.checkout;
    if (needsProcess && this.#run.status !== "running") return "interrupted";
    return task ? this.planState.stateOf(task) : state;
  }

  titleOf(id: string): string {
    return `${shortTaskId(id)} ${this.tasks.get(id)?.title ?? ""}`.trim();
  }

  steps(): GraphStep[] {
    return [...this.tasks.values()].map(({ id, title, dependsOn }) => ({
      name: shortTaskId(id),
      needs: dependsOn.map((other) => shortTaskId(other)),
      action: title,
      marks: [this.stateOf(id)],
      notable: false,
      tone: toneOf(this.stateOf(id)),
      link: this.#linkTo(id),
    }));
  }

  timeline(): Timeline {
    const last = this.#events.at(-1)?.at ?? this.#run.row.started_at;
    const length = this.#timeOf(Math.max(endOf(this.#run, Date.now()) ?? 0, Date.parse(last)));
    const tries = this.#tries();
    const rows = this.ids.flatMap((id) => this.#rowsOf(id, tries.get(id) ?? [], length));
    return { rows: [...rows, ...this.#integratedRows()], length };
  }

  #rowsOf(id: string, tries: AttemptBar[], length: number): TimelineRow[] {
    const state = this.stateOf(id);
    const attempts = tries.map(({ run, from, to = length, status = state }, at): TimelineRow => ({
      name: `attempt ${at + 1}`,
      depth: 1,
      status,
      tone: toneOf(status),
      bars: [{ from, to, tone: toneOf(status) }],
      link: link("run", { id: run }),
      isDetail: false,
    }));
    return [this.#taskRow(id, state, attempts.flatMap(({ bars }) => bars)), ...attempts];
  }

  #integratedRows(): TimelineRow[] {
    const at = this.#events.findLastIndex(({ type }) => type === "integrated");
    const event = this.#events[at];
    if (event?.type !== "integrated") return [];
    const state = stateAfter(event.judgment.verdict);
    const from = this.#timeOf(this.#events[at - 1]!.at);
    const bar = { from, to: this.#timeOf(event.at), tone: toneOf(state) };
    return [this.#taskRow(INTEGRATED, state, [bar])];
  }

  #taskRow(id: string, status: string, bars: Bar[]): TimelineRow {
    const [name, link] = [this.titleOf(id), this.#linkTo(id)];
    return { name, depth: 0, status, tone: toneOf(status), bars, link, isDetail: true };
  }

  #tries(): Map<string, AttemptBar[]> {
    const tries = new Map<string, AttemptBar[]>();
    for (const event of this.#events) {
      if (!("task" in event)) continue;
      const own = tries.getOrInsert(event.task, []);
      const time = this.#timeOf(event.at);
      if (event.type === "dispatched") own.push({ run: event.run, from: time });
      const status = event.type === "judged"
        ? stateAfter(event.judgment.verdict)
        : ENDS[event.type];
      const last = own.at(-1);
      if (status && last) Object.assign(last, { status, to: last.to ?? time });
    }
    return tries;
  }

  #timeOf(moment: string | number): number {
    return new Date(moment).getTime() - Date.parse(this.#run.row.started_at);
  }

  #linkTo(id: string): string {
    return link("task", { run: this.#run.row.id, id });
  }
}

export function stateAfter(verdict: VerifierVerdict): string {
  return `${verdict.toLowerCase()}ed`;
}

function writtenTasks(home: Home, { row }: PastRun): PlanTask[] {
  try {
    return sourceAt(home, row.entry).read().tasks;
  } catch (error) {
    if (!(error instanceof RoteError)) throw error;
    return [];
  }
}
