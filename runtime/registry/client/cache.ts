/** Keeps what was fetched, under its digest. A package is there whole or not at all. */
import { unlessMissing } from "../../base/errors.ts";
import type { Home } from "../../base/home.ts";
import { PACKAGE_ARCHIVE, PACKAGE_MANIFEST } from "../../plays/library/packaged.ts";
import { pulledFolder } from "../../plays/library/pulls.ts";
import type { Bytes, Contents } from "../package/archive.ts";

/** Gives the package's folder. */
export function keepPackage(
  home: Home,
  { manifest, files, digest, bytes: archive }: Contents & { digest: string; bytes?: Bytes },
): string {
  const folder = home.prepare(pulledFolder(digest));
  if (home.has(pulledFolder(digest))) return Deno.realPathSync(folder);
  const draft = `cache/package-${crypto.randomUUID()}`;
  try {
    home.writeFile(`${draft}/${PACKAGE_MANIFEST}`, JSON.stringify(manifest), 0o644);
    if (archive) Deno.writeFileSync(home.path(`${draft}/${PACKAGE_ARCHIVE}`), archive);
    for (const [path, bytes] of files) {
      const mode = manifest.executable.includes(path) ? 0o755 : 0o644;
      Deno.writeFileSync(home.prepare(`${draft}/${path}`), bytes, { mode, createNew: true });
    }
    Deno.renameSync(home.path(draft), folder);
  } catch (error) {
    // Another process may have kept the same bytes meanwhile.
    if (!home.has(pulledFolder(digest))) throw error;
  } finally {
    unlessMissing(() => Deno.removeSync(home.path(draft), { recursive: true }));
  }
  return Deno.realPathSync(folder);
}
