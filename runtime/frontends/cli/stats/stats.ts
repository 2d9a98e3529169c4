import { duration, table } from "../../../base/format.ts";
import { oneLine } from "../../../base/text.ts";
import { BYTES_PER_TOKEN, type PlayStats, statsOf, successText } from "../../../lifecycle/stats.ts";
import { command } from "../command.ts";

const HEADINGS = ["play", "model", "runs", "success", "median", "discovery", "replay", "saved"];
const ESTIMATES = "discovery, replay and saved are estimates of tokens, " +
  `at ${BYTES_PER_TOKEN} bytes each of what was typed and printed`;

export default command({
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
});

function rowsOf({ play, discovery, models }: PlayStats): string[][] {
  const tokens = (count?: number | null) => typeof count === "number" ? `~${count}` : "-";
  return models.map((one) => [
    oneLine(play),
    oneLine(one.model ?? "-"),
    String(one.runs),
    successText(one),
    one.median_ms === null ? "-" : duration(one.median_ms),
    tokens(discovery?.estimated_tokens),
    tokens(one.estimated_replay_tokens),
    tokens(one.estimated_saved_tokens),
  ]);
}
