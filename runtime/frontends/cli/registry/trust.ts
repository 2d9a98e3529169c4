import { trustedKeys, trustKey } from "../../../plays/library/publishers.ts";
import { chosenRegistry, registryUrl } from "../../../registry/client/logins.ts";
import { KEY_PATTERN } from "../../../registry/package/signing.ts";
import { command, usageError } from "../command.ts";
import { REGISTRY_FLAG } from "./flags.ts";

export default command({
  takes: "[PUBLISHER] [KEY]",
  summary: "Trust a key for a publisher (an owner, its URL or file:NAME), or list trusted keys",
  flags: { only: { help: "Stop trusting its other keys" }, ...REGISTRY_FLAG },
  examples: [
    "rote registry trust",
    "rote registry trust acme ed25519:11qYAYKxCrfVS_7TyWQHOg7hcvPapiMlrwIaaPcHURo",
  ],
  run([typed, key], { only, registry }, { home }) {
    const scope = typed === undefined || typed.startsWith("file:")
      ? typed
      : typed.includes("/")
      ? registryUrl(typed).replace(/[^/]+$/, (owner) => owner.toLowerCase())
      : `${chosenRegistry(home, registry)}/${typed.toLowerCase()}`;
    if (key !== undefined && !new RegExp(KEY_PATTERN).test(key)) {
      throw usageError("a key is ed25519: and 43 characters, as rote registry key prints it");
    }
    if (key !== undefined) trustKey(home, { scope: scope!, key, only });
    const keys = trustedKeys(home, scope);
    return { data: { keys }, rows: keys.map((row) => [row.scope, row.key]), ifEmpty: "no keys" };
  },
});
