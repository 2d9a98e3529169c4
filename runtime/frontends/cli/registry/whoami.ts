import { oneLine } from "../../../base/text.ts";
import { chosenRegistry } from "../../../registry/client/logins.ts";
import { RegistryClient } from "../../../registry/client/remote.ts";
import { command, type Outcome } from "../command.ts";
import { REGISTRY_FLAG } from "./flags.ts";

export default command({
  summary: "Ask the registry whose token this is",
  flags: REGISTRY_FLAG,
  examples: ["rote registry whoami"],
  run: async (_words, flags, { home }) =>
    identity(await RegistryClient.open(home, chosenRegistry(home, flags.registry))),
});

export async function identity(remote: RegistryClient): Promise<Outcome> {
  const { owner, read_only } = remote.isAnonymous
    ? { owner: null, read_only: true }
    : await remote.whoami();
  return {
    data: { registry: remote.url, owner, read_only },
    text: `${oneLine(owner ?? "anonymous")} at ${remote.url}${read_only ? ", to read only" : ""}`,
  };
}
