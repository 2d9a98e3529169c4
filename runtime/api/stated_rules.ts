/** Gives a rule to work that is recorded already, or takes one back. */
import { RoteError } from "../base/errors.ts";
import { describeRule } from "../workspace/descriptions.ts";
import { operation, type SchemaKit } from "./operation.ts";
import { responseQueryOf } from "./rules.ts";

/** Gives the rules that it stored. With none to store, it gives all that the workspace has. */
export const rule = operation({
  name: "rule",
  callers: { cli: "all", library: "all", mcp: "all", stage: "all" },
  workspace: "required",
  input: ({ z }: SchemaKit) =>
    z.strictObject({
      /** The responses that it is about: `3`, `"@3"` or `"@2..@9"`. */
      targets: z.array(z.union([z.int().min(0), z.string()])),
      /** `@N QUERY`, which gives one item for each target. */
      forEach: z.string(),
      /** `@N QUERY`, which was true. */
      if: z.string(),
      /** Each `ARGUMENT=REFERENCE` says where a value came from. */
      bind: z.array(z.string()),
      /** The arguments whose literals belong to the method. */
      constants: z.array(z.string()),
      /** The ids of rules to take back. */
      remove: z.array(z.int()),
    }).partial(),
  async run(input, { workspace, frontEnd }) {
    const { targets = [], bind = [], constants = [], remove = [] } = input;
    const forEach = responseQueryOf("forEach", input.forEach, frontEnd);
    const condition = responseQueryOf("if", input.if, frontEnd);
    const states = Boolean(forEach ?? condition) || bind.length + constants.length > 0;
    if (remove.length > 0 && (states || targets.length > 0)) {
      const hint = "a new rule replaces the one that it contradicts";
      throw new RoteError("usage", "--remove takes only the numbers of rules", { hint });
    }
    if (states) {
      const { stateRules } = await import("../lifecycle/rules/state.ts");
      const request = { targets, forEach, condition, bind, constants };
      const { rules, replaced } = await stateRules(workspace, request);
      return { rules: rules.map(describeRule), replaced };
    }
    if (targets.length > 0) {
      const hint = "give --for-each, --if, --bind or --const";
      throw new RoteError("usage", `there is no rule for ${targets.join(" ")} to store`, { hint });
    }
    if (remove.length > 0) {
      workspace.database.write(() => new Set(remove).forEach((id) => workspace.removeRule(id)));
    }
    return { rules: workspace.rules().map(describeRule), replaced: [] };
  },
});
