import { copySdks } from "../../../agent_apps/sdk_copy.ts";
import { command } from "../command.ts";
import { sdkStatus } from "./status.ts";

export default command({
  summary: "Copy the SDKs to lib/sdk in the home, for editors and type checkers",
  examples: ["rote sdk install"],
  run(_words, _flags, { home }) {
    copySdks(home);
    return sdkStatus(home);
  },
});
