import { VERSION } from "../../../base/version.ts";
import { command } from "../command.ts";

export default command({
  summary: "Print the versions of rote and its Deno",
  examples: ["rote version"],
  run: () => ({
    data: { version: VERSION, deno: Deno.version.deno },
    text: `rote ${VERSION} (deno ${Deno.version.deno})`,
  }),
});
