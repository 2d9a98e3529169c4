/** Each released Play as a tool of its own. */
import type { Tool as Listing } from "@modelcontextprotocol/server";
import { sha256 } from "../../base/hash.ts";
import type { Home } from "../../base/home.ts";
import { compareText } from "../../base/json.ts";
import { claimName, clip } from "../../base/text.ts";
import { isWrite } from "../../actions/browser/messages.ts";
import { isReleased, listSummaries } from "../../lifecycle/search/summaries.ts";
import { frontmatterOf, RELEASED, statusIn } from "../../lifecycle/labels.ts";
import { loadPlay } from "../../plays/library/load.ts";
import { listPlays } from "../../plays/library/names.ts";
import { convert, isNeeded, isRelative, readValue } from "../../plays/format/parameters.ts";
import type { ItemType, Play, PlayParameter } from "../../plays/format/play.ts";
import { runPlay } from "./run_play.ts";
import { MAY_WRITE, type McpTool } from "./tool.ts";

/** Model APIs allow a tool's name 64 characters, and clients put the server's name in front. */
const LEGAL_NAME = /^[\w-]{1,48}$/;
const LONGEST_DESCRIPTION = 1000;

const TYPES: Record<ItemType, { type?: string; note?: string }> = {
  string: { type: "string" },
  integer: { type: "integer" },
  number: { type: "number" },
  boolean: { type: "boolean" },
  json: {},
  path: { type: "string", note: "a local path" },
  date: { type: "string", note: "2026-01-31, today or now-7d" },
  datetime: { type: "string", note: "2026-01-31T09:00:00Z, today or now-2h" },
};

/** In the order of their names. `reserved` are the names of the other tools. */
export async function listPlayTools(home: Home, reserved: string[]): Promise<Listing[]> {
  const summaries = await listSummaries(home, () => {});
  const released = new Set(summaries.filter(isReleased).map(({ path }) => path));
  const listings: Listing[] = [];
  for (const [name, path] of await toolNames(home, reserved)) {
    if (released.has(path)) listings.push(listingOf(name, await loadPlay(home, path)));
  }
  return listings.sort((a, b) => compareText(a.name, b.name));
}

export async function findPlayTool(home: Home, name: string, reserved: string[]) {
  const path = (await toolNames(home, reserved)).get(name);
  if (path === undefined) return undefined;
  const play = await loadPlay(home, path);
  if (statusIn(frontmatterOf(play)) !== RELEASED) return undefined;
  const isJson = (key: string) =>
    play.parameters.some((one) => one.name === key && one.type === "json");
  return {
    listing: listingOf(name, play),
    run(sent, context) {
      const given = Object.entries(sent).filter(([key, value]) => value !== null || isJson(key));
      return runPlay({ play: path, values: Object.fromEntries(given) }, context);
    },
  } satisfies McpTool;
}

/** Paths by tool name. An illegal, reserved or shared name gets a hash, which no other Play has. */
async function toolNames(home: Home, reserved: string[]): Promise<Map<string, string>> {
  const [paths, taken] = [new Map<string, string>(), new Set(reserved)];
  for (const [name, plays] of Map.groupBy(await listPlays(home), (play) => play.name)) {
    for (const { path } of plays) {
      const fits = LEGAL_NAME.test(name) && !reserved.includes(name) && plays.length === 1;
      const wanted = fits ? name : await hashedName(name, plays.length === 1 ? name : path);
      paths.set(claimName(wanted, taken), path);
    }
  }
  return paths;
}

async function hashedName(name: string, identity: string): Promise<string> {
  return `${name.replace(/[^\w-]+/g, "_").slice(0, 39)}_${(await sha256(identity)).slice(0, 8)}`;
}

function listingOf(name: string, play: Play): Listing {
  return {
    name,
    title: name === play.name ? undefined : play.name,
    description: clip(play.description.trim(), LONGEST_DESCRIPTION) ||
      `Runs the Play ${play.name}.`,
    inputSchema: playInputSchema(play) as Listing["inputSchema"],
    annotations: onlyReads(play) ? { readOnlyHint: true } : MAY_WRITE,
  };
}

/** The frontmatter does not show what a called Play, an agent or a script does, so they may write. */
function onlyReads({ steps, writes, describedWrites, body = "presentation" }: Play): boolean {
  return writes.length + describedWrites.length === 0 && body === "presentation" &&
    steps.every((step) => {
      if (step.kind === "process.exec") return step.readOnly;
      if (step.kind === "browser") return !isWrite(step.op);
      return step.kind === "adapter" || step.kind === "adapter.auth.ensure";
    });
}

export function playInputSchema({ parameters }: Play) {
  const required = parameters.filter(isNeeded).map(({ name }) => name);
  return {
    type: "object",
    properties: Object.fromEntries(parameters.map((one) => [one.name, propertyOf(one)])),
    required: required.length > 0 ? required : undefined,
    additionalProperties: false,
  };
}

function propertyOf(parameter: PlayParameter): object {
  const { type, items = "string", description } = parameter;
  const itemType = type === "list" ? items : type;
  const { note, ...schema } = TYPES[itemType];
  // A date or a path is shown as it was written, since its meaning depends on the run.
  const shownAs = isRelative(parameter) ? "string" : itemType;
  const item = { ...schema, enum: parameter.choices?.map((one) => convert(one, shownAs)) };
  const usual = type === "list" && parameter.default !== undefined
    ? readValue({ ...parameter, items: shownAs, choices: undefined }, parameter.default)
    : parameter.default;
  return {
    ...type === "list" ? { type: "array", items: item } : item,
    description: [description, note && `(${note})`].filter(Boolean).join(" ") || undefined,
    default: usual,
  };
}
