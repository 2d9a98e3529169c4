/** A canned transcript that answers in place of a model. */
import { reasonOf, RoteError } from "../../base/errors.ts";
import { isObject, type Json } from "../../base/json.ts";
import { listOf, plural } from "../../base/text.ts";
import { savedText } from "../../base/utf8.ts";
import { parseYaml } from "../../base/yaml.ts";
import type { Conversation, Model, ModelTurn } from "./conversation.ts";

type Item = { say: string } | { tool: string; input: Json };
type Sessions = Map<string, Item[]>;

/** Reads a YAML or JSON map from the names of sessions to what the model does in each. */
export function readScript(path: string): Model {
  try {
    const sessions = sessionsOf(parseYaml(savedText(Deno.readFileSync(path))));
    const open: Model["open"] = ({ names }) => scriptedConversation(sessions, names);
    return { provider: "script", model: "script", open };
  } catch (error) {
    throw new RoteError("usage", `cannot read the script ${path}: ${reasonOf(error)}`);
  }
}

function sessionsOf(document: Json): Sessions {
  if (!isObject(document)) throw new Error("it must map the name of each session to a list");
  return new Map(
    Object.entries(document).map(([name, list]) => {
      if (!Array.isArray(list)) throw new Error(`${name} must be a list`);
      const items = list.map((item, index) => itemOf(item, `item ${index + 1} of ${name}`));
      const last = items.at(-1);
      return [name, last && "tool" in last ? [...items, { say: "" }] : items];
    }),
  );
}

function itemOf(item: Json, place: string): Item {
  const [entry, ...others] = isObject(item) ? Object.entries(item) : [];
  if (!entry || others.length > 0) {
    throw new Error(`${place} must have one key: say, or a tool's name with its input under it`);
  }
  const [key, value] = entry;
  if (key === "say") {
    if (value === null || typeof value === "string") return { say: value ?? "" };
    throw new Error(`${place} must say text; put it in quotes`);
  }
  if (value === null || isObject(value)) return { tool: key, input: value ?? {} };
  throw new Error(`${place} must give ${key} its input as a map`);
}

function scriptedConversation(sessions: Sessions, names: string[]): Conversation {
  let played = 0;
  return {
    next: (_message, signal) =>
      Promise.try(() => {
        signal.throwIfAborted();
        const name = names.find((one) => sessions.has(one));
        if (name === undefined) throw unlisted(sessions, names);
        const item = sessions.get(name)![played];
        if (!item) throw exhausted(name, played);
        return turnOf(item, `call-${++played}`);
      }),
  };
}

function turnOf(item: Item, id: string): ModelTurn {
  const usage = { input: 0, output: 0, cache_read: 0, cache_write: 0, total: 0 };
  if ("say" in item) return { text: item.say, calls: [], stop: "end", usage };
  return { text: "", calls: [{ id, name: item.tool, input: item.input }], stop: "tools", usage };
}

function unlisted(sessions: Sessions, names: string[]): RoteError {
  return new RoteError("stage_fault", `the script has no list for ${listOf(names, "or")}`, {
    hint: sessions.size > 0 ? `it has ${listOf([...sessions.keys()], "and")}` : undefined,
  });
}

function exhausted(name: string, played: number): RoteError {
  const turns = plural(played, "turn");
  const message = `the script's list for ${name} ended after ${turns}, and another is needed`;
  return new RoteError("stage_fault", message, {
    hint: "end each round with a say, and list the next round after it",
  });
}
