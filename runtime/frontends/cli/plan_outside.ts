/** The commands with which an agent does a plan's work itself, where no model is configured. */
import { giveVerdict, nextTurn, submit, type Turn } from "../../agents/plans/external_worker.ts";
import { labelOf } from "../../agents/plans/report.ts";
import { Session } from "../../agents/plans/session.ts";
import { RoteError } from "../../base/errors.ts";
import { shellQuote } from "../../base/text.ts";
import { command, type Context, type FlagValues, type Outcome } from "./command.ts";
import { readText } from "./input.ts";
import { standingOf, unfinished } from "./plan_outcome.ts";
import { SITE_FLAGS, targetOf, withSetting } from "./plan_target.ts";

const FLAGS = {
  plan: { value: "PLAN", help: "Of this plan, and not the last one" },
  ...SITE_FLAGS,
} as const;

export const outsideCommands = [
  command({
    name: "plan next",
    takes: "[PLAN]",
    summary: "Take a plan's next task yourself: prints its brief, and the checkout to work in",
    flags: {
      ...SITE_FLAGS,
      renew: { help: "Give it a new deadline, and rejected or blocked tasks new attempts" },
    },
    examples: ["rote plan next .plans/dates.md"],
    run: ([plan], flags, context) =>
      within({ ...flags, plan }, context, async (session) => {
        if (flags.renew) session.grant({});
        const turn = await nextTurn(session);
        const outcome = outcomeOf(session, turn);
        return turn || outcome.isDone ? outcome : { ...outcome, error: unfinished(session.board) };
      }),
  }),
  command({
    name: "plan submit",
    takes: "TASK [NOTE...]",
    summary: "Hand in the files of a task's checkout; its Touches are checked and its commands run",
    flags: FLAGS,
    examples: ['rote plan submit T1 "dates are parsed in src/date.ts"'],
    run: ([id, ...words], flags, context) =>
      within(flags, context, async (session) => {
        const { task, turn } = await submit(session, id!, words.join(" "));
        return turn ? outcomeOf(session, turn) : judged(session, task.id);
      }),
  }),
  command({
    name: "plan verdict",
    takes: "TASK VERDICT",
    summary: "Judge a task, or integrated, by JSON, @FILE or -; it is recorded as a self-check",
    flags: FLAGS,
    examples: [
      `rote plan verdict T1 '{"criteria":[{"index":1,"verdict":"ACCEPT","evidence":"month 13 throws"}]}'`,
    ],
    async run([id, typed], flags, context) {
      const verdict = typed === "-" || typed!.startsWith("@")
        ? await readText(typed!.replace("@", ""))
        : typed!;
      return within(flags, context, async (session) => {
        const contract = await giveVerdict(session, id!, verdict);
        return judged(session, contract.id);
      });
    },
  }),
];

function within(
  flags: FlagValues<typeof FLAGS>,
  context: Context,
  work: (session: Session) => Promise<Outcome>,
): Promise<Outcome> {
  const target = targetOf(flags.plan, flags, context, { isNew: true });
  return withSetting(flags, context, async (setting) => {
    using session = await Session.open(target.source, target, setting);
    if (!session.board.ledger.limits) session.grant({});
    const outcome = await work(session);
    session.publish();
    return outcome;
  });
}

function outcomeOf({ board, site, start }: Session, turn?: Turn): ReturnType<typeof standingOf> {
  const standing = standingOf(board, { run: site.record.id, start });
  if (!turn) return { ...standing, data: { ...standing.data, next: null } };
  const { action, task: { id, title }, folder, brief } = turn;
  const place = shellQuote(folder);
  const label = labelOf(id);
  const ending = action === "work"
    ? `Work in ${place}, which is a copy: only what is accepted reaches ${start.folder}. Then run rote plan submit ${label} NOTE.`
    : `The files are in ${place}. Give the answer with rote plan verdict ${label} JSON.`;
  return {
    ...standing,
    data: { ...standing.data, next: { action, id, title, folder, brief } },
    text: `${brief}\n\n${ending}`,
    note: undefined,
    hints: [],
  };
}

function judged(session: Session, id: string): Outcome {
  const { board } = session;
  const outcome = { ...outcomeOf(session), hints: board.integrated ? [] : ["rote plan next"] };
  const { state, reason } = board.task(id)
    ? board.ledger.of(id)
    : { state: outcome.isDone ? "accepted" : "not accepted", reason: board.integrated?.reason };
  return state === "accepted" ? outcome : {
    ...outcome,
    error: new RoteError("check_failed", `${labelOf(id)} is ${state}: ${reason}`),
  };
}
