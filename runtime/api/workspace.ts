/** The operations on a trace itself. */
import { describeRule } from "../workspace/descriptions.ts";
import { setVariables } from "../workspace/querying.ts";
import { operation } from "./operation.ts";

const ANYONE = { cli: "all", library: "all", mcp: "all", stage: "all", script: "all" } as const;

/** Gives the variables as they are stored, with a mark for each credential. */
export const set = operation({
  name: "set",
  callers: ANYONE,
  workspace: "required",
  input: ({ z, jsonObject }) => z.strictObject({ variables: jsonObject }),
  async run({ variables: given }, { home, workspace, frontEnd }) {
    const { sealVariables } = await import("../vault/given_values.ts");
    // A script's home ends with the script, and the run that makes its calls has another key.
    const variables = frontEnd === "script" ? given : await sealVariables(home, given);
    setVariables(workspace, variables);
    return { variables };
  },
});

/** Marks responses as dead ends, which the compiler leaves out. */
export const skip = operation({
  name: "skip",
  callers: ANYONE,
  workspace: "required",
  input: ({ z }) => z.strictObject({ ids: z.array(z.int().min(0)), undo: z.boolean().optional() }),
  run: ({ ids, undo }, { workspace }) => workspace.setSkipped(ids, !undo),
});

export const list = operation({
  name: "list",
  callers: ANYONE,
  workspace: "required",
  input: ({ z }) => z.strictObject({}),
  run: (_input, { workspace }) => ({
    name: workspace.name,
    responses: workspace.responses(),
    bindings: workspace.bindings(),
    rules: workspace.rules().map(describeRule),
  }),
});
