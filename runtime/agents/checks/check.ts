/** The one interface of all that judges an agent's work, and the cycle that applies it. */
import type { RunNote } from "../../engine/runs/store.ts";
import { ending, headAndTail } from "../endings.ts";

const REASON_BYTES = 2048;

/** A rejection goes back to the agent. A block is for a person. */
export type CheckResult = { verdict: "accept" } | { verdict: "reject" | "block"; text: string };

export interface OutputCheck {
  kind: string;
  /** The file that it comes from. */
  file?: string;
  /** Throws if the check itself is broken. */
  judge(): CheckResult | Promise<CheckResult>;
}

export const ACCEPTED: CheckResult = { verdict: "accept" };

export function rejectedIf(text: string | false | undefined): CheckResult {
  return text ? { verdict: "reject", text } : ACCEPTED;
}

/** Runs checks in order, and stops at the first that does not accept. */
export async function judge(
  checks: OutputCheck[],
  note: (note: RunNote) => void,
): Promise<CheckResult> {
  for (const check of checks) {
    const finding = await check.judge();
    note({ type: "check", check: check.kind, file: check.file, ...finding });
    if (finding.verdict !== "accept") return finding;
  }
  return ACCEPTED;
}

/** Attempt, check, and then accept, send back or block. All its uses draw on the same retries. */
export class CheckCycle {
  attempt = 1;

  constructor(private readonly retries: number, private readonly note: (note: RunNote) => void) {
  }

  /** `work` is given the text of the check that sent it back. */
  async until(checks: OutputCheck[], work: (feedback?: string) => Promise<void>): Promise<void> {
    let feedback: string | undefined;
    for (;; this.attempt++) {
      await work(feedback);
      const finding = await judge(checks, this.note);
      if (finding.verdict === "accept") return;
      if (finding.verdict === "block") throw blocked(finding.text);
      if (this.attempt > this.retries) {
        const reason = `attempt ${this.attempt} was its last, and was sent back too`;
        throw ending("exhausted", `${reason}\n${reasonIn(finding.text)}`);
      }
      feedback = finding.text;
    }
  }
}

export function blocked(text: string): Error {
  return ending("blocked", reasonIn(text));
}

export function reasonIn(text: string): string {
  return headAndTail(text.trim(), REASON_BYTES);
}
