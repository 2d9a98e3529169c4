/** What a run does about drift: whether it goes on, and if not, what it tells the user to do. */
import { shellQuote } from "../base/text.ts";
import { areCompatible, type ContractChange } from "../contracts/levels.ts";
import type { RunSetting } from "./step_kind.ts";

export function allowsDrift({ allowDrift, gateway }: RunSetting, all: ContractChange[]): boolean {
  return (allowDrift ?? gateway.config.allow_drift) === "compatible" && areCompatible(all);
}

/** The command that pins the Play again. It names the Play by path, since two can share a name. */
export function blessCommand({ play, adapters = {} }: RunSetting): string {
  const flags = Object.entries(adapters).flatMap((pair) => ["--adapter", pair.join("=")]);
  return ["rote", "play", "bless", play.entry, ...flags].map(shellQuote).join(" ");
}

export function driftHint(setting: RunSetting, changes: ContractChange[]): string {
  const bless = `${blessCommand(setting)} pins the API as it is now`;
  return areCompatible(changes)
    ? `every change is compatible: --allow-drift=compatible runs it, and ${bless}`
    : `mend the Play if these changes touch it, or record and compile it again; ${bless}`;
}
