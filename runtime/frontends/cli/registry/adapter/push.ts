import { Gateway } from "../../../../actions/call/gateway.ts";
import { pushAdapter } from "../../../../registry/client/push.ts";
import { command } from "../../command.ts";
import { PUSH_FLAGS, pushOutcome, pushRequestOf } from "../publish.ts";

export default command({
  takes: "ID OWNER",
  summary: "Publish an adapter's spec and settings, without its credential",
  flags: {
    version: { value: "VERSION", help: "By default the next patch, if it has changed" },
    ...PUSH_FLAGS,
  },
  examples: ["rote registry adapter push gitea acme"],
  async run([id, owner], { version, ...flags }, { home, warn }) {
    const request = await pushRequestOf(owner!, flags, home);
    await using gateway = await Gateway.open(home, { warn });
    return pushOutcome(await pushAdapter(gateway, { ...request, id: id!, version }));
  },
});
