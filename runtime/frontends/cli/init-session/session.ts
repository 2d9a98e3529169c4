import type { AdapterState } from "../../../adapters/adapter.ts";
import type { Outcome } from "../command.ts";

export function needsNoSession({ id }: AdapterState): Outcome {
  return { data: { adapter: id, session: null, ready: true }, text: `${id} needs no session` };
}

export function sessionState({ id }: AdapterState, session: string, ready: boolean): Outcome {
  return {
    data: { adapter: id, session, ready },
    text: `${id} has ${ready ? "a" : "no"} session for ${session}`,
    status: ready ? 0 : 1,
  };
}
