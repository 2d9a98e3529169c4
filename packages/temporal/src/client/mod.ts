/** What the command line does on Temporal, but for working. Importing this loads the SDK's client. */
export { temporalTarget } from "../server.ts";
export { withConnection } from "./connection.ts";
export { handleOf, refresh } from "./follow.ts";
export { runOnTemporal, startOnTemporal } from "./run.ts";
export { addSchedule, changeSchedule, listSchedules } from "./schedules.ts";
