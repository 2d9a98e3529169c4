/** One task of a plan: what it is judged by, and how each attempt at it fared. */
import { html } from "hono/html";
import type { CommandRun, Judgment, TaskAttempt } from "../../agents/plans/state.ts";
import { INTEGRATED } from "../../agents/plans/format/plan.ts";
import { RoteError } from "../../base/errors.ts";
import { findRun } from "../../engine/runs/history.ts";
import { badge, bullets, code, codes, type Markup, shown, terms } from "../../views/layout.ts";
import { anchor, detailContent, prose, statusBadge } from "./parts.ts";
import { PlanRecord, stateAfter } from "./plan_rows.ts";
import { followingPart } from "./run_details.ts";
import { link, type PageContent, type PageRequest, wordIn } from "./page.ts";

export function taskPage(request: PageRequest): PageContent {
  const run = findRun(request.home, wordIn(request, "run"));
  const id = wordIn(request, "id");
  const plan = run.row.kind === "plan" ? new PlanRecord(request.home, run) : undefined;
  const whole = id === INTEGRATED && plan?.planState.integrated;
  if (whole) return detailContent("All tasks together", judgmentView(whole.judgment));
  if (!plan?.ids.includes(id)) throw new RoteError("not_found", `${run.row.id} has no task ${id}`);
  const { history, reason } = plan.planState.of(id);
  const task = plan.tasks.get(id);
  const body = html`
    <p class="badges">${statusBadge(plan.stateOf(id))}</p>
    ${reason && prose(reason)}
    ${task && terms({
      Criteria: bullets(task.criteria, (criterion) => prose(criterion)),
      Commands: codes(task.commands),
      After: bullets(task.dependsOn, (other) => html`${shown(plan.titleOf(other))}`),
    })}
    ${history.map(attemptView)}
  `;
  return detailContent(plan.titleOf(id), followingPart(request, run, "task", body));
}

function attemptView({ number, run, worker, summary, changes = [], judgment }: TaskAttempt) {
  return html`
    <h3>${anchor(link("run", { id: run }), `Attempt ${number}`)}</h3>
    ${summary && prose(summary)}
    ${terms({ Worker: code(worker.resolved), Changed: codes(changes.map(({ path }) => path)) })}
    ${judgment && judgmentView(judgment)}
  `;
}

function judgmentView({ verdict, reason, ran, criteria }: Judgment): Markup {
  return terms({
    Verdict: html`${statusBadge(stateAfter(verdict))} ${reason && prose(reason)}`,
    Ran: bullets(ran, commandView),
    Evidence: bullets(criteria, evidenceView),
  });
}

function commandView({ command, exit }: CommandRun): Markup {
  const ending = badge(exit === null ? "timed out" : `exit ${exit}`, exit === 0 ? "good" : "bad");
  return html`${code(command)} ${ending}`;
}

function evidenceView({ verdict, criterion, evidence }: Judgment["criteria"][number]): Markup {
  return html`
    ${statusBadge(stateAfter(verdict))} ${shown(criterion)}
    <div class="quiet">${prose(evidence)}</div>
  `;
}
