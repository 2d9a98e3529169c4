/** Detects arguments by which a model would have rote read a local file. */
import { existsSync } from "node:fs";
import { isFileObject } from "../../adapters/http/files.ts";
import { asText, isObject, type Json, type JsonObject, own } from "../../base/json.ts";
import type { Play } from "../../plays/format/play.ts";

/** Whether the arguments of a call hold a `{"path": …}`, which may be an upload. */
export function mayUpload(values: JsonObject | Json[]): boolean {
  return Object.values(values).some((value) =>
    (isObject(value) || Array.isArray(value)) &&
    ((isFileObject(value) && "path" in value) || mayUpload(value))
  );
}

/** A Play may read any path among its values. Here a model gives them, so the user must agree. */
export function namesFiles(play: Play, values: JsonObject): boolean {
  const { read = [], write = [] } = play.permissions ?? {};
  return play.parameters.some(({ name, type, items }) => {
    const value = own(values, name);
    if (value === undefined) return false;
    const isGranted = [...read, ...write].some((path) => path.includes("$") && path.includes(name));
    if ((items ?? type) === "path" || isGranted) return true;
    return reachesFiles(play) && asText(value).split(/[,:=\s"]+/).some(leavesFolder);
  });
}

function reachesFiles({ steps, body = "presentation" }: Play): boolean {
  return body !== "presentation" ||
    steps.some((step) =>
      step.kind === "adapter" ? mayUpload(step.arguments) : step.kind !== "adapter.auth.ensure"
    );
}

/** `https://host/x` was split into `//host/x`, so such a word is a path only if it exists. */
function leavesFolder(word: string): boolean {
  if (word.startsWith("//")) return existsSync(word);
  return /^[/~]/.test(word) || word.split("/").includes("..");
}
