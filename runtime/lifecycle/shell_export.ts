/** Writes a compiled Play as a shell flow: one file, with a rote command for each step. */
import { type Document, isMap, isSeq } from "yaml";
import { readDefinition } from "../plays/definition.ts";
import { setMetadata, withFrontmatter } from "../plays/edit.ts";
import { extractFrontmatter } from "../plays/frontmatter.ts";
import type { PlayDefinition } from "../plays/play.ts";
import type { Transform } from "../query/transform.ts";
import { isTransformed, resourcesAmong } from "./decompile.ts";
import { type CommandLog, noCommandFor } from "./log/command_log.ts";
import { logOfSteps } from "./log/from_steps.ts";
import { scriptOf } from "./log/to_shell.ts";

/** In a flow the steps are part of the body, and the usual limit of a body is short. */
const FLOW_MILLISECONDS = 600_000;
const TRANSFORM_FLAGS = { filter: "--filter-ts", map: "--map-ts", body: "--transform-ts" };

/** `transform` is the TypeScript of the trace's last query that had some. */
export function shellFlowOf(
  files: Record<string, string>,
  { transform, warn }: { transform?: Transform; warn(message: string): void },
): string {
  const source = files["main.ts"]!;
  const play = readDefinition(source, "main.ts");
  refuseWhatFlowsLack(play);
  const resources = resourcesAmong(Object.keys(files), (file) => files[file]!);
  const { log, hasResult } = logOfSteps({ play, source, resources }, warn);
  if (!hasResult) throw noCommandFor(play.name, "its result is not one query");
  const applied = Object.entries(isTransformed(source) && transform || {})
    .filter(([, code]) => code !== undefined)
    .map(([part, code]) => [`${TRANSFORM_FLAGS[part as keyof Transform]}=${code}`]);
  log.commands.at(-1)!.words.push(...applied);
  const yaml = extractFrontmatter(source)!.trim().split("\n");
  const head = ["@rote-frontmatter", "---", ...yaml, "---"].map((line) => `# ${line}`.trimEnd());
  const script = ["#!/bin/sh", ...head, scriptOf(log)].join("\n");
  return withFrontmatter(script, { fileName: "flow.sh", change: (front) => asFlow(front, log) });
}

function refuseWhatFlowsLack({ name, steps }: PlayDefinition): void {
  for (const step of steps) {
    if (step.kind === "process.exec" && Object.keys(step.secrets).length > 0) {
      throw noCommandFor(name, `${step.name} needs a secret, and a shell flow never holds one`);
    }
    // A flow finds the list of a page by itself, which comes to the same only for a plain path.
    if (step.kind === "adapter" && !/^[\w.]*(\[\])?$/.test(step.paging?.items ?? "")) {
      throw noCommandFor(name, `${step.name} picks the items of its pages with a query`);
    }
  }
}

function asFlow(front: Document, { parameters }: CommandLog): void {
  front.delete("steps");
  front.set("timeout_ms", FLOW_MILLISECONDS);
  setMetadata(front, "execution_model", "legacy");
  setMetadata(front, "flow_type", "sequential");
  const entries = front.get("parameters");
  for (const [at, entry] of isSeq(entries) ? entries.items.entries() : []) {
    if (isMap(entry) && parameters[at]!.required) entry.set("required", true);
  }
}
