/** The step after installing an adapter, and after making a Play. */
import { clip, listOf, oneLine } from "../../../base/text.ts";
import type { AdapterInfo } from "../../../adapter_admin/manage.ts";
import type { Advice } from "../command.ts";

export function lacksCredential(info: AdapterInfo): boolean {
  return info.auth !== "none" && !info.credential_set;
}

export function afterInstall(info: AdapterInfo & { note?: string }): Advice {
  const setToken = lacksCredential(info) &&
    `it needs a credential, which the user gives with: rote token set ${info.credential}`;
  const note = [info.note, setToken || `rote ${info.id}_probe WORDS finds its operations`];
  return { note: note.filter(Boolean).join("; "), hints: [`rote adapter info ${info.id}`] };
}

/** `literals` are the arguments whose recorded values are neither parameters nor accepted. */
export function beforeRelease(literals: string[]): string {
  if (literals.length === 0) {
    return "try it with two other inputs, then ask the user before a release";
  }
  const names = clip(oneLine(listOf([...new Set(literals)], "and")), 120);
  return `every run sends ${names} as recorded: before a release, make each a parameter ` +
    "(--force --param NAME=VALUE) or accept it (--const NAME)";
}
