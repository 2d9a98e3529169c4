/** What to tell an agent after a call: how to mend it, what it has missed, or a cheaper way. */
import { RoteError } from "../../../base/errors.ts";
import type { Home } from "../../../base/home.ts";
import { type Json, stringifyJson } from "../../../base/json.ts";
import { clip, listOf, oneLine, shellQuote } from "../../../base/text.ts";
import { playsCalling } from "../../../lifecycle/search/coverage.ts";
import { errorStatusesIn, isErrorHead } from "../../../query/http.ts";
import { queryToTry } from "../../../query/preview.ts";
import type { CallRecord, Response } from "../../../workspace/trace.ts";
import type { Workspace } from "../../../workspace/workspace.ts";
import type { Advice } from "../command.ts";

/** Only this many responses are looked at, so that a call costs the same in a large workspace. */
const LOOK_BACK = 12;
const SHOWN_OF_A_FAILURE = 300;
/** A page that has none of these words cannot say that more follow. */
const SIGN_OF_MORE = /"[\w@.]*(next|more|cursor|truncated)\w*"\s*:\s*[^\snf]/i;

export type Call = Response & CallRecord;

/** A call that succeeded, and the responses before it, the newest first. */
export interface CallHistory {
  workspace: Workspace;
  call: Call;
  earlier: Response[];
}

/** The one piece of advice that matters most, if any does. */
export async function adviceAfter(
  workspace: Workspace,
  { id, payload }: { id: number; payload: string },
): Promise<Advice | undefined> {
  try {
    const [call, ...earlier] = workspace.recent(id, LOOK_BACK) as [Call, ...Response[]];
    const unknown = Object.values(call.arguments)
      .find((value) => typeof value === "string" && /^\$[a-z_]\w*$/.test(value));
    if (unknown && !workspace.binding(String(unknown).slice(1))) {
      return { note: `${unknown} is no variable, and was sent as typed`, hints: ["rote ls"] };
    }
    if (call.status === "failed") return { hints: remediesFor(call) };
    const history = { workspace, call, earlier };
    const mayHaveMore = !call.write && !call.paging &&
      (call.more ?? (call.total !== undefined || SIGN_OF_MORE.test(payload)));
    const streak = earlier.slice(0, 2).filter((one) => isSameOperation(one, call));
    const lists = () => import("./list_advice.ts");
    return (mayHaveMore ? (await lists()).pagesAdvice(call, payload) : undefined) ??
      (streak.length < 2 ? await coverageAdvice(workspace.home, call) : undefined) ??
      repeatAdvice(history, payload) ??
      (streak.length === 2 && !call.write ? (await lists()).loopAdvice(history) : undefined);
  } catch (error) {
    // The call was made, so a failure to work out advice must not be reported as its failure.
    if (!(error instanceof RoteError)) throw error;
  }
}

/** Says which answers were errors, since their bodies look like any other. */
export function statusAdvice(response: Response): Advice | undefined {
  const { id, http } = response as Call;
  const [status, ...others] = errorStatusesIn(http);
  if (status === undefined) return undefined;
  if (!Array.isArray(http)) {
    return {
      note: `@${id} is HTTP ${status}, which --if '@${id} $http.status == ${status}' tests`,
    };
  }
  const statuses = [status, ...others].join(" or ");
  return {
    note: `${http.filter(isErrorHead).length} of ${http.length} items gave HTTP ${statuses}`,
    hints: [`rote @${id} '$http[] | select(.status == ${status}) | .item'`],
  };
}

/** Says that a response is a failure, and why. */
export function failureNote(
  response: Exclude<Response, { kind: "probe" }>,
  payload: string,
): string {
  const { id, kind, problem = "an error" } = response;
  if (kind === "play") {
    return `@${id} is a run of ${oneLine(response.play)} that failed: ${problem}`;
  }
  if (kind === "browser") return `@${id} is a browser action that failed: ${problem}`;
  const isSaid = kind !== "call" || payload === "null" || payload.includes(JSON.stringify(problem));
  const said = isSaid ? "" : `: ${clip(oneLine(payload.slice(0, 2000)), 200)}`;
  return `@${id} is a ${kind === "process" ? kind : "call"} that failed with ${problem}${said}`;
}

export function remediesFor(response: Response): string[] {
  if (response.kind === "play") return [`rote run show ${response.run}`];
  if (response.kind === "process") return [`rote @${response.id} .stderr.text -r`];
  if (response.kind !== "call") return [];
  const { id, adapter, operation, problem = "", bytes } = response;
  const status = Number(/^HTTP (\d+)/.exec(problem)?.[1]);
  const isAboutAccess = [401, 403, 429].includes(status) || status >= 500;
  return [
    ...bytes > SHOWN_OF_A_FAILURE ? [`rote @${id} 'tojson[:2000]' -r`] : [],
    ...isAboutAccess ? [] : [`rote ${adapter}_probe ${shellQuote(operation)}`],
    ...status === 400 || status === 422 ? [] : [`rote adapter info ${adapter}`],
  ];
}

export function isSameOperation(one: Response, { adapter, operation }: Call): one is Call {
  return one.kind === "call" && one.status === "completed" && one.adapter === adapter &&
    one.operation === operation;
}

export async function coverageAdvice(
  home: Home,
  call: Pick<Call, "adapter" | "operation">,
): Promise<Advice | undefined> {
  const plays = await playsCalling(home, call);
  if (plays.length === 0) return undefined;
  const names = listOf(plays.map(oneLine), "and");
  const noun = plays.length > 1 ? "Plays" : "Play";
  const hints = [`rote play run ${shellQuote(plays[0]!)} --help`];
  return { note: `${call.operation} is covered by the released ${noun} ${names}`, hints };
}

function repeatAdvice(
  { workspace, call, earlier }: CallHistory,
  payload: string,
): Advice | undefined {
  const sent = stringifyJson(call.arguments);
  const lastWrite = earlier.find((one) => "write" in one && one.write)?.id ?? 0;
  const same = earlier.find((one) =>
    one.id > lastWrite && isSameOperation(one, call) && one.bytes === call.bytes &&
    stringifyJson(one.arguments) === sent
  );
  if (call.write || !same || workspace.payload(same) !== payload) return undefined;
  return {
    note: `@${same.id} held this already, and a query reads it again with no call`,
    hints: [`rote @${same.id} ${shellQuote(queryToTry(JSON.parse(payload) as Json))}`],
  };
}
