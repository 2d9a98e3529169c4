import type { AdapterState } from "../../../adapters/adapter.ts";
import type { Outcome } from "../command.ts";

export function needsNoSession({ id }: AdapterState): Outcome {
  return { data: { adapter: id, session: null, ready: true }, text: `${id} needs no session` };
}

export function sessionState({ id }: AdapterState, session: string, ready: boolean): Outcome {
  const text = `${id} has ${ready ? "a" : "no"} session for ${session}`;
  return { data: { adapter: id, session, ready }, text, status: ready ? 0 : 1 };
}
