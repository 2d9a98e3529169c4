/** Takes workflows and activities from a queue, and from one of its own for the steps that must stay here. */
import { DefaultLogger, NativeConnection, Runtime, Worker } from "@temporalio/worker";
import { RoteError, unlessMissing } from "../../../../runtime/base/errors.ts";
import { tryLock } from "../../../../runtime/base/store/file_lock.ts";
import { randomHex } from "../../../../runtime/base/hash.ts";
import { type Home, pathOf } from "../../../../runtime/base/home.ts";
import { installed } from "../../../../runtime/base/installation.ts";
import type { Gateway } from "../../../../runtime/actions/call/gateway.ts";
import { activitiesOf } from "./activities.ts";
import type { WorkerConfig } from "./approval.ts";
import { accessTo, serverError, type TemporalTarget } from "../server.ts";
import { SharedFolder } from "../shared_folder.ts";
import { SessionCache } from "./session_cache.ts";

const IDENTITY = "rote/worker-id";
const GRACE_SECONDS = 30;
/** Warnings of the SDK that are no news: the worker's own queue has no workflows, and runs may fail. */
const EXPECTED = /^(No workflows registered|Workflow failed$)/;

export interface ServeWorkerOptions
  extends Pick<WorkerConfig, "kinds" | "trustedKeys" | "choices"> {
  /** The most activities at work at once, on each of its two queues. */
  slots: number;
  /** Makes it take no more work, and end. */
  signal: AbortSignal;
  say(line: string): void;
}

export async function serveWorker(
  target: TemporalTarget,
  gateway: Gateway,
  options: ServeWorkerOptions,
): Promise<void> {
  const { home } = gateway;
  const { namespace, queue } = target;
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
  const config = { ...options, home, site, shared: new SharedFolder(target.shared) };
  await using sessions = new SessionCache(config);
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
    const connection = await NativeConnection.connect(await accessTo(target, gateway));
    const common = {
      connection,
      namespace,
      identity: site,
      activities: activitiesOf(sessions, config, say),
      dataConverter: { payloadCodecs: [config.shared] },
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
    say(`working on the queue ${queue} of ${namespace} at ${target.address}`);
    await Promise.all(running);
  } catch (error) {
    throw serverError(error, target, gateway);
  }
}

const WORKFLOWS = {
  workflowsPath: pathOf(installed("packages/temporal/src/workflow/workflows.ts")),
  bundlerOptions: {
    webpackConfigHook: <Config extends { resolve?: object }>(config: Config) => ({
      ...config,
      // An installed rote is reached through links, since TypeScript under node_modules is not compiled.
      resolve: { ...config.resolve, symlinks: false },
      // Compiling the workflows is most of a worker's start. webpack notices when a source changes.
      cache: { type: "filesystem", cacheDirectory: pathOf(installed(".cache/workflows")) } as const,
    }),
  },
};

/** The id is stored in the home, so that a worker which is started again takes up the runs whose files it has. */
function identityOf(home: Home): string {
  const known = unlessMissing(() => Deno.readTextFileSync(home.path(IDENTITY)).trim());
  if (known) return known;
  const made = randomHex(8);
  home.writeFile(IDENTITY, `${made}\n`);
  return made;
}
