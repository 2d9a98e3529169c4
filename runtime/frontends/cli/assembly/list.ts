import type { AssemblyFault } from "../../../agents/assemblies/format/faults.ts";
import { readAssembly } from "../../../agents/assemblies/format/root.ts";
import {
  type InstalledAssembly,
  listAssemblies,
} from "../../../agents/assemblies/format/target.ts";
import { RoteError } from "../../../base/errors.ts";
import { clip, oneLine, plural, shellQuote } from "../../../base/text.ts";
import { command } from "../command.ts";

export default command({
  summary: "List the assemblies in the home and the bundled ones, with their flows",
  examples: ["rote assembly list"],
  async run(_words, _flags, { home }) {
    const assemblies = await Promise.all(listAssemblies(home).map(summaryOf));
    const rows = assemblies.flatMap(({ name, bundled, flows, faults }) => {
      const advice = `${plural(faults.length, "fault")}: rote assembly check ${shellQuote(name)}`;
      if (faults.length > 0) return [[name, "", advice]];
      return flows.map((flow) => [
        `${name}/${flow.name}`,
        bundled ? "bundled" : "",
        clip(oneLine(flow.description), 100),
      ]);
    });
    return { data: { assemblies }, rows, ifEmpty: "no assemblies" };
  },
});

async function summaryOf(installed: InstalledAssembly) {
  try {
    const assembly = await readAssembly(installed.name, Deno.realPathSync(installed.path));
    const flows = assembly.flows.map(({ name, description }) => ({ name, description }));
    return { ...installed, flows, faults: [] };
  } catch (error) {
    if (!(error instanceof RoteError)) throw error;
    return { ...installed, flows: [], faults: error.details.faults as AssemblyFault[] };
  }
}
