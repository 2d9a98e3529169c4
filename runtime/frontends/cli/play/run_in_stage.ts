/** `play run` within a stage, where the Play is out of reach and only its result comes back. */
import type { StagedRun } from "../../../agents/stage/broker.ts";
import { run, type RunInput } from "../../../api/run.ts";
import { asText, parseJson } from "../../../base/json.ts";
import type { Context, Outcome } from "../command.ts";

/** Every flag that was given is in `given`, so that one which a stage may not use is refused. */
export async function runInStage(
  given: Pick<RunInput, "play">,
  context: Context,
): Promise<Outcome> {
  const done: unknown = await context.ask(run, { ...given, cwd: Deno.cwd() });
  const { id, run: run_id, status, payload, error } = done as StagedRun;
  const result = parseJson(payload);
  const text = error ? undefined : asText(result);
  return { data: { id, run_id, status, result }, error, text, note: `the result is @${id}` };
}
