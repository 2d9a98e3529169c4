/** The operations on several calls at once. */
import type { CallRequest } from "../actions/call/checked_call.ts";
import { previewInWorkspace } from "../actions/call/workspace_call.ts";
import { ruledRequests } from "../engine/rules/call.ts";
import {
  type CallOptionInput,
  type CallTargetInput,
  LOCAL_CALLS,
  OPTION_KEYS,
  optionInputs,
  optionsOf,
  requestOf,
  targetInputs,
} from "./call.ts";
import { operation, type SchemaKit, type WorkspaceSession } from "./operation.ts";
import { hasRules, type RuleInput, ruleInputs, rulesOf } from "./rules.ts";

function callsInput(kit: SchemaKit) {
  return optionInputs(kit).extend({ calls: kit.z.array(targetInputs(kit)).min(1) });
}

/** Keeps the results of calls to one adapter as one `@N`. */
export const batch = operation({
  name: "batch",
  callers: { cli: "all", script: ["calls", "parallel", ...OPTION_KEYS] },
  workspace: "required",
  input: (kit: SchemaKit) => callsInput(kit).extend({ parallel: kit.z.boolean().optional() }),
  async run(input, session) {
    const options = { ...optionsOf(input, session), parallel: input.parallel };
    const { workspace, calls = LOCAL_CALLS } = session;
    return calls.batch(workspace, await requestsOf(input, session), options);
  },
});

/** Makes calls at the same time, and keeps each as an `@N` of its own. */
export const parallel = operation({
  name: "parallel",
  callers: { cli: "all", script: ["calls", ...OPTION_KEYS] },
  workspace: "required",
  input: callsInput,
  async run(input, session) {
    const options = { ...optionsOf(input, session), parallel: true };
    const { workspace, calls = LOCAL_CALLS } = session;
    return calls.each(workspace, await requestsOf(input, session), options);
  },
});

/** Gives the requests that calls would send, with the secret masked, and sends nothing. */
export const preview = operation({
  name: "preview",
  callers: { cli: "all" },
  workspace: "required",
  input: (kit: SchemaKit) => callsInput(kit).extend(ruleInputs(kit).shape),
  async run(input, session) {
    // A rule has resolved the references already, and substituted text is never scanned again.
    const options = { ...optionsOf(input, session), literal: input.literal || hasRules(input) };
    return previewInWorkspace(session.workspace, await requestsOf(input, session), options);
  },
});

/** A request for each call, or under a rule for each time that it would be made. */
export async function requestsOf(
  input: CallOptionInput & RuleInput & { calls: CallTargetInput[] },
  session: WorkspaceSession,
): Promise<CallRequest[]> {
  const requests = input.calls.map((target) => requestOf(target, input, session));
  const rules = rulesOf(input, session.frontEnd);
  if (!rules) return requests;
  const ruled = requests.map((request) => ruledRequests(session.workspace, request, rules));
  return (await Promise.all(ruled)).flatMap(({ requests }) => requests);
}
