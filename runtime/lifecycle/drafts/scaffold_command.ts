/** Works out the command that turns a pending Play into a real one. */
import { RoteError } from "../../base/errors.ts";
import { shellQuote } from "../../base/text.ts";
import type { CompileReport } from "../../compiler/report.ts";
import { endpointOf } from "../../plays/format/play.ts";
import { overPayload } from "../../query/envelope.ts";
import { tryQuery } from "../../workspace/querying.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { buildPlay, type CompileRequest } from "../compile/compile_play.ts";
import { readReplayedPlay } from "../replay/replayed_play.ts";
import { type Pending, workIn } from "./pending.ts";

type Warn = (message: string) => void;

/** `report` is that of the Play which the command would make, if the trace compiles. */
export async function scaffoldCommand(workspace: Workspace, pending: Pending, warn: Warn) {
  const { name, description, adapters, response_path: path } = pending;
  const result = path === null ? undefined : await resultAt(workspace, path, warn);
  const { params, report } = await proposeParameters(workspace, { name, result }, warn);
  const text = [
    ...["rote", "play", "template", "create", "--name", name],
    ...adapters.flatMap((adapter) => ["--adapter", endpointOf(adapter)]),
    ...["--workspace", workspace.name],
    ...description === null ? [] : [`--description=${description}`],
    ...params.flatMap((input) => ["--param", input]),
    ...result ? ["--result", `@${result.id} ${result.query}`] : [],
  ].map(shellQuote).join(" ");
  return { text, report };
}

/** The response that the path was last tried on, else the last one, if it finds something there. */
export async function resultAt(workspace: Workspace, query: string, warn: Warn) {
  const work = new Map(workIn(workspace).map((response) => [response.id, response]));
  const tried = workspace.trace().queries.findLast((one) =>
    work.has(one.response) &&
    one.query === overPayload(query, workspace.payload(work.get(one.response)!), false)
  );
  const id = tried?.response ?? [...work.keys()].at(-1);
  if (id === undefined) return undefined;
  const found = await tryQuery(workspace, { id, query }).catch(asRefusal);
  if (!(found instanceof RoteError) && !found.record.isNull) return { id, query };
  warn(`the response path ${query} finds nothing in @${id}, so it will not be the result`);
}

/** The variables that were set by hand and that the compiler accepts as parameters. */
export async function proposeParameters(
  workspace: Workspace,
  options: CompileRequest,
  warn: Warn,
): Promise<{ params: string[]; report?: CompileReport }> {
  if (workIn(workspace).length === 0) return { params: [] };
  const built = await buildPlay(workspace, options).catch(asRefusal);
  // Those of a replayed Play stay anyway, and to name them could change their order.
  const kept = readReplayedPlay(workspace)?.values ?? {};
  const names = workspace.bindings().filter(({ query }) => query === null)
    .map(({ name }) => name).filter((name) => !Object.hasOwn(kept, name));
  if (built instanceof RoteError) {
    warn([`the trace does not compile yet: ${built.message}`, built.hint ?? []].flat().join("\n"));
    return { params: names };
  }
  const lifted = built.report.parameters.filter(({ name }) => names.includes(name));
  // To name a variable would make its value the default, which one that was worked out must not be.
  const isSafe = lifted.every(({ advice, type }) => !advice || type.startsWith("date"));
  return { params: isSafe ? lifted.map(({ name }) => name) : [], report: built.report };
}

function asRefusal(error: unknown): RoteError {
  if (error instanceof RoteError) return error;
  throw error;
}
