import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { ROOT } from "../support/cli.ts";
import { testNeeding } from "../support/needs.ts";
import { TEMPORAL_PACKAGE } from "../support/temporal.ts";

testNeeding(
  [TEMPORAL_PACKAGE],
  "today's workflows re-execute the histories of a run and a batch of 0.3.0",
  async () => {
    const { DefaultLogger, Runtime, Worker } = createRequire(TEMPORAL_PACKAGE)(
      "@temporalio/worker",
    );
    Runtime.install({ logger: new DefaultLogger("ERROR"), shutdownSignals: [] });
    const stored = Deno.readFileSync(join(ROOT, "tests/fixtures/histories-1.json.gz"));
    const histories = Object.entries(JSON.parse(gunzipSync(stored)))
      .map(([workflowId, history]) => ({ workflowId, history }));
    const workflowsPath = join(ROOT, "packages/temporal/src/workflow/workflows.ts");
    // The same as a worker's, so that what it has compiled is used again.
    const webpackConfigHook = (config) => ({
      ...config,
      resolve: { ...config.resolve, symlinks: false },
      cache: { type: "filesystem", cacheDirectory: join(ROOT, ".cache/workflows") },
    });
    const options = { workflowsPath, bundlerOptions: { webpackConfigHook } };
    const results = await Array.fromAsync(Worker.runReplayHistories(options, histories));
    assert.deepEqual(results.map(({ error }) => error), [undefined, undefined]);
  },
);
