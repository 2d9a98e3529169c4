/**
 * What a listing says of a command. Loading a command loads all that it works with, so a bundle keeps
 * each summary, once it is known, in a file beside this chunk. A chunk is named by the hash of all
 * that it can load, which includes every command, so that file cannot be out of date.
 */
import { orUndefined } from "../../../base/errors.ts";
import type { Command } from "../command.ts";
import { loadCommand } from "../table.ts";

type Summary = Pick<Command, "takes" | "summary">;

const CACHE = import.meta.url.endsWith(".js") && new URL(`${import.meta.url}.json`);
// The file may be half written, or its folder read-only: then the commands are loaded.
const known: Record<string, Summary> =
  (CACHE && orUndefined(() => JSON.parse(Deno.readTextFileSync(CACHE)))) || {};

export async function summaryOf(name: string): Promise<Summary> {
  if (known[name]) return known[name];
  const { takes, summary } = await loadCommand(name);
  known[name] = { takes, summary };
  if (CACHE) orUndefined(() => Deno.writeTextFileSync(CACHE, JSON.stringify(known)));
  return known[name];
}
