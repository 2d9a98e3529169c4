import { byteSize } from "../../../base/format.ts";
import { clip, listOf, plural } from "../../../base/text.ts";
import { UTC } from "../../../base/time/time_zone.ts";
import { collect } from "../../../gc/collect.ts";
import { readDate } from "../../../plays/format/dates.ts";
import { currentWorkspaceName } from "../../../workspace/locate.ts";
import { command, usageError } from "../command.ts";

export default command({
  summary: "Delete old runs, workspaces and scratch files; Plays and statistics stay",
  flags: {
    "older-than": { value: "AGE", help: "Delete what has not been used for this long (30d)" },
    "dry-run": { help: "List what would be deleted, and delete nothing" },
  },
  examples: ["rote gc --dry-run", "rote gc --older-than 2w"],
  async run(_words, { "older-than": age = "30d", "dry-run": dryRun }, { home, workspace }) {
    const before = timeAgo(age);
    const current = currentWorkspaceName(home, workspace);
    const swept = await collect(home, { before, dryRun, current });
    const { workspaces, runs, leftovers } = swept;
    const bytes = workspaces.bytes + runs.bytes + leftovers.bytes;
    const counts = ([[runs, "run"], [workspaces, "workspace"], [leftovers, "leftover"]] as const)
      .flatMap(([{ removed }, noun]) => removed.length > 0 ? plural(removed.length, noun) : []);
    const lines = [
      counts.length === 0
        ? `nothing to remove that is older than ${age}`
        : `${dryRun ? "would remove" : "removed"} ${listOf(counts, "and")}: ${byteSize(bytes)}`,
      workspaces.removed.length > 0 && `  workspaces: ${clip(workspaces.removed.join(", "), 600)}`,
      ...workspaces.kept.map(({ name, reason }) => `kept workspace ${name}: ${reason}`),
      ...runs.kept.map(({ name, reason }) => `kept ${name}: ${reason}`),
    ];
    const text = lines.filter(Boolean).join("\n");
    return { data: { dry_run: dryRun, before: before.toISOString(), bytes, ...swept }, text };
  },
});

function timeAgo(age: string): Date {
  const now = new Date();
  const moment = /^\d+[a-z]+$/i.test(age) &&
    readDate(`now-${age}`, { now, withTime: true, zone: UTC });
  if (moment) return new Date(Date.parse(moment) + now.getMilliseconds());
  const hint = "the units are s, m, h, d, w, mo and y; 0s means everything";
  throw usageError(`--older-than must be an age such as 30d, got "${age}"`, hint);
}
