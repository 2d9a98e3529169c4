/**
 * Counts what an agent types and reads, with the o200k_base tokenizer, on the Gitea tasks.
 * `deno run -A tests/bench/tokens.ts` prints the table; it needs Gitea and tests/outside.
 */
import { createRequire } from "node:module";
import { join } from "node:path";
import { Cli } from "../support/cli.ts";
import { agentAt, connectGitea } from "../support/gitea/agent.ts";
import { sharedGitea } from "../support/gitea/server.ts";
import { Repository } from "../support/gitea/repository.ts";
import { TASKS } from "../support/gitea/tasks.ts";
import { OUTSIDE } from "../support/needs.ts";

export const TOKENIZER = join(OUTSIDE, "gpt-tokenizer");

export function countTokens(text) {
  return createRequire(import.meta.url)(join(TOKENIZER, "cjs/encoding/o200k_base.js"))
    .countTokens(text);
}

/** Adds up the tokens of each command line and all that it prints. */
class CountingCli extends Cli {
  tokens = 0;

  async run(words, options) {
    const done = await super.run(words, options);
    const typed = words.map((word) => typeof word === "object" ? JSON.stringify(word) : word);
    this.tokens += countTokens(`rote ${typed.join(" ")}\n${done.stdout}${done.stderr}`);
    return done;
  }

  async cost(work) {
    const before = this.tokens;
    await work();
    return this.tokens - before;
  }
}

/** Each task is replayed on a copy of the repository that it was recorded on, with the same values. */
export async function measureTasks(names = Object.keys(TASKS)) {
  const gitea = await sharedGitea();
  const rote = await connectGitea(new CountingCli(), gitea);
  const rows = [];
  for (const name of names) {
    const task = TASKS[name];
    const recorded = await Repository.create(gitea, `${name}-recorded`, task.recorded);
    const copy = await Repository.create(gitea, `${name}-replayed`, task.recorded);
    const discovery = await rote.cost(async () => {
      await rote.ok("init", name);
      await task.record(agentAt(rote, recorded));
    });
    const literals = [`repo=${recorded.name}`, ...task.parameters ?? []];
    const flags = literals.flatMap((literal) => ["--param", literal]);
    await rote.ok("play", "compile", ...flags, "--const", "all");
    const { responses } = await rote.data("ls");
    let raw = 0;
    for (const { id } of responses.filter(({ kind }) => kind !== "probe")) {
      raw += countTokens(await rote.ok(`@${id}`));
    }
    const values = Object.entries(task.withoutValues ? task.runs[0] : {});
    const words = [`repo=${copy.name}`, ...values.map((pair) => pair.join("=")), "--yes"];
    const replay = await rote.cost(() => rote.ok("play", "run", name, ...words));
    const [stats] = (await rote.data("stats", name)).plays;
    rows.push({
      name,
      raw,
      discovery,
      replay,
      estimatedDiscovery: stats.discovery.estimated_tokens,
      estimatedReplay: stats.estimated_replay_tokens,
    });
  }
  return rows;
}

if (import.meta.main) {
  const rows = await measureTasks();
  const sums = Object.keys(rows[0]).slice(1)
    .map((key) => [key, rows.reduce((sum, row) => sum + row[key], 0)]);
  console.table([...rows, { name: "all", ...Object.fromEntries(sums) }].map((row) => ({
    ...row,
    "raw / replay": (row.raw / row.replay).toFixed(1),
    "discovery / replay": (row.discovery / row.replay).toFixed(1),
  })));
}
