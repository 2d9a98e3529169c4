/** Opens a plan's working directory, or refuses one in which it cannot be carried out. */
import { basename, dirname } from "node:path";
import { RoteError } from "../../../base/errors.ts";
import type { Home } from "../../../base/home.ts";
import { listOf } from "../../../base/text.ts";
import { ClosedPaths } from "../../../sandbox/mounts.ts";
import { entriesIn } from "../../../sandbox/paths.ts";
import type { Plan } from "../format/plan.ts";
import { Repository, type RepositoryOptions } from "./repository.ts";
import type { PlanSource } from "../format/source.ts";
import { digestOf } from "./trees.ts";

export const PRIVATE_REPOSITORIES = "rote/shadows";

/** Where the home keeps the repository of a folder that is in none. */
export function privateRepositoryPath(folder: string): string {
  return `${PRIVATE_REPOSITORIES}/${digestOf([folder])}`;
}

export function openRepository(
  home: Home,
  { file }: PlanSource,
  place: Omit<RepositoryOptions, "privateGitDir" | "apart"> & { records: string },
): Promise<Repository> {
  const { folder, records } = place;
  const closed = new ClosedPaths(home).reasonFor(folder);
  if (closed) {
    throw new RoteError("usage", `cannot carry a plan out in ${folder}: ${closed}`, {
      hint: "--in names the folder to work in",
    });
  }
  const apart = [records, ...recordsIn(dirname(records)), Deno.realPathSync(home.root)];
  if (file) apart.push(file);
  const privateGitDir = home.prepare(privateRepositoryPath(folder));
  return Repository.open({
    ...place,
    apart,
    privateGitDir: `${Deno.realPathSync(dirname(privateGitDir))}/${basename(privateGitDir)}`,
  });
}

export async function requireDeliverable({ tasks }: Plan, repository: Repository): Promise<void> {
  const ignored = await repository.ignored(tasks.flatMap(({ touches = [] }) => touches));
  if (ignored.length === 0) return;
  const message = `git ignores ${listOf(ignored, "and")}, so no task can deliver it`;
  throw new RoteError("invalid_plan", message, {
    hint: "take it out of Touches, or out of the ignore rules",
  });
}

/** The record folders of other plans, which are no part of the work either. */
function recordsIn(folder: string): string[] {
  return entriesIn(folder).flatMap(({ name }) => name.endsWith(".run") ? `${folder}/${name}` : []);
}
