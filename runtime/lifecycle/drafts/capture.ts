/** `play capture` opens a workspace for an intent, and `play settle` makes a pending Play of its work. */
import { RoteError } from "../../base/errors.ts";
import { randomHex } from "../../base/hash.ts";
import type { Home } from "../../base/home.ts";
import { claimName, wordsOf } from "../../base/text.ts";
import { listPlays } from "../../plays/library/names.ts";
import { initWorkspace } from "../../workspace/locate.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { playsMadeFrom } from "../compile/discovery_cost.ts";
import { findPending, type Pending, workIn, writePending } from "./pending.ts";
import { workspaceNote } from "../store.ts";

const WORDS_OF_A_NAME = 5;
const FILLERS =
  "a an and at by each every for from in its my of on our that the then to which whose with"
    .split(" ");
const INTENT = workspaceNote<string>("intent");

/** The workspace's name is the handle. */
export function capture(home: Home, intent: string): Workspace {
  while (true) {
    const { workspace, created } = initWorkspace(home, `cap_${randomHex(4)}`);
    if (!created) continue;
    INTENT.write(workspace, intent);
    return workspace;
  }
}

/** Throws if the trace holds no work, whatever the summary says was done. */
export async function settle(
  workspace: Workspace,
  { summary, name }: { summary: string; name?: string },
): Promise<Pending & { responses: number[] }> {
  const responses = workIn(workspace).map(({ id }) => id);
  if (responses.length === 0) {
    const reason = "no successful call, process or run was recorded in it";
    throw new RoteError("cannot_compile", `cannot settle ${workspace.name}: ${reason}`, {
      hint: `do the work through rote with -w ${workspace.name}; what ran elsewhere left no trace`,
    });
  }
  const intent = INTENT.read(workspace);
  const pending = writePending(workspace, {
    name: name ?? findPending(workspace)?.name ?? await freeName(workspace, intent ?? summary),
    description: summary,
    notes: intent && `intent: ${intent}`,
  });
  return { ...pending, responses };
}

async function freeName(workspace: Workspace, text: string): Promise<string> {
  const words = wordsOf(text.normalize("NFKD").replace(/\p{M}|['’]s\b/gu, ""))
    .filter((word) => /^[a-z\d]{1,12}$/.test(word) && !FILLERS.includes(word));
  const own = playsMadeFrom(workspace);
  const taken = (await listPlays(workspace.home)).map(({ name }) => name)
    .filter((name) => !own.includes(name));
  const name = words.slice(0, WORDS_OF_A_NAME).join("-").slice(0, 60) || workspace.name;
  return claimName(name, new Set(taken));
}
