/** The commands that read the records of runs. */
import { RoteError } from "../../base/errors.ts";
import { asText, own, parseJson, stringifyJson } from "../../base/json.ts";
import { clip, oneLine } from "../../base/text.ts";
import type { Failure, Success } from "../../engine/play_scope.ts";
import { reportSteps, stepNodes } from "../../engine/runs/step_reports.ts";
import { LATEST, listRuns, type PastRun, requestIn } from "../../engine/runs/history.ts";
import type { Event, NodeState, State } from "../../engine/scheduler.ts";

import { command, responseNumber } from "./command.ts";
import { duration, table } from "../../base/format.ts";
import { wholeNumber } from "./input.ts";
import { noteCells, sessionCommand, stagesOf } from "./run_notes.ts";
import { rehearsalOf, reportText, shownOutput } from "./run_outcome.ts";
import { SERVER_FLAGS } from "./temporal_flags.ts";
import { cancelCommand, currentRun } from "./temporal_runs.ts";

const WRITES_SHOWN = 50;

export const commands = [
  command({
    name: "run list",
    takes: "[PLAY]",
    summary: "List the runs, newest first, of all Plays and assemblies or of one",
    flags: { limit: { value: "N", help: "How many (20)" } },
    examples: ["rote run list latest-comments"],
    run([play], flags, { home }) {
      const runs = listRuns(home, { play, limit: wholeNumber("limit", flags.limit) ?? 20 }).map(
        entryOf,
      );
      const rows = runs.map((run) => [
        run.run_id,
        oneLine(run.play),
        run.status + (run.rehearsal ? " (rehearsal)" : ""),
        timeOf(run),
      ]);
      return { data: { runs }, text: runs.length > 0 ? table(rows) : "no runs" };
    },
  }),
  command({
    name: "run show",
    takes: "[RUN]",
    summary: "Show the values, steps and writes of a run; by default the latest",
    flags: SERVER_FLAGS,
    examples: ["rote run show latest"],
    async run([id = LATEST], flags, context) {
      const run = await currentRun(id, flags, context);
      const [entry, state, { output, error, withheld }] = [entryOf(run), run.state(), run.ending()];
      const { parameters, given: { labels = {} } } = run;
      const writes = run.responses().filter((note) => note.write && note.kind !== "assumed").map((
        note,
      ) => ({
        id: note.id,
        step: note.node?.slice(1),
        request: requestIn(note),
        outcome: note.outcomeUnknown ? "unknown" : note.problem ? "failed" : "done",
      }));
      const rows = writes.slice(0, WRITES_SHOWN)
        .map(({ id, request, outcome }) => [`@${id}`, outcome, clip(request, 120)]);
      if (writes.length > rows.length) {
        rows.push(["", "", `and ${writes.length - rows.length} more`]);
      }
      const agents = stagesOf(run);
      const lines = [
        `${entry.run_id} of ${oneLine(entry.play)}: ${entry.status} ${timeOf(entry)}`.trim(),
        ...Object.entries({ ...labels, ...parameters })
          .map(([name, value]) => `  ${name} = ${clip(stringifyJson(value), 120)}`),
        stepNodes(state).length > 0 && reportText(state),
        rows.length > 0 && `writes, and processes that may have written:\n${table(rows, "  ")}`,
        entry.rehearsal && withheld && rehearsalOf(withheld),
        agents.text,
        error?.message,
      ];
      const details = {
        parameters,
        labels,
        steps: reportSteps(state),
        writes,
        withheld,
        stages: agents.stages,
      };
      const data = { ...entry, ...details, result: output?.result ?? null, error: error ?? null };
      return { data, text: lines.filter(Boolean).join("\n"), hints: agents.hints };
    },
  }),
  command({
    name: "run events",
    takes: "[RUN]",
    summary: "List the events of a run, in order",
    flags: SERVER_FLAGS,
    examples: ["rote run events latest"],
    async run([id = LATEST], flags, context) {
      const run = await currentRun(id, flags, context);
      const entries = [
        ...run.events().map((event) => ({ event, cells: eventCells(event) })),
        ...run.notes().filter(({ type }) => type !== "message").map((event) => ({
          event,
          cells: noteCells(event),
        })),
      ].sort((a, b) => a.event.number - b.event.number);
      const events = entries.map(({ event }) => event);
      const rows = entries.map(({ event, cells }) => [String(event.number), event.at, ...cells]);
      return { data: { run_id: run.row.id, events }, text: table(rows) };
    },
  }),
  sessionCommand,
  cancelCommand,
  command({
    name: "run output",
    takes: "[RUN] [STEP]",
    summary: "Print what a run printed, or the body of one step or @N of it",
    flags: SERVER_FLAGS,
    examples: ["rote run output latest", "rote run output latest issues"],
    async run([id = LATEST, step], flags, context) {
      const run = await currentRun(id, flags, context);
      if (step !== undefined) {
        const payload = payloadOf(run, step);
        return {
          data: () => ({ run_id: run.row.id, step, body: parseJson(payload) }),
          text: run.row.kind === "play" || !payload.startsWith('"')
            ? payload
            : JSON.parse(payload).replace(/\n$/, ""),
        };
      }
      const { output } = run.ending();
      const text = output ? shownOutput(output, "human") : reportText(run.state());
      return { data: { run_id: run.row.id, result: output?.result ?? null, text }, text };
    },
  }),
];

function entryOf({ row, status, given: { temporal } }: PastRun) {
  const { id, play, entry, digest, started_at, finished_at, rehearsal, kind, tokens } = row;
  return {
    run_id: id,
    kind,
    play,
    path: entry,
    digest,
    status,
    rehearsal: rehearsal === 1,
    started_at,
    finished_at,
    tokens,
    ...temporal &&
      {
        temporal: {
          address: temporal.address,
          namespace: temporal.namespace,
          queue: temporal.queue,
        },
      },
  };
}

function timeOf({ started_at, finished_at }: ReturnType<typeof entryOf>): string {
  return finished_at ? `after ${duration(Date.parse(finished_at) - Date.parse(started_at))}` : "";
}

function eventCells(event: Event): string[] {
  if (event.type === "begun") {
    return [
      "begun",
      "",
      event.nodes.map(({ path }) => path.slice(1)).join(" "),
    ];
  }
  const { path, attempt } = event.node;
  const note = event.type === "expanded"
    ? `into ${event.nodes.length}`
    : event.type === "failed"
    ? (event.handle as Failure).message
    : asText(event.handle);
  const type = event.type === "failed" && event.retry ? "retried" : event.type;
  return [
    type,
    path.slice(1) + (attempt > 1 ? ` (attempt ${attempt})` : ""),
    clip(oneLine(note), 160),
  ];
}

/** A step that failed has a body too, if it got as far as an answer. */
function payloadOf(run: PastRun, step: string): string {
  const state = run.state();
  const handle = (own(state.nodes, `/${step}`) ?? lastRepeatOf(step, state))?.handle as
    | Success
    | Failure
    | null
    | undefined;
  if (handle && "items" in handle) return run.body(handle);
  const response = step.startsWith("@")
    ? responseNumber(step)
    : handle && ("response" in handle ? handle.response : (handle as Failure).details?.response_id);
  const payload = typeof response === "number" ? run.payload(response) : undefined;
  if (payload !== undefined) return payload;
  throw new RoteError("not_found", `${run.row.id} has no body for ${step}`, {
    hint: `rote run show ${run.row.id} lists its steps`,
  });
}

/** The path of a stage within a loop has the number of its repeat, which its identity lacks. */
function lastRepeatOf(identity: string, { nodes }: State): NodeState | undefined {
  return Object.values(nodes).findLast(({ path, status }) =>
    status === "completed" && path.replace(/\/\d+(?=\/\d+-)/, "") === `/${identity}`
  );
}
