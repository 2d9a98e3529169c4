import { stateOfSdkCopy } from "../../../agent_apps/sdk_copy.ts";
import type { Home } from "../../../base/home.ts";
import { VERSION } from "../../../base/version.ts";
import { command, type Outcome } from "../command.ts";

export default command({
  summary: "Show the SDKs, and whether their copy in the home is current",
  examples: ["rote sdk status"],
  run: (_words, _flags, { home }) => sdkStatus(home),
});

export function sdkStatus(home: Home): Outcome {
  const [copy, path] = [stateOfSdkCopy(home), home.path("lib/sdk")];
  return {
    data: { installed: true, version: VERSION, path, copy },
    text: `the TypeScript and Python SDKs ${VERSION} ship with rote, and Plays always get those\n` +
      `the copy for editors at ${path} is ${copy}`,
    hints: copy === "current" ? [] : ["rote sdk install"],
  };
}
