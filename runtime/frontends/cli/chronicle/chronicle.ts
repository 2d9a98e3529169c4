import { asText } from "../../../base/json.ts";
import { oneLine } from "../../../base/text.ts";
import { type ChronicleEvent, EVENTS, listEvents } from "../../../lifecycle/release/chronicle.ts";
import { command } from "../command.ts";
import { oneOf } from "../input.ts";

const EVENTS_SHOWN = 50;

export default command({
  takes: "[PLAY]",
  summary: "List when Plays were created, exported, forked, released and bumped, the newest first",
  flags: {
    event: { value: "NAME", help: "Only this kind, such as flow_released" },
    limit: { value: "N", help: `The most events to show (${EVENTS_SHOWN})` },
  },
  examples: ["rote chronicle", "rote chronicle latest-comments --event flow_released"],
  run([play], { limit = EVENTS_SHOWN, ...flags }, { home }) {
    const event = oneOf("event", flags.event, EVENTS);
    const found = listEvents(home, { play, event, limit: limit + 1 });
    const events = found.slice(0, limit);
    const more = found.length > limit;
    const note = more ? "there are older events: raise --limit" : undefined;
    return { data: { events, more }, rows: events.map(rowOf), ifEmpty: "no events", note };
  },
});

function rowOf({ at, event, play, version, details }: ChronicleEvent): string[] {
  const notes = Object.entries(details).filter(([, value]) => value !== null)
    .map(([key, value]) =>
      Array.isArray(value) ? `${value.length} ${key}` : `${key} ${asText(value)}`
    );
  return [at, event, play, version ?? "", notes.join(", ")].map(oneLine);
}
