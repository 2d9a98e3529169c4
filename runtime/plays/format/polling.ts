/** How often `until` asks, and for how long, unless it is told. */
export const POLL = { intervalMs: 1000, timeoutMs: 60_000 };
