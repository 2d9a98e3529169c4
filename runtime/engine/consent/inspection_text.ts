/** Words an inspection, for whoever decides whether a Play may run. */
import { table } from "../../base/format.ts";
import { asText, stringifyJson } from "../../base/json.ts";
import { clip, listOf, oneLine } from "../../base/text.ts";
import { isNeeded } from "../../plays/format/parameters.ts";
import type { PlayParameter } from "../../plays/format/play.ts";
import type { Inspection } from "./inspect.ts";

export type InspectionSection = [label: string, lines: string[]];

/** Nothing is cut from what a consent covers, however long it is. */
export function consentLines(found: Inspection): string[] {
  const sections: InspectionSection[] = [
    ...originSections(found),
    ["inputs", inputLines(found, Infinity)],
    ...effectSections(found),
    ["files", [found.path]],
  ];
  return ["run here, as follows:", ...formatSections(sections, Infinity).split("\n")];
}

export function originSections(found: Inspection): InspectionSection[] {
  const { name, version, source, approve } = found;
  if (!source) return [["digest", [approve]]];
  return [
    ["play", [[name, version ?? []].flat().join(" ")]],
    ["from", source.uri ? [source.uri] : []],
    ["publisher", [
      source.key ? [source.owner ?? [], source.key].flat().join(", with the key ") : "unsigned",
    ]],
    ["digest", [approve]],
  ];
}

export function inputLines({ parameters }: Inspection, longest?: number): string[] {
  return table(parameters.map((one) => parameterRow(one, longest))).split("\n").filter(Boolean);
}

export function effectSections(found: Inspection): InspectionSection[] {
  const { adapters, credentials, reads, writes, grants } = found;
  const commands = new Set(found.commands);
  return [
    ["hosts", found.hosts],
    ["adapters", adapters.map(adapterLine)],
    ["credentials", credentials.map(credentialLine)],
    ["tools", found.tools],
    ["commands", [...commands]],
    ["reads", reads.filter((line) => !commands.has(line))],
    ["writes", writes.length > 0 ? writes : ["nothing"]],
    ["sandbox", grants.map(grantLine)],
  ];
}

/** Control characters go, since the Play's author could use them to hide or reorder lines. */
export function formatSections(sections: InspectionSection[], longest = 240): string {
  const shown = (line: string) => clip(line.replace(/[\p{C}\p{Zl}\p{Zp}]+/gu, " "), longest);
  return sections.flatMap(([label, lines]) =>
    lines.map((line, at) =>
      `  ${(at === 0 ? label : "").padEnd("credentials".length)}  ${shown(line)}`.trimEnd()
    )
  ).join("\n");
}

export function parameterRow(parameter: PlayParameter, longest = 60): string[] {
  const { name, type, items, description, choices, example } = parameter;
  const notes = [
    oneLine(description),
    choices && `(${listOf(choices.map((one) => asText(one)), "or")})`,
    example !== undefined && `(such as ${oneLine(asText(example))})`,
  ];
  const fallback = parameter.default === undefined
    ? "optional"
    : `default ${stringifyJson(parameter.default)}`;
  return [
    name,
    items ? `list of ${items}` : type,
    isNeeded(parameter) ? "required" : clip(fallback, longest),
    clip(notes.filter(Boolean).join(" "), 400),
  ];
}

function adapterLine({ name, installed_as: local, new: planned }: Inspection["adapters"][number]) {
  if (planned) {
    const renamed = planned.id === name ? "" : ` as ${planned.id}`;
    const headers = planned.headers ? `, to send ${stringifyJson(planned.headers)}` : "";
    return `${name} (to be created${renamed} from ${planned.spec}${headers})`;
  }
  return local === name ? name : `${name} (${local === null ? "not installed" : `here ${local}`})`;
}

function credentialLine({ name, used_by, present }: Inspection["credentials"][number]): string {
  return `${name}, for ${used_by}${present ? "" : " (not in the vault)"}`;
}

function grantLine({ read, write, net, env, through }: Inspection["grants"][number]): string {
  const parts = Object.entries({ read, write, env }).filter(([, list]) => list.length > 0)
    .map(([key, list]) => `${key} ${list.join(", ")}`);
  const reach = [...parts, net ? "the network, loopback included" : "no network"].join("; ");
  return through ? `${reach}, through ${through}` : reach;
}
