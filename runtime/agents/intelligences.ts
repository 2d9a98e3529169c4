/** Finds the agent behind the name of an intelligence. */
import { RoteError } from "../base/errors.ts";
import { own } from "../base/json.ts";
import { didYouMean } from "../base/nearest.ts";
import type { Gateway } from "../actions/call/gateway.ts";
import { findProgram } from "../sandbox/tools.ts";
import type { ModelConfig } from "./models/config.ts";
import type { Brief } from "./stage/brief.ts";

/**
 * Gives a function that opens an intelligence by name, once. It throws if the row, program or key
 * is missing.
 */
export function intelligencesOf(
  config: ModelConfig,
  gateway: Gateway,
): (name: string) => Promise<Brief["agent"]> {
  const opened = new Map<string, Promise<Brief["agent"]>>();

  async function open(name: string): Promise<Brief["agent"]> {
    const row = own(config.intelligences, name);
    if (!row) {
      const suggestion = didYouMean(name, Object.keys(config.intelligences));
      const path = gateway.home.path("config.yaml");
      throw new RoteError("invalid_config", `${path} has no intelligence ${name}${suggestion}`, {
        hint: "rote machine models shows how to write one",
      });
    }
    if (!("command" in row)) {
      return (await import("./models/providers.ts")).openModel(row, { config, gateway });
    }
    const [program, ...args] = row.command;
    const found = findProgram(program!, gateway.home.root);
    if (found) return { ...row, command: [found, ...args] };
    const message = `the intelligence ${name} runs ${program}, which is no program on this machine`;
    throw new RoteError("dependency_missing", message, {
      hint: "install it, or give its whole path in config.yaml",
    });
  }

  return (name) => opened.getOrInsertComputed(name, open);
}
