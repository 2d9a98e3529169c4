/** Works out the command that turns a pending Play into a real one. */
import { RoteError } from "../../base/errors.ts";
import { shellQuote } from "../../base/text.ts";
import { endpointOf } from "../../plays/format/play.ts";
import { overPayload } from "../../query/envelope.ts";
import { tryQuery } from "../../workspace/querying.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { buildPlay, type CompileOptions } from "../compile/compile_play.ts";
import { type Pending, workIn } from "./pending.ts";

type Warn = (message: string) => void;

export async function scaffoldCommand(
  workspace: Workspace,
  pending: Pending,
  warn: Warn,
): Promise<string> {
  const { name, description, adapters, response_path: path } = pending;
  const result = path === null ? undefined : await resultAt(workspace, path, warn);
  const inputs = await inputsOf(workspace, { name, result }, warn);
  return [
    ..."rote play template create --name".split(" "),
    name,
    ...adapters.flatMap((adapter) => ["--adapter", endpointOf(adapter)]),
    "--workspace",
    workspace.name,
    ...description === null ? [] : [`--description=${description}`],
    ...inputs.flatMap((input) => ["--param", input]),
    ...result ? ["--result", `@${result.id} ${result.query}`] : [],
  ].map(shellQuote).join(" ");
}

/** The response that the path was last tried on, else the last one, if it finds something there. */
export async function resultAt(
  workspace: Workspace,
  query: string,
  warn: Warn,
): Promise<CompileOptions["result"]> {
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

/** The variables that were set by hand, as far as the compiler takes them as parameters. */
export async function inputsOf(
  workspace: Workspace,
  options: CompileOptions,
  warn: Warn,
): Promise<string[]> {
  if (workIn(workspace).length === 0) return [];
  const refusalOf = (params: string[]) =>
    buildPlay(workspace, { ...options, params }).then(() => undefined, asRefusal);
  const names = workspace.bindings().filter(({ query }) => query === null).map(({ name }) => name);
  if (!await refusalOf(names)) return names;
  const accepted: string[] = [];
  for (const name of names) if (!await refusalOf([name])) accepted.push(name);
  const refusal = accepted.length === 0 && await refusalOf([]);
  if (!refusal) return accepted;
  warn(
    [`the trace does not compile yet: ${refusal.message}`, refusal.hint ?? []].flat().join("\n"),
  );
  return names;
}

function asRefusal(error: unknown): RoteError {
  if (error instanceof RoteError) return error;
  throw error;
}
