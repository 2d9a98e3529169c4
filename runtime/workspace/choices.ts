/** Which workspace each agent or terminal has chosen, and which was chosen last by anyone. */
import { unlessMissing } from "../base/errors.ts";
import type { Home } from "../base/home.ts";
import { callerIdentities, type CallerIdentity, hasEnded } from "./caller.ts";

const LAST = "rote/current-workspace";
/** Has a file for each caller, with the name of its workspace, or "" once that is removed. */
const CHOICES = "rote/chosen";

export function chooseWorkspace(home: Home, name: string): void {
  for (const caller of callerIdentities()) write(home, { ...caller, name });
  home.writeFile(LAST, `${name}\n`);
}

/**
 * The workspace that this caller chose, else the last that anyone chose. A caller whose workspace
 * was removed gets none, since the last choice may be somebody else's.
 */
export function chosenName(home: Home): string | undefined {
  for (const { id, since } of callerIdentities()) {
    const choice = read(home, id);
    if (choice && (since === undefined || since === choice.since)) return choice.name || undefined;
  }
  return lastName(home);
}

export function withdrawChoicesOf(home: Home, name: string): void {
  for (const choice of allChoices(home)) {
    if (choice.name === name) write(home, { ...choice, name: "" });
  }
  if (lastName(home) === name) unlessMissing(() => Deno.removeSync(home.path(LAST)));
}

/** Forgets the old choices whose workspace or caller is gone. */
export function forgetChoices(home: Home, before: Date): void {
  for (const choice of allChoices(home).filter((one) => !one.name || hasEnded(one))) {
    const path = home.path(`${CHOICES}/${choice.id}`);
    unlessMissing(() => Deno.statSync(path).mtime! < before && Deno.removeSync(path));
  }
}

type Choice = CallerIdentity & { name: string };

function allChoices(home: Home): Choice[] {
  return home.list(CHOICES).filter((id) => !id.endsWith(".tmp"))
    .flatMap((id) => read(home, id) ?? []);
}

function read(home: Home, id: string): Choice | undefined {
  const text = unlessMissing(() => Deno.readTextFileSync(home.path(`${CHOICES}/${id}`)));
  const [name, since] = text?.split("\n") ?? [];
  return name === undefined ? undefined : { id, name, since: since || undefined };
}

function write(home: Home, { id, name, since = "" }: Choice): void {
  home.writeFile(`${CHOICES}/${id}`, `${name}\n${since}\n`);
}

function lastName(home: Home): string | undefined {
  return unlessMissing(() => Deno.readTextFileSync(home.path(LAST)).trim()) || undefined;
}
