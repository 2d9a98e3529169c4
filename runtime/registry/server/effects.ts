/** What a package's Plays and adapters would reach, from what they declare. */
import { isAddress, type Recipe } from "../../adapters/recipe.ts";
import { own } from "../../base/json.ts";
import { commandOf } from "../../plays/format/command_text.ts";
import { readsOwnWords } from "../../plays/format/parameters.ts";
import {
  type PlayDefinition,
  type ProcessStep,
  secretsOf,
  startsProcesses,
} from "../../plays/format/play.ts";
import { toGrant } from "../../sandbox/grant.ts";
import { describeStep, mayWrite, operationLabel } from "../../views/play_steps.ts";

export interface PackageEffects {
  declaredWrites: PlayDefinition["writes"];
  hosts: string[];
  /** Whether a program that it starts may reach any host. */
  network: boolean;
  /** Names only. */
  credentials: string[];
  commands: string[];
  reads: string[];
  writes: string[];
}

/** `calls` has the entries of the Plays that it calls, by the names of its steps. */
export type PackagedPlay = PlayDefinition & { calls: Record<string, string> };

export function effectsOf(plays: PackagedPlay[], adapters: Record<string, Recipe>): PackageEffects {
  const recipes = Object.values(adapters);
  const servers = recipes.flatMap(({ command }) => command ?? []);
  const processes = plays.flatMap(processesOf);
  const declared = plays.flatMap(({ writes }) => writes);
  return {
    declaredWrites: [...new Map(declared.map((one) => [operationLabel(one), one])).values()],
    hosts: distinct(
      recipes.flatMap(({ base_url, spec, hosts = [] }) =>
        [base_url, spec, ...hosts].flatMap(originOf)
      ).concat(
        plays.flatMap(({ browser }) => browser ? [...browser.origins, ...browser.resources] : []),
      ),
    ),
    network: servers.length > 0 || plays.some((play) => reachOf(play)?.net),
    credentials: distinct([
      ...Object.keys(adapters).filter((name) => adapters[name]!.auth !== "none"),
      ...servers.flatMap(({ secrets }) => secrets),
      ...plays.flatMap(({ steps }) => steps).flatMap((step) =>
        "profile" in step && step.profile ? `the browser profile ${step.profile}` : secretsOf(step)
      ),
    ]),
    commands: distinct([
      ...[...servers, ...processes].map(commandOf),
      ...plays.flatMap(({ steps }) => steps).filter(({ kind }) => kind === "agent").map(
        describeStep,
      ),
      ...plays.filter(isScript).map(({ name, body }) => `the ${body} script of ${name}`),
    ]),
    reads: distinct(plays.flatMap(readsOf)),
    writes: distinct(plays.flatMap(writesOf)),
  };
}

export function distinct(items: string[]): string[] {
  return [...new Set(items)];
}

function readsOf(play: PackagedPlay): string[] {
  const open = readsOwnWords(play) ? play.endpoints ?? ["every adapter"] : [];
  return [
    ...play.steps.filter((step) =>
      ["adapter", "browser"].includes(step.kind) && !mayWrite(step, play)
    ).map(describeStep),
    ...open.map((name) => `any read of ${name}`),
    ...(reachOf(play)?.read ?? []).map((path) => `files in ${path}`),
    ...(reachOf(play)?.env ?? []).map((name) => `the variable ${name}`),
  ];
}

function writesOf(play: PackagedPlay): string[] {
  const unknown = play.steps.filter((step) =>
    step.kind === "play"
      ? !own(play.calls, step.name)
      : step.kind !== "adapter" && mayWrite(step, play)
  );
  return [
    ...play.writes.map(operationLabel),
    ...unknown.map((step) => `perhaps: ${describeStep(step)}`),
    ...(reachOf(play)?.write ?? []).map((path) => `files in ${path}`),
    ...play.describedWrites.map((sentence) => `its author says: ${sentence}`),
  ];
}

function reachOf(play: PlayDefinition) {
  const starts = startsProcesses(play) || isScript(play) || play.permissions;
  return starts
    ? toGrant(play.permissions ?? { read: ["the paths among its inputs"], net: true })
    : undefined;
}

function processesOf({ steps }: PlayDefinition): ProcessStep[] {
  return steps.filter((step) => step.kind === "process.exec");
}

function isScript({ body }: PlayDefinition): boolean {
  return body === "shell" || body === "python";
}

function originOf(address: string | null): string[] {
  if (address === null || !isAddress(address)) return [];
  return [URL.parse(address.replace(/^\w+\+/, ""))?.origin ?? address];
}
