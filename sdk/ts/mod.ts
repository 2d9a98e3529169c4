/**
 * What a script that does its own work imports from `$HOME/.rote/lib/sdk/ts/mod.ts`. rote makes each
 * call and starts each process, within what the script's frontmatter declares.
 *
 * @module
 */
import { AdapterClient, type BatchResult } from "./adapter.ts";
import { ask, started } from "./host.ts";
import type { JsonObject } from "./json.ts";
import { FlowOutput as Output } from "./presentation.ts";
import { Shell } from "./shell.ts";
import { TaskQueue } from "./tasks.ts";

export type { AdapterClient as Adapter, BatchCall, BatchResult } from "./adapter.ts";
export { RoteError } from "./host.ts";
export type { Json, JsonObject } from "./json.ts";
export {
  isBrowserBody,
  isProcessExecBody,
  loadPresentationContext,
  stepName,
} from "./presentation.ts";
export type { ExecOptions, Job, ProcessResult, Shell } from "./shell.ts";
export type { Task, TaskHandle, TaskOptions, TaskQueue } from "./tasks.ts";

const { input } = await started;

/** Prints for each output mode, and holds the script's arguments. */
export class FlowOutput extends Output {
  /** The words after the script's name. Declared parameters are in their order, however they were given. */
  static override readonly args: readonly string[] = Deno.args;
  /** The declared parameters by name, typed and with their defaults. */
  static readonly params: Readonly<JsonObject> = Object.freeze(input.params);
}

/** A script's way to adapters and processes. */
export class Rote extends Shell {
  readonly name: string;
  readonly tasks: TaskQueue = new TaskQueue();
  /** What {@link initAutoTracking} takes. */
  readonly executor: { runId: string } = { runId: input.run.run_id };

  private constructor(name: string) {
    super();
    this.name = name;
  }

  /** The name is only a label: what a script does is kept in the record of its run. */
  static workspace(name: string = input.flow.name): Promise<Rote> {
    return Promise.resolve(new Rote(name));
  }

  /** Ends the script. Any status but 0 fails the run. */
  static exit(status = 0): never {
    Deno.exit(status);
  }

  adapter(endpoint: string): AdapterClient {
    return new AdapterClient(endpoint, this.tasks);
  }

  shell(): Shell {
    return this;
  }

  /** The payload of a call. A result has no envelope, so it is the result itself. */
  // deno-lint-ignore no-explicit-any -- A script reads what it knows its API to give.
  extractContent<Content = any>(result: unknown): Promise<Content> {
    if (result !== undefined) return Promise.resolve(result as Content);
    return Promise.reject(new Error("there is no result yet: await the task, or its wait()"));
  }

  // deno-lint-ignore no-explicit-any -- The same.
  extractBatch<Content = any>(result: unknown): Promise<BatchResult<Content>> {
    return this.extractContent(result);
  }
}

/** Checks that each adapter is declared, installed, free of drift and has its credential. */
export async function runPreflight(
  rote: Rote,
  { adapters = [] }: { adapters?: string[] } = {},
): Promise<{ adapters: Record<string, AdapterClient> }> {
  await ask({ type: "preflight", adapters });
  return { adapters: Object.fromEntries(adapters.map((name) => [name, rote.adapter(name)])) };
}

/** Every run is recorded with its outcome anyway. This gives the id under which. */
export function initAutoTracking(_executor?: Rote["executor"]): Promise<string> {
  return Promise.resolve(input.run.run_id);
}

/** False: rote runs a script only to have its work done. */
export function isLintMode(): boolean {
  return false;
}
