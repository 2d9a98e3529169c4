import { installSdk } from "../../../../packages/temporal/src/sdk.ts";
import { command } from "../command.ts";
import { log } from "../terminal.ts";

export default command({
  summary: "Install the optional package that workers, schedules and --temporal need",
  examples: ["rote worker install"],
  async run() {
    const data = await installSdk(() => log("fetching Temporal's SDK with npm\n"));
    const state = data.changed ? "is now installed" : "is installed already";
    return { data, text: `the Temporal package ${state}, in ${data.path}` };
  },
});
