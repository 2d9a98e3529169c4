import type { OperationShape } from "./shape.ts";

const PLACEHOLDER = /\{(\+?)([^{}]+)\}/g;

/** The method and path as a server sees them: the names of path parameters are never sent. */
export function routeOf({ method, path, parameters }: OperationShape): string {
  const bare = path.replace(
    PLACEHOLDER,
    (whole, reserved: string, name: string) =>
      parameters.some((one) => one.in === "path" && one.name === name) ? `{${reserved}}` : whole,
  );
  return `${method} ${bare}`;
}

/** The names in the path's template, in order. */
export function placeholdersOf({ path }: OperationShape): string[] {
  return [...path.matchAll(PLACEHOLDER)].map(([, , name]) => name!);
}
