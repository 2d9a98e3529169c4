import { secretCheck } from "../../api/wiring.ts";

import { oneLine } from "../../base/text.ts";
import { BYTES_PER_TOKEN, type PlayStats, statsOf } from "../../lifecycle/stats.ts";
import { currentWorkspace } from "../../workspace/locate.ts";
import { setModel, usageOf } from "../../workspace/usage.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { command, type Outcome } from "./command.ts";
import { duration, table } from "../../base/format.ts";

const HEADINGS = ["play", "model", "runs", "success", "median", "discovery", "replay", "saved"];
const ESTIMATES = "discovery, replay and saved are estimates of tokens, " +
  `at ${BYTES_PER_TOKEN} bytes each of what was typed and printed`;

export const commands = [
  command({
    name: "model set",
    takes: "MODEL",
    summary: "Say which model works in the workspace, for the Plays made and run there",
    flags: { provider: { value: "NAME", help: "Who serves it" } },
    examples: ["rote model set claude-sonnet-4-5 --provider anthropic"],
    async run([model], { provider }, { home, workspace: asked }) {
      const workspace = await currentWorkspace(home, asked);
      await setModel(workspace, { model: model!, provider }, secretCheck(home));
      return modelOutcome(workspace);
    },
  }),
  command({
    name: "model show",
    summary: "Show the model of the workspace",
    examples: ["rote model show"],
    run: async (_words, _flags, { home, workspace }) =>
      modelOutcome(await currentWorkspace(home, workspace)),
  }),
  command({
    name: "stats",
    takes: "[PLAY]",
    summary: "Show runs, success, time and estimated tokens, for each Play and model",
    flags: { model: { value: "NAME", help: "Count only the runs of this model" } },
    examples: ["rote stats", "rote stats latest-comments"],
    run([play], { model }, { home }) {
      const plays = statsOf(home, { play, model });
      const data = { bytes_per_token: BYTES_PER_TOKEN, plays };
      if (plays.length === 0) return { data, text: "no runs", hints: ["rote play list"] };
      return { data, text: `${table([HEADINGS, ...plays.flatMap(rowsOf)])}\n${ESTIMATES}` };
    },
  }),
];

function modelOutcome(workspace: Workspace): Outcome {
  const { model, provider } = usageOf(workspace);
  const label = model === null ? "not set" : model + (provider ? ` (${provider})` : "");
  return {
    data: { workspace: workspace.name, model, provider },
    text: `the model of workspace ${workspace.name} is ${label}`,
  };
}

function rowsOf({ play, discovery, models }: PlayStats): string[][] {
  const tokens = (count?: number | null) => typeof count === "number" ? `~${count}` : "-";
  return models.map((one) => [
    oneLine(play),
    oneLine(one.model ?? "-"),
    String(one.runs),
    `${Math.floor(100 * one.succeeded / one.runs)}%`,
    one.median_ms === null ? "-" : duration(one.median_ms),
    tokens(discovery?.estimated_tokens),
    tokens(one.estimated_replay_tokens),
    tokens(one.estimated_saved_tokens),
  ]);
}
