import type { Assembly, Flow } from "../../../agents/assemblies/format/assembly.ts";
import { invalidAssembly } from "../../../agents/assemblies/format/faults.ts";
import {
  calledBy,
  intelligenceFaults,
  type OptionSources,
  workdirFaults,
} from "../../../agents/assemblies/format/resolve.ts";
import { type Row, rowsOf } from "../../../agents/assemblies/format/rows.ts";
import { openTarget } from "../../../agents/assemblies/format/target.ts";
import { readModelConfig } from "../../../agents/models/config.ts";
import { table } from "../../../base/format.ts";
import { clip, oneLine } from "../../../base/text.ts";
import { command, type Outcome } from "../command.ts";
import { OPTION_FLAGS, stageOptions } from "../shared/option_flags.ts";

export default command({
  takes: "TARGET",
  summary: "Report every fault of an assembly, or show its stages; calls no model",
  flags: {
    in: { value: "DIR", help: "The folder that a run would work in (the current one)" },
    ...OPTION_FLAGS,
  },
  examples: ["rote assembly check review/change", "rote assembly check ./my-assembly"],
  async run([target], flags, { home }) {
    const overrides = [{ from: "command" as const, options: stageOptions(flags) }];
    const { assembly, flow } = await openTarget(home, target!);
    const setting = { config: readModelConfig(home), overrides };
    const flows = flow === assembly.flowless ? [flow, ...assembly.flows] : [flow];
    const ofModels = flows.flatMap((one) => intelligenceFaults(one, setting));
    const faults = [...ofModels, ...workdirFaults(flow, flags.in ?? ".")];
    if (faults.length > 0) throw invalidAssembly(faults);
    return describe(assembly, flows, setting);
  },
});

/** The first of `flows` is the target. */
function describe(assembly: Assembly, flows: Flow[], setting: OptionSources): Outcome {
  const sectionOf = (flow: Flow, overrides: OptionSources["overrides"]) => ({
    flow: flow.name,
    path: flow.path,
    stages: rowsOf(flow, { ...setting, overrides }),
  });
  const own = flows.map((flow) => sectionOf(flow, setting.overrides));
  const subflows = calledBy(flows[0]!).filter((flow) => !flows.includes(flow))
    .map((flow) => sectionOf(flow, []));
  const { name, root, digest, slots } = assembly;
  const sections = [...own, ...subflows].map(({ path, stages }) =>
    `${path === "." ? "with no flow named" : path}\n${table(stages.map(cellsOf), "  ")}`
  );
  const slotRows = Object.entries(slots).map(([slot, text]) => [`--${slot} PATH`, oneLine(text)]);
  if (slotRows.length > 0) sections.push(`slots\n${table(slotRows, "  ")}`);
  const flow = flows[0] === assembly.flowless ? null : flows[0]!.name;
  const stages = own.flatMap((section) => section.stages);
  return {
    data: { assembly: name, path: root, digest, flow, slots, stages, subflows },
    text: [...sections, `${name} has no faults`].join("\n"),
  };
}

function cellsOf(row: Row): string[] {
  const { stage, type, input, output = row.alternatives?.join(" or ") } = row;
  const { repeat, width, subflow, workdir, play } = row;
  const notes = Object.entries({ repeat, width, subflow, workdir, play }).map(([key, value]) =>
    value && `${key} ${value}`
  );
  const details = [input && modelOf(row), ...notes].filter(Boolean).join(", ");
  return [stage, type, input ? `${input.join(", ")} -> ${output}` : "", details];
}

function modelOf({ options }: Row): string | undefined {
  if (!options) return undefined;
  const { intelligence, command, provider, model, reasoning } = options;
  const words = command ? command.value : [provider?.value, model?.value, reasoning?.value];
  return `${intelligence!.value} (${clip(oneLine([words].flat().join(" ")), 60)})`;
}
