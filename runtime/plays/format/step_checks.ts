/** Checks that the resources of a Play's steps exist and their queries compile, before any step runs. */
import { RoteError } from "../../base/errors.ts";
import type { Home } from "../../base/home.ts";
import { didYouMean } from "../../base/nearest.ts";
import { emptyScope, evaluate } from "../../query/evaluate.ts";
import { splitQuery } from "../../query/references.ts";
import { enclose, withJqRoot } from "../../query/syntax.ts";
import type { Mention } from "./steps.ts";

export async function faultIn(home: Home, mentions: Mention[], files: string[]) {
  const checked = new Map<string, Promise<string | undefined>>();
  for (const mention of mentions) {
    const fault = "resource" in mention
      ? resourceFault(mention.resource, files)
      : await checked.getOrInsertComputed(mention.query, (query) => queryFault(query, home));
    if (fault !== undefined) {
      return `${mention.step ? `steps.${mention.step}` : "expect"}: ${fault}`;
    }
  }
}

function resourceFault(path: string, files: string[]): string | undefined {
  if (files.includes(path)) return undefined;
  const advice = files[0] === "main.ts" ? didYouMean(path, files) : ": only a main.ts has any";
  return `@resource names ${path}, which is no file of its package${advice}`;
}

/** Which variables there are shows only in a run, so here every one exists. */
async function queryFault(query: string, home: Home): Promise<string | undefined> {
  const program = splitQuery(withJqRoot(query), { hasVariable: () => false, hasSource: () => true })
    .map((segment) => segment.kind === "text" ? segment.text : "(null)").join("");
  const hasVariable = (name: string) => name !== "__loc__";
  const scope = { ...emptyScope(home), hasVariable, variable: () => "null" };
  try {
    // A plain path is spared loading jq.
    if (!/^(\.?|(\.[A-Za-z_]\w*|\.?\[\d*\])+)$/.test(program)) {
      await evaluate("null", enclose("empty | (", program, ")"), scope);
    }
  } catch (error) {
    if (!(error instanceof RoteError)) throw error;
    return `${query} is no query: ${error.message.replace(/^cannot run the query .*?\): /, "")}`;
  }
}
