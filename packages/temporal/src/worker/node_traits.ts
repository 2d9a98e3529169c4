/** Says of each node whether it may change something, and whether it must stay on one worker. */
import { findAdapter } from "../../../../runtime/adapters/adapter.ts";
import { PROTOCOLS } from "../../../../runtime/adapters/protocols.ts";
import { own } from "../../../../runtime/base/json.ts";
import { describeStepInFull } from "../../../../runtime/engine/consent/step_text.ts";
import { type PreparedPlay, stepAt } from "../../../../runtime/engine/prepare.ts";
import type { NodeSpec } from "../../../../runtime/engine/scheduler.ts";
import { typedPaths } from "../../../../runtime/actions/call/workspace_call.ts";
import { isScriptPlay } from "../../../../runtime/plays/format/parameters.ts";
import type { Step } from "../../../../runtime/plays/format/play.ts";
import type { NodeTraits, WorkflowNode } from "../messages.ts";

const KINDS = {
  adapter: "call",
  "adapter.auth.ensure": "auth",
  "process.exec": "process",
  browser: "browser",
  agent: "agent",
  ask: "answer",
} as const;

export class TraitFinder {
  readonly #top: PreparedPlay;
  readonly #pinned = new Map<Step, boolean>();

  constructor(top: PreparedPlay) {
    this.#top = top;
  }

  nodeOf(spec: NodeSpec): WorkflowNode {
    return { ...spec, ...this.#traitsAt(spec.path) };
  }

  /** Nothing says beforehand what a script Play will do, so each counts as a write and as a user of files. */
  ofBody(part = this.#top, prefix = ""): NodeTraits {
    const { play } = part.setting;
    const note = {
      kind: "result",
      node: `${prefix}/@flow/body`,
      action: `the script ${play.name}`,
    } as const;
    if (isScriptPlay(play)) return { isPinned: true, write: { round: 1, note } };
    return play.steps.some((step) => this.#isPinned(step, part)) ? { isPinned: true } : {};
  }

  #traitsAt(node: string): NodeTraits {
    const { part, step, isItem } = stepAt(this.#top, node);
    if (step.forEach && !isItem) return {};
    if (step.kind === "play") return this.ofBody(part.called.get(step.name)!, node);
    const { redactor } = part.setting.gateway.vault;
    const note = {
      kind: KINDS[step.kind],
      node,
      action: redactor.text(describeStepInFull(step)).slice(0, 300),
    };
    return {
      ...this.#isPinned(step, part) && { isPinned: true },
      ...part.kinds.get(step.kind)!.writeOf(step) !== undefined && { write: { round: 0, note } },
    };
  }

  #isPinned(step: Step, part: PreparedPlay): boolean {
    return this.#pinned.getOrInsertComputed(step, () => {
      if (step.kind === "play") return Boolean(this.ofBody(part.called.get(step.name)!).isPinned);
      if (step.kind !== "adapter") {
        return step.kind !== "adapter.auth.ensure" && step.kind !== "ask";
      }
      const { gateway: { home }, adapters = {} } = part.setting;
      const adapter = findAdapter(home, own(adapters, step.adapter) ?? step.adapter);
      const mayUpload = Object.values(step.arguments).some((value) =>
        typedPaths(value, value).length > 0
      );
      return mayUpload || Boolean(adapter && PROTOCOLS[adapter.state().protocol].runsLocally);
    });
  }
}
