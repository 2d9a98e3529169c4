/** Replays a Play against its fixture, with no API and no process, in a home that is thrown away. */
import { readConfig } from "../../base/config.ts";
import { RoteError } from "../../base/errors.ts";
import { Home } from "../../base/home.ts";
import { canonicalJson, stringifyJson } from "../../base/json.ts";
import { clip } from "../../base/text.ts";
import { runPlay } from "../../engine/run_play.ts";
import { Gateway } from "../../actions/call/gateway.ts";
import { callOfPlay, type Fixture } from "../../plays/format/fixture.ts";
import { loadPlay } from "../../plays/library/load.ts";
import type { Play } from "../../plays/format/play.ts";
import { FixtureSteps } from "./fixture_steps.ts";

/** Gives each way in which the replay differs from the recording. `subject` is a Play, or the files of one. */
export async function differencesOf(
  home: Home,
  subject: { play: Play } | { files: Record<string, string> },
  fixture: Fixture,
): Promise<string[]> {
  const scratch = new Home(home.prepare(`cache/replay-${crypto.randomUUID()}`));
  scratch.progress = home.progress;
  try {
    scratch.writeFile("config.jsonc", JSON.stringify(await readConfig(home)));
    // What Deno has compiled of the SDK serves here too.
    Deno.symlinkSync(
      home.prepare("cache/deno/any").slice(0, -"/any".length),
      scratch.prepare("cache/deno"),
    );
    for (const [path, text] of Object.entries("files" in subject ? subject.files : {})) {
      scratch.writeFile(`play/${path}`, text);
    }
    return await replay(
      "play" in subject ? subject.play : await loadPlay(scratch, scratch.path("play")),
      { scratch, fixture },
    );
  } finally {
    scratch.close();
    Deno.removeSync(scratch.root, { recursive: true });
  }
}

async function replay(
  play: Play,
  { scratch, fixture }: { scratch: Home; fixture: Fixture },
): Promise<string[]> {
  if (play.body !== "presentation") {
    throw new RoteError(
      "usage",
      `cannot replay ${play.name}: a fixture holds only calls, processes and a result`,
    );
  }
  const usesClock = /(?<![\w.$])now\b/.test(stringifyJson(play.steps));
  const recorded = new FixtureSteps(fixture, { usesClock });
  // Nothing runs, so it needs no grant and no tool, and there is no answer to wait for.
  const steps = play.steps.map((step) => ({
    ...step.kind === "play"
      ? { ...step, ...callOfPlay(step.play), kind: "adapter" as const }
      : step,
    retry: undefined,
    until: step.until && { ...step.until, timeoutMs: 1 },
  }));
  const inert = { ...play, steps, permissions: undefined, manifest: undefined, package: undefined };
  const declared = Object.entries(fixture.parameters).filter(([name]) =>
    play.parameters.some((one) => one.name === name)
  );
  const run = await runPlay(
    { gateway: await Gateway.open(scratch), play: inert, warn() {} },
    recorded.kinds,
    {
      values: Object.fromEntries(declared),
      clock: new Date(fixture.clock),
      mode: "json",
      onLog() {},
    },
  );
  const failures = Object.entries(run.steps).filter(([, { status }]) => status === "failed")
    .map(([name, { message }]) => `${name}: ${message}`);
  if (run.error) return failures.length > 0 ? failures : [run.error.message];
  const [got, wanted] = [run.output?.result ?? null, fixture.result];
  const show = (value: unknown) => clip(stringifyJson(value), 300);
  return [
    ...recorded.unasked.slice(0, 5).map(({ step, request }) =>
      `${step}: it never asked for ${show(request)}`
    ),
    ...canonicalJson(got) === canonicalJson(wanted)
      ? []
      : [`its result is ${show(got)}, and the recording's was ${show(wanted)}`],
  ];
}
