/** Processes that are run while recording: in the caller's folder, and kept as the next `@N`. */
import type { Journal } from "../journal.ts";
import type { JsonObject } from "../../base/json.ts";
import { clip } from "../../base/text.ts";
import type { Home } from "../../base/home.ts";
import { RoteError } from "../../base/errors.ts";
import type { Gateway } from "../call/gateway.ts";
import type { ReferenceScope } from "../../query/evaluate.ts";
import type { Grant } from "../../sandbox/grant.ts";
import { realPathOf } from "../../sandbox/paths.ts";
import { ClosedPaths } from "../../sandbox/mounts.ts";
import { sealCommand } from "../../vault/given_values.ts";
import { workspaceScope } from "../../workspace/scope.ts";
import type { ProcessRecord, ProcessTemplate } from "../../workspace/trace.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { type PerformedProcess, performProcess } from "./action.ts";
import { planSandbox, ProcessSandbox, type SandboxPlan } from "./process_sandbox.ts";
import { describeFailure, type ExecutedProcess, type Invocation } from "./execute.ts";
import { resolveInvocation } from "./invocation.ts";
import { inputFiles } from "./starting_files.ts";

/** The folders of the home in which users keep files of their own. */
const USERS_FOLDER = /^\/(flows(\/|$)|(rote\/)?workspaces\/[^/]+(?!\/\.rote(\/|$))(\/|$))/;

const LONGEST_INPUT_KEPT = 65_536;

export interface ProcessChoices {
  /** By default, the current folder. */
  cwd?: string;
  readOnly: boolean;
  allowed: Grant;
  unconfined: boolean;
  /** Passes `$name` and `@N{…}` on as they are typed. */
  literal: boolean;
  /** What references read, where that is more than the workspace. */
  scope?: ReferenceScope;
  /** For a template that sets no limit. */
  timeoutMs: number;
  warn(message: string): void;
}

/** A process that is ready to start. It is plain data, and holds no secret of the vault's. */
export interface PreparedProcess {
  invocation: Invocation;
  plan: SandboxPlan;
  record: Omit<ProcessRecord, "status">;
}

export async function prepareProcess(
  { workspace, gateway }: { workspace: Workspace; gateway: Gateway },
  typed: ProcessTemplate,
  choices: ProcessChoices,
): Promise<PreparedProcess> {
  const isPublic = (value: string) => workspace.holdsInClear(value);
  const template = { ...typed, ...await sealCommand(gateway.vault, typed, isPublic) };
  const { readOnly, allowed, literal } = choices;
  const { stdin, secrets, timeoutMs = choices.timeoutMs } = template;
  for (const name of Object.values(secrets)) await gateway.credentials.forProcess(name);
  const own = workspaceScope(workspace);
  const scope = literal ? undefined : choices.scope ?? own;
  const invocation = await resolveInvocation({ ...template, timeoutMs }, scope);
  const plan = planFor(workspace.home, invocation, choices);
  const inputs = inputFiles(invocation, plan.folder, new ClosedPaths(workspace.home));
  const piped = stdin && "file" in stdin && stdin.file === "-" ? "--stdin-file -" : undefined;
  const { redactor } = gateway.vault;
  return {
    invocation,
    plan,
    record: {
      kind: "process",
      template: redactor.value(JSON.parse(JSON.stringify(template))),
      argv: redactor.value(invocation.argv),
      cwd: plan.folder,
      write: !readOnly,
      allowed,
      reads: own.reads(),
      sent: redactor.value(sentInvocation(invocation)),
      ...redactor.value(JSON.parse(JSON.stringify(inputs))),
      untraced: choices.unconfined ? "--no-sandbox" : piped,
    },
  };
}

export function runProcessInWorkspace(
  { workspace, gateway }: { workspace: Workspace; gateway: Gateway },
  { invocation, plan, record }: PreparedProcess,
  { signal, warn }: { signal: AbortSignal; warn(message: string): void },
): Promise<PerformedProcess> {
  const sandbox = new ProcessSandbox(workspace.home, plan, warn);
  const journal = processJournal(workspace, record);
  return performProcess(invocation, { sandbox, gateway, signal, journal, write: record.write });
}

/** A workspace as the journal of one process. */
export function processJournal(workspace: Workspace, record: PreparedProcess["record"]): Journal {
  return {
    record({ payload, problem, outcomeUnknown }, id) {
      const status = problem === undefined ? "completed" : "failed";
      const ending = { status, problem, outcomeUnknown: outcomeUnknown || undefined } as const;
      return workspace.record({ ...record, ...ending }, payload, { id });
    },
  };
}

/** The error of a recorded process, if it failed. */
export function processError(
  { body, problem, hint }: Omit<ExecutedProcess, "wasCutShort">,
): RoteError | undefined {
  if (problem === undefined) return undefined;
  return new RoteError("call_failed", describeFailure({ body, problem }), {
    hint: hint ?? (body.status.timed_out ? "--timeout-ms gives it longer" : undefined),
  });
}

/** In the shape of a template. A long input is an earlier response, and is not stored again. */
export function sentInvocation({ argv, env = {}, capture = {}, stdin }: Invocation): JsonObject {
  const input = stdin && ("file" in stdin ? stdin : { from: clip(stdin.text, LONGEST_INPUT_KEPT) });
  return { argv, env, capture, ...input && { stdin: input } };
}

function planFor(home: Home, { argv, stdin }: Invocation, choices: ProcessChoices): SandboxPlan {
  const { readOnly, allowed, unconfined, warn } = choices;
  const folder = realPathOf(choices.cwd ?? ".");
  if (!folder) throw new RoteError("usage", `there is no folder ${choices.cwd ?? "."}`);
  const root = realPathOf(home.root)!;
  const isInHome = folder.startsWith(`${root}/`) && USERS_FOLDER.test(folder.slice(root.length));
  const closed = isInHome || unconfined ? undefined : new ClosedPaths(home).reasonFor(folder);
  if (closed && folder !== "/tmp") {
    throw new RoteError("usage", `cannot run a process here: ${closed}`);
  }
  if (closed) warn("the process gets a /tmp of its own, and what it writes there is lost");
  const own = closed || unconfined ? [] : [folder];
  const here = { read: readOnly ? own : [], write: readOnly ? [] : own };
  return planSandbox(home, {
    folder,
    grant: {
      net: allowed.net,
      env: [],
      ...isInHome ? { read: ["/"], write: [] } : { ...here, read: ["/", ...here.read] },
    },
    allowed,
    mentioned: [
      ...argv.map((word) => word.replace(/^-[\w-]*=/, "")),
      stdin && "file" in stdin ? stdin.file : "",
    ],
    provided: isInHome ? { ...here, hidden: [`${folder}/.rote`] } : {},
    unconfined,
    remedies: {
      read: "if the sandbox hid a file, --allow-read=PATH shows it",
      write: readOnly
        ? "with --read-only, the sandbox allows no write"
        : "the sandbox allows a write outside this folder with --allow-write=PATH",
      net: "with --no-net, the sandbox allows no network",
      env: "the sandbox passes a variable with --allow-env=NAME",
    },
  });
}
