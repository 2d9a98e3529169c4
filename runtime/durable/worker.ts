/** Takes workflows and activities from a queue, and from one of its own for the steps that must stay here. */
import { DefaultLogger, NativeConnection, Runtime, Worker } from "@temporalio/worker";
import { RoteError, unlessMissing } from "../base/errors.ts";
import { tryLock } from "../base/store/file_lock.ts";
import { randomHex } from "../base/hash.ts";
import { type Home, pathOf } from "../base/home.ts";
import { installed } from "../base/installation.ts";
import type { Gateway } from "../actions/call/gateway.ts";
import { activitiesOf } from "./activities.ts";
import type { Station } from "./admission.ts";
import { accessTo, type Place, serverError } from "./server.ts";
import { SharedFolder } from "./shared_folder.ts";
import { Visits } from "./visits.ts";

const IDENTITY = "rote/worker-id";
const GRACE_SECONDS = 30;
/** Warnings of the SDK about what is meant to be so. */
const EXPECTED = /^(No workflows registered|Workflow failed$)/;

export interface WorkerOptions extends Pick<Station, "kinds" | "trustedKeys" | "choices"> {
  /** The most activities at work at once, on each of its two queues. */
  slots: number;
  /** Makes it take no more work, and end. */
  signal: AbortSignal;
  say(line: string): void;
}

export async function serve(place: Place, gateway: Gateway, options: WorkerOptions): Promise<void> {
  const { home } = gateway;
  const { namespace, queue } = place;
  const { signal, say } = options;
  using lock = tryLock(home, `rote/locks/${queue}.worker`);
  if (!lock) {
    throw new RoteError(
      "already_exists",
      `a worker of this home is on the queue ${queue} already`,
      {
        hint: "give each worker a ROTE_HOME of its own",
      },
    );
  }
  const site = `${queue}@${identityOf(home)}`;
  const station = { ...options, home, site, shared: new SharedFolder(place.shared) };
  await using visits = new Visits(station);
  Runtime.install({
    shutdownSignals: [],
    logger: new DefaultLogger("WARN", ({ message, meta }) => {
      if (!EXPECTED.test(message)) {
        say(gateway.vault.redactor.text(`Temporal: ${message} ${meta?.error ?? ""}`));
      }
    }),
    telemetryOptions: { logging: { filter: { core: "ERROR", other: "ERROR" }, forward: {} } },
  });
  try {
    const connection = await NativeConnection.connect(await accessTo(place, gateway));
    const common = {
      connection,
      namespace,
      identity: site,
      activities: activitiesOf(visits, station, say),
      dataConverter: { payloadCodecs: [station.shared] },
      maxConcurrentActivityTaskExecutions: options.slots,
      maxHeartbeatThrottleInterval: 2000,
      shutdownGraceTime: GRACE_SECONDS * 1000,
    };
    const workers = [
      await Worker.create({ ...common, taskQueue: queue, ...WORKFLOWS }),
      await Worker.create({ ...common, taskQueue: site }),
    ];
    const stopped = new Promise((resolve) => signal.addEventListener("abort", resolve));
    if (signal.aborted) return;
    const running = workers.map((worker) => worker.runUntil(stopped));
    say(`working on the queue ${queue} of ${namespace} at ${place.address}`);
    await Promise.all(running);
  } catch (error) {
    throw serverError(error, place, gateway);
  }
}

const WORKFLOWS = {
  workflowsPath: pathOf(installed("runtime/durable/workflows.ts")),
  bundlerOptions: {
    // An installed rote is reached through links, since TypeScript under node_modules is not compiled.
    webpackConfigHook: <Config extends { resolve?: object }>(config: Config) => (
      { ...config, resolve: { ...config.resolve, symlinks: false } }
    ),
  },
};

/** It outlasts the process, so that a worker which is started again takes up the runs whose files it has. */
function identityOf(home: Home): string {
  const known = unlessMissing(() => Deno.readTextFileSync(home.path(IDENTITY)).trim());
  if (known) return known;
  const made = randomHex(8);
  home.writeFile(IDENTITY, `${made}\n`);
  return made;
}
