/** The flags that every command which checks a Play shares. They load nothing of the engine. */
import { isDriftAllowance } from "../../../base/config.ts";
import type { RunChoices } from "../../../engine/step_kind.ts";
import { adapterOf } from "../../../plays/format/play.ts";
import { type FlagValues, usageError } from "../command.ts";
import { pairsOf } from "./allow_flags.ts";

/** The flags that say what a Play's names mean on this machine, and how its pins are held. */
export const NAME_FLAGS = {
  adapter: {
    value: "THEIRS=MINE",
    list: true,
    help: "Use your adapter for one that the Play names",
  },
  secret: { value: "THEIRS=MINE", list: true, help: "Use your secret for one that a step names" },
  "browser-profile": {
    value: "THEIRS=MINE",
    list: true,
    help: "Use your browser profile for one that a step names",
  },
  offline: { help: "Do not check the specs at their sources first" },
  "allow-drift": {
    value: "LEVEL",
    help: "compatible runs despite API changes that are provably harmless; none stops at any",
  },
} as const;

export const INSTANCE_FLAGS = {
  "base-url": {
    value: "ADAPTER=URL",
    repeats: true,
    help: "Use your own instance of an API, and its spec",
  },
} as const;

export function choicesOf(
  flags: Partial<FlagValues<typeof NAME_FLAGS & typeof INSTANCE_FLAGS> & { approve: string }>,
): Omit<RunChoices, "warn"> {
  const { adapter = [], secret = [], offline, "allow-drift": allowDrift } = flags;
  if (allowDrift !== undefined && !isDriftAllowance(allowDrift)) {
    const hint = "rote play bless PLAY accepts any other change, after showing it";
    throw usageError(`--allow-drift must be compatible or none, got "${allowDrift}"`, hint);
  }
  const adapters = Object.entries(pairsOf(adapter, "--adapter THEIRS=MINE"))
    .map((pair) => pair.map(adapterOf));
  const secrets = pairsOf(secret, "--secret THEIRS=MINE");
  const instances = Object.entries(pairsOf(flags["base-url"] ?? [], "--base-url ADAPTER=URL"));
  const baseUrls = Object.fromEntries(instances.map(([name, url]) => [adapterOf(name), url]));
  const approvedDigest = flags.approve?.trim().toLowerCase();
  if (approvedDigest !== undefined && !/^sha256:[0-9a-f]{64}$/.test(approvedDigest)) {
    const hint = "rote play inspect PLAY shows its digest";
    throw usageError("--approve takes sha256: and 64 hexadecimal digits", hint);
  }
  return {
    offline,
    allowDrift,
    adapters: Object.fromEntries(adapters),
    secrets,
    profiles: pairsOf(flags["browser-profile"] ?? [], "--browser-profile THEIRS=MINE"),
    baseUrls,
    approvedDigest,
  };
}
