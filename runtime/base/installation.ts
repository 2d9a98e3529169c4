/**
 * The URL of a file of rote's installation. Only this module may find one by its own
 * location, because bundling moves every module. The bundle lies two folders deep, as this file does.
 */
export function installed(path: string): URL {
  return new URL(`../../${path}`, import.meta.url);
}
