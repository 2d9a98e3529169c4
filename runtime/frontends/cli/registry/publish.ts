import { oneLine } from "../../../base/text.ts";
import { chosenRegistry } from "../../../registry/client/logins.ts";
import type { Pushed, PushRequest } from "../../../registry/client/push.ts";
import { RegistryClient } from "../../../registry/client/remote.ts";
import { type Context, type FlagValues, type Outcome, usageError } from "../command.ts";
import { PACK_FLAGS, packageData, packageText } from "../shared/packing.ts";
import { REGISTRY_FLAG } from "./flags.ts";

export const PUSH_FLAGS = {
  private: { help: "Only its owner's tokens can see it, in all its versions" },
  public: { help: "Anyone can see it; the default for a new name" },
  ...PACK_FLAGS,
  ...REGISTRY_FLAG,
} as const;

export async function pushRequestOf(
  owner: string,
  flags: FlagValues<typeof PUSH_FLAGS>,
  home: Context["home"],
): Promise<PushRequest> {
  if (flags.private && flags.public) throw usageError("--private and --public exclude each other");
  const visibility = flags.private ? "private" : flags.public ? "public" : undefined;
  const remote = await RegistryClient.open(home, chosenRegistry(home, flags.registry));
  return { remote, owner, visibility, notKeys: flags["not-a-key"] };
}

export function pushOutcome({ uri, card: { visibility }, packed }: Pushed): Outcome {
  const text = `${uri} is ${oneLine(visibility)}\n${packageText(packed)}`;
  return { data: { uri, visibility, ...packageData(packed) }, text };
}
