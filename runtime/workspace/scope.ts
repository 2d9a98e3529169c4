import { RoteError } from "../base/errors.ts";
import { emptyScope, type ReferenceScope } from "../query/evaluate.ts";
import { overPayload } from "../query/envelope.ts";
import type { OpenVault } from "../vault/open_vault.ts";
import { queryInputOf } from "./query_input.ts";
import type { CommandReads } from "./trace.ts";
import type { Workspace } from "./workspace.ts";

export function isResponseNumber(source: string): boolean {
  return /^\d+$/.test(source);
}

/** Lets references read a workspace, and notes each thing that they read. */
export function workspaceScope(workspace: Workspace): ReferenceScope & { reads(): CommandReads } {
  const variables = new Map<string, { id: number; value: string }>();
  const selections: CommandReads["selections"] = [];
  let vault: Promise<OpenVault> | undefined;
  const scope: ReferenceScope & { reads(): CommandReads } = {
    hasVariable: (name) => workspace.binding(name) !== undefined,
    hasSource: isResponseNumber,
    variable(name) {
      return variables.getOrInsertComputed(name, () => workspace.binding(name)!).value;
    },
    open(source, typed) {
      const response = workspace.response(Number(source));
      const unusable = (reason: string, hint?: string) =>
        new RoteError("usage", `cannot use @${source}: ${reason}`, { hint });
      if (response.status === "failed" && !("failedByStatus" in response)) {
        throw unusable(`it failed with ${response.problem}`, "refer to a response that succeeded");
      }
      const payload = workspace.payload(response);
      const query = overPayload(typed, payload, false);
      if (!selections.some((one) => one.response === response.id && one.typed === typed)) {
        selections.push({ response: response.id, typed, query });
      }
      return { payload, query };
    },
    wasSkipped(source) {
      const response = workspace.response(Number(source));
      return "rule" in response && response.rule?.held === false;
    },
    inputOf: (source) => queryInputOf(Number(source), workspace, scope),
    timeLimit: emptyScope(workspace.home).timeLimit,
    async openMarks(marks) {
      vault ??= import("../vault/vault.ts").then(({ Vault }) => new Vault(workspace.home).open());
      return (await vault).sealer.openMarks(marks);
    },
    reads: () => ({
      variables: Object.fromEntries([...variables].map(([name, { id }]) => [name, id])),
      selections,
    }),
  };
  return scope;
}
