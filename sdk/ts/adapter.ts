/** An adapter, as a script calls it. */
import { ask, RoteError } from "./host.ts";
import type { Json, JsonObject } from "./json.ts";
import type { TaskHandle, TaskOptions, TaskQueue } from "./tasks.ts";

/** Any other failure, such as drift or an undeclared write, is not one call's alone and ends a batch. */
const FAILURES_OF_ONE = ["call_failed", "invalid_arguments"];

export interface BatchCall {
  tool_name: string;
  arguments?: object;
}

export interface BatchResult<Content = Json> {
  total: number;
  succeeded: number;
  failed: number;
  results: {
    index: number;
    tool_name: string;
    success: boolean;
    result: Content | null;
    error?: string;
  }[];
}

export class AdapterClient {
  readonly endpoint: string;
  readonly #queue: TaskQueue;

  constructor(endpoint: string, queue: TaskQueue) {
    this.endpoint = endpoint;
    this.#queue = queue;
  }

  /** Checks the adapter. rote opens a session by itself where one is needed. */
  async initSession(): Promise<void> {
    await ask({ type: "preflight", adapters: [this.endpoint] });
  }

  /** Gives the payload, or throws. With `allPages`, that is the items of a whole list. */
  async call(tool: string, args: object = {}, { allPages = false } = {}): Promise<Json> {
    const request = { adapter: this.endpoint, operation: tool, arguments: args as JsonObject };
    return await ask({ type: "call", ...request, allPages });
  }

  /** The same as a task, with a line of progress. */
  callBg(
    tool: string,
    args: object = {},
    options: TaskOptions & { allPages?: boolean } = {},
  ): Promise<TaskHandle<Json>> {
    return this.#asTask(() => this.call(tool, args, options), { label: tool, ...options });
  }

  buildBatchCalls<Item>(
    items: readonly Item[],
    tool: string,
    toArguments: (item: Item, index: number) => object,
  ): BatchCall[] {
    return items.map((item, index) => ({ tool_name: tool, arguments: toArguments(item, index) }));
  }

  /** Makes the calls in order, or all at once. One that fails is counted, and the rest go on. */
  async batchCall(calls: BatchCall[], { parallel = false } = {}): Promise<BatchResult> {
    const results: BatchResult["results"] = [];
    if (parallel) results.push(...await Promise.all(calls.map((one, at) => this.#entry(one, at))));
    else for (const [at, one] of calls.entries()) results.push(await this.#entry(one, at));
    const succeeded = results.filter(({ success }) => success).length;
    return { total: results.length, succeeded, failed: results.length - succeeded, results };
  }

  batchCallBg(
    calls: BatchCall[],
    options: TaskOptions & { parallel?: boolean } = {},
  ): Promise<TaskHandle<BatchResult>> {
    return this.#asTask(() => this.batchCall(calls, options), { label: "batch", ...options });
  }

  async #entry(call: BatchCall, index: number): Promise<BatchResult["results"][number]> {
    const { tool_name } = call;
    try {
      const result = await this.call(tool_name, call.arguments);
      return { index, tool_name, success: true, result };
    } catch (error) {
      if (!(error instanceof RoteError) || !FAILURES_OF_ONE.includes(error.code)) throw error;
      return { index, tool_name, success: false, result: null, error: error.message };
    }
  }

  async #asTask<Result>(
    work: () => Promise<Result>,
    { queue = this.#queue, label = "", background }: TaskOptions,
  ): Promise<TaskHandle<Result>> {
    const task = queue.start(label, work);
    if (!background) await task.wait();
    return task;
  }
}
