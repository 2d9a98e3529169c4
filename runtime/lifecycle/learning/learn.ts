/** Compiles a Play again, from its kept demonstrations and new ones. A refusal changes nothing. */
import { RoteError, unlessMissing } from "../../base/errors.ts";
import { sha256 } from "../../base/hash.ts";
import type { Home } from "../../base/home.ts";
import { canonicalJson, filterValues, isJsonText, own, parseJson } from "../../base/json.ts";
import { tryLock } from "../../base/store/file_lock.ts";
import { shellQuote } from "../../base/text.ts";
import { type Play, SHAPES_FILE } from "../../plays/format/play.ts";
import { loadPlay } from "../../plays/library/load.ts";
import { tryQuery } from "../../workspace/querying.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { type CompiledPlay, type CompileRequest, doubtsAbout } from "../compile/compile_play.ts";
import {
  type DemonstrationIndex,
  type DemonstrationSource,
  hasDemonstrations,
  type KeptDecisions,
  readIndex,
} from "../compile/demonstrations.ts";
import { discoveryOf, playsMadeFrom } from "../compile/discovery_cost.ts";
import { editableFiles, writePlay } from "../compile/install.ts";
import { provenPlay } from "../compile/proven_play.ts";
import { asRecorded, hashMarksIn } from "../compile/sealed_values.ts";
import { withDeclaredSpecs } from "../drafts/declared_parameters.ts";
import { settlePending } from "../drafts/pending.ts";
import { RECORD_FILES, RELEASED, statusIn } from "../labels.ts";
import { recordEvent } from "../release/chronicle.ts";
import { listedLiterals } from "../release/undecided.ts";
import { changesBetween, type PlayChanges } from "./changes.ts";
import { withOneContract } from "./contracts.ts";
import { gatherDemonstrations } from "./gather.ts";
import { handEdits, keepCopies, presentFiles } from "./hand_edits.ts";
import { frontOf, withLabels } from "./labels.ts";

/** Past this many demonstrations, one that a stage brings is kept only if it changes the Play. */
const MOST_IDLE = 8;

type Files = Record<string, string>;

/** The learn operation in api/plays.ts says what each option means. */
export interface LearnRequest
  extends Omit<CompileRequest, "name" | "description" | "others" | "shareFixture"> {
  workspaces: Workspace[];
  drop?: string[];
  nothingToDo?: boolean;
  dryRun?: boolean;
  /** A stage asks for it, and may do so at every run. */
  isUnattended?: boolean;
}

/** A Play that was compiled again, and how it differs from what it was. */
export interface LearnedPlay extends CompiledPlay {
  /** False if its package is as it was, and so keeps its status and approval. */
  changed: boolean;
  changes: PlayChanges;
  /** It was released, and is a draft again. */
  unreleased: boolean;
  /** The folder with a copy of each file whose edit was replaced. */
  copies: string | null;
}

export async function learn(
  home: Home,
  target: string,
  request: LearnRequest,
): Promise<LearnedPlay> {
  const { workspaces, drop = [], nothingToDo, force, dryRun } = request;
  using _lock = await lockFor(home, await loadPlay(home, target));
  const play = await loadPlay(home, target);
  const index = requireIndex(home, play, workspaces);
  const said = await hashMarksIn(await saidOf(request));
  const { demonstrations, added } = await gatherDemonstrations({ home, play, index }, {
    workspaces,
    said,
    drop,
    nothingToDo,
  });
  const decisions = await decisionsOf(home, { index, demonstrations }, request);
  const recordings = withOneContract(demonstrations.map(({ recording }) => recording), {
    home,
    play,
    isNew: ({ workspace }) => added.includes(workspace),
  });
  const { name, description } = play;
  const { files: compiled, report, fixture } = await provenPlay(home, recordings, {
    ...decisions,
    name,
    description,
  });
  requireUsed(play, report, workspaces);
  const main = withDeclaredSpecs(compiled["main.ts"]!, decisions);
  const generated = editableFiles({ ...compiled, "main.ts": main });

  const present = presentFiles(play, Object.keys({ ...index.generated, ...generated }));
  const edited = handEdits(play, { generated: index.generated, present, force });
  const labelled = withLabels(main, {
    present: present["main.ts"]!,
    generated: index.generated["main.ts"]!,
  });
  const files: Files = { ...compiled, "main.ts": labelled };
  const changes = changesBetween(present, editableFiles(files));
  const changed = changes.diff.length > 0 || haveRecordsChanged(play, files);
  const copies = edited.length > 0 && !dryRun ? keepCopies(play, present, edited) : null;
  for (const doubt of doubtsAbout(report, workspaces)) request.warn?.(doubt);
  const isSurplus = request.isUnattended && !changed && demonstrations.length > MOST_IDLE;
  if (!dryRun && !isSurplus) {
    const earlier = [...Object.keys(index.generated), ...RECORD_FILES, SHAPES_FILE];
    await writePlay(play.folder, {
      files: changed ? files : {},
      removed: changed ? earlier.filter((path) => !(path in files)) : [],
      sources: { demonstrations, decisions, generated, fixture },
    });
    workspaces.forEach(settlePending);
    const details = { workspaces: workspaces.map((one) => one.name), dropped: drop, changed };
    recordEvent(home, "flow_learned", await loadPlay(home, play.entry), details);
  }
  const unreleased = changed && statusIn(frontOf(present["main.ts"]!)) === RELEASED;
  const undecided = listedLiterals(frontOf(changed ? labelled : present["main.ts"]!));
  return { name, path: play.entry, ...report, undecided, changed, changes, unreleased, copies };
}

/** Waits for its turn, since the items of a fan-out can each teach the same Play. */
async function lockFor(home: Home, { folder }: Play): Promise<Disposable> {
  const file = `rote/locks/${(await sha256(folder)).slice(0, 16)}.learn`;
  while (true) {
    const lock = tryLock(home, file);
    if (lock) return lock;
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
}

function requireIndex(home: Home, play: Play, workspaces: Workspace[]): DemonstrationIndex {
  const { name, package: packaged, folder } = play;
  const index = hasDemonstrations(play) && readIndex(folder);
  if (index) return index;
  const given = workspaces.map((one) => one.name).join(" ") || "WORKSPACE";
  if (packaged) {
    throw new RoteError(
      "usage",
      `cannot teach ${name}: it comes from elsewhere, and its demonstrations stay with its author`,
      {
        hint: `rote play compile ${given} --name NAME makes a Play of your own`,
      },
    );
  }
  const first = discoveryOf(home, name)?.workspace;
  const old = first !== undefined && playsMadeFrom({ home, name: first }).includes(name)
    ? first
    : "OLD_WORKSPACE";
  const all = [...new Set([old, ...workspaces.map((one) => one.name)])].join(" ");
  throw new RoteError(
    "not_found",
    `cannot teach ${name}: it has no kept demonstrations, because it was written by hand, exported, or compiled by an older rote`,
    {
      hint: `rote play compile ${all} --name ${
        shellQuote(name)
      } --force, with the flags that first compiled it, replaces it with a Play that has them`,
    },
  );
}

async function saidOf(
  { workspaces: [first], constants = [], bind = [], keep = [], result }: LearnRequest,
) {
  if (first) {
    return { constants, bind, keep, result: result && (await tryQuery(first, result)).record };
  }
  if (constants.length + bind.length + keep.length === 0 && !result) {
    return { constants, bind, keep };
  }
  throw new RoteError("usage", "--const, --bind, --keep and --result are about one trace", {
    hint: "name its workspace after the Play",
  });
}

async function decisionsOf(
  home: Home,
  { index, demonstrations }: { index: DemonstrationIndex; demonstrations: DemonstrationSource[] },
  { params = [], param = {}, drop = [] }: LearnRequest,
): Promise<KeptDecisions> {
  const { decisions: kept, demonstrations: [first] } = index;
  const { recording } = demonstrations[0]!;
  // The literals were those of a demonstration that is gone. A stopped run has them as variables.
  const isVariable = (name: string) =>
    drop.includes(first!.workspace) && recording.bindings.some((one) => one.name === name);
  const literals = filterValues(
    kept.param,
    (_, name) => !isVariable(name) && !params.includes(name),
  );
  const variables = [...kept.params, ...Object.keys(kept.param).filter(isVariable), ...params];
  return {
    ...kept,
    params: [...new Set(variables)].filter((name) => !Object.hasOwn(param, name)),
    param: { ...literals, ...await asRecorded(param, { home, recording }) },
  };
}

function requireUsed(
  { name }: Play,
  report: Pick<CompiledPlay, "demonstrations">,
  given: Workspace[],
): void {
  const { workspace, reason } = report.demonstrations
    .find(({ workspace, used }) => used === "no" && given.some((one) => one.name === workspace)) ??
    {};
  if (workspace === undefined) return;
  throw new RoteError(
    "cannot_compile",
    `${name} cannot learn from ${workspace}, and is as it was: ${reason}`,
    {
      hint:
        `rote ls -w ${workspace} shows what was done, rote skip drops a dead end, and rote rule says why; ` +
        "if an earlier demonstration is the wrong one, add --drop NAME",
    },
  );
}

/** A release and `play bless` write the same contracts in another order. */
function haveRecordsChanged({ folder }: Play, files: Files): boolean {
  const valueOf = (text = "null") => isJsonText(text) ? canonicalJson(parseJson(text)) : text;
  return [...RECORD_FILES, SHAPES_FILE].some((path) => {
    const [present, text] = [
      unlessMissing(() => Deno.readTextFileSync(`${folder}/${path}`)),
      own(files, path),
    ];
    return present !== text && valueOf(present) !== valueOf(text);
  });
}
