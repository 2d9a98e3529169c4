/**
 * Each task is recorded on one repository and replayed on a second. A third starts like the second
 * and has the task done through the API, so the two must give the same result and end alike.
 */
import assert from "node:assert/strict";
import { Cli } from "../support/cli.ts";
import { oneIn } from "../support/depth.ts";
import { agentAt, connectGitea } from "../support/gitea/agent.ts";
import { sharedGitea } from "../support/gitea/server.ts";
import { Repository } from "../support/gitea/repository.ts";
import { TASKS } from "../support/gitea/tasks.ts";
import { testNeeding } from "../support/needs.ts";

testNeeding(
  ["gitea", "git", "sha256sum"],
  "sloppy recordings on Gitea replay on other data",
  async (test) => {
    const gitea = await sharedGitea();
    const rote = await connectGitea(new Cli(), gitea);

    for (const [name, task] of oneIn(5, Object.entries(TASKS))) {
      await test.step(task.promise, async () => {
        const recorded = await Repository.create(gitea, `${name}-recorded`, task.recorded);
        const replayed = await Repository.create(gitea, `${name}-replayed`, task.replayed);
        const direct = await Repository.create(gitea, `${name}-direct`, task.replayed);

        await rote.ok("init", name);
        await task.record(agentAt(rote, recorded));
        const literals = [`repo=${recorded.name}`, ...task.parameters ?? []];
        const flags = literals.flatMap((literal) => ["--param", literal]);
        const report = await rote.ok("play", "compile", ...flags, "--const", "all");
        assert.doesNotMatch(report, /only the first page/);
        await rote.ok("play", "lint", name);
        await rote.ok("play", "test", name);

        const given = [`repo=${replayed.name}`, "--yes"];
        for (const values of task.runs ?? [{}]) {
          const words = Object.entries(values).map((pair) => pair.join("="));
          const result = await rote.result(name, ...given, ...words);
          assert.deepEqual(result, await task.directly(direct, values), report);
          assert.deepEqual(await replayed.state(), await direct.state(), report);
        }
      });
    }
  },
);
