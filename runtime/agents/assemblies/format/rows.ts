/** Lays a flow out as the rows that `assembly check` shows. */
import { own } from "../../../base/json.ts";
import type { Layer } from "../../options.ts";
import type { Flow, FlowEntry, Inherited } from "./assembly.ts";
import { type InputName, place, possibleOutputs } from "./handoffs.ts";
import { type OptionSources, resolveOptionsIn } from "./resolve.ts";
import { MANIFEST } from "./slots.ts";

type RowOptions = Record<string, { value: string | number | string[]; from: Layer["from"] }>;

export interface Row {
  flow: string;
  stage: string;
  type: Exclude<FlowEntry["type"], "SEQUENCE"> | "ASSEMBLY";
  input?: string[];
  output?: string;
  files?: string[];
  skills?: string[];
  subflows?: string[];
  workdir?: string;
  play?: string;
  scope?: string[];
  repeat?: number;
  width?: number;
  alternatives?: string[];
  items?: string;
  subflow?: string;
  max_items?: number;
  options?: RowOptions;
}

export function rowsOf(flow: Flow, setting: OptionSources): Row[] {
  return place(flow.entries).flatMap(({ entry, input }) => {
    if (entry.type === "SEQUENCE") return [];
    const options = "layers" in entry ? optionsOf(entry.layers, setting) : undefined;
    const row = { flow: flow.name, stage: entry.identity, type: entry.type };
    return { ...row, ...detailsOf(entry, input.map(fileName)), options };
  });
}

function detailsOf(entry: Exclude<FlowEntry, { type: "SEQUENCE" }>, input: string[]): Partial<Row> {
  const [output] = possibleOutputs(entry).map(fileName);
  switch (entry.type) {
    case "STAGE": {
      const { files, workdir, play } = entry;
      const { skills, subflows } = reachOf(entry);
      return entry.path === MANIFEST
        ? { type: "ASSEMBLY", input, output, files, skills, scope: subflows }
        : { input, output, files, skills, subflows, workdir, play };
    }
    case "LOOP":
      return { repeat: entry.repeat };
    case "PARALLEL":
      return { width: entry.width };
    case "CHOOSE":
      return { input, alternatives: namesOf(entry.alternatives), ...reachOf(entry) };
    case "FANOUT": {
      const { items, subflow, width, maxItems } = entry;
      return { items, subflow: subflow.name, width, max_items: maxItems, input, output };
    }
  }
}

function reachOf({ skills, subflows }: Inherited): Pick<Row, "skills" | "subflows"> {
  return { skills: namesOf(skills), subflows: namesOf(subflows) };
}

function namesOf(named: { name: string }[]): string[] | undefined {
  return named.length > 0 ? named.map(({ name }) => name) : undefined;
}

function fileName({ stem, extension }: InputName): string {
  return `${stem}.${extension}`;
}

/** The fields of an intelligence are labelled as its name is. */
function optionsOf(layers: Layer[], setting: OptionSources): RowOptions {
  const { intelligence, ...others } = resolveOptionsIn(layers, setting);
  const row = own(setting.config.intelligences, intelligence.value) ?? {};
  const fields = Object.entries(row).filter(([key]) => key !== "permissions")
    .map(([key, value]) => [key, { value, from: intelligence.from }]);
  return { intelligence, ...Object.fromEntries(fields), ...others };
}
