import { plural } from "../../../../base/text.ts";
import { addressOf } from "../../../../registry/client/pull.ts";
import { command } from "../../command.ts";
import { afterInstall } from "../../shared/next_steps.ts";
import { askYesOrNo } from "../../prompts.ts";
import { REGISTRY_FLAG } from "../flags.ts";

export default command({
  takes: "URI",
  summary: "Create an adapter from a registry; none that is installed is changed",
  flags: {
    as: { value: "ID", help: "Its name here" },
    "base-url": { value: "URL", help: "Use my own instance of the API, and its spec" },
    yes: { short: "y", help: "Approve its host and its spec" },
    ...REGISTRY_FLAG,
  },
  examples: ["rote registry adapter pull acme/gitea --base-url https://git.example.org"],
  async run([target], { as: id, "base-url": baseUrl, yes, registry }, { home, warn, json }) {
    const info = await (await import("../../../../registry/client/pull_adapter.ts")).pullAdapter(
      home,
      {
        address: addressOf(home, target!, { kind: "adapter", registry }),
        id,
        baseUrl,
        approve: (question) => yes || (!json && askYesOrNo(`${question}\nCreate it?`)),
        warn,
      },
    );
    const text = `${info.id}: ${
      plural(info.operations, "operation")
    } at ${info.base_url}, auth ${info.auth}`;
    return { data: info, text, ...afterInstall(info) };
  },
});
