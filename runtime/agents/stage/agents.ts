/** The two kinds of agent: a model that is given tools, and a program that brings its own. */
import { RoteError } from "../../base/errors.ts";
import { sealKnown } from "../../actions/process/sealed_output.ts";
import { describeFailure, execute } from "../../actions/process/execute.ts";
import { LONGEST_TIMER_MS } from "../../base/time/delay.ts";
import { ending, headAndTail } from "../endings.ts";
import type { CommandRow } from "../models/config.ts";
import type { Conversation, Model, ToolCall, ToolResult } from "../models/conversation.ts";
import type { StageContext, StageHost } from "./brief.ts";
import { paragraphs, type Prompt } from "./prompt.ts";
import { findTool, type StageTool } from "./tool.ts";

const TRANSCRIPT_BYTES = 200_000;
const CUT_SHORT =
  "Your answer was cut off at its length limit, and no tool in it ran. Go on, in smaller pieces.";

export interface Agent {
  /** Whether it remembers its earlier rounds. */
  hasSession: boolean;
  tokens: number;
  /** Lets it work until it stops. The task goes with its first message, or with each if it forgets. */
  work(message?: string): Promise<void>;
}

export interface AgentContext extends StageContext {
  prompt: Prompt;
  tools: StageTool[];
}

export function createAgent(context: AgentContext): Agent {
  const { agent } = context.brief;
  return "command" in agent ? commandAgent(agent, context) : modelAgent(agent, context);
}

function modelAgent(model: Model, context: AgentContext): Agent {
  const { brief, host, prompt, tools, signal } = context;
  const agent = { hasSession: true, tokens: 0, work };
  let conversation: Conversation | undefined;

  async function work(message?: string): Promise<void> {
    const words = paragraphs([!conversation && prompt.task, message]);
    conversation ??= open();
    for (let next: string | ToolResult[] = words;;) {
      const { stop, calls } = await takeTurn(next);
      if (stop !== "length" && calls.length === 0) return;
      next = stop === "length" ? CUT_SHORT : await useAll(calls);
    }
  }

  function open(): Conversation {
    const system = host.gateway.vault.redactor.text(prompt.system);
    host.note({ type: "message", role: "system", text: system });
    return model.open({
      system,
      tools,
      names: brief.sessionNames,
      onRetry: (retry) => host.note({ type: "provider_retry", ...retry }),
    });
  }

  async function takeTurn(message: string | ToolResult[]) {
    const [spent, { tokenBudget = Infinity }] = [host.spend(0), host];
    if (spent >= tokenBudget) {
      const reason = `the run has used ${spent} tokens, and its budget is ${tokenBudget}`;
      throw ending("exhausted", reason, { hint: "resume it with a larger --token-budget" });
    }
    const sent = typeof message === "string" ? await concealed(message, host) : message;
    if (typeof sent === "string") host.note({ type: "message", role: "user", text: sent });
    const { text, calls, stop, usage } = await conversation!.next(sent, signal);
    agent.tokens += usage.total;
    host.spend(usage.total);
    host.note({ type: "turn", provider: model.provider, model: model.model, ...usage, stop });
    if (text) host.note({ type: "message", role: "assistant", text });
    return { stop, calls };
  }

  async function useAll(calls: ToolCall[]): Promise<ToolResult[]> {
    const results: ToolResult[] = [];
    for (const call of calls) {
      results.push({ call, ...await useTool(call, context) });
      signal.throwIfAborted();
    }
    return results;
  }

  return agent;
}

export async function useTool(
  { name, input }: Pick<ToolCall, "name" | "input">,
  { tools, host }: Pick<AgentContext, "tools" | "host">,
): Promise<Omit<ToolResult, "call">> {
  host.note({ type: "tool_call", tool: name, input });
  const { text, isError } = await Promise.try(() => findTool(tools, name).run(input)).then(
    (text) => ({ text, isError: false }),
    (error) => {
      if (!(error instanceof RoteError)) throw error;
      return { text: paragraphs([error.message, error.hint]), isError: true };
    },
  );
  const result = { text: await concealed(text, host), isError };
  host.note({ type: "message", role: "tool", tool: name, text: result.text, is_error: isError });
  return result;
}

/** A sealed value leaves its mark and is not redacted, so that the agent can write it back. */
function concealed(text: string, { gateway: { vault } }: StageHost): Promise<string> {
  return sealKnown(vault.namedRedactor.text(text), vault);
}

function commandAgent(
  { command: argv, permissions = {} }: CommandRow,
  { directories, host, prompt, signal }: AgentContext,
): Agent {
  const sandbox = directories.sandbox.widened(permissions, argv);
  return {
    hasSession: false,
    tokens: 0,
    async work(message) {
      const text = await concealed(`${paragraphs([prompt.system, prompt.task, message])}\n`, host);
      host.note({ type: "message", role: "user", text });
      const done = await execute({ argv, stdin: { text }, timeoutMs: LONGEST_TIMER_MS }, {
        sandbox,
        gateway: host.gateway,
        signal: host.signal,
        stopSignal: signal,
      });
      const { stdout, stderr } = done.body;
      const said = headAndTail(paragraphs([stdout.text, stderr.text]), TRANSCRIPT_BYTES);
      host.note({ type: "turn", command: argv[0], stop: done.problem ?? "end" });
      if (said) host.note({ type: "message", role: "assistant", text: said });
      signal.throwIfAborted();
      if (done.problem === undefined) return;
      throw ending("fault", describeFailure(done), {
        hint: done.hint &&
          `${done.hint}\npermissions in its row of config.yaml can allow that for every stage`,
      });
    },
  };
}
