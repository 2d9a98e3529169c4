import type { OperationShape } from "./shape.ts";

const PLACEHOLDER = /\{(\+?)([^{}]+)\}/g;

/** The method and path as a server sees them: the names of path parameters are never sent. */
export function routeOf({ method, path, parameters }: OperationShape): string {
  const names = parameters.filter((one) => one.in === "path").map(({ name }) => name);
  const bare = path.replace(
    PLACEHOLDER,
    (all, plus, name) => names.includes(name) ? `{${plus}}` : all,
  );
  return `${method} ${bare}`;
}

/** The names in the path's template, in order. */
export function placeholdersOf({ path }: OperationShape): string[] {
  return [...path.matchAll(PLACEHOLDER)].map(([, , name]) => name!);
}
