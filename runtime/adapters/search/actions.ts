/** What a verb asks for, and what an operation does, in the same few terms. */
import type { Operation } from "../protocol.ts";
import { termOf } from "./terms.ts";

export type CrudAction = "read" | "create" | "update" | "delete";

const VERBS: Record<CrudAction, string> = {
  read: "get list fetch retrieve read show view return find search query look describe display see",
  create: "create add insert make new register submit",
  update: "update edit modify change patch set rename replace alter",
  delete: "delete remove destroy erase drop purge discard",
};

const BY_TERM = new Map(
  Object.entries(VERBS).flatMap(([action, verbs]) =>
    verbs.split(" ").map((verb) => [termOf(verb), action as CrudAction])
  ),
);

const BY_METHOD = new Map<string, CrudAction>([
  ["POST", "create"],
  ["PUT", "update"],
  ["PATCH", "update"],
  ["DELETE", "delete"],
]);

export function actionOfVerb(term: string | undefined): CrudAction | undefined {
  return BY_TERM.get(term ?? "");
}

/** A verb in the name or summary counts before the method: `POST /updateUser` is an update. */
export function crudAction({ method, readOnly }: Operation, titles: string[]) {
  if (readOnly) return "read";
  if (method === "DELETE") return "delete";
  return actionOfVerb(titles.find(actionOfVerb)) ?? BY_METHOD.get(method);
}
