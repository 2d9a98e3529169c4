/** The public part of a registry as the files of a static site, at the paths of its routes. */
import { RoteError } from "../../base/errors.ts";
import { stringifyJson } from "../../base/json.ts";
import { referenceOf } from "../protocol.ts";
import { indexOf, releaseCard, wellKnownDocument } from "./documents.ts";
import { listPage, ownerPage } from "./list_pages.ts";
import { type Content, mirror, type Mirrored } from "./mirror.ts";
import { releasePage } from "./release_page.ts";
import { ReleaseStore } from "./release_store.ts";
import { openStore } from "./store.ts";

export async function exportSite(
  folder: string,
  { out, url }: { out: string; url: string | undefined },
): Promise<Mirrored> {
  const store = openStore(folder, { create: false });
  try {
    Deno.mkdirSync(out, { recursive: true });
    if (`${Deno.realPathSync(folder)}/`.startsWith(Deno.realPathSync(out).replace(/\/?$/, "/"))) {
      throw new RoteError("usage", `${out} holds the registry's own data, which is not public`);
    }
    return await mirror(out, store.read(() => new Map(filesOf(new ReleaseStore(store), url))));
  } finally {
    store.close();
  }
}

/** Each file comes after those that it points to, for a site that is served meanwhile. */
function* filesOf(releases: ReleaseStore, url: string | undefined): Generator<[string, Content]> {
  const location = (depth: number) => ({ depth, isStatic: true });
  for (const release of releases.all(null)) {
    const card = releaseCard(releases, release, url);
    const details = releases.pageDetails(release);
    const page = releasePage(location(2), card, details, releases.versions(release));
    const hash = release.digest.replace("sha256:", "");
    yield [`${card.reference}.tgz`, { hash, chunks: () => releases.chunks(release) }];
    const bare = referenceOf({ ...release, version: undefined });
    for (const path of [card.reference, ...release.version === release.latest ? [bare] : []]) {
      yield [`${path}.json`, stringifyJson(card)];
      yield [`${path}/index.html`, page];
    }
  }
  const index = indexOf(releases.listings(null));
  for (const [owner, entries] of Map.groupBy(index.entries, ({ owner }) => owner)) {
    yield [`${owner}/index.html`, ownerPage(location(1), owner, entries)];
  }
  yield ["index.html", listPage(location(0), index)];
  yield ["index.json", JSON.stringify(index)];
  yield [".well-known/rote", JSON.stringify(wellKnownDocument())];
}
