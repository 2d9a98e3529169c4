import { changeLines } from "../../../actions/call/drift.ts";
import { compareSpecs } from "../../../adapter_admin/compare_specs.ts";
import { RoteError } from "../../../base/errors.ts";
import { plural } from "../../../base/text.ts";
import { type ContractChange, LEVELS } from "../../../contracts/levels.ts";
import { command } from "../command.ts";

export default command({
  takes: "OLD [NEW]",
  summary: "Compare two specs, live services or installed adapters; exit 3 if a change is breaking",
  examples: [
    "rote adapter diff v1.yaml v2.yaml",
    "rote adapter diff schema.graphql graphql+https://example.com/graphql",
    "rote adapter diff tools.json mcp+https://example.com/mcp",
    "rote adapter diff gitea",
  ],
  async run([old, now], _flags, { home, warn }) {
    const data = await compareSpecs(home, { old: old!, now }, warn);
    const breaking = data.changes.filter(({ level }) => level === "breaking");
    const text = [...changeLines(data.changes), tally(data.changes)].join("\n");
    if (breaking.length === 0) return { data, text };
    const message = `the newer spec has ${plural(breaking.length, "breaking change")}`;
    const hint = "rote play doctor shows which Plays an installed adapter's changes stop";
    const details = { changes: breaking };
    return { data, text, error: new RoteError("drift", message, { hint, details }) };
  },
});

function tally(changes: ContractChange[]): string {
  if (changes.length === 0) return "no changes";
  const counts = LEVELS
    .map((level) => [level, changes.filter((change) => change.level === level).length] as const)
    .filter(([, count]) => count > 0)
    .map(([level, count]) => level === "warning" ? plural(count, level) : `${count} ${level}`);
  return `${plural(changes.length, "change")}: ${counts.join(", ")}`;
}
