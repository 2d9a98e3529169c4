import { plural } from "../../../../base/text.ts";
import { addressOf } from "../../../../registry/client/pull.ts";
import { pullAdapter } from "../../../../registry/client/pull_adapter.ts";
import { command } from "../../command.ts";
import { askYesOrNo } from "../../prompts.ts";
import { afterInstall } from "../../shared/next_steps.ts";
import { REGISTRY_FLAG } from "../flags.ts";

export default command({
  takes: "URI",
  summary: "Create an adapter from a registry; installed adapters are not changed",
  flags: {
    as: { value: "ID", help: "The name to install it under" },
    "base-url": { value: "URL", help: "Use your own instance of the API, and its spec" },
    yes: { short: "y", help: "Approve its host and its spec" },
    ...REGISTRY_FLAG,
  },
  examples: ["rote registry adapter pull acme/gitea --base-url https://git.example.org"],
  async run([target], { as: id, "base-url": baseUrl, yes, registry }, { home, warn, json }) {
    const info = await pullAdapter(home, {
      address: addressOf(home, target!, { kind: "adapter", registry }),
      id,
      baseUrl,
      approve: (question) => yes || (!json && askYesOrNo(`${question}\nCreate it?`)),
      warn,
    });
    const operations = plural(info.operations, "operation");
    const text = `${info.id}: ${operations} at ${info.base_url}, auth ${info.auth}`;
    return { data: info, text, ...afterInstall(info) };
  },
});
