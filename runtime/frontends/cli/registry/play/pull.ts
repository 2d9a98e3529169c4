import { shellQuote } from "../../../../base/text.ts";
import { loadPlay } from "../../../../plays/library/load.ts";
import { listPull, pulledEntryPath, uriOf } from "../../../../plays/library/pulls.ts";
import { addressOf, pullPlay } from "../../../../registry/client/pull.ts";
import { command } from "../../command.ts";
import { REGISTRY_FLAG } from "../flags.ts";

export default command({
  takes: "URI",
  summary: "Fetch and verify a Play, so that searches find it; its first run asks for consent",
  flags: REGISTRY_FLAG,
  examples: ["rote registry play pull acme/latest-comments@1.2.0"],
  async run([target], { registry }, { home, warn }) {
    const address = addressOf(home, target!, { kind: "play", registry });
    const pull = await pullPlay(home, address, { warn });
    const { entry: path, package: around } = await loadPlay(home, home.path(pulledEntryPath(pull)));
    listPull(home, pull.digest);
    const [uri, { name, version, digest }] = [uriOf(pull), pull];
    return {
      data: { uri, name, version, digest, key: around!.manifest.key, path },
      text: `pulled ${uri}\n${digest}`,
      hints: [`rote play inspect ${shellQuote(uri)}`],
    };
  },
});
