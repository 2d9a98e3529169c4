/** Turns a task's execution profile into a row of config.yaml. Nothing is substituted unless the plan allows it. */
import { own } from "../../base/json.ts";
import { type Intelligence, type ModelConfig, REASONINGS } from "../models/config.ts";
import { Unavailable } from "./agent_provider.ts";
import type { Execution } from "./state.ts";
import type { ModelProfile } from "./format/plan.ts";

export interface ResolvedProfile {
  name: string;
  row: Intelligence;
  /** For a program, which can only be told it. */
  effort?: string;
  execution: Execution;
  /** Whether it may cost more than the intelligence that the user chose. */
  mayCostMore: boolean;
}

/** `usual` is the name of the intelligence that the run was given for this role. */
export function resolveProfile(
  profile: ModelProfile | undefined,
  usual: string,
  config: ModelConfig,
): ResolvedProfile {
  const asked = profile ?? { isRequired: false };
  let found = rowFor(asked, usual, config);
  if (!found && !asked.isRequired && asked.fallback) {
    found = rowFor({ model: asked.fallback }, usual, config);
  }
  if (!found) throw new Unavailable(lackText(asked, usual, config));
  const requested = profile ? profileText(profile) : "inherited";
  const { name, row } = found;
  const actual = "command" in row
    ? `the program ${row.command[0]}, whose model rote cannot see`
    : `${row.provider} ${row.model}, effort ${row.reasoning ?? "default"}`;
  const resolved = [name, found.effort].filter(Boolean).join(", effort ");
  const mayCostMore = name !== usual || isHigher(found.effort, config.intelligences[usual]);
  return { ...found, execution: { requested, resolved, actual }, mayCostMore };
}

function profileText({ isRequired, model, effort, fallback }: ModelProfile): string {
  const parts = [model, effort, fallback].map((part) => part ?? "none");
  return [isRequired ? "required" : "preferred", ...parts].join("; ");
}

function lackText(profile: ModelProfile, usual: string, config: ModelConfig): string {
  const { isRequired, model, effort, fallback } = profile;
  const lack = rowFor({ model }, usual, config) ? `the effort ${effort}` : model ?? usual;
  const start = `config.yaml does not offer ${lack}`;
  if (isRequired) return `${start}, and a required profile has no substitute`;
  return fallback
    ? `${start}, nor the fallback ${fallback}`
    : `${start}, and the profile names no fallback`;
}

/** A model is the name of a row, or else the model of one. */
function rowFor(
  { model, effort }: Pick<ModelProfile, "model" | "effort">,
  usual: string,
  { intelligences }: ModelConfig,
) {
  const names = [usual, ...Object.keys(intelligences)];
  const name = model === undefined || /^inherit(ed)?$/i.test(model)
    ? usual
    : names.find((one) => one === model) ??
      names.find((one) => (own(intelligences, one) as { model?: string })?.model === model);
  const row = name === undefined ? undefined : own(intelligences, name);
  const reasoning = REASONINGS.find((one) => one === effort);
  if (!row || (effort !== undefined && !reasoning)) return undefined;
  return { name: name!, effort, row: "command" in row || !reasoning ? row : { ...row, reasoning } };
}

function isHigher(effort: string | undefined, row: Intelligence | undefined): boolean {
  const levels: (string | undefined)[] = [...REASONINGS];
  return levels.indexOf(effort) > levels.indexOf(row && "model" in row ? row.reasoning : undefined);
}
