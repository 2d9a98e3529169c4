/** The `effects` of a card: those of a package's Plays, and what its adapters would reach. */
import { isAddress, type Recipe } from "../../adapters/recipe.ts";
import { own } from "../../base/json.ts";
import { distinct, listEffects, type PlayEffects } from "../../engine/consent/effects.ts";
import { describeStep } from "../../engine/consent/step_text.ts";
import { commandOf } from "../../plays/format/command_text.ts";
import { type PlayDefinition, secretsOf } from "../../plays/format/play.ts";

export interface PackageEffects extends Omit<PlayEffects, "grant"> {
  declaredWrites: PlayDefinition["writes"];
  hosts: string[];
  /** Whether a program that it starts may reach any host. */
  network: boolean;
  /** Names only. */
  credentials: string[];
}

/** `calls` has the entries of the Plays that it calls, by the names of its steps. */
type PackagedPlay = PlayDefinition & { calls: Record<string, string> };

export function packageEffects(
  plays: PackagedPlay[],
  adapters: Record<string, Recipe>,
): PackageEffects {
  const recipes = Object.values(adapters);
  const servers = recipes.flatMap(({ command }) => command ?? []);
  const addresses = recipes.flatMap(({ base_url, spec, hosts = [] }) => [base_url, spec, ...hosts]);
  const effects = plays.map((play) => listEffects(play, { isPackaged: true }));
  const notEnclosed = plays.flatMap(({ steps, calls }) =>
    steps.filter(({ kind, name }) => kind === "play" && !own(calls, name))
  );
  return {
    declaredWrites: distinct(plays.flatMap(({ writes }) => writes)),
    hosts: distinct([
      ...addresses.flatMap(originOf),
      ...plays.flatMap(({ browser }) => Object.values(browser ?? {}).flat()),
    ]),
    network: servers.length > 0 || effects.some(({ grant }) => grant?.net),
    credentials: distinct([
      ...Object.keys(adapters).filter((name) => adapters[name]!.auth !== "none"),
      ...servers.flatMap(({ secrets }) => secrets),
      ...plays.flatMap(({ steps }) => steps).flatMap((step) => [
        ...secretsOf(step),
        ...step.kind === "browser" && step.profile ? [`the browser profile ${step.profile}`] : [],
      ]),
    ]),
    commands: distinct([...servers.map(commandOf), ...effects.flatMap(({ commands }) => commands)]),
    // A card has no field for a grant, so what that lets a process read is listed here.
    reads: distinct(effects.flatMap(({ reads, commands, grant }) => [
      ...reads.filter((line) => !commands.includes(line)),
      ...(grant?.read ?? []).map((path) => `files in ${path}`),
      ...(grant?.env ?? []).map((name) => `the variable ${name}`),
    ])),
    writes: distinct([
      ...effects.flatMap(({ writes }) => writes),
      ...notEnclosed.map((step) => `perhaps: ${describeStep(step)}`),
    ]),
  };
}

function originOf(address: string | null): string[] {
  if (address === null || !isAddress(address)) return [];
  return [URL.parse(address.replace(/^\w+\+/, ""))?.origin ?? address];
}
