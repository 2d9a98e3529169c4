/** Keeps what a fan-out starts at once within Temporal's limits. */
import { byteLength } from "../../../../runtime/base/text.ts";
import type { SchedulerEvent } from "../../../../runtime/engine/scheduler.ts";
import type { NodeActivityInput } from "../messages.ts";
import { LONGEST_PAYLOAD } from "../shared_folder.ts";

/** Temporal lets a workflow have 2,000 activities pending. */
const MAX_AT_ONCE = 1000;
/** Temporal ends a workflow whose activities, started together, have 4 MiB of input. */
const MAX_BYTES_AT_ONCE = 2 * 1024 * 1024;

/** Lowers a fan-out's limit to what fits, since each item is sent the fan-out's input and its list. */
export function withLimitedFanOut(event: SchedulerEvent, task: NodeActivityInput): SchedulerEvent {
  if (event.type !== "expanded") return event;
  const bytes = byteLength(JSON.stringify([task, event.handle]));
  const fitting = Math.floor(MAX_BYTES_AT_ONCE / Math.min(bytes, LONGEST_PAYLOAD));
  const nodes = event.nodes.map((node) => ({
    ...node,
    locks: node.locks?.map((lock) =>
      lock.name === event.node.path
        ? { ...lock, limit: Math.min(lock.limit, fitting, MAX_AT_ONCE) }
        : lock
    ),
  }));
  return { ...event, nodes };
}
