import { command } from "../command.ts";
import { sdkFiles, sdkStatus } from "./files.ts";

export default command({
  summary: "Copy the SDKs to lib/sdk in the home, for editors and type checkers",
  examples: ["rote sdk install"],
  run(_words, _flags, { home }) {
    for (const [path, text] of sdkFiles()) home.writeFile(path, text, 0o644);
    return sdkStatus(home);
  },
});
