/** The files that each entry hands to the next. */
import type { FlowEntry, Stage } from "./assembly.ts";
import type { FaultCollector } from "./faults.ts";

export interface InputName {
  stem: string;
  extension: string;
}

/** An entry with all that its `$INPUT` may hold. */
interface EntryWithInput {
  entry: FlowEntry;
  input: InputName[];
}

export const REQUEST: InputName[] = [{ stem: "request", extension: "txt" }];

function extensionOf(stage: Stage): string {
  return stage.schema?.kind ?? "txt";
}

/** After a choice, only one of these is there. */
export function possibleOutputs(entry: FlowEntry): InputName[] {
  const named = (stem: string, last: FlowEntry | undefined) =>
    [...new Set(last ? possibleOutputs(last).map(({ extension }) => extension) : [])]
      .map((extension) => ({ stem, extension }));
  switch (entry.type) {
    case "STAGE":
      return [{ stem: entry.name, extension: extensionOf(entry) }];
    case "SEQUENCE":
    case "LOOP":
      return named(entry.name, entry.entries.at(-1));
    case "PARALLEL":
      return entry.branches.flatMap((branch) => named(branch.name, branch));
    case "CHOOSE":
      return entry.alternatives.flatMap((alternative) => named(alternative.name, alternative));
    case "FANOUT": {
      const last = entry.subflow.entries.at(-1);
      return named("<item>", last?.type === "STAGE" ? last : undefined);
    }
  }
}

/** Every entry at any depth, in the order of execution, a container before what it holds. */
export function place(entries: FlowEntry[], input: InputName[] = REQUEST): EntryWithInput[] {
  return entries.flatMap((entry, at) => {
    const received = at === 0 ? input : possibleOutputs(entries[at - 1]!);
    return [{ entry, input: received }, ...placeWithin(entry, received)];
  });
}

function placeWithin(entry: FlowEntry, input: InputName[]): EntryWithInput[] {
  switch (entry.type) {
    case "SEQUENCE":
      return place(entry.entries, input);
    case "LOOP":
      return place(entry.entries, [...input, ...fedBack(entry)]);
    case "PARALLEL":
      return entry.branches.flatMap((branch) => place([branch], input));
    case "CHOOSE":
      return entry.alternatives.flatMap((alternative) => place([alternative], input));
    default:
      return [];
  }
}

/** What a loop gives its own first entry, from the second repeat on. */
function fedBack(entry: FlowEntry): InputName[] {
  const last = entry.type === "LOOP" && entry.repeat > 1 ? entry.entries.at(-1) : undefined;
  return last?.type === "STAGE" ? possibleOutputs(last) : [];
}

/** `entries` is the root sequence of a flow. */
export function checkHandoffs(entries: FlowEntry[], report: FaultCollector): void {
  for (const { entry, input } of place(entries)) {
    for (const { stem } of fedBack(entry)) {
      if (!input.some((one) => one.stem === stem)) continue;
      const message = `the loop's input and its last stage are both named ${stem}; rename one`;
      report.add("input-collision", entry.path.replace(/\/[^/]+$/, ""), message);
    }
  }
  for (const [at, { type, path }] of entries.entries()) {
    if (type !== "FANOUT") continue;
    const [before, after] = [entries[at - 1], entries[at + 1]];
    if (before?.type !== "STAGE" || extensionOf(before) !== "json") {
      report.add("value-invalid", path, "its items must come from a stage with a schema.json");
    }
    if (after && after.type !== "STAGE") {
      report.add("value-invalid", path, `a stage must follow it, not a ${after.type}`);
    }
  }
}
