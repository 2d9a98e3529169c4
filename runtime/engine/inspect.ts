/** Says what a Play would read, write and need, from its frontmatter and this machine's adapters. */
import { type Adapter, matchesName } from "../adapters/adapter.ts";
import { RoteError } from "../base/errors.ts";
import { asText, type Json, stringifyJson } from "../base/json.ts";
import { shellQuote } from "../base/text.ts";
import { readsOwnWords } from "../plays/parameters.ts";
import type { Play, PlayParameter, Step } from "../plays/play.ts";
import { type Grant, grantOf } from "../sandbox/grant.ts";
import type { Use } from "./adapter_access.ts";
import { layersOf } from "./layers.ts";
import { localAdapter } from "./local_names.ts";
import { loadCalled } from "./prepare.ts";
import type { RunSetting } from "./step_kind.ts";

export interface Inspection {
  name: string;
  description: string;
  version: string | null;
  path: string;
  digest: string;
  body: Play["body"] | null;
  parameters: PlayParameter[];
  adapters: { name: string; installed_as: string | null }[];
  /** Names only. */
  credentials: { name: string; used_by: string; present: boolean }[];
  reads: string[];
  /** A process that is not marked read-only is among them. */
  writes: string[];
  /** What its processes may reach, if it has any. */
  permissions: Grant | null;
  tools: string[];
  steps: InspectedStep[];
}

export interface InspectedStep {
  name: string;
  kind: Step["kind"];
  /** From 1: one more than that of the last step that it needs. */
  layer: number;
  depends_on: string[];
  action: string;
  for_each?: string;
  condition?: Json;
  until?: string;
}

export async function inspect(setting: RunSetting, callers: Play[] = []): Promise<Inspection> {
  const { play, gateway: { vault } } = setting;
  const adapters = await adaptersOf(setting);
  const isPresent = (name: string) => vault.secret(name) !== undefined;
  const calls = play.steps.filter((step) => step.kind === "adapter");
  const processes = play.steps.filter((step) => step.kind === "process.exec");
  const isWrite = (use: Use) => writes(play, use, adapters.get(use.adapter));
  const label = ({ adapter, operation }: Use) => `${adapter} ${operation}`;
  const isFlow = readsOwnWords(play);
  const isScript = isFlow && play.body !== "typescript";
  const own = {
    credentials: [
      ...[...adapters].flatMap(([name, adapter]) => {
        const { auth, credential } = adapter?.state().settings ?? { credential: name };
        return auth === "none" ? [] : [{ name: credential, used_by: `adapter ${name}` }];
      }),
      ...processes.flatMap((step) =>
        Object.values(step.secrets).map((name) => ({ name, used_by: `step ${step.name}` }))
      ),
    ].map((one) => ({ ...one, present: isPresent(one.name) })),
    reads: [
      ...calls.filter((step) => !isWrite(step)).map(label),
      ...processes.filter((step) => step.readOnly).map(actionOf),
      ...isFlow ? (play.endpoints ?? ["every adapter"]).map((name) => `any read of ${name}`) : [],
    ],
    writes: [
      ...[...calls.filter(isWrite), ...play.writes].map(label),
      ...processes.filter((step) => !step.readOnly).map((step) => `perhaps: ${actionOf(step)}`),
      ...(play.permissions?.write ?? []).map((path) => `files in ${path}`),
      ...play.describedWrites.map((sentence) => `its author says: ${sentence}`),
    ],
  };
  for (const step of play.steps.filter((step) => step.kind === "play")) {
    const trail = [...callers, play];
    const inner = await inspect(
      { ...setting, play: await loadCalled(step, setting, trail) },
      trail,
    );
    own.credentials.push(...inner.credentials);
    own.reads.push(...inner.reads.map((line) => `${line}, through ${inner.name}`));
    own.writes.push(...inner.writes.map((line) => `${line}, through ${inner.name}`));
  }
  const hasProcesses = processes.length > 0 || isScript || play.permissions !== undefined;
  const found: Inspection = {
    name: play.name,
    description: play.description,
    version: play.version ?? null,
    path: play.entry,
    digest: play.digest,
    body: play.body ?? null,
    parameters: play.parameters,
    adapters: [...adapters].map(([name, adapter]) => ({ name, installed_as: adapter?.id ?? null })),
    credentials: own.credentials,
    reads: [...new Set(own.reads)],
    writes: [...new Set(own.writes)],
    permissions: hasProcesses ? grantOf(play.permissions ?? { read: ["/"], net: true }) : null,
    tools: (play.manifest?.tools ?? []).map(({ command, version = "" }) =>
      `${command} ${version}`.trim()
    ),
    steps: stepsOf(play),
  };
  return vault.redactor.value(found as unknown as Json) as unknown as Inspection;
}

async function adaptersOf(setting: RunSetting): Promise<Map<string, Adapter | undefined>> {
  const { steps, endpoints = [] } = setting.play;
  const names = [...steps.flatMap((step) => "adapter" in step ? step.adapter : []), ...endpoints];
  const adapters = new Map<string, Adapter | undefined>();
  for (const name of new Set(names)) {
    const absent = (error: unknown) =>
      error instanceof RoteError ? undefined : Promise.reject(error);
    adapters.set(name, await localAdapter(name, setting).catch(absent));
  }
  return adapters;
}

/** Without the adapter, the declaration is the truth, since no other write would be let through. */
function writes(play: Play, use: Use, adapter: Adapter | undefined): boolean {
  const operation = adapter?.operation(use.operation);
  if (!operation) {
    return play.writes.some((one) =>
      one.adapter === use.adapter && one.operation === use.operation
    );
  }
  const { read_only: patterns } = adapter!.state().settings;
  return !operation.readOnly && !patterns.some((pattern) => matchesName(pattern, operation.name));
}

function stepsOf({ steps }: Play): InspectedStep[] {
  const layers = layersOf(new Map(steps.map(({ name, needs }) => [name, needs])));
  return steps.map((step) => ({
    name: step.name,
    kind: step.kind,
    layer: layers.get(step.name)!,
    depends_on: step.needs,
    action: actionOf(step),
    for_each: step.forEach?.query,
    condition: step.condition,
    until: step.until?.query,
  })).sort((a, b) => a.layer - b.layer);
}

function actionOf(step: Step): string {
  if (step.kind === "adapter.auth.ensure") return `ensure the credential of ${step.adapter}`;
  if (step.kind === "process.exec") {
    const quote = (word: string) => /^[$@]\S+$/.test(word) ? word : shellQuote(word);
    return step.argv.map((word) => quote(asText(word))).join(" ");
  }
  const given = Object.keys(step.arguments).length > 0 ? ` ${stringifyJson(step.arguments)}` : "";
  return (step.kind === "play" ? `play ${step.play}` : `${step.adapter} ${step.operation}`) + given;
}
