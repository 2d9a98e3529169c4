/** Finds the Play that a name, a path or a URI stands for. Only a URI loads the registry's client. */
import type { Home } from "../base/home.ts";
import { onceEach } from "../base/once.ts";
import type { RunChoices, RunSetting } from "../engine/step_kind.ts";
import type { Play } from "../plays/format/play.ts";
import type { SchemaKit } from "./operation.ts";

/** What a Play's names mean on this machine, and how its pins are held. */
export function bindingInputs({ z }: SchemaKit) {
  const names = z.record(z.string(), z.string());
  return z.strictObject({
    /** Trusts the specs as they were last seen, without asking their sources. */
    offline: z.boolean(),
    /** `compatible` goes on past changes that provably harm nothing. By default, `allow_drift`. */
    allowDrift: z.enum(["none", "compatible"]),
    adapters: names,
    secrets: names,
    profiles: names,
    baseUrls: names,
    approvedDigest: z.string(),
  }).partial();
}

/** Loads a Play by name, path or URI, with all that checking and running it needs. */
export async function openPlay(
  home: Home,
  target: string,
  choices: RunChoices,
): Promise<RunSetting & AsyncDisposable> {
  const [play, { Gateway }] = await Promise.all([
    findPlay(home, target, choices),
    import("../actions/call/gateway.ts"),
  ]);
  const warn = onceEach((message) => choices.warn(gateway.vault.redactor.text(message)));
  const gateway = await Gateway.open(home, { warn, signal: choices.signal });
  for (const warning of play.warnings) warn(`${play.name}: ${warning}`);
  return {
    ...choices,
    warn,
    play,
    gateway,
    [Symbol.asyncDispose]: () => gateway[Symbol.asyncDispose](),
  };
}

type Fetching = Pick<RunChoices, "warn" | "offline">;

/** Loads a Play, after fetching it if it is elsewhere. */
export async function findPlay(home: Home, target: string, choices: Fetching): Promise<Play> {
  const { loadPlay } = await import("../plays/library/load.ts");
  return loadPlay(home, await locate(home, target, choices));
}

async function locate(home: Home, target: string, choices: Fetching): Promise<string> {
  if (!/[/:]|\.(tgz|gz)$/i.test(target)) return target;
  const { SCRIPT_FILE, ownPlay } = await import("../plays/library/names.ts");
  const own = await ownPlay(home, target.includes("/") ? target : `./${target}`);
  if (own !== undefined && SCRIPT_FILE.test(own)) return target;
  const { fetchPlay } = await import("../registry/client/resolve.ts");
  return await fetchPlay(home, target, { ...choices, file: own }) ?? target;
}
